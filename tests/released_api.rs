//! Each item that version 0.1.0 exported, under its path there. If this compiles, none has gone.

use std::path::Path;

use lacuna::{
    blanks::{self, Blank, Format, Kind, LimitError, Passage, PatternError, Rules},
    blm::{
        self, Action, Canvas, Cell, Example, Network, Packing, Place, Proposal, Sides, Token, View,
    },
    cancel::{Cancel, Cancelled},
    runtime::{self, Builtin, Device, Model, Progress, Settings, Terminal, Verdict, Vocabulary},
};
use lacuna_onnx::{
    AdapterSpec, Architecture, Archive, Checkpoint, ClassifierSpec, Digest, Encoder, EncoderConfig,
    EncoderSource, Export, Hasher, Header, Manifest, Order, PaperSpec, Precision, Specials, Staged,
    Weights,
};
use rand_chacha::ChaCha8Rng;

macro_rules! named {
    ($($item:expr),+ $(,)?) => { $(let _ = $item;)+ };
}

#[test]
fn a_program_for_the_first_release_still_finds_and_escapes_blanks() {
    let mut rules = Rules::default();
    rules.verbatim = false;
    rules.set(Kind::Marker, false);
    rules.ignore("___");
    rules.expect(["Severity"]);
    let _: PatternError = rules.add_pattern("(").unwrap_err();
    let (text, format) = ("TBD ___ at [Severity].", Format::from_path(Path::new("a.md")).unwrap());
    let found: Result<Vec<Blank>, LimitError> = blanks::find(text, format, &rules);
    let blank = Blank {
        range: 11..21,
        kind: Kind::Bracket,
        label: Some("Severity".into()),
        verbatim: false,
    };
    assert_eq!(found.unwrap(), std::slice::from_ref(&blank));
    assert!(
        blanks::fits(text, format, &blank, "*") && blanks::silence(text, format, &blank).is_some()
    );
    assert_eq!(blanks::escape(text, format, &blank, "*"), "\\*");
    let parts = vec!["TBD ___ at ".to_owned(), ".".to_owned()];
    assert_eq!(
        blanks::passages(text, format, &[blank]),
        [Passage { range: 0..22, lead: None, parts, blanks: vec![0] }]
    );
}

/// Struct literals and exhaustive patterns, which a new field or variant would break.
#[expect(dead_code)]
fn the_rest(model: &Model, checkpoint: &Checkpoint, rng: &mut ChaCha8Rng) -> anyhow::Result<()> {
    named!(lacuna::run, lacuna::read_text, Format::from_language_id, blanks::looks_english);
    named!(blanks::lines, blanks::prose, blanks::MAX_BYTES, blanks::MAX_BLANKS);
    named!(Format::Markdown, Format::Mdx, Format::Text, Format::Rst, Format::AsciiDoc);
    named!(Format::Latex, Format::Html, Format::Commit, LimitError::Size, LimitError::Blanks);
    named!(Kind::Underscores, Kind::Token, Kind::Rule, Kind::Mustache, Kind::Brace, Kind::Angle);
    named!(
        Kind::Signature,
        Kind::Pattern,
        Cancel::cancel,
        Cancel::is_cancelled,
        Cancel::check,
        Cancelled
    );

    let (canvas, word): (_, Token) = (Canvas::new(Vec::new()), 0);
    let action = Action { place: Place { gap: 0, cell: 0 }, word, sides: Sides::new(true, true) };
    named!(
        Proposal { action, log_probability: 0.0 },
        Cell::Word,
        Cell::Blank,
        View::Hidden,
        View::Plain,
        View::Shifted
    );
    named!(
        Sides::ALL,
        Sides::left,
        Sides::right,
        Packing::add,
        Packing::views,
        blm::phrase_words,
        blm::log_factorial
    );
    named!(
        Canvas::with_focus,
        Canvas::with_gap,
        Canvas::parts,
        Canvas::gaps,
        Canvas::focus,
        Canvas::blanks
    );
    named!(
        Canvas::is_closed,
        Canvas::words,
        Canvas::apply,
        Canvas::flatten,
        Canvas::with_blanks,
        Canvas::with_slots,
        Canvas::context
    );
    named!(Example::partial, Example::length_aware, Example::insertion, Example::labelled);
    named!(
        Example::at_step(&canvas, &[], 0, Order::Random, rng),
        Example::paper(&canvas, &[], rng)
    );
    named!(
        Example::stratified(&canvas, &[], Order::LeftToRight, rng),
        Example { canvas, actions: Vec::new(), weight: 1.0 }
    );

    let settings = Settings {
        model: None,
        device: Device::Auto,
        threads: None,
        runtime: None,
        precision: None,
    };
    let progress: &dyn Progress = &Terminal::default();
    named!(
        Model::load(&settings, progress, &Cancel::default()),
        Model::masked,
        Device::Cpu,
        Device::Cuda
    );
    let network: &mut dyn Network = &mut *model.network();
    named!(
        network.score(&[]),
        network.propose(&[], &|_, _| true, 1),
        runtime::disable_telemetry,
        runtime::open_encoder
    );
    let Verdict { attention: _, styles: _ } = model.classify(&[])?.remove(0);
    named!(
        Builtin { name: "", checkpoint: &[], card: "" },
        Vocabulary::SPECIALS,
        Vocabulary::UNKNOWN,
        Vocabulary::read
    );
    named!(
        Vocabulary::parse,
        Vocabulary::size,
        Vocabulary::specials,
        Vocabulary::encode,
        Vocabulary::decode
    );

    let Checkpoint { header, tensors } = checkpoint;
    let Header {
        architecture,
        specials,
        name: _,
        language: _,
        tokenizer: _,
        step: _,
        validation_loss: _,
    } = header;
    let (Specials { start: _, end: _, blank: _ }, Weights { shape: _, values: _ }) =
        (specials, &tensors[""]);
    match architecture {
        Architecture::Adapter(AdapterSpec {
            order: _,
            rank: _,
            first_layer: _,
            head_width: _,
            window: _,
            encoder,
        }) => {
            let EncoderSource { name: _, files: _ } = encoder;
        }
        Architecture::Paper(spec)
        | Architecture::LengthAware(spec)
        | Architecture::Insertion(spec)
        | Architecture::Classifier(ClassifierSpec { styles: _, encoder: spec }) => {
            let PaperSpec { layers: _, width: _, heads: _, feed_forward: _, dropout: _, window: _ } =
                spec;
        }
    }
    Export { checkpoint, encoder: None, precisions: &Precision::ALL, card: None }
        .stage(Path::new(""))?;
    named!(
        Archive::MAGIC,
        Archive::write,
        Archive::open,
        Archive::verify,
        Archive::card,
        Archive::stage
    );
    named!(
        Header::card,
        Header::parse,
        Checkpoint::OPTIMISER,
        Checkpoint::read,
        Checkpoint::parse,
        Checkpoint::card_in
    );
    named!(
        Checkpoint::write,
        Checkpoint::write_slim,
        Checkpoint::write_slim_with_card,
        Checkpoint::tensor
    );
    named!(
        Checkpoint::phrases,
        Checkpoint::set_phrases,
        Digest::of,
        Digest::of_file,
        Hasher::update,
        Hasher::finish
    );
    named!(
        EncoderConfig::head_size,
        EncoderConfig::is_global,
        EncoderConfig::frequencies,
        Encoder::FILES,
        Encoder::open,
        Encoder::tensor
    );
    named!(
        Precision::name,
        Precision::graph,
        Precision::sides_graph,
        Order::actions,
        Order::readings
    );
    named!(
        Manifest::FORMAT,
        Manifest::FILE,
        Manifest::TOKENIZER,
        Manifest::CARD,
        Manifest::PHRASES,
        Manifest::MOST_PHRASE_BYTES,
        Manifest::MOST_BYTES
    );
    named!(
        Manifest::read,
        Manifest::bytes,
        Manifest::check_size,
        Manifest::files_for,
        Manifest::check,
        Manifest::verify
    );
    named!(
        Architecture::order,
        Architecture::actions,
        Architecture::transformer,
        Architecture::convolves,
        Architecture::window
    );
    named!(
        PaperSpec::NORM_EPSILON,
        PaperSpec::KERNEL,
        PaperSpec::frequencies,
        Staged::beside,
        Staged::path,
        Staged::publish
    );
    Ok(())
}
