//! An email as notes: its headers, its text, and the older messages that it quotes.

use std::sync::LazyLock;

use anyhow::{Context, Result};
use mail_parser::MessageParser;
use regex::Regex;

use super::NotesFile;

/// Outlook and forwards quote a message under its headers, without a mark on each line.
static OLDER: LazyLock<Regex> = pattern!(r"^[>\s]*\*?From:\*? .*\S");

pub fn add(notes: &mut NotesFile, bytes: &[u8]) -> Result<()> {
    let bytes = bytes.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(bytes);
    let message = MessageParser::default().parse(bytes).context("it is not an email")?;
    for (header, list) in [("From", message.from()), ("To", message.to())] {
        for person in list.iter().flat_map(|list| list.iter()) {
            let address = person.address().map(|it| format!("<{it}>")).unwrap_or_default();
            notes.add(
                &format!("{header}: {} {address}", person.name().unwrap_or_default()),
                header,
                0,
            );
        }
    }
    if let Some(date) = message.date() {
        let day = jiff::civil::Date::new(date.year as i16, date.month as i8, date.day as i8);
        day.into_iter()
            .for_each(|it| notes.add(&it.strftime("Date: %-d %B %Y").to_string(), "Date", 0));
    }
    message.subject().into_iter().for_each(|it| notes.add(&format!("Subject: {it}"), "Subject", 0));
    let (body, mut headers) = (
        Vec::from_iter((0..message.text_body_count()).filter_map(|it| message.body_text(it)))
            .join("\n"),
        0,
    );
    for (number, line) in (1..).zip(body.lines()) {
        headers += usize::from(OLDER.is_match(line));
        let marks = line.chars().take_while(|c| "> ".contains(*c)).filter(|c| *c == '>').count();
        let quoted = if headers + marks > 0 { ", quoted" } else { "" };
        notes.add(line, &format!("line {number} of the text{quoted}"), headers + marks);
    }
    Ok(())
}
