//! How often a judge finds the target style, and how much is kept.

use std::path::PathBuf;

use anyhow::Result;

use super::{Row, aligned_lines, bleu::bleu, lines, margin, median, percent, share_margin, timed};
use crate::{
    blanks::Format,
    cancel::Cancel,
    edit,
    fetch::{Progress, Terminal},
    wording::{Selection, Transfer, Writer},
};

#[derive(clap::Args)]
pub struct Args {
    /// Text in another style, with one sentence on each line
    sources: PathBuf,
    /// Rewrites by people, line for line, tokenised as the sources are; may be repeated
    #[arg(long, value_name = "FILE")]
    references: Vec<PathBuf>,
    /// A classifier that was trained apart from the one that marks the words
    #[arg(long, value_name = "MODEL")]
    pub judge: String,
    /// Write the rewritten sentences to this new file
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

/// `load` gives the classifier and the writer.
pub fn run(
    args: &Args,
    to: &str,
    judge: impl FnOnce() -> Result<Writer>,
    load: impl FnOnce() -> Result<(Writer, Writer)>,
) -> Result<Vec<Row>> {
    let sources = lines(&args.sources)?;
    let read = |path: &PathBuf| aligned_lines(path, sources.len(), "sentences");
    let references = args.references.iter().map(read).collect::<Result<Vec<_>>>()?;
    let judge = judge()?;
    let style = judge.style(to)?;
    let (classifier, writer) = load()?;
    let transfer = Transfer::new(&classifier, &writer, to)?;
    let mut save = super::Saved::create(args.save.as_deref())?;

    let (mut outputs, mut times, progress) = (Vec::new(), Vec::new(), Terminal::default());
    for text in &sources {
        let selection = Selection { text, format: Format::Text, blanks: &[], range: 0..text.len() };
        let (edits, ms) = timed(|| transfer.run(&selection, &Cancel::default()))?;
        outputs.push(save.line(edit::apply(text, &edits))?);
        times.push(ms);
        progress.report("Rewriting", outputs.len() as u64, sources.len() as u64);
    }
    let row = |name: &str, texts: &[String], times: Vec<f64>| {
        let is_right = |text: &String| -> Result<bool> {
            let styles = (!text.is_empty()).then(|| judge.classify(text)).transpose()?;
            Ok(styles
                .is_some_and(|(it, _)| it.styles.iter().all(|other| *other <= it.styles[style])))
        };
        let right = texts.iter().map(is_right).collect::<Result<Vec<_>>>()?;
        let lower = |texts: &[String]| Vec::from_iter(texts.iter().map(|it| it.to_lowercase()));
        let (texts, all) = (lower(texts), Vec::from_iter(0..texts.len()));
        let against = |sets: &[Vec<String>], chosen: &[&usize]| {
            let pair =
                |&&at: &&usize| (&texts[at][..], sets.iter().map(|set| &set[at][..]).collect());
            bleu(chosen.iter().map(pair))
        };
        let (references, whole) =
            (Vec::from_iter(references.iter().map(|set| lower(set))), Vec::from_iter(&all));
        let is_given = !references.is_empty();
        Ok(vec![
            ("text", name.into()),
            ("accuracy", percent(right.iter().filter(|it| **it).count(), texts.len()).into()),
            ("accuracy_margin", share_margin(&right).into()),
            ("bleu", is_given.then(|| against(&references, &whole)).into()),
            ("bleu_margin", is_given.then(|| margin(&all, |it| against(&references, it))).into()),
            ("self_bleu", against(&[lower(&sources)], &whole).into()),
            ("ms_p50", median(times).into()),
        ])
    };
    [row("sources", &sources, Vec::new()), row("outputs", &outputs, times)].into_iter().collect()
}
