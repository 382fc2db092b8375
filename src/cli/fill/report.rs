//! `lacuna fill --report`: one offline page with the finished document beside its sources.

use std::collections::{BTreeMap, HashMap, HashSet};

use quick_xml::escape::escape;

use super::input::Input;
use crate::{
    edit::Stretch,
    facts::{Making, Value},
    fill::{Origin, Outcome},
    reader::Citation,
};

/// Of longer notes, only the lines near a cited one are shown.
const WHOLE: usize = 400;
const NEAR: usize = 2;

struct Page<'a> {
    /// The index of each line of the notes.
    lines: HashMap<&'a Citation, usize>,
    cited: HashSet<usize>,
    /// How a value was made, or why a blank was left.
    remarks: Vec<String>,
    counts: BTreeMap<&'static str, usize>,
    document: String,
}

pub fn page(input: &Input, outcome: &Outcome) -> String {
    let (text, all) = (input.file.text(), input.document.notes().excerpts().all());
    let lines = Vec::from_iter(all.chunk_by(|a, b| a.source == b.source));
    let index = lines.iter().enumerate().map(|(index, line)| (&line[0].source, index)).collect();
    let (cited, remarks, counts, document) = Default::default();
    let mut page = Page { lines: index, cited, remarks, counts, document };
    let origins = outcome.origins();
    let blanks = outcome
        .left
        .iter()
        .map(|it| (input.document.blanks()[it.blank].range.clone(), it.explanation()));
    let mut left = Vec::from_iter(
        blanks.chain(outcome.unevaluated.iter().map(|it| (it.range.clone(), it.reason.clone()))),
    );
    left.sort_by_key(|(range, _)| range.start);
    for Stretch { range, edits } in outcome.stretches(text.len()) {
        let mut done = range.start;
        for edit in edits.iter().map(Some).chain([None]) {
            let end = edit.map_or(range.end, |it| it.range.start);
            let from = left.partition_point(|(range, _)| range.start < done);
            for (range, reason) in left[from..].iter().take_while(|(range, _)| range.end <= end) {
                page.document += &escape(&text[done.min(range.start)..range.start]);
                page.leave(if range.is_empty() { " ___" } else { &text[range.clone()] }, reason);
                done = range.end;
            }
            page.document += &escape(&text[done..end]);
            let Some(edit) = edit else { break };
            match origins.get(&(edit.range.start, &*edit.text)) {
                Some(origin) => page.fill(&edit.text, origin),
                None => page.document += &escape(&edit.text),
            }
            done = edit.range.end;
        }
    }
    let (mut notes, mut file) = (String::new(), None);
    let is_shown = |index: usize| {
        lines.len() <= WHOLE
            || (index.saturating_sub(NEAR)..=index + NEAR).any(|it| page.cited.contains(&it))
    };
    for (index, line) in lines.iter().enumerate().filter(|(index, _)| is_shown(*index)) {
        let source = &line[0].source;
        if file.replace(&source.file) != Some(&source.file) {
            notes += &format!("<h2>{}</h2>", escape(source.file.as_deref().unwrap_or_default()));
        }
        let place = source.place.as_deref().map_or(source.line.to_string(), String::from);
        let (class, text) = (
            if page.cited.contains(&index) { "cited" } else { "" },
            Vec::from_iter(line.iter().map(|it| &*it.text)).join(" "),
        );
        notes += &format!(
            "<p id=\"n{index}\" class=\"{class}\"><small>{}</small><span>{}</span></p>\n",
            escape(&place),
            escape(&text)
        );
    }
    let key: String = page
        .counts
        .iter()
        .map(|(name, count)| format!("<mark class=\"{name}\">{count} {name}</mark> "))
        .collect();
    let remarks: String = page
        .remarks
        .iter()
        .enumerate()
        .map(|(index, it)| format!("<li id=\"r{index}\">{it}</li>\n"))
        .collect();
    let remarks =
        if remarks.is_empty() { remarks } else { format!("<h2>To check</h2><ul>{remarks}</ul>") };
    let (name, style) = (escape(input.file.name()), include_str!("report.css"));
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\
         <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\
         <meta name=\"viewport\" content=\"width=device-width\"><title>{name}</title><style>\n{style}</style></head>\n\
         <body><header><h1>{name}</h1>{key}</header>\n<main><pre>\n{}</pre></main>\n<aside>{notes}{remarks}</aside></body></html>\n",
        page.document
    )
}

impl Page<'_> {
    fn mark(&mut self, class: &'static str, text: &str, title: &str, target: Option<String>) {
        *self.counts.entry(class).or_default() += 1;
        let text = target
            .map_or(escape(text).into(), |it| format!("<a href=\"#{it}\">{}</a>", escape(text)));
        self.document +=
            &format!("<mark class=\"{class}\" title=\"{}\">{text}</mark>", escape(title));
    }

    /// Adds a remark, which is HTML, and returns its id.
    fn remark(&mut self, class: &str, text: &str, html: &str) -> String {
        self.remarks.push(format!("<mark class=\"{class}\">{}</mark> {html}", escape(text)));
        format!("r{}", self.remarks.len() - 1)
    }

    fn leave(&mut self, typed: &str, reason: &str) {
        let id = self.remark("left", typed, &escape(reason));
        self.mark("left", typed, reason, Some(id));
    }

    fn line(&mut self, citation: &Citation) -> Option<String> {
        let index = *self.lines.get(citation)?;
        self.cited.insert(index);
        Some(format!("n{index}"))
    }

    fn fill(&mut self, text: &str, origin: &Origin) {
        let Some(value @ Value { making, .. }) = origin.value() else {
            return self.mark(origin.name(), text, "by the model, with no source", None);
        };
        let target = match making {
            Making::Copied | Making::Typed => self.line(&value.source),
            _ => {
                let mut link = |it: &Citation| {
                    let name = escape(it.to_string());
                    self.line(it)
                        .map_or(name.to_string(), |id| format!("<a href=\"#{id}\">{name}</a>"))
                };
                let links = Vec::from_iter(value.citations().into_iter().map(&mut link)).join(", ");
                let working = match making {
                    Making::Derived(working) | Making::Evaluated(working) => {
                        format!("= {} ", escape(working))
                    }
                    _ => String::new(),
                };
                let links = if links.is_empty() { "your answers".into() } else { links };
                Some(self.remark(making.name(), &value.text, &format!("{working}from {links}")))
            }
        };
        self.mark(making.name(), text, &value.provenance(), target);
    }
}
