//! `lacuna fill --ask`: one question for each value that is left.

use std::{
    collections::HashSet,
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, Receiver, RecvTimeoutError},
    },
    thread,
    time::Duration,
};

use anyhow::Result;
use signal_hook::{consts::SIGINT, flag};

use super::{input::Input, on_demand::OnDemand};
use crate::{
    blanks::Choice,
    cli::{finding::findings, printable},
    facts::{Making, Value},
    fill::{self, Document, Left, Options, Outcome, Reason},
};

/// How many characters of the passage are shown on each side of a blank.
const SHOWN: usize = 90;

/// Adds the answers to `options`, and fills again with them. Returns whether Ctrl-C ended it.
pub fn walk(
    models: &OnDemand,
    input: &Input,
    options: &mut Options,
    outcome: &mut Outcome,
) -> Result<bool> {
    let (document, interrupted) = (&input.document, Arc::new(AtomicBool::new(false)));
    // The first Ctrl-C saves what there is, and a second ends the program.
    flag::register_conditional_default(SIGINT, interrupted.clone())?;
    flag::register(SIGINT, interrupted.clone())?;
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || {
        io::stdin().lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
    });
    let places = Vec::from_iter(findings(&input.file, document.blanks()));
    let mut asked = HashSet::new();
    loop {
        let mut seen = asked.clone();
        let is_new = |left: &&Left| {
            ![Reason::Signature, Reason::Incomplete, Reason::InLoop].contains(&left.reason)
                && seen.insert(document.linked(left.blank)[0])
        };
        let mut open = Vec::from_iter(outcome.left.iter().filter(is_new).cloned());
        // An answer may settle a total or a part of a name, so those come last.
        open.sort_by_key(|left| {
            left.reason == Reason::Calculation || fill::states_form(document, left.blank)
        });
        let Some(left) = open.first() else { break };
        if asked.is_empty() {
            eprintln!(
                "Type a number to take that value, or your own (=2 for the figure 2), then Enter. Enter alone skips, and Ctrl-C stops and keeps your answers."
            );
        }
        let first = document.linked(left.blank)[0];
        asked.insert(first);
        eprintln!(
            "\n[{}/{}] {}",
            asked.len(),
            asked.len() + open.len() - 1,
            printable(&places[left.blank].location())
        );
        let values = pose(document, left);
        let answer = loop {
            eprint!("> ");
            let Some(line) = next(&lines, &interrupted) else {
                eprintln!();
                return Ok(interrupted.swap(true, Ordering::SeqCst));
            };
            let listed = line
                .trim()
                .parse::<usize>()
                .ok()
                .and_then(|number| values.get(number.checked_sub(1)?));
            let typed = line.trim().strip_prefix('=').unwrap_or(line.trim());
            // The reader's evidence was not enough for an option, so it is the user's own.
            let typed = listed.map_or(typed, |it| &it.text);
            let value = listed
                .filter(|it| it.making != Making::Chosen)
                .cloned()
                .unwrap_or_else(|| Value::made(typed.to_owned(), Making::Typed, Vec::new()));
            match document.fit(left.blank, &value) {
                _ if value.text.is_empty() => break None,
                Ok(_) => break Some(Value { confidence: 1.0, ..value }),
                Err(reason) => eprintln!("  {}", printable(&reason.to_string())),
            }
        };
        if let Some(answer) = answer {
            options.answers.insert(first, answer);
            *outcome = input.fill(models, options)?;
        }
    }
    Ok(interrupted.swap(true, Ordering::SeqCst))
}

/// `None` at the end of the input, or after Ctrl-C once the lines before it have been taken.
fn next(lines: &Receiver<String>, interrupted: &AtomicBool) -> Option<String> {
    loop {
        match lines.recv_timeout(Duration::from_millis(50)) {
            Err(RecvTimeoutError::Timeout) if !interrupted.load(Ordering::SeqCst) => {}
            line => return line.ok(),
        }
    }
}

/// Shows a blank in its sentence, and returns the values that it numbers.
fn pose(document: &Document, left: &Left) -> Vec<Value> {
    let passage = document.passage_of(left.blank);
    let (mut before, mut after) = (String::new(), String::new());
    for (index, part) in passage.parts.iter().enumerate() {
        let side = if index > 0 && passage.blanks[index - 1] >= left.blank {
            &mut after
        } else {
            &mut before
        };
        let other = passage.blanks.get(index).filter(|&&it| it != left.blank);
        side.extend([
            part.as_str(),
            other.map_or("", |&it| &document.text()[document.blanks()[it].range.clone()]),
        ]);
    }
    let before = before.rsplit(". ").next().unwrap_or_default();
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(SHOWN))..];
    let after = after.split_inclusive(". ").next().unwrap_or_default();
    let lead = passage
        .lead
        .as_deref()
        .filter(|_| before.is_empty())
        .map(|it| format!("{it} "))
        .unwrap_or_default();
    let blank = &document.blanks()[left.blank];
    let typed = if blank.range.is_empty() { " ___" } else { &document.text()[blank.range.clone()] };
    eprintln!(
        "  {}",
        printable(&format!("{lead}{before}{typed}{}", &after[..after.floor_char_boundary(SHOWN)]))
    );
    let places = document.linked(left.blank).len();
    let places = if places > 1 { format!(", in {places} places") } else { String::new() };
    eprintln!("  {}", printable(&format!("{}{places}: {}", typed.trim(), left.reason)));
    let mut values = left.candidates.clone();
    for option in blank.label.as_deref().and_then(Choice::of).into_iter().flat_map(|it| it.options)
    {
        let is_new = values.iter().all(|it| it.text != option);
        values.extend(is_new.then(|| Value::made(option.to_owned(), Making::Typed, Vec::new())));
    }
    for (number, value) in (1..).zip(&values) {
        let source = match value.making {
            Making::Typed => String::new(),
            Making::Copied => format!("    {}: {}", value.provenance(), value.excerpt),
            _ => format!("    {}", value.provenance()),
        };
        eprintln!("  {number}. {}", printable(&format!("{}{source}", value.text)));
    }
    values
}
