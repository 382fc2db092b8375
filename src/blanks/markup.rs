//! What a format's scanner makes of a document: a role for each byte, and the blocks of prose.
//! The code that finds blanks and builds passages reads only this, never the format's syntax.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// The habits of a format that bear on what is a blank.
#[derive(Clone, Copy)]
pub(super) struct Conventions {
    /// It has no syntax: no comments, no escapes, and indentation means nothing.
    pub is_plain: bool,
    /// Its scanner knows `___emphasis___`, and brackets may be a link whose target is elsewhere.
    pub is_markdown: bool,
    pub is_html: bool,
    /// It is a word processor's, where brackets and braces are no markup of any kind.
    pub is_word: bool,
    pub has_front_matter: bool,
    /// Braces come in pairs, also inside a placeholder.
    pub braces_group: bool,
    /// A comment cannot stand inside a paragraph, and so speaks for all of the next one.
    pub comments_cover_paragraphs: bool,
    pub lone_line: LoneLine,
}

/// What a line of nothing but underscores is.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum LoneLine {
    Rule,
    Blank,
    /// The lines around it tell.
    Either,
}

impl Conventions {
    /// Those of most lightweight markup.
    pub const MARKUP: Self = Self {
        is_plain: false,
        is_markdown: false,
        is_html: false,
        is_word: false,
        has_front_matter: false,
        braces_group: false,
        comments_cover_paragraphs: false,
        lone_line: LoneLine::Rule,
    };
}

/// What a byte is to a reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(super) enum Role {
    /// Markers, escapes, tags and logic: not read, and no blank starts here.
    Syntax,
    /// As syntax, but it can silence blanks.
    Comment,
    /// Text.
    Prose,
    /// The first byte of something that is read as other text, such as `&amp;`.
    Symbol,
    /// Read as typed, but never a blank: math, or a defined attribute.
    Opaque,
    /// Inline code, read in backticks.
    Code,
    /// A URL in the text.
    Url,
    /// A link's destination or an attribute's value: not read.
    Target,
    /// A code block: not read.
    Literal,
}

impl Role {
    /// Whether a placeholder here is one to copy into but never to generate.
    pub fn is_verbatim(self) -> bool {
        matches!(self, Self::Code | Self::Url | Self::Target | Self::Literal)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum BlockKind {
    Paragraph,
    Heading,
    Item,
    /// A `key: value` line of metadata.
    Field,
    Cell(Cell),
}

/// A cell's place. Tables count from 1, rows and columns from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Cell {
    pub table: u32,
    pub row: u32,
    pub column: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Block {
    pub range: Range<usize>,
    pub kind: BlockKind,
}

/// A row of a table, with what stands between the borders of each cell.
#[derive(Clone, Debug)]
pub struct Row {
    pub table: u32,
    pub(super) number: u32,
    pub cells: Vec<Range<usize>>,
}

pub(super) struct Markup<'a> {
    pub text: &'a str,
    pub conventions: Conventions,
    /// Sorted and disjoint.
    pub blocks: Vec<Block>,
    /// Blanks that are commands of the format, which only its scanner can find.
    pub rules: Vec<Range<usize>>,
    /// Of the tables that have a row on each line.
    pub rows: Vec<Row>,
    /// Italics and comments, with their delimiters.
    pub asides: Vec<Range<usize>>,
    /// The statements of template engines.
    pub statements: Vec<Range<usize>>,
    roles: Vec<Role>,
    symbols: HashMap<usize, Cow<'static, str>>,
    closed_tags: OnceCell<HashSet<&'a str>>,
    /// The kind of block that the next text starts; `None` while the last block is open.
    next: Option<BlockKind>,
    next_cell: Cell,
}

/// Building. Scanners add text in document order, and may repaint any of it later.
impl<'a> Markup<'a> {
    pub fn new(text: &'a str, conventions: Conventions) -> Self {
        Self {
            text,
            conventions,
            blocks: Vec::new(),
            rules: Vec::new(),
            rows: Vec::new(),
            asides: Vec::new(),
            statements: Vec::new(),
            roles: vec![Role::Syntax; text.len()],
            symbols: HashMap::new(),
            closed_tags: OnceCell::new(),
            next: Some(BlockKind::Paragraph),
            next_cell: Cell::default(),
        }
    }

    /// Gives bytes a role without adding them to a block.
    pub fn paint(&mut self, range: Range<usize>, role: Role) {
        self.roles[range].fill(role);
    }

    /// Gives bytes a role and adds them to the open block, or starts one.
    pub fn add(&mut self, range: Range<usize>, role: Role) {
        self.paint(range.clone(), role);
        match (self.next, self.blocks.last_mut()) {
            (None, Some(open)) => open.range.end = open.range.end.max(range.end),
            (kind, last) => {
                let range = super::lines::trim(self.text, range.clone()).start..range.end;
                if !range.is_empty() && last.is_none_or(|last| last.range.end <= range.start) {
                    self.blocks.push(Block { range, kind: kind.unwrap_or(BlockKind::Paragraph) });
                    self.next = None;
                }
            }
        }
    }

    /// Adds bytes that are read as `meaning`.
    pub fn add_symbol(&mut self, range: Range<usize>, meaning: impl Into<Cow<'static, str>>) {
        self.add(range.clone(), Role::Syntax);
        self.paint(range.start..range.start + 1, Role::Symbol);
        self.symbols.insert(range.start, meaning.into());
    }

    /// Adds a block of prose that is all in `range`.
    pub fn add_block(&mut self, range: Range<usize>, kind: BlockKind) {
        self.start(kind);
        self.add(range, Role::Prose);
        self.start(BlockKind::Paragraph);
    }

    /// Makes the next text start a block of this kind.
    pub fn start(&mut self, kind: BlockKind) {
        self.next = Some(kind);
    }

    /// Ends the open block. An item or cell that has no text yet still waits for it.
    pub fn end(&mut self) {
        self.next.get_or_insert(BlockKind::Paragraph);
    }

    pub fn is_open(&self) -> bool {
        self.next.is_none()
    }

    pub fn start_table(&mut self) {
        self.next_cell = Cell { table: self.next_cell.table + 1, row: 0, column: 0 };
    }

    pub fn start_cell(&mut self) {
        self.start(BlockKind::Cell(self.next_cell));
        self.next_cell.column += 1;
    }

    /// Starts a cell of a table that has a row on each line.
    pub fn start_cell_at(&mut self, range: Range<usize>) {
        match self.rows.last_mut().filter(|_| self.next_cell.column > 0) {
            Some(row) => row.cells.push(range),
            None => self.rows.push(Row {
                table: self.next_cell.table,
                number: self.next_cell.row,
                cells: vec![range],
            }),
        }
        self.start_cell();
    }

    pub fn end_row(&mut self) {
        self.next_cell.row += u32::from(self.next_cell.column > 0);
        self.next_cell.column = 0;
        self.start(BlockKind::Paragraph);
    }
}

/// Reading.
impl<'a> Markup<'a> {
    pub fn role(&self, at: usize) -> Role {
        self.roles.get(at).copied().unwrap_or(Role::Syntax)
    }

    pub fn is_prose(&self, at: usize) -> bool {
        self.role(at) == Role::Prose
    }

    pub fn block_at(&self, at: usize) -> Option<&Block> {
        let index = self.blocks.partition_point(|block| block.range.end <= at);
        self.blocks.get(index).filter(|block| block.range.start <= at)
    }

    /// The cell that holds a place, whether or not it has any text.
    pub fn cell_at(&self, at: usize) -> Option<Cell> {
        let row = self.rows[..self.rows.partition_point(|row| row.cells[0].start <= at)].last()?;
        let column = row.cells.iter().position(|cell| cell.start <= at && at <= cell.end)?;
        Some(Cell { table: row.table, row: row.number, column: column as u32 })
    }

    /// The character before `at`, unless it is syntax.
    pub fn char_before(&self, at: usize) -> Option<char> {
        self.text[..at].chars().next_back().filter(|_| self.role(at - 1) != Role::Syntax)
    }

    /// The character at `at`, unless it is syntax.
    pub fn char_at(&self, at: usize) -> Option<char> {
        self.text[at..].chars().next().filter(|_| self.role(at) != Role::Syntax)
    }

    /// Whether `</name>` is anywhere in the document.
    pub fn closes_tag(&self, name: &str) -> bool {
        let names = || {
            let name_at = |at: usize| tag_name(&self.text[at + 2..]);
            memchr::memmem::find_iter(self.text.as_bytes(), "</").map(name_at).collect()
        };
        self.closed_tags.get_or_init(names).contains(name)
    }

    /// What a reader sees of `range`, with each run of white space as one space.
    pub fn prose(&self, range: Range<usize>) -> String {
        let mut prose = String::with_capacity(range.len());
        let mut in_code = false;
        for (offset, c) in self.text[range.clone()].char_indices() {
            let at = range.start + offset;
            let role = self.roles[at];
            if in_code != (role == Role::Code) {
                in_code = !in_code;
                prose.push('`');
            }
            match role {
                Role::Prose | Role::Opaque | Role::Code | Role::Url => push(&mut prose, c),
                Role::Symbol => self.symbols[&at].chars().for_each(|c| push(&mut prose, c)),
                _ if c == '\n' || c == '\r' => push(&mut prose, ' '),
                _ => {}
            }
        }
        prose.extend(in_code.then_some('`'));
        prose
    }
}

fn push(prose: &mut String, c: char) {
    match c {
        '!'..='~' => prose.push(c),
        c if c.is_whitespace() => prose.extend((!prose.ends_with(' ')).then_some(' ')),
        // A soft hyphen, a zero-width space, a word joiner and a byte order mark.
        '\u{AD}' | '\u{200B}' | '\u{2060}' | '\u{FEFF}' => {}
        c => prose.extend((!c.is_control()).then_some(c)),
    }
}

/// The name of a tag that `text` starts with.
pub fn tag_name(text: &str) -> &str {
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_.:".contains(byte);
    &text[..text.bytes().take(64).take_while(is_name).count()]
}
