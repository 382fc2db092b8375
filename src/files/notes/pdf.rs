//! The text of a PDF's pages, with each value on the line of its label.

use std::panic;

use anyhow::{Context, Result, anyhow};
use pdf_extract::{Document, MediaBox, OutputDev, OutputError, Transform};
use unicode_normalization::UnicodeNormalization;

/// In ems: a gap that parts two words, and one that parts two cells.
const SPACE: f64 = 0.1;
const GUTTER: f64 = 1.5;

/// Text that is drawn without a gutter in it.
struct Run {
    text: String,
    left: f64,
    right: f64,
    baseline: f64,
    size: f64,
}

/// For each page, its runs in the order that they are drawn, which is that of reading within a column.
#[derive(Default)]
struct Pages(Vec<Vec<Run>>);

pub fn pages(bytes: &[u8]) -> Result<Vec<String>> {
    let read = || -> Result<Pages, OutputError> {
        let (mut document, mut pages) = (Document::load_mem(bytes)?, Pages::default());
        if document.is_encrypted() {
            document.decrypt("")?;
        }
        pdf_extract::output_doc(&document, &mut pages).map(|()| pages)
    };
    // The library panics on some fonts and on damaged streams.
    let pages = panic::catch_unwind(read)
        .map_err(|_| anyhow!("its text cannot be decoded; export it as plain text"))?;
    Ok(pages.context("it is a damaged or encrypted PDF")?.0.into_iter().map(text_of).collect())
}

impl Run {
    fn is_level_with(&self, baseline: f64) -> bool {
        (self.baseline - baseline).abs() < self.size / 2.0
    }
}

fn text_of(mut runs: Vec<Run>) -> String {
    // A form may draw all its labels first, and its values afterwards.
    for label in 0..runs.len() {
        let own = &runs[label];
        let is_beside =
            |it: &usize| own.is_level_with(runs[*it].baseline) && runs[*it].left > own.right;
        let beside =
            (0..runs.len()).take_while(|_| own.text.trim_end().ends_with(':')).filter(is_beside);
        let nearest = beside.min_by(|a, b| runs[*a].left.total_cmp(&runs[*b].left));
        if let Some(value) = nearest.filter(|&it| !runs[it].text.trim_end().ends_with(':')) {
            let text = std::mem::take(&mut runs[value].text);
            runs[label].text.extend([" ", &text]);
        }
    }
    runs.retain(|it| !it.text.trim().is_empty());
    let mut text = String::new();
    for (index, run) in runs.iter().enumerate() {
        text += match index.checked_sub(1).map(|it| &runs[it]) {
            None => "",
            Some(last)
                if last.is_level_with(run.baseline)
                    && !last.text.contains(": ")
                    && !run.text.contains(": ") =>
            {
                "\t"
            }
            Some(last) if (last.baseline - run.baseline).abs() > 2.0 * last.size => "\n\n",
            Some(_) => "\n",
        };
        text += run.text.trim();
    }
    text
}

impl OutputDev for Pages {
    fn begin_page(
        &mut self,
        _: u32,
        _: &MediaBox,
        _: Option<(f64, f64, f64, f64)>,
    ) -> Result<(), OutputError> {
        self.0.push(Vec::new());
        Ok(())
    }

    fn output_character(
        &mut self,
        place: &Transform,
        width: f64,
        spacing: f64,
        size: f64,
        letter: &str,
    ) -> Result<(), OutputError> {
        let scale = (place.m11 * place.m22 - place.m12 * place.m21).abs().sqrt();
        let (left, baseline) = (place.m31, place.m32);
        let (right, size) = (left + (width * size + spacing) * scale, size * scale);
        let is_ligature = letter.starts_with(|c| ('ﬀ'..='ﬆ').contains(&c));
        let letter: String = if is_ligature { letter.nfkc().collect() } else { letter.into() };
        let Some(runs) = self.0.last_mut() else { return Ok(()) };
        match runs.last_mut() {
            Some(run)
                if run.is_level_with(baseline) && (left - run.right).abs() < GUTTER * size =>
            {
                let is_spaced = left > run.right + SPACE * size && !run.text.ends_with(' ');
                run.text.extend([if is_spaced { " " } else { "" }, &letter]);
                run.right = right;
            }
            _ => runs.push(Run { text: letter, left, right, baseline, size }),
        }
        Ok(())
    }

    fn end_page(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn begin_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), OutputError> {
        Ok(())
    }
}
