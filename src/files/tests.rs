use std::fs;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use anyhow::Result;

use super::*;
use crate::edit::Edit;

fn fill(file: &TextFile, text: &str) -> [Edit; 1] {
    let start = file.text().find("___").unwrap();
    [Edit { range: start..start + 3, text: text.into() }]
}

fn error<T: std::fmt::Debug>(result: Result<T>) -> String {
    format!("{:#}", result.unwrap_err())
}

#[test]
fn an_edit_keeps_the_encoding_and_the_line_ends() {
    fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
        text.encode_utf16().flat_map(order).collect()
    }
    let savers: [fn(&str) -> Vec<u8>; 7] = [
        |text| text.into(),
        |text| format!("\u{FEFF}{text}").into(),
        |text| utf16(&format!("\u{FEFF}{text}"), u16::to_le_bytes),
        |text| utf16(&format!("\u{FEFF}{text}"), u16::to_be_bytes),
        |text| utf16(text, u16::to_le_bytes),
        |text| utf16(text, u16::to_be_bytes),
        |text| encoding_rs::WINDOWS_1252.encode(text).0.into(),
    ];
    let text = "Café “___”\r\nb\nc\rd";
    for save in savers {
        let file = TextFile::from_bytes("a.txt", save(text)).unwrap();
        assert_eq!(file.text(), text);
        assert_eq!(file.encode_with(&fill(&file, "€5")).unwrap(), save(&text.replace("___", "€5")));
    }
}

#[test]
fn a_fill_that_the_encoding_lacks_is_refused() {
    let file = TextFile::from_bytes("a.txt", b"caf\xE9 ___".to_vec()).unwrap();
    assert_eq!(
        error(file.encode_with(&fill(&file, "Łódź"))),
        "cannot write a.txt: its encoding, Windows-1252, has no 'Ł'; save it as UTF-8 first"
    );
}

#[test]
fn what_is_not_text_is_named() {
    let cases: [(&[u8], &str); 8] = [
        (b"a line of text\nand \0 one more", "a has a NUL byte on line 2"),
        (b"%PDF-1.7\n", "a is a PDF file"),
        (b"PK\x03\x04..word/document.xml", "a is a Word document (.docx)"),
        (b"{\\rtf1 ___}", "a is a Rich Text"),
        (b"\x7FELF\x02\x01\x01\0\0\0\0\0", "a is a binary file"),
        (b"\xFF\xFE\0\0a\0\0\0", "a is UTF-32"),
        (b"\xFF\xFEa\0b", "a is damaged UTF-16"),
        (b"caf\xC3\xA9\nna\xEFve", "a is UTF-8 with a byte of another encoding on line 2"),
    ];
    for (bytes, expected) in cases {
        let message = error(TextFile::from_bytes("a", bytes.to_vec()));
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn a_huge_text_is_refused() {
    let message = error(TextFile::from_bytes("a", vec![b'a'; 65 << 20]));
    assert_eq!(message, "a is larger than the limit of 32 MiB; split it");
}

#[test]
fn a_diff_shows_the_changed_line() {
    let file = TextFile::from_bytes("a.md", "a\nb ___\n".into()).unwrap();
    assert_eq!(
        file.diff(&fill(&file, "c")),
        "--- a.md\n+++ a.md\n@@ -1,2 +1,2 @@\n a\n-b ___\n+b c\n"
    );
    assert_eq!(file.diff(&[]), "");
}

#[test]
fn a_file_that_changed_meanwhile_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.md");
    fs::write(&path, "a ___").unwrap();
    let file = TextFile::read(&path).unwrap();
    fs::write(&path, "b ___").unwrap();
    assert!(error(file.write(&fill(&file, "c"))).contains("it changed after it was read"));
    assert_eq!(fs::read_to_string(&path).unwrap(), "b ___");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn writing_keeps_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let (target, link) = (folder.path().join("a.md"), folder.path().join("link.md"));
    let set_mode = |mode| fs::set_permissions(&target, fs::Permissions::from_mode(mode)).unwrap();
    fs::write(&target, "a ___").unwrap();
    symlink("a.md", &link).unwrap();
    let file = TextFile::read(&link).unwrap();

    set_mode(0o444);
    assert!(error(file.write(&fill(&file, "b"))).ends_with("it is read-only"));
    set_mode(0o751);
    file.write(&fill(&file, "b")).unwrap();
    assert_eq!(fs::read_to_string(&target).unwrap(), "a b");
    assert!(link.is_symlink());
    assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o751);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn whatever_is_read_is_written_back_byte_for_byte(
        mark in prop::sample::select(vec![&b""[..], b"\xEF\xBB\xBF", b"\xFF\xFE", b"\xFE\xFF"]),
        rest in prop::collection::vec(any::<u8>(), 0..12),
    ) {
        let bytes = [mark, &rest].concat();
        if let Ok(file) = TextFile::from_bytes("a", bytes.clone()) {
            prop_assert_eq!(file.encode_with(&[]).unwrap(), bytes);
        }
    }
}

#[test]
fn an_older_encoding_is_told_by_its_text() {
    let cases = [
        (encoding_rs::SHIFT_JIS, "Client Name: 山田商事株式会社"),
        (encoding_rs::WINDOWS_1251, "Клиент: Иван Петров"),
        (encoding_rs::WINDOWS_1252, "Fee: £5"),
        (encoding_rs::WINDOWS_1252, "Name: Zoë Müller – €40"),
        (encoding_rs::WINDOWS_1252, "It’s in São Paulo"),
    ];
    for (encoding, text) in cases {
        assert_eq!(TextFile::from_bytes("a", encoding.encode(text).0.into()).unwrap().text(), text);
    }
}

#[cfg(unix)]
#[test]
fn writing_keeps_extended_attributes() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, "a ___").unwrap();
    // A file system that has none cannot lose any.
    let expected = xattr::set(&file, "user.tag", b"red").ok().map(|()| b"red".to_vec());
    let text = TextFile::read(file.path()).unwrap();
    text.write(&fill(&text, "b")).unwrap();
    assert_eq!(xattr::get(&file, "user.tag").ok().flatten(), expected);
}
