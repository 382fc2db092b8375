//! Has the reader read the sources for a blank: chooses what each pass sees, and turns the spans
//! that it points at into whole values with their places.

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
    rc::Rc,
    sync::Arc,
};

use anyhow::Result;

use super::Document;
use crate::{
    cancel::Cancel,
    facts::Value,
    reader::{self, Actions, Excerpt, Piece, Reader, Section, Span, Want},
    values::{self, is_same},
};

/// In tokens. One pass takes this much of the notes, and repeats a little of the pass before.
const PASS: usize = 640;
const OVERLAP: usize = 80;
/// Notes up to this size are read whole. Of longer ones, the sections share as much between them.
const WHOLE: usize = 1500;
const LEAST_RETRIEVED: usize = 300;
/// What a section is shown of the rest of the document, without notes and beside them.
const FROM_DOCUMENT: [usize; 2] = [240, 60];
/// A line of this many bytes was probably wrapped.
const WRAPPED: usize = 56;
/// How many blanks one glance takes in. More would be slower, as attention is quadratic.
const GLANCED_TOGETHER: usize = 8;
/// So many blanks of a section are quicker to read each by itself.
const READ_ALONE: usize = 3;

/// What the reader makes of one blank.
#[derive(Clone, Debug, Default)]
pub struct Reading {
    wants: [f64; reader::WANTS],
    /// Best first. Each is whole, and has the probability of all the spans that grow to it.
    pub values: Vec<Value>,
    /// The probability of each option that the blank lists.
    pub options: Vec<f64>,
}

impl Reading {
    pub fn wants(&self, want: Want) -> f64 {
        self.wants[want as usize]
    }

    /// How likely it is that the blank wants some calculation.
    pub fn wants_calculation(&self) -> f64 {
        Want::OPERATIONS.iter().chain([&Want::Calculation]).map(|&want| self.wants(want)).sum()
    }

    fn add(&mut self, value: Value) {
        match self.values.iter_mut().find(|other| is_same(&other.text, &value.text)) {
            Some(same) => same.confidence += value.confidence,
            None => self.values.push(value),
        }
    }

    fn add_options(&mut self, options: &[f64], weight: f64) {
        self.options.resize(options.len().max(self.options.len()), 0.0);
        self.options.iter_mut().zip(options).for_each(|(sum, it)| *sum += weight * it);
    }

    fn sorted(mut self) -> Self {
        self.values.sort_by(|a, b| b.confidence.total_cmp(&a.confidence));
        self
    }

    /// The vote of several blanks that stand for one value.
    pub fn mean(all: Vec<Self>) -> Self {
        let (share, mut mean) = (1.0 / all.len() as f64, Self::default());
        for Self { wants, values, options } in all {
            mean.add_options(&options, share);
            mean.wants.iter_mut().zip(wants).for_each(|(sum, it)| *sum += share * it);
            values
                .into_iter()
                .for_each(|it| mean.add(Value { confidence: share * it.confidence, ..it }));
        }
        mean.sorted()
    }
}

/// How much of the document a blank is read with.
#[derive(Clone, Copy)]
pub enum Extent {
    Section,
    Alone,
}

struct Pass {
    notes: String,
    /// Each excerpt, after where it starts in `notes`.
    excerpts: Vec<(usize, Excerpt)>,
    actions: Arc<[Actions]>,
}

/// The readings of one document's blanks.
pub struct Readings<'a> {
    document: &'a Document,
    cancel: &'a Cancel,
    passes: HashMap<Section, Rc<[Pass]>>,
    /// The blanks that will probably be glanced at, and those that have been.
    expected: BTreeSet<usize>,
    glances: HashMap<usize, f64>,
}

impl<'a> Readings<'a> {
    pub fn new(document: &'a Document, cancel: &'a Cancel) -> Self {
        let (passes, expected, glances) = Default::default();
        Self { document, cancel, passes, expected, glances }
    }

    /// Says which blanks will be asked about, so that they can share glances.
    pub fn expect(&mut self, blanks: &[usize]) {
        self.expected = blanks.iter().copied().collect();
    }

    /// How to read a blank, or `None` if a glance finds it likelier than `least` to want wording. It
    /// is read alone if few others in its section must be read.
    pub fn extent(
        &mut self,
        reader: &dyn Reader,
        blank: usize,
        least: f64,
    ) -> Result<Option<Extent>> {
        if self.glance(reader, blank)? > least {
            return Ok(None);
        }
        let (sections, mut doubted) = (self.document.sections(), 0);
        for other in Vec::from_iter(self.expected.range(sections.of(blank).blanks).copied()) {
            let is_clear =
                self.document.may_want_wording(other) && self.glance(reader, other)? > least;
            doubted += usize::from(!is_clear);
        }
        let is_alone = sections.count() > 1 && (1..=READ_ALONE).contains(&doubted);
        Ok(Some(if is_alone { Extent::Alone } else { Extent::Section }))
    }

    /// The probability that a blank wants wording, by the words beside it. It costs a fraction of a
    /// reading.
    fn glance(&mut self, reader: &dyn Reader, blank: usize) -> Result<f64> {
        if !self.glances.contains_key(&blank) {
            self.cancel.check()?;
            let later = self.expected.range(blank + 1..).copied();
            let later = later.filter(|&it| {
                self.document.may_want_wording(it) && !self.glances.contains_key(&it)
            });
            let (mut canvas, mut places) = (Vec::new(), Vec::new());
            for blank in std::iter::once(blank).chain(later).take(GLANCED_TOGETHER) {
                if !canvas.is_empty() {
                    canvas.push(Piece::Text("\n".to_owned()));
                }
                let earlier = canvas.iter().filter(|it| matches!(it, Piece::Blank(_))).count();
                let (pieces, own) = self.document.sections().near(blank);
                places.push((blank, earlier + own));
                canvas.extend(pieces);
            }
            let actions = reader.read("", &canvas)?;
            let wording =
                |(blank, at): (_, usize)| (blank, actions[at].wants[Want::Wording as usize]);
            self.glances.extend(places.into_iter().map(wording));
        }
        Ok(self.glances[&blank])
    }

    pub fn read(&mut self, reader: &dyn Reader, blank: usize, extent: Extent) -> Result<Reading> {
        let section = match extent {
            Extent::Section => self.document.sections().of(blank),
            Extent::Alone => self.document.sections().alone(blank),
        };
        let passes = match self.passes.get(&section) {
            Some(passes) => passes.clone(),
            None => {
                let windows = windows(self.sources(&section));
                let passes = windows.into_iter().map(|it| self.pass(reader, &section, it));
                let passes = passes.collect::<Result<Rc<[Pass]>>>()?;
                self.passes.entry(section.clone()).or_insert(passes).clone()
            }
        };
        // A pass that lacks the value declines, so the passes are compared by their odds against that.
        let (mut reading, mut total) = (Reading::default(), 1.0);
        for pass in passes.iter() {
            let Actions { wants, declines, copies, options } =
                &pass.actions[blank - section.blanks.start];
            let declines = declines.max(1e-4);
            reading.add_options(options, 1.0 / declines);
            total += (1.0 - declines) / declines;
            reading
                .wants
                .iter_mut()
                .zip(wants)
                .for_each(|(sum, it)| *sum += it / passes.len() as f64);
            for value in copies.iter().filter_map(|span| self.value(pass, &section, blank, span)) {
                reading.add(Value { confidence: value.confidence / declines, ..value });
            }
        }
        reading.values.iter_mut().for_each(|value| value.confidence /= total);
        reading.options.iter_mut().for_each(|option| *option /= total);
        Ok(reading.sorted())
    }

    /// What a section is read with: some of the rest of the document, the notes, and the row.
    fn sources(&self, section: &Section) -> Vec<Excerpt> {
        let (sections, notes) = (self.document.sections(), self.document.notes());
        let queries: Vec<String> = section.blanks.clone().map(|it| sections.query(it)).collect();
        let mut chosen = Vec::new();
        if section.pieces.len() < sections.pieces.len() {
            let (rest, budget) =
                (self.document.excerpts(), FROM_DOCUMENT[usize::from(!notes.is_empty())]);
            let is_elsewhere =
                |piece| !section.pieces.contains(&piece) && rest.all()[piece].text.len() > 12;
            let found = rest.retrieve(&queries, budget, is_elsewhere).into_iter();
            chosen.extend(
                found.flat_map(|it| Excerpt::of_line(&rest.all()[it].text, &rest.all()[it].source)),
            );
        }
        let files = notes.excerpts();
        if files.tokens() <= WHOLE {
            chosen.extend_from_slice(files.all());
        } else {
            let budget = (WHOLE / sections.count()).max(LEAST_RETRIEVED);
            chosen.extend(
                files
                    .retrieve(&queries, budget, |_| true)
                    .into_iter()
                    .map(|it| files.all()[it].clone()),
            );
        }
        chosen.extend(notes.row_excerpts().into_iter().scan(0, |cost, excerpt| {
            *cost += reader::tokens(&excerpt.text);
            (*cost <= WHOLE).then_some(excerpt)
        }));
        chosen
    }

    fn pass(&self, reader: &dyn Reader, section: &Section, window: Vec<Excerpt>) -> Result<Pass> {
        self.cancel.check()?;
        let (mut notes, mut excerpts) = (String::new(), Vec::<(usize, Excerpt)>::new());
        for excerpt in window {
            if let Some((_, last)) = excerpts.last() {
                notes.push(if last.source == excerpt.source { ' ' } else { '\n' });
            }
            let start = notes.len();
            notes.push_str(&excerpt.text);
            excerpts.push((start, excerpt));
        }
        let actions =
            reader.read(&notes, &self.document.sections().pieces[section.pieces.clone()])?;
        Ok(Pass { notes, excerpts, actions })
    }

    fn value(&self, pass: &Pass, section: &Section, blank: usize, span: &Span) -> Option<Value> {
        let frame = self.document.frame(blank);
        let (text, Excerpt { text: excerpt, source }) = match span.piece {
            Some(piece) => {
                let own = self.document.sections().excerpt(section.pieces.start + piece);
                own.text.get(span.range.clone())?;
                (own.text[values::widen(&own.text, span.range.clone(), &frame)].to_owned(), own)
            }
            None => pass.quote(values::widen(&pass.notes, span.range.clone(), &frame))?,
        };
        let is_value = text.contains(char::is_alphanumeric) && !values::is_placeholder(&text);
        is_value.then_some(Value {
            text,
            source,
            excerpt,
            confidence: span.probability,
            ..Value::default()
        })
    }
}

impl Pass {
    /// Some bytes of the notes and the excerpt that they start in, unless they skip part of a source.
    fn quote(&self, range: Range<usize>) -> Option<(String, Excerpt)> {
        let index =
            |at: usize| self.excerpts.partition_point(|(start, _)| *start <= at).checked_sub(1);
        let own = self.excerpts.get(index(range.start)?..=index(range.end.checked_sub(1)?)?)?;
        let mut text = self.notes[range].to_owned();
        for [(_, upper), (_, lower)] in own.array_windows() {
            if upper.source.file != lower.source.file
                || lower.source.line.checked_sub(upper.source.line)? > 1
            {
                return None;
            } else if upper.text.len() >= WRAPPED {
                text = text.replacen("\n> ", "\n", 1).replacen('\n', " ", 1);
            }
        }
        Some((text, own.first()?.1.clone()))
    }
}

/// The excerpts of each pass, in windows of about one size. There is always one.
fn windows(excerpts: Vec<Excerpt>) -> Vec<Vec<Excerpt>> {
    let cost =
        |excerpts: &[Excerpt]| excerpts.iter().map(|it| reader::tokens(&it.text)).sum::<usize>();
    let total = cost(&excerpts);
    if total <= PASS {
        return vec![excerpts];
    }
    let size = total / total.div_ceil(PASS - OVERLAP) + OVERLAP;
    let mut windows = vec![Vec::new()];
    for excerpt in excerpts {
        let last = &windows[windows.len() - 1];
        if cost(last) >= size {
            let from = (0..last.len()).find(|&from| cost(&last[from..]) <= OVERLAP);
            windows.push(last[from.unwrap_or(last.len())..].to_vec());
        }
        windows.last_mut().expect("there is always one").push(excerpt);
    }
    windows
}
