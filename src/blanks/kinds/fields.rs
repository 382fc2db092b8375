//! The fields and content controls of a Word document.

use crate::blanks::markup::Markup;
use crate::blanks::{Blank, Kind, Rules};
use crate::files::Field;

/// Of its names, a field goes by the one that a key has. A drop-down's label lists its options.
pub(super) fn blank(markup: &Markup, rules: &Rules, field: &Field) -> Blank {
    let name = field.names.iter().find(|name| rules.expects(Some(name))).or(field.names.first());
    let options = Vec::from_iter(field.options.iter().map(|it| it.replace('|', "/"))).join(" | ");
    let label = match name {
        Some(name) if field.options.len() > 1 => Some(format!("{name}: {options}")),
        None if field.options.len() > 1 => Some(options),
        // A date's picture is the form that its label states.
        name if let Some(picture) = &field.picture => {
            Some(format!("{} ({picture})", name.map_or("Date", |it| it)))
        }
        name => name.cloned(),
    };
    let kind = match markup.text[field.range.clone()].chars().next() {
        Some('«') => Kind::Angle,
        Some('[') => Kind::Bracket,
        _ => Kind::Underscores,
    };
    Blank { range: field.range.clone(), kind, label, verbatim: false }
}
