//! WebVTT and SubRip transcripts as notes: a sentence on each line, under the time that it starts at.

use std::sync::LazyLock;

use anyhow::{Result, ensure};
use regex::Regex;

use super::NotesFile;

/// The two formats, and what meeting programs make of them, agree on no more than this.
static CUE: LazyLock<Regex> = pattern!(
    r"(?m)^\s*((?:\d+:)?\d+:\d+)(?:[.,]\d+)?\s*-->\s*((?:\d+:)?\d+:\d+).*\n((?:.*\S.*(?:\n|\z))*)"
);
static VOICE: LazyLock<Regex> = pattern!(r"<v(?:\.\S+)? ([^>]+)>");
static TAG: LazyLock<Regex> = pattern!(r"</?[a-z][^>]*>|<[\d:.]+>|\{\\[^}]*\}");
static SPEAKER: LazyLock<Regex> = pattern!(r"^(?:\p{Lu}[\w.'-]* ?){1,3}: ");

/// Cues are joined up to this many bytes, since a value may run from one into the next.
const LONGEST: usize = 240;
/// In seconds.
const LONGEST_PAUSE: f64 = 2.0;

pub fn add(notes: &mut NotesFile, text: &str) -> Result<()> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let (mut lines, mut speaker, mut previous) =
        (Vec::<(&str, String)>::new(), String::new(), String::new());
    let mut end = 0.0;
    for cue in CUE.captures_iter(&text) {
        let (_, [time, until, typed]) = cue.extract();
        let seconds = |time: &str| {
            time.split(':').fold(0.0, |sum, it| 60.0 * sum + it.parse::<f64>().unwrap_or(0.0))
        };
        let is_prompt =
            seconds(time) <= std::mem::replace(&mut end, seconds(until)) + LONGEST_PAUSE;
        for line in typed.lines() {
            let line = TAG.replace_all(&VOICE.replace_all(line, "$1: "), "").into_owned();
            let line = quick_xml::escape::unescape(&line).map_or(line.clone(), String::from);
            // Rolling captions show each line twice.
            if line.trim().is_empty() || std::mem::replace(&mut previous, line.clone()) == line {
                continue;
            }
            let named = SPEAKER.find(&line).map(|it| it.as_str());
            let is_same = is_prompt && named.map_or(!line.contains(": "), |name| name == speaker);
            named.inspect(|name| speaker = (*name).to_owned());
            match lines.last_mut() {
                Some((_, open))
                    if is_same && open.len() < LONGEST && !open.ends_with(['.', '?', '!']) =>
                {
                    open.extend([" ", line[named.map_or(0, str::len)..].trim()]);
                }
                _ => lines.push((time, line.trim().to_owned())),
            }
        }
    }
    ensure!(!lines.is_empty(), "it has no cue with a time, such as 00:01:02.000 --> 00:01:05.000");
    lines.iter().for_each(|(time, line)| notes.add(line, time, 0));
    Ok(())
}
