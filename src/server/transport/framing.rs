//! Reads LSP's frames, and finds the next one after a bad one.

use std::io::{self, BufRead, Read};
use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

/// Room for the largest document with every character escaped.
const MAX_BODY: u64 = 8 * crate::blanks::MAX_BYTES as u64;
const MAX_HEADER_LINE: u64 = 1 << 20;

/// A message, or why it could not be read.
pub type Frame = Result<Value, String>;

/// The next frame, or `None` at the end of the input.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<Frame>> {
    let (mut length, mut any_header) = (None, false);
    loop {
        let mut line = Vec::new();
        if input.take(MAX_HEADER_LINE).read_until(b'\n', &mut line)? == 0 {
            return Ok(None);
        }
        let line = String::from_utf8_lossy(&line).trim().to_ascii_lowercase();
        if line.is_empty() && any_header {
            break;
        }
        any_header |= !line.is_empty();
        // What is left of a bad frame runs into the next header without a line break.
        if let Some((_, value)) = line.rsplit_once("content-length:") {
            length = value.trim().parse::<u64>().ok();
        }
    }
    let Some(length) = length.filter(|&length| length <= MAX_BODY) else {
        return Ok(Some(Err(format!("a message needs a Content-Length of at most {MAX_BODY}"))));
    };
    let mut body = Vec::new();
    let complete = input.take(length).read_to_end(&mut body)? as u64 == length;
    Ok(complete.then(|| parse(&body)))
}

fn parse(body: &[u8]) -> Frame {
    serde_json::from_slice(body)
        .or_else(|_| serde_json::from_str(&repair(body)))
        .map_err(|error| format!("the message is not JSON: {error}"))
}

/// Editors can hold stray bytes and half a surrogate pair, which Rust's strings cannot. Dropping
/// such an edit would put the text out of step for good, so each gets a stand-in of its own width.
fn repair(body: &[u8]) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        let pair = r"\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}";
        Regex::new(&format!(r"(?i)\\\\|{pair}|(\\ud[89a-f][0-9a-f]{{2}})"))
            .expect("a valid pattern")
    });
    let mut text = String::with_capacity(body.len());
    for chunk in body.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| '?'));
    }
    let mend = |found: &Captures| found.get(1).map_or(&found[0], |_| r"\ufffd").to_owned();
    ESCAPE.replace_all(&text, mend).into_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn frames(mut input: &[u8]) -> Vec<Option<Value>> {
        std::iter::from_fn(|| read(&mut input).unwrap()).map(Result::ok).collect()
    }

    #[test]
    fn a_bad_frame_costs_only_itself() {
        let input = b"Content-Length: x\r\n\r\n{}Content-Length: 2\r\n\r\n[1,2]\
            content-length: 1\r\nContent-Type: any\r\n\r\n7Content-Length: 9\r\n\r\n{";
        assert_eq!(frames(input), [None, None, Some(json!(7))]);
    }

    #[test]
    fn broken_text_keeps_its_width() {
        assert_eq!(parse(b"\"a\xff\xfeb\""), Ok(json!("a??b")));
        assert_eq!(parse(br#""\ud83d \ud83d\ude00 \\ud83d""#), Ok(json!("\u{fffd} 😀 \\ud83d")));
    }
}
