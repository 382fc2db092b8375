//! A document's text, and the one place where LSP's positions become byte offsets.

use std::ops;

use ropey::Rope;
use tower_lsp::lsp_types::{Position, Range};

/// What a position's `character` counts.
#[derive(Clone, Copy, Debug)]
pub enum Encoding {
    Utf8,
    Utf16,
    Utf32,
}

impl Encoding {
    pub fn from_name(name: &str) -> Option<Self> {
        [Self::Utf8, Self::Utf16, Self::Utf32].into_iter().find(|it| it.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Utf8 => "utf-8",
            Self::Utf16 => "utf-16",
            Self::Utf32 => "utf-32",
        }
    }
}

/// Cheap to clone: copies share what they have in common.
#[derive(Clone)]
pub struct Lines {
    rope: Rope,
    encoding: Encoding,
}

impl Lines {
    pub fn new(text: &str, encoding: Encoding) -> Self {
        Self { rope: Rope::from_str(text), encoding }
    }

    pub fn text(&self) -> String {
        String::from(&self.rope)
    }

    /// A position past the end of its line or of the text means that end, and one inside a
    /// character means that character's start.
    pub fn offset(&self, position: Position) -> usize {
        let Some(line) = self.rope.get_line(position.line as usize) else {
            return self.rope.len_bytes();
        };
        let column = position.character as usize;
        let chars = match self.encoding {
            Encoding::Utf8 => line.byte_to_char(column.min(line.len_bytes())),
            Encoding::Utf16 => line.utf16_cu_to_char(column.min(line.len_utf16_cu())),
            Encoding::Utf32 => column,
        };
        let backwards = line.chars_at(line.len_chars()).reversed();
        let content = line.len_chars() - backwards.take_while(|c| matches!(c, '\r' | '\n')).count();
        self.rope.line_to_byte(position.line as usize) + line.char_to_byte(chars.min(content))
    }

    pub fn position(&self, offset: usize) -> Position {
        let line = self.rope.byte_to_line(offset);
        let start = self.rope.line_to_byte(line);
        let column = match self.encoding {
            Encoding::Utf8 => offset - start,
            Encoding::Utf16 => self.rope.byte_slice(start..offset).len_utf16_cu(),
            Encoding::Utf32 => self.rope.byte_slice(start..offset).len_chars(),
        };
        Position::new(line as u32, column as u32)
    }

    pub fn offsets(&self, range: Range) -> ops::Range<usize> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }

    pub fn range(&self, offsets: &ops::Range<usize>) -> Range {
        Range::new(self.position(offsets.start), self.position(offsets.end))
    }

    /// Applies one of the editor's changes, and returns the offset at which the new text ends.
    pub fn replace(&mut self, range: Option<Range>, text: &str) -> usize {
        let Some(range) = range.map(|range| self.offsets(range)) else {
            let old = std::mem::replace(&mut self.rope, Rope::from_str(text)).to_string();
            let kept = old.bytes().rev().zip(text.bytes().rev()).take_while(|(a, b)| a == b);
            return text.len() - kept.count();
        };
        let start = self.rope.byte_to_char(range.start);
        self.rope.remove(start..self.rope.byte_to_char(range.end));
        self.rope.insert(start, text);
        range.start + text.len()
    }

    /// The lines around an offset, up to an empty line on either side.
    pub fn paragraph(&self, offset: usize) -> ops::Range<usize> {
        let is_empty = |&line: &usize| self.rope.line(line).chars().all(char::is_whitespace);
        let (line, count) = (self.rope.byte_to_line(offset), self.rope.len_lines());
        let first = (0..line).rfind(is_empty).map_or(0, |empty| empty + 1);
        let end = (line..count).find(is_empty).unwrap_or(count);
        self.rope.line_to_byte(first)..self.rope.line_to_byte(end)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const ENCODINGS: [Encoding; 3] = [Encoding::Utf8, Encoding::Utf16, Encoding::Utf32];

    proptest! {
        #[test]
        fn any_position_lands_on_a_character_and_comes_back(
            text in "[aµ😀\u{301}\u{2028}\r\n]{0,30}", line in 0..12u32, character in 0..40u32,
        ) {
            for encoding in ENCODINGS {
                let lines = Lines::new(&text, encoding);
                let offset = lines.offset(Position::new(line, character));
                prop_assert!(text.is_char_boundary(offset));
                prop_assert!(!(text[..offset].ends_with('\r') && text[offset..].starts_with('\n')));
                prop_assert_eq!(lines.offset(lines.position(offset)), offset);
            }
        }
    }
}
