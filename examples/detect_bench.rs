//! Times `blanks::find` on ordinary and on hostile documents, and prints a Markdown table.
//!
//!     cargo run --release --example detect_bench [-- SMALL_SIZE_IN_KB]
//!
//! Each document is measured at two sizes, the second ten times the first. Growth near 10 is linear.

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Instant;

use lacuna::blanks::{self, Format, Rules};

const README: &str = "\
## Running the [importer](docs/importer.md)

The importer reads every file in the inbox, checks it against the schema and writes the accepted
rows to the store. It is **safe to stop** at any time: the next run starts from the last row that
was committed, and `--dry-run` shows what would change without touching anything.

Rejected rows are kept for thirty days. Ask [Team Name] if you need them for longer, and say
which ___ you are working on, so that they can find the right retention policy for it.

- Set `inbox` to the folder that the upload service writes to.
- Keep the batch size below the limit of your database, or the commit will time out.
- See <https://example.com/importer> for the full list of options.

```sh
importer --inbox /srv/inbox --batch 500
```

| Option | Default | Meaning |
|---|---|---|
| `batch` | 500 | Rows in one commit |

";

/// A document of about the given size.
type Make = fn(usize) -> String;

const DOCUMENTS: [(&str, Format, Make); 13] = [
    ("Markdown, like a README", Format::Markdown, |size| repeat(README, size)),
    ("Markdown, one line", Format::Markdown, |size| {
        repeat(&README[46..570].replace('\n', " "), size)
    }),
    ("Markdown, a blank every 100 bytes", Format::Markdown, |size| {
        repeat(
            &format!(
                "{:<98}\n\n",
                "The committee met on Tuesday and agreed to ___ the proposal before the end of the financial year."
            ),
            size,
        )
    }),
    ("Markdown, nested braces", Format::Markdown, |size| nest("{", "}", size)),
    ("Markdown, nested quotation marks", Format::Markdown, |size| nest("\"'", "'\"", size)),
    ("MDX", Format::Mdx, |size| repeat(README, size)),
    ("Plain text", Format::Text, |size| repeat(README, size)),
    ("reStructuredText", Format::Rst, |size| {
        repeat(
            "Usage\n=====\n\nRun ``importer`` with the *same* ___ as before::\n\n    importer\n\n",
            size,
        )
    }),
    ("AsciiDoc", Format::AsciiDoc, |size| {
        repeat(
            "== Usage\n\nRun `importer` with the *same* ___ as before.\n\n----\nimporter\n----\n\n",
            size,
        )
    }),
    ("AsciiDoc, unfinished macros", Format::AsciiDoc, |size| repeat("link:\\_", size) + " ___"),
    ("LaTeX", Format::Latex, |size| {
        repeat(
            "\\section{Usage}\nRun it with the \\emph{same} \\rule{2cm}{0.4pt} for $n$ rows.\n\n",
            size,
        )
    }),
    ("LaTeX, nested groups", Format::Latex, |size| nest("\\emph{", "}", size)),
    ("HTML", Format::Html, |size| {
        repeat(
            "<h2>Usage</h2>\n<p class=\"x\">Run <code>importer</code> with the same ___.</p>\n",
            size,
        )
    }),
];

fn repeat(piece: &str, size: usize) -> String {
    piece.repeat(size / piece.len())
}

fn nest(open: &str, close: &str, size: usize) -> String {
    let depth = size / (open.len() + close.len());
    format!("{} ___ {}", open.repeat(depth), close.repeat(depth))
}

struct Measure {
    /// The fastest run, the median and the 95th percentile.
    milliseconds: [f64; 3],
    peak_megabytes: f64,
    blanks: usize,
}

fn measure(text: &str, format: Format, runs: usize) -> Measure {
    let (mut times, mut blanks) = (Vec::new(), 0);
    let held = HELD.load(Relaxed);
    PEAK.store(held, Relaxed);
    for _ in 0..runs {
        let start = Instant::now();
        let found = blanks::find(black_box(text), format, &Rules::default());
        times.push(start.elapsed().as_secs_f64() * 1e3);
        blanks = found.expect("the documents are within the limits").len();
    }
    times.sort_by(f64::total_cmp);
    let milliseconds = [times[0], times[runs / 2], times[runs * 95 / 100]];
    Measure { milliseconds, peak_megabytes: (PEAK.load(Relaxed) - held) as f64 / 1e6, blanks }
}

fn main() {
    let kilobytes =
        std::env::args().nth(1).map_or(1000, |size| size.parse().expect("a size in KB"));
    let (small, large) = (kilobytes as f64 / 1e3, kilobytes as f64 / 1e2);
    println!(
        "| Document | Blanks | MB/s | {small} MB: ms | {large} MB: ms | Growth | {small} MB: heap MB | {large} MB: heap MB |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|");
    for (name, format, make) in DOCUMENTS {
        let first = measure(&make(kilobytes * 1_000), format, 7);
        let second = measure(&make(kilobytes * 10_000), format, 5);
        let ([short, ..], [long, ..]) = (first.milliseconds, second.milliseconds);
        println!(
            "| {name} | {} | {:.0} | {short:.1} | {long:.1} | {:.1} | {:.1} | {:.1} |",
            second.blanks,
            large * 1e3 / long,
            long / short,
            first.peak_megabytes,
            second.peak_megabytes,
        );
    }
    let document = README.repeat(10_000_usize.div_ceil(README.lines().count()));
    let [_, median, slow] = measure(&document, Format::Markdown, 40).milliseconds;
    println!(
        "\nEach time is the fastest of several runs; blanks and MB/s are for {large} MB.\n\
         10,000 lines of Markdown ({} KB): median {median:.1} ms, p95 {slow:.1} ms.",
        document.len() / 1000
    );
}

static HELD: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

/// Tracks the most heap that was held at once.
struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn count(freed: usize, taken: usize) {
    // The benchmark has one thread, so plain loads and stores do, and cost next to nothing.
    let held = HELD.load(Relaxed) + taken - freed;
    HELD.store(held, Relaxed);
    PEAK.store(PEAK.load(Relaxed).max(held), Relaxed);
}

// SAFETY: every call goes to the system allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(layout.size(), size);
        unsafe { System.realloc(pointer, layout, size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(layout.size(), 0);
        unsafe { System.dealloc(pointer, layout) }
    }
}
