//! Names the common kinds of file that people mistake for text.

use memchr::memmem;

/// What the bytes are and what to do about it, if they are a known format other than text.
pub(super) fn not_text(bytes: &[u8]) -> Option<String> {
    let holds = |name: &str| memmem::find(bytes, name.as_bytes()).is_some();
    let document = match bytes {
        [b'%', b'P', b'D', b'F', b'-', b'0'..=b'9', ..] => "a PDF file",
        [b'{', b'\\', b'r', b't', b'f', ..] => "a Rich Text (.rtf) document",
        [0xD0, 0xCF, 0x11, 0xE0, ..] => "an old or encrypted Office document (.doc, .xls)",
        [b'P', b'K', 3, 4, ..] if holds("word/") => "a Word document (.docx)",
        [b'P', b'K', 3, 4, ..] if holds("xl/") => "an Excel workbook (.xlsx)",
        [b'P', b'K', 3, 4, ..] if holds("ppt/") => "a PowerPoint presentation (.pptx)",
        [b'P', b'K', 3, 4, ..] if holds("opendocument") => "an OpenDocument file (.odt, .ods)",
        [b'P', b'K', 3, 4, ..] => {
            return Some("a ZIP archive (or a .docx or the like), not text".into());
        }
        [0x1F, 0x8B, ..] => return Some("a gzip archive, not text; unpack it first".into()),
        [0x89, b'P', b'N', b'G', ..] => return Some("a PNG image, not text".into()),
        [0xFF, 0xD8, 0xFF, ..] => return Some("a JPEG image, not text".into()),
        _ => return None,
    };
    Some(format!("{document}, not text; export it as Markdown, plain text or CSV first"))
}
