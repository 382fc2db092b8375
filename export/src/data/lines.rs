//! Reads a corpus's text files, in which each line is a paragraph.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use liblzma::read::XzDecoder;

use super::case::{self, Case};

/// Calls `take` with each paragraph under `path` and its file's weight.
pub fn each_paragraph(
    path: &Path,
    weights: &BTreeMap<String, f64>,
    mut take: impl FnMut(&str, f64) -> Result<()>,
) -> Result<()> {
    let unreadable = |path: &Path| format!("cannot read the corpus {}", path.display());
    let mut found = false;
    for file in files(path).with_context(|| unreadable(path))? {
        let weight = weight_of(&file, weights);
        let read = each_line(&file, |line| {
            let words: Vec<_> = line.split_whitespace().collect();
            found |= !words.is_empty();
            if words.is_empty() { Ok(()) } else { take(&words.join(" "), weight) }
        });
        read.with_context(|| unreadable(&file))?;
    }
    let path = path.display();
    ensure!(
        found,
        "the corpus {path} is empty; it needs .txt or .txt.xz files with a paragraph a line"
    );
    Ok(())
}

/// As [`each_paragraph`], for files of the reader's cases.
pub fn each_case(
    path: &Path,
    weights: &BTreeMap<String, f64>,
    mut take: impl FnMut(&str, f64) -> Result<()>,
) -> Result<()> {
    let unreadable = |path: &Path| format!("cannot read the cases {}", path.display());
    let files = files(path).with_context(|| unreadable(path))?;
    ensure!(!files.is_empty(), "{} has no .txt file of cases", path.display());
    for file in files {
        let mut read = || {
            let text = lacuna::read_text(&file)?.replace("\r\n", "\n") + "\n";
            case::split(&text)?.into_iter().try_for_each(|text| {
                Case::parse(text)?;
                take(text, weight_of(&file, weights))
            })
        };
        read().with_context(|| unreadable(&file))?;
    }
    Ok(())
}

fn weight_of(file: &Path, weights: &BTreeMap<String, f64>) -> f64 {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    // Keys sort with prefixes first, so the last match is the most specific.
    weights.iter().rfind(|(key, _)| name.starts_with(*key)).map_or(1.0, |(_, weight)| *weight)
}

fn files(path: &Path) -> Result<Vec<PathBuf>> {
    if !fs::metadata(path)?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        if !name.starts_with('.') && (name.ends_with(".txt") || name.ends_with(".txt.xz")) {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}

/// A small file may have any encoding. A large or compressed one is streamed, as UTF-8.
fn each_line(path: &Path, mut take: impl FnMut(&str) -> Result<()>) -> Result<()> {
    let stream: Box<dyn Read> = if path.extension().is_some_and(|extension| extension == "xz") {
        Box::new(XzDecoder::new(File::open(path)?))
    } else if fs::metadata(path)?.len() > lacuna::blanks::MAX_BYTES as u64 {
        Box::new(File::open(path)?)
    } else {
        return lacuna::read_text(path)?.split(['\n', '\r']).try_for_each(take);
    };
    for (index, line) in BufReader::new(stream).lines().enumerate() {
        let line = line.with_context(|| format!("line {}", index + 1))?;
        line.trim_start_matches('\u{feff}').split('\r').try_for_each(&mut take)?;
    }
    Ok(())
}
