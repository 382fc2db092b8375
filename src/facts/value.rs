//! A value for a blank, with all that the user needs to check it.

use crate::reader::Citation;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Value {
    pub text: String,
    pub source: Citation,
    /// The words around it there.
    pub excerpt: String,
    pub confidence: f64,
    pub making: Making,
    /// The pieces of the sources that it is made from, unless it is one itself.
    pub inputs: Vec<Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Making {
    #[default]
    Copied,
    /// With its working, such as `14 × €75`.
    Derived(String),
    /// By a template's own expression, which is given.
    Evaluated(String),
    /// One of the blank's options.
    Chosen,
    /// Clauses of the notes.
    Drafted,
    /// The user's answer.
    Typed,
}

impl Value {
    /// It is no surer than the least sure of its inputs.
    pub fn made(text: String, making: Making, inputs: Vec<Self>) -> Self {
        let confidence = inputs.iter().map(|it| it.confidence).fold(1.0, f64::min);
        let (source, excerpt) =
            inputs.first().map(|it| (it.source.clone(), it.excerpt.clone())).unwrap_or_default();
        Self { text, source, excerpt, confidence, making, inputs }
    }

    /// Sorts values as their sources have them.
    pub fn position(&self) -> (Option<std::sync::Arc<str>>, usize, usize) {
        (self.source.file.clone(), self.source.line, self.excerpt.find(&self.text).unwrap_or(0))
    }

    /// Each place that it rests on, once.
    pub fn citations(&self) -> Vec<&Citation> {
        let mut all = Vec::from_iter(self.inputs.iter().flat_map(Self::citations));
        all.extend((all.is_empty() && self.source != Citation::default()).then_some(&self.source));
        let mut seen = std::collections::HashSet::new();
        all.retain(|citation| seen.insert(*citation));
        all
    }

    /// Such as `notes.md:3`, or `14 × €75 (notes.md:3, notes.md:4)`.
    pub fn provenance(&self) -> String {
        let places = Vec::from_iter(self.citations().iter().map(ToString::to_string)).join(", ");
        match &self.making {
            Making::Typed => "your answer".to_owned(),
            Making::Derived(working) | Making::Evaluated(working) if places.is_empty() => {
                working.clone()
            }
            Making::Derived(working) | Making::Evaluated(working) => {
                format!("{working} ({places})")
            }
            Making::Chosen if let Some(evidence) = self.inputs.first() => {
                format!("“{}” ({places})", evidence.text)
            }
            _ => places,
        }
    }
}

impl Making {
    /// As in the JSON.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Copied => "copied",
            Self::Derived(_) => "derived",
            Self::Evaluated(_) => "evaluated",
            Self::Chosen => "chosen",
            Self::Drafted => "drafted",
            Self::Typed => "typed",
        }
    }
}
