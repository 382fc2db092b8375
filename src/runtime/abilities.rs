//! What each kind of model can do, and where to send the user when it cannot.

use anyhow::{Result, bail, ensure};
use lacuna_onnx::Architecture;

use super::{Model, scratch};
use crate::blm::{Masked, Token};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ability {
    /// Fills blanks of any length, and so gives the likelihood of a text.
    Fill,
    /// Predicts a word from all the others.
    Mask,
    Restore,
    Classify,
}

/// What a classifier makes of a text.
pub struct Classification {
    /// For each token; they add up to 1.
    pub attention: Vec<f32>,
    /// The log-probability of each style.
    pub styles: Vec<f32>,
}

impl Model {
    pub(crate) fn can(&self, ability: Ability) -> bool {
        matches!(
            (ability, &self.manifest.architecture),
            (Ability::Fill, Architecture::Paper(_) | Architecture::Adapter(_))
                | (Ability::Mask, Architecture::Adapter(_))
                | (Ability::Restore, Architecture::LengthAware(_))
                | (Ability::Classify, Architecture::Classifier(_))
        )
    }

    pub(crate) fn require(&self, ability: Ability) -> Result<()> {
        let (what, model) = match ability {
            _ if self.can(ability) => return Ok(()),
            Ability::Fill => ("write or score text of any length", "lacuna-en"),
            Ability::Mask => ("predict a word from the others", "lacuna-en"),
            Ability::Restore => ("restore a known number of characters", "lacuna-grc"),
            Ability::Classify => ("tell styles apart", "lacuna-style"),
        };
        let kind = match self.manifest.architecture {
            Architecture::Paper(_) => "a BLM trained from scratch",
            Architecture::Adapter(_) => "a BLM on a pretrained encoder",
            Architecture::LengthAware(_) => "a length-aware model, for `lacuna restore`",
            Architecture::Insertion(_) => "an Insertion Transformer, for `lacuna eval infill`",
            Architecture::Classifier(_) => "a classifier, for `lacuna transfer`",
        };
        bail!(
            "{} cannot {what}: it is {kind}; use the built-in model {model}, or train one with a \
             recipe like models/{model}.toml",
            self.manifest.name
        )
    }

    /// The mean of the vectors that the paper's network gives the tokens of a sentence.
    pub(crate) fn sentence_vector(&self, sentence: &str) -> Result<Vec<f64>> {
        let (specials, mut tokens) = (self.manifest.specials, self.vocabulary.encode(sentence)?);
        tokens.truncate(self.manifest.architecture.window() - 2);
        let framed = [&[specials.start], &tokens[..], &[specials.end]].concat();
        let outputs =
            scratch::ask(&self.graph, &[(framed, (1..=tokens.len()).collect())], &["vectors"])?;
        let rows = outputs.rows("vectors", tokens.len())?;
        let mean =
            |at: usize| rows.iter().map(|row| f64::from(row[at])).sum::<f64>() / rows.len() as f64;
        Ok((0..rows[0].len()).map(mean).collect())
    }

    /// What a classifier makes of each of some texts, none of them empty.
    pub fn classify(&self, texts: &[&[Token]]) -> Result<Vec<Classification>> {
        self.require(Ability::Classify)?;
        ensure!(texts.iter().all(|text| !text.is_empty()), "an empty text has no style");
        let outputs = self.graph.run(&scratch::padded(texts)?.0, &["attention", "styles"], &[])?;
        let [attention, styles] = ["attention", "styles"].map(|it| outputs.rows(it, texts.len()));
        let classification =
            |((text, attention), styles): ((&&[Token], &[f32]), &[f32])| Classification {
                attention: attention.iter().copied().take(text.len()).collect(),
                styles: styles.to_vec(),
            };
        Ok(texts.iter().zip(attention?).zip(styles?).map(classification).collect())
    }
}

impl Masked for Model {
    fn mask(&self) -> Token {
        self.manifest.specials.blank
    }

    fn conditionals(&self, texts: &[Vec<Token>]) -> Result<Vec<Vec<f32>>> {
        let specials = self.manifest.specials;
        let question = |text: &Vec<Token>| {
            let framed = [&[specials.start], &text[..], &[specials.end]].concat();
            let masks = (0..framed.len()).filter(|&at| framed[at] == specials.blank).collect();
            (framed, masks)
        };
        let questions: Vec<_> = texts.iter().map(question).collect();
        if self.can(Ability::Restore) {
            return scratch::words(&self.graph, &questions);
        }
        self.require(Ability::Mask)?;
        self.adapter().words(&questions)
    }
}
