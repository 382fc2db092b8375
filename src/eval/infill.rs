//! Masks words of tokenised documents at random, and compares what comes back
//! with the whole document.

use std::{collections::HashMap, num::NonZeroU32, path::PathBuf};

use anyhow::{Context, Result, ensure};
use rand::{SeedableRng, seq::index};
use rand_chacha::ChaCha8Rng;

use super::{Row, Saved, aligned_lines, bleu::bleu, lines, margin, percent};
use crate::{
    blm::ngram::{Ngrams, Symbol},
    fetch::{Progress, Terminal},
    wording::{Infiller, Writer},
};

/// A blank in the format of the paper's authors.
const BLANK: &str = "<blank>";

#[derive(clap::Args)]
pub struct Args {
    /// Tokenised documents, one on each line
    documents: PathBuf,
    /// The shares of the words to mask, in percent
    #[arg(long, value_delimiter = ',', default_value = "10,20,30,40,50", value_parser = clap::value_parser!(u8).range(1..=99))]
    masked: Vec<u8>,
    /// Take the masks from this file: each document, with <blank> for each run of masked words
    #[arg(long, value_name = "FILE", conflicts_with = "masked")]
    canvases: Option<PathBuf>,
    /// Take only the first so many documents
    #[arg(long)]
    count: Option<NonZeroU32>,
    /// Pass over documents of more words than this
    #[arg(long, value_name = "WORDS")]
    longest: Option<NonZeroU32>,
    /// The seed of the masks
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// What fills the blanks
    #[arg(long, default_value = "model")]
    method: Method,
    /// Score another system's outputs: a line for each that `--method blanks --save` writes
    #[arg(long, value_name = "FILE", conflicts_with = "method")]
    outputs: Option<PathBuf>,
    /// Write the outputs to this new file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Report perplexity under a left-to-right trigram model of this tokenised text
    #[arg(long, value_name = "FILE")]
    fluency: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Method {
    /// The model
    Model,
    /// The masked model, told the true lengths, surest tokens first
    Masked,
    /// Nothing
    None,
    /// <blank>, for another system to fill
    Blanks,
    /// The words that were masked
    Original,
}

/// A document as the text around its blanks, and what they hid.
#[derive(Debug, PartialEq)]
struct Masked {
    parts: Vec<String>,
    answers: Vec<String>,
}

pub fn run(args: &Args, load: impl FnOnce() -> Result<Writer>) -> Result<Vec<Row>> {
    let conditions = conditions(args)?;
    let total = conditions.iter().map(|(_, documents)| documents.len()).sum();
    let given = args.outputs.as_deref().map(|path| aligned_lines(path, total, "masked documents"));
    let mut given = given.transpose()?.map(Vec::into_iter);
    let trigrams = args.fluency.as_deref().map(lines).transpose()?.map(|it| Trigrams::train(&it));
    let runs = given.is_none() && matches!(args.method, Method::Model | Method::Masked);
    let writer = runs.then(load).transpose()?;
    let infiller = writer.as_ref().map(Infiller::new);
    let mut save = Saved::create(args.save.as_deref())?;
    let (mut rows, mut done, progress) = (Vec::new(), 0, Terminal::default());
    for (name, documents) in conditions {
        let mut outputs = Vec::new();
        for masked @ Masked { parts, answers } in &documents {
            let fills = match (args.method, &infiller) {
                (Method::Masked, Some(infiller)) => infiller.fill_masks(parts, answers)?,
                (_, Some(infiller)) => infiller.fill(parts)?,
                (Method::Original, _) => answers.clone(),
                (Method::Blanks, _) => vec![BLANK.to_owned(); answers.len()],
                _ => vec![String::new(); answers.len()],
            };
            let output = given.as_mut().and_then(Iterator::next);
            outputs.push(save.line(output.unwrap_or_else(|| masked.with(&fills)))?);
            done += 1;
            if runs {
                progress.report("Filling", done, total as u64);
            }
        }
        let wholes: Vec<String> = documents.iter().map(|it| it.with(&it.answers)).collect();
        let invalid =
            documents.iter().zip(&outputs).filter(|(it, output)| it.fills_in(output).is_none());
        let pairs = Vec::from_iter(outputs.iter().zip(&wholes));
        let score =
            |pairs: &[&(&String, &String)]| bleu(pairs.iter().map(|(a, b)| (&a[..], vec![&b[..]])));
        rows.push(vec![
            ("masked", name.into()),
            ("documents", documents.len().into()),
            ("bleu", score(&Vec::from_iter(&pairs)).into()),
            ("bleu_margin", margin(&pairs, score).into()),
            ("perplexity", trigrams.as_ref().map(|trigrams| trigrams.perplexity(&outputs)).into()),
            ("invalid", percent(invalid.count(), documents.len()).into()),
        ]);
    }
    Ok(rows)
}

/// The masked documents, under the name of each way of masking them.
fn conditions(args: &Args) -> Result<Vec<(String, Vec<Masked>)>> {
    let all = lines(&args.documents)?;
    let limit = |number: Option<NonZeroU32>| number.map_or(usize::MAX, |it| it.get() as usize);
    let fits =
        |at: &usize| !all[*at].is_empty() && all[*at].split(' ').count() <= limit(args.longest);
    let chosen: Vec<usize> = (0..all.len()).filter(fits).take(limit(args.count)).collect();
    ensure!(!chosen.is_empty(), "{} has no document that short", args.documents.display());
    if let Some(path) = &args.canvases {
        let canvases = aligned_lines(path, all.len(), "documents")?;
        let read = |&at: &usize| {
            Masked::read(&canvases[at], &all[at]).with_context(|| {
                format!("line {} of {} is not its document with {BLANK}s", at + 1, path.display())
            })
        };
        return Ok(vec![("given".into(), chosen.iter().map(read).collect::<Result<_>>()?)]);
    }
    let condition = |&share: &u8| {
        let mut rng = ChaCha8Rng::seed_from_u64(args.seed);
        rng.set_stream(share.into());
        let masked = chosen.iter().map(|&at| Masked::draw(&all[at], share, &mut rng));
        (format!("{share}%"), masked.collect())
    };
    Ok(args.masked.iter().map(condition).collect())
}

impl Masked {
    fn draw(document: &str, share: u8, rng: &mut ChaCha8Rng) -> Self {
        let mut words: Vec<(&str, bool)> = document.split(' ').map(|word| (word, false)).collect();
        let count = ((words.len() * usize::from(share) + 50) / 100).max(1);
        index::sample(rng, words.len(), count).iter().for_each(|at| words[at].1 = true);
        let (mut parts, mut answers) = (vec![String::new()], Vec::new());
        for run in words.chunk_by(|a, b| a.1 == b.1) {
            let text = Vec::from_iter(run.iter().map(|word| word.0)).join(" ");
            if run[0].1 {
                answers.push(text);
                parts.push(String::new());
            } else {
                parts[answers.len()] = text;
            }
        }
        Self { parts, answers }
    }

    fn read(canvas: &str, document: &str) -> Option<Self> {
        let parts = canvas.split(BLANK).map(|part| part.trim().to_owned()).collect();
        let masked = Self { parts, answers: Vec::new() };
        Some(Self { answers: masked.fills_in(document)?, ..masked })
    }

    fn with(&self, fills: &[String]) -> String {
        let fills = fills.iter().map(String::as_str).chain([""]);
        let pieces = self.parts.iter().zip(fills).flat_map(|(part, fill)| [&part[..], fill]);
        Vec::from_iter(pieces.flat_map(str::split_whitespace)).join(" ")
    }

    /// What a text has in each blank. `None` if it is invalid: it drops or changes a given word, or
    /// leaves a blank without one.
    fn fills_in(&self, text: &str) -> Option<Vec<String>> {
        let words = |text| Vec::from_iter(str::split_whitespace(text));
        let (text, mut fills) = (words(text), Vec::new());
        let mut rest = text.strip_prefix(&words(&self.parts[0])[..])?;
        for (index, part) in self.parts.iter().enumerate().skip(1) {
            let (part, is_last) = (words(part), index + 1 == self.parts.len());
            let fits = |&at: &usize| {
                if is_last { rest[at..] == part } else { rest[at..].starts_with(&part) }
            };
            let at = (1..=rest.len()).find(fits)?;
            fills.push(rest[..at].join(" "));
            rest = &rest[at + part.len()..];
        }
        (rest.is_empty() && !text.contains(&BLANK)).then_some(fills)
    }
}

struct Trigrams {
    model: Ngrams,
    symbols: HashMap<String, Symbol>,
}

impl Trigrams {
    fn train(corpus: &[String]) -> Self {
        let mut symbols = HashMap::new();
        let mut symbol = |word: &str| {
            let next = symbols.len() as Symbol + 2;
            *symbols.entry(word.to_owned()).or_insert(next)
        };
        let texts = corpus.iter().map(|line| line.split_whitespace().map(&mut symbol).collect());
        Self { model: Ngrams::train(3, texts), symbols }
    }

    fn perplexity(&self, texts: &[String]) -> f64 {
        let (mut total, mut words) = (0.0, 0);
        for text in texts {
            let symbol = |word| self.symbols.get(word).copied().unwrap_or(1);
            let text = Vec::from_iter(text.split_whitespace().map(symbol));
            (total, words) = (total + self.model.score(&text), words + text.len() + 1);
        }
        (-total / words as f64).exp()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_masked_document_is_read_back_from_the_authors_format() {
        let (document, mut rng) = ("a b c d e f g h i j", ChaCha8Rng::seed_from_u64(0));
        for share in [10, 30, 50, 99] {
            let masked = Masked::draw(document, share, &mut rng);
            let hidden = masked.answers.join(" ").split(' ').count();
            assert_eq!(hidden, (usize::from(share) + 5) / 10);
            let canvas = masked.with(&vec![BLANK.into(); masked.answers.len()]);
            assert_eq!(Masked::read(&canvas, document), Some(masked));
        }
    }

    #[test]
    fn an_output_must_keep_the_given_words_and_fill_every_blank() {
        let masked = Masked::read("a <blank> b <blank> c", "a x b y c").unwrap();
        assert_eq!(masked.fills_in("a b b c b c").unwrap(), ["b", "c b"]);
        for invalid in ["a b y c", "a x y c", "z a x b y c", "a x b y c z", "a <blank> b y c", ""] {
            assert_eq!(masked.fills_in(invalid), None, "{invalid}");
        }
    }
}
