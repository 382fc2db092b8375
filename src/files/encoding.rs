//! Tells a file's encoding from its bytes. Decoding and encoding again gives the same bytes.

use anyhow::{Result, bail};
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{UTF_16BE, UTF_16LE};

const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    Utf8 {
        bom: bool,
    },
    Utf16 {
        bom: bool,
        big_endian: bool,
    },
    /// One that `chardetng` tells, such as Windows-1252 or Shift-JIS.
    Legacy(&'static encoding_rs::Encoding),
}

/// Why bytes are not text; reads on from the file's name.
#[derive(Debug, thiserror::Error)]
pub(super) enum Problem {
    #[error("is a binary file, not text")]
    Binary,
    #[error(
        "has a NUL byte on line {0}, so it is binary or damaged; if it is text, delete that byte"
    )]
    Nul(usize),
    #[error("is UTF-32; save it as UTF-8")]
    Utf32,
    #[error("is damaged UTF-16; save it again as UTF-8")]
    DamagedUtf16,
    #[error("is UTF-8 with a byte of another encoding on line {0}; retype that character")]
    DamagedUtf8(usize),
    #[error("is in an encoding that could not be written back as it is; save it as UTF-8")]
    Unknown,
}

impl Encoding {
    pub fn decode(bytes: Vec<u8>) -> Result<(Self, String), Problem> {
        let (encoding, text) = match bytes[..] {
            [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => return Err(Problem::Utf32),
            [0xFF, 0xFE, ..] => utf16(&bytes[2..], true, false)?,
            [0xFE, 0xFF, ..] => utf16(&bytes[2..], true, true)?,
            _ if memchr::memchr(0, &bytes).is_some() => unmarked_utf16(&bytes)?,
            _ => one_byte_units(bytes)?,
        };
        if has_binary_controls(&text) { Err(Problem::Binary) } else { Ok((encoding, text)) }
    }

    pub fn encode(self, text: &str) -> Result<Vec<u8>> {
        match self {
            Self::Utf8 { bom } => Ok([if bom { UTF8_BOM } else { b"" }, text.as_bytes()].concat()),
            Self::Utf16 { bom, big_endian } => {
                let units = bom.then_some(0xFEFF).into_iter().chain(text.encode_utf16());
                let order = if big_endian { u16::to_be_bytes } else { u16::to_le_bytes };
                Ok(units.flat_map(order).collect())
            }
            Self::Legacy(encoding) => {
                let unfit = |c: &char| encoding.encode(c.encode_utf8(&mut [0; 4])).2;
                if let Some(c) = text.chars().filter(|c| !c.is_ascii()).find(unfit) {
                    let name = encoding.name().replace("windows", "Windows");
                    bail!("its encoding, {name}, has no {c:?}; save it as UTF-8 first");
                }
                Ok(encoding.encode(text).0.into_owned())
            }
        }
    }
}

fn utf16(bytes: &[u8], bom: bool, big_endian: bool) -> Result<(Encoding, String), Problem> {
    let decoder = if big_endian { UTF_16BE } else { UTF_16LE };
    let text = decoder.decode_without_bom_handling_and_without_replacement(bytes);
    Ok((Encoding::Utf16 { bom, big_endian }, text.ok_or(Problem::DamagedUtf16)?.into_owned()))
}

/// Without a byte order mark, UTF-16 shows in the zero high bytes of its ASCII characters.
fn unmarked_utf16(bytes: &[u8]) -> Result<(Encoding, String), Problem> {
    let zeros = |first| bytes.iter().skip(first).step_by(2).filter(|&&byte| byte == 0).count();
    let (even, odd) = (zeros(0), zeros(1));
    if even.max(odd) < bytes.len() / 8 || even.min(odd) * 8 > even.max(odd) {
        let line = line_of(bytes, memchr::memchr(0, bytes).unwrap_or(0));
        return Err(if even + odd <= 2 { Problem::Nul(line) } else { Problem::Binary });
    }
    utf16(bytes, false, even > odd).map_err(|_| Problem::Binary)
}

fn one_byte_units(mut bytes: Vec<u8>) -> Result<(Encoding, String), Problem> {
    let bom = bytes.starts_with(UTF8_BOM);
    if bom {
        bytes.drain(..UTF8_BOM.len());
    }
    let error = match String::from_utf8(bytes) {
        Ok(text) => return Ok((Encoding::Utf8 { bom }, text)),
        Err(error) => error,
    };
    let bytes = error.as_bytes();
    let (mut valid, mut invalid) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        valid += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        invalid += usize::from(!chunk.invalid().is_empty());
    }
    // Reading mostly-UTF-8 text in another encoding would garble its accents, and mix encodings
    // further when it is written back.
    if bom || valid >= invalid {
        return Err(Problem::DamagedUtf8(line_of(bytes, error.utf8_error().valid_up_to())));
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    // A few bytes fit many encodings. The hint settles such a tie for Windows-1252.
    let encoding = detector.guess(Some(b"uk"), Utf8Detection::Deny);
    let text = encoding.decode_without_bom_handling(bytes).0;
    let is_exact = *encoding.encode(&text).0 == *bytes;
    if is_exact {
        Ok((Encoding::Legacy(encoding), text.into_owned()))
    } else {
        Err(Problem::Unknown)
    }
}

fn line_of(bytes: &[u8], at: usize) -> usize {
    memchr::memchr_iter(b'\n', &bytes[..at]).count() + 1
}

/// Text may hold a few control characters (form feeds, colour codes); binary data is full of them.
fn has_binary_controls(text: &str) -> bool {
    let head = &text.as_bytes()[..text.len().min(8192)];
    let controls = head.iter().filter(|byte| matches!(byte, 1..=6 | 14..=25 | 28..=31)).count();
    controls > 2 + head.len() / 50 || memchr::memchr(0, text.as_bytes()).is_some()
}
