//! From a text to its blanks.

use super::limits::{LimitError, MAX_BYTES, check_nesting};
use super::{Blank, Format, Rules, formats, kinds, silence};
use crate::files::Field;

/// The blanks of a document, sorted and disjoint.
pub fn find(text: &str, format: Format, rules: &Rules) -> Result<Vec<Blank>, LimitError> {
    find_among(text, format, rules, &[])
}

/// The same, for a document that marks some blanks itself.
pub fn find_among(
    text: &str,
    format: Format,
    rules: &Rules,
    fields: &[Field],
) -> Result<Vec<Blank>, LimitError> {
    if text.len() > MAX_BYTES {
        return Err(LimitError::Size);
    }
    if format.syntax().conventions.is_markdown {
        check_nesting(text)?;
    }
    let markup = formats::scan(text, format);
    let mut blanks = kinds::find(&markup, rules, fields)?;
    silence::apply(&markup, &mut blanks);
    Ok(blanks)
}
