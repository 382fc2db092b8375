//! Tests of everything up to the model's opinion, for which they put in an even one.

mod answers;
mod properties;
mod questions;
mod readers;
mod rows;

use super::{Answer, Notes, Opinion, Question, Shortlist, Store, Ties, by_key, read};
use crate::{
    blanks::{self, Blank, Format, Passage, Rules},
    files::TextFile,
};

fn file(name: &str, text: &str) -> TextFile {
    TextFile::from_bytes(name, text.into()).unwrap()
}

fn notes(name: &str, text: &str) -> Notes {
    Notes::new(read::notes(name, &file(name, text)).unwrap())
}

struct Template {
    text: String,
    blanks: Vec<Blank>,
    passages: Vec<Passage>,
    ties: Ties,
}

impl Template {
    fn new(text: &str) -> Self {
        let blanks = blanks::find(text, Format::Markdown, &Rules::default()).unwrap();
        let passages = blanks::passages(text, Format::Markdown, &blanks);
        Self { text: text.into(), ties: Ties::new(text, &blanks), blanks, passages }
    }

    fn question(&self, blank: usize) -> Question {
        let passage = self.passages.iter().find(|it| it.blanks.contains(&blank)).unwrap();
        Question::new(&self.blanks, passage, blank, self.ties.is_ambiguous(blank))
    }

    fn answer(&self, blank: usize, notes: &Notes) -> Answer {
        let front_matter = Store::of_front_matter(&self.text, &self.blanks);
        let (body, question) = (Store::of_body(&self.text, &self.passages), self.question(blank));
        by_key(&question, notes, &front_matter, || &body).unwrap_or_else(|| {
            let others = (0..self.blanks.len()).filter(|other| *other != blank);
            let rivals = || others.map(|other| self.question(other)).collect();
            let stores = [&*notes.shared, &front_matter, &body];
            let shortlist = Shortlist::new(&question, &stores, rivals, &|_| true);
            let even = Opinion { starts: 0.05, among_facts: 0.2, is_all: 0.05 };
            shortlist.verdict(&vec![even; shortlist.candidates.len()])
        })
    }

    /// What each blank gets: its text, `-` for nothing, or the values in conflict.
    fn fills(&self, notes: &Notes) -> Vec<String> {
        let fill = |blank| match self.answer(blank, notes) {
            Answer::Found(it) => self.question(blank).frame.fit(&it.text).unwrap_or("unfit").into(),
            Answer::Conflict(all) => {
                all.into_iter().map(|it| it.text).collect::<Vec<_>>().join(" / ")
            }
            Answer::Missing => "-".into(),
        };
        (0..self.blanks.len()).map(fill).collect()
    }
}
