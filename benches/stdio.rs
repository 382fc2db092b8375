//! Measures `lacuna lsp` from outside, and prints a Markdown table. Needs the default model, and
//! Linux for the rows on processor time and memory.

#[path = "../tests/protocol/wire.rs"]
mod wire;

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use self::wire::{Wire, lacuna};

const URI: &str = "untitled:bench.md";
const LINES: usize = 10_000;
/// One line in this many has a blank.
const BLANK_EVERY: usize = 50;
const BLANK_COLUMN: usize = 15;
const EDITS: usize = 10_000;
const IDLE: Duration = Duration::from_secs(10);

struct Session {
    wire: Wire,
    version: u64,
}

impl Session {
    fn start() -> Self {
        let mut session = Self { wire: Wire::start(&mut lacuna("lsp")), version: 0 };
        let options = json!({ "download": "never" });
        session
            .request("initialize", json!({ "capabilities": {}, "initializationOptions": options }));
        session.wire.send(json!({ "method": "initialized", "params": {} }));
        session
    }

    /// Waits for a message that holds `part`. Parsing it is the editor's time, not the server's.
    fn until(&mut self, part: &str) -> Vec<u8> {
        let messages = std::iter::repeat_with(|| self.wire.receive().expect("the server ended"));
        messages
            .into_iter()
            .find(|body| memchr::memmem::find(body, part.as_bytes()).is_some())
            .unwrap()
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.wire.send(json!({ "id": "timed", "method": method, "params": params }));
        serde_json::from_slice(&self.until(r#""id":"timed""#)).unwrap()
    }

    fn open(&mut self, uri: &str, text: &str) {
        let document = json!({ "uri": uri, "languageId": "markdown", "version": 0, "text": text });
        self.wire.send(
            json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } }),
        );
        self.until("publishDiagnostics");
    }

    fn complete(&mut self, blank: usize) {
        let position = json!({ "line": blank * BLANK_EVERY, "character": BLANK_COLUMN });
        let params = json!({ "textDocument": { "uri": URI }, "position": position });
        let response = self.request("textDocument/completion", params);
        assert!(response["result"]["items"][0].is_object(), "no fills; run `lacuna model pull`");
    }

    /// Types a letter somewhere, or deletes the last one, and waits for the diagnostics.
    fn edit(&mut self) {
        let (line, typing) =
            ((self.version / 2 * 185 + 1) % LINES as u64, self.version.is_multiple_of(2));
        let at = |character: u8| json!({ "line": line, "character": character });
        let change = json!({ "range": { "start": at(0), "end": at((!typing).into()) }, "text": if typing { "x" } else { "" } });
        self.version += 1;
        let params = json!({ "textDocument": { "uri": URI, "version": self.version }, "contentChanges": [change] });
        self.wire.send(json!({ "method": "textDocument/didChange", "params": params }));
        self.until(&format!(r#""version":{}"#, self.version));
    }

    fn proc(&self, file: &str) -> String {
        std::fs::read_to_string(format!("/proc/{}/{file}", self.wire.child.id()))
            .unwrap_or_default()
    }

    /// The share of one core that the server uses while `work` runs, in percent.
    fn load(&mut self, work: impl FnOnce(&mut Self)) -> f64 {
        // User and system time, in hundredths of a second.
        let ticks = |it: &Self| -> f64 {
            it.proc("stat").split(' ').skip(13).take(2).flat_map(str::parse::<f64>).sum()
        };
        let (before, start) = (ticks(self), Instant::now());
        work(self);
        (ticks(self) - before) / start.elapsed().as_secs_f64()
    }

    /// Waits until the work ahead is done.
    fn settle(&mut self) {
        while self.load(|_| std::thread::sleep(Duration::from_millis(600))) > 5.0 {}
    }

    fn resident_mb(&self) -> f64 {
        let status = self.proc("status");
        let kib = status.split_whitespace().skip_while(|&word| word != "VmRSS:").nth(1);
        kib.map_or(f64::NAN, |kib| kib.parse::<f64>().unwrap() * 1024.0 / 1e6)
    }
}

fn document() -> String {
    let line = |i: usize| match (i % BLANK_EVERY, i % 5) {
        (0, _) => {
            format!("Thank you very ___ for your report number {i}, which we read with care.\n")
        }
        (_, 4) => "\n".into(),
        _ => format!("Line {i} says that the *committee* met at the café, and agreed on a plan.\n"),
    };
    (0..LINES).map(line).collect()
}

fn time<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let _kept_until_timed = work();
    start.elapsed().as_secs_f64() * 1000.0
}

fn row(what: &str, target: &str, times: impl Iterator<Item = f64>) {
    let mut times: Vec<f64> = times.collect();
    times.sort_by(f64::total_cmp);
    let (count, median, p95) = (times.len(), times[times.len() / 2], times[times.len() * 95 / 100]);
    println!("| {what} | median {median:.1} ms, p95 {p95:.1} ms ({count} runs) | {target} |");
}

fn main() {
    println!(
        "| Over stdio, {LINES} lines with {} blanks | Measured | Target |",
        LINES / BLANK_EVERY
    );
    println!("|---|---|---|");
    row("Process start to `initialize`", "50 ms", (0..40).map(|_| time(Session::start)));

    let mut session = Session::start();
    let first = time(|| {
        session.open(URI, &document());
        session.complete(0);
    });
    println!("| Open to first completion, loading the model | {first:.0} ms | |");
    session.settle();
    let prefetched = (1..=40).map(|blank| {
        let taken = time(|| session.complete(blank));
        session.settle();
        taken
    });
    row("Completion, prefetched", "10 ms at p95", prefetched);
    row("Completion, not prefetched", "", (0..12).map(|i| time(|| session.complete(60 + 11 * i))));

    session.settle();
    row("Edit to diagnostics", "10 ms at p95", (0..500).map(|_| time(|| session.edit())));

    // Another document, as an edit would cancel the work on its own.
    let other = "untitled:busy.md";
    session.open(other, &document().replace("report", "letter").repeat(10));
    session.wire.send(json!({ "id": "busy", "method": "lacuna/fill", "params": { "textDocument": { "uri": other } } }));
    let busy = session.load(|_| std::thread::sleep(Duration::from_secs(2)));
    let what = format!("The same while the model is busy ({busy:.0}% of a core)");
    row(&what, "10 ms at p95", (0..500).map(|_| time(|| session.edit())));
    session.wire.send(json!({ "method": "textDocument/didClose", "params": { "textDocument": { "uri": other } } }));
    let stopped: Value = serde_json::from_slice(&session.until(r#""id":"busy""#)).unwrap();
    assert_eq!(stopped["error"]["code"], -32801, "the model was not busy to the end");

    session.settle();
    let idle = session.load(|_| std::thread::sleep(IDLE));
    println!("| Processor use when idle for {} s | {idle:.1}% | under 1% |", IDLE.as_secs());

    let before = session.resident_mb();
    (0..EDITS).for_each(|_| session.edit());
    let after = session.resident_mb();
    println!("| Memory before and after {EDITS} edits | {before:.0} MB, {after:.0} MB | flat |");
}
