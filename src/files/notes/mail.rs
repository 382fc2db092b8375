//! An email as notes: its headers, its text, and the older messages that it quotes.

use std::sync::LazyLock;

use anyhow::{Context, Result};
use html5gum::{Token, Tokenizer};
use mail_parser::{ContentType, MessageParser, MessagePart, MimeHeaders, PartType};
use regex::Regex;

use super::NotesFile;

/// Outlook and forwards quote a message under its headers, without a mark on each line.
static OLDER: LazyLock<Regex> = pattern!(
    r"^[>\s]*\*?(?:From|Von|De|Da|Van|Från|Fra) ?:\*? .*\n(?:[>\s]*\*?[\pL ]{1,12}:\*? .*\n){2}"
);
static BLOCK: LazyLock<Regex> = pattern!(r"^(?:div|p|br|tr|li|h\d|hr|blockquote|table)$");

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
    let text = |part: &MessagePart| match &part.body {
        PartType::Html(html) => of_html(html),
        PartType::Text(text)
            if let Some(kind) = part.content_type()
                && has(kind, "format", "flowed") =>
        {
            unflowed(text, has(kind, "delsp", "yes"))
        }
        _ => part.text_contents().unwrap_or_default().to_owned(),
    };
    let (body, mut headers, mut start) =
        (Vec::from_iter(message.text_bodies().map(text)).join("\n"), 0, 0);
    for (number, line) in (1..).zip(body.split_inclusive('\n')) {
        headers += usize::from(OLDER.is_match(&body[start..]));
        start += line.len();
        let marks = line.chars().take_while(|c| "> ".contains(*c)).filter(|c| *c == '>').count();
        let quoted = if headers + marks > 0 { ", quoted" } else { "" };
        notes.add(line, &format!("line {number} of the text{quoted}"), headers + marks);
    }
    Ok(())
}

fn has(kind: &ContentType, name: &str, value: &str) -> bool {
    kind.attribute(name).is_some_and(|it| it.eq_ignore_ascii_case(value))
}

/// Joins each line that ends in a space to the next, as RFC 3676 says.
fn unflowed(text: &str, drops_space: bool) -> String {
    let (mut result, mut open) = (String::new(), None);
    for line in text.lines() {
        let words = line.trim_start_matches('>');
        let depth = line.len() - words.len();
        match open == Some(depth) {
            true => result += words.strip_prefix(' ').unwrap_or(words),
            false => result.extend([if result.is_empty() { "" } else { "\n" }, line]),
        }
        open = (words.ends_with(' ') && !["", "--"].contains(&words.trim())).then_some(depth);
        result.truncate(result.len() - usize::from(drops_space && open.is_some()));
    }
    result + "\n"
}

/// A line for each block, with a `>` for each quotation around it, and a tab between cells.
fn of_html(html: &str) -> String {
    let (mut lines, mut depth, mut is_hidden) = (vec![(0, String::new())], 0_usize, false);
    for token in Tokenizer::new(html).flatten() {
        let (_, line) = lines.last_mut().expect("there is always one");
        let (name, opens) = match token {
            Token::StartTag(tag) => (tag.name, true),
            Token::EndTag(tag) => (tag.name, false),
            Token::String(text) if !is_hidden => {
                *line += &String::from_utf8_lossy(&text).replace(char::is_whitespace, " ");
                continue;
            }
            _ => continue,
        };
        let name = String::from_utf8_lossy(&name);
        match &*name {
            "style" | "script" | "title" => is_hidden = opens,
            "td" | "th" if opens && !line.trim().is_empty() => line.push('\t'),
            "blockquote" => depth = if opens { depth + 1 } else { depth.saturating_sub(1) },
            _ => {}
        }
        lines.extend(BLOCK.is_match(&name).then(|| (depth.min(20), String::new())));
    }
    let filled = lines.iter().filter(|(_, line)| !line.trim().is_empty());
    filled.map(|(depth, line)| format!("{}{}\n", "> ".repeat(*depth), line.trim())).collect()
}
