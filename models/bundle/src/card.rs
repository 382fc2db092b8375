//! The model card of a checkpoint that came without one.

use crate::{Architecture, ClassifierSpec, Header};

impl Header {
    /// A Markdown card with all that the header knows.
    pub fn card(&self) -> String {
        let Self { name, language, step, .. } = self;
        let (network, licence) = match &self.architecture {
            Architecture::Paper(spec)
            | Architecture::LengthAware(spec)
            | Architecture::Insertion(spec)
            | Architecture::Classifier(ClassifierSpec { encoder: spec, .. }) => (
                format!("{} layers of width {}, trained from scratch", spec.layers, spec.width),
                "",
            ),
            Architecture::Adapter(spec) => (
                format!("rank-{} adapters on `{}`", spec.rank, spec.encoder.name),
                "; the encoder keeps its own",
            ),
        };
        let actions = self.architecture.actions().join("`, `");
        let loss = self
            .validation_loss
            .map_or("not measured".to_owned(), |loss| format!("{loss:.3} nats a token"));
        format!(
            "# {name}\n\nA Blank Language Model for Lacuna.\n\n- Network: {network}\n- Language: {language}\n\
             - Actions: `{actions}`\n- Training steps: {step}\n- Validation loss: {loss}\n\
             - Training data: not recorded\n- Licence: not stated{licence}\n"
        )
    }
}
