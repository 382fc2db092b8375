//! Names the common kinds of file that people mistake for text.

use memchr::memmem;

/// What the bytes are and what to do about it, if they are a known format other than text.
pub(super) fn not_text(bytes: &[u8]) -> Option<String> {
    let holds = |name: &str| memmem::find(bytes, name.as_bytes()).is_some();
    let document = match bytes {
        [b'%', b'P', b'D', b'F', b'-', b'0'..=b'9', ..] => "a PDF file",
        [b'{', b'\\', b'r', b't', b'f', ..] => "a Rich Text (.rtf) document",
        [0xD0, 0xCF, 0x11, 0xE0, ..] if holds("E\0n\0c\0r\0y\0p\0t\0e\0d\0P\0") => {
            return Some("an encrypted Office document; save a copy without the password".into());
        }
        [0xD0, 0xCF, 0x11, 0xE0, ..] => {
            return Some("an old or encrypted Office document (.doc, .xls); save it as .docx or .xlsx, without a password".into());
        }
        [b'P', b'K', 3, 4, ..] if is_word(bytes) => "a Word document (.docx)",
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

pub(super) fn is_word(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") && memmem::find(bytes, b"word/document").is_some()
}
