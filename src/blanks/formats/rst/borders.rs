//! The lines that are drawn around titles and tables.

/// Whether a line is all one punctuation mark, as under a title.
pub fn is_adornment(line: &str) -> bool {
    let mark = line.bytes().next().filter(u8::is_ascii_punctuation);
    line.len() >= 3 && line.bytes().all(|byte| Some(byte) == mark)
}

/// Whether a line is a border of a grid table.
pub fn is_grid_border(line: &str) -> bool {
    (line.starts_with("+-") || line.starts_with("+=")) && line.ends_with('+')
}

/// Whether a line is a border of a simple table.
pub fn is_simple_border(line: &str) -> bool {
    line.contains("= ") && line.bytes().all(|byte| byte == b'=' || byte == b' ')
}
