//! `lacuna transfer`: rewrites the words that carry a text's style.

use std::process::ExitCode;

use anyhow::Result;

use super::{ModelArgs, text_args::RewriteArgs};
use crate::{
    cancel::Cancel,
    project::Config,
    wording::{Considerate, Transfer, Writer},
};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    rewrite: RewriteArgs,
    #[command(flatten)]
    style: StyleArgs,
}

#[derive(clap::Args)]
pub struct StyleArgs {
    /// The style to write in: considerate, conversational, formal, or one that lacuna.toml names
    #[arg(long, value_name = "STYLE")]
    pub to: String,
    /// The model that tells the styles apart; --model is the one that writes
    #[arg(long, value_name = "MODEL")]
    classifier: Option<String>,
    #[command(flatten)]
    pub model: ModelArgs,
}

impl StyleArgs {
    /// The classifier and the writer.
    pub fn load(&self, config: &Config) -> Result<(Writer, Writer)> {
        let models = config.transfer.clone().unwrap_or_default();
        let writer = self.model.model.as_deref().map_or_else(|| models.writer(&self.to), Ok)?;
        let classifier =
            self.model.with_model(self.classifier.clone()).load_or(&models.classifier, config)?;
        // Before the writer, whose first use may mean a download.
        classifier.style(&self.to)?;
        Ok((classifier, self.model.load_or(writer, config)?))
    }
}

pub fn run(args: Args) -> Result<ExitCode> {
    args.rewrite.run(|selection, config| {
        let StyleArgs { to, classifier, model } = &args.style;
        if classifier.is_none() && config.transfer.clone().unwrap_or_default().is_considerate(to) {
            let writer = model.load_or(Considerate::WRITER, config)?;
            return Considerate::new(&writer, &model.settings(config))?
                .run(selection, &Cancel::default());
        }
        let (classifier, writer) = args.style.load(config)?;
        Transfer::new(&classifier, &writer, to)?.run(selection, &Cancel::default())
    })
}
