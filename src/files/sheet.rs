//! The cells of a spreadsheet, as it shows them.

use std::{collections::BTreeMap, io::Cursor, ops::Range};

use anyhow::{Context, Result, ensure};
use calamine::{DataRef, Reader, SheetVisible, Xlsx};
use ssfmt::{DateSystem, FormatOptions};

use super::{package::Package, xml::Element};

pub struct Sheet {
    pub name: String,
    /// Those that have a value, by their number.
    pub rows: BTreeMap<usize, Vec<String>>,
    cells: usize,
}

impl Sheet {
    /// With the empty ones between those that have a value.
    pub const MAX_CELLS: usize = 10_000_000;

    /// Reads the sheet of this name from an .xlsx or .ods file, or else the first that is visible.
    pub fn read(bytes: Vec<u8>, name: Option<&str>) -> Result<Self> {
        let package = Package::open(bytes.into())?;
        if package.has("content.xml") {
            Self::of_ods(&package, name)
        } else {
            Self::of_xlsx(&package, name)
        }
    }

    fn choose(names: &[String], wanted: Option<&str>, first: usize) -> Result<(usize, Self)> {
        let index = match wanted {
            Some(wanted) => {
                names.iter().position(|it| it.trim().to_lowercase() == wanted.trim().to_lowercase())
            }
            None => Some(first),
        };
        ensure!(!names.is_empty(), "it is not a spreadsheet");
        let index = index.with_context(|| {
            format!(
                "no sheet is called {:?}; there are {}",
                wanted.unwrap_or_default(),
                names.join(", ")
            )
        })?;
        Ok((index, Self { name: names[index].clone(), rows: BTreeMap::new(), cells: 0 }))
    }

    fn set(&mut self, row: usize, column: usize, text: &str) -> Result<()> {
        if !text.trim().is_empty() {
            let cells = self.rows.entry(row + 1).or_default();
            self.cells += column.saturating_add(1).saturating_sub(cells.len());
            ensure!(
                self.cells <= Self::MAX_CELLS,
                "it has more than the limit of {} cells",
                Self::MAX_CELLS
            );
            cells.resize(cells.len().max(column + 1), String::new());
            cells[column] = text.trim().replace("\r\n", "\n");
        }
        Ok(())
    }

    /// A cell that is merged over several rows is the value of each.
    fn merge_down(&mut self, rows: Range<usize>, column: usize) {
        let Some(text) = self.rows.get(&(rows.start + 1)).and_then(|it| it.get(column)).cloned()
        else {
            return;
        };
        for cells in
            self.rows.range_mut(rows.start + 1..=rows.end.max(rows.start + 1)).map(|(_, it)| it)
        {
            cells.resize(cells.len().max(column + 1), String::new());
            cells[column].clone_from(&text);
        }
    }

    fn of_xlsx(package: &Package, name: Option<&str>) -> Result<Self> {
        let mut book =
            Xlsx::new(Cursor::new(&*package.bytes)).context("it is not a spreadsheet")?;
        let visible =
            book.sheets_metadata().iter().position(|it| it.visible == SheetVisible::Visible);
        let (_, mut sheet) = Self::choose(&book.sheet_names(), name, visible.unwrap_or(0))?;
        let date_system =
            if book.has_1904_epoch() { DateSystem::Date1904 } else { DateSystem::Date1900 };
        let options = FormatOptions { date_system, ..FormatOptions::default() };
        let mut cells = book.worksheet_cells_reader(&sheet.name)?;
        while let Some((cell, style)) = cells.next_cell_with_style_id()? {
            let format = cells.styles().get(style).and_then(|it| it.number_format.as_ref());
            // These two follow the reader's locale, so they get a form that all read alike.
            let code = format.map_or("General", |it| match it.format_id {
                Some(14) => "yyyy-mm-dd",
                Some(22) => "yyyy-mm-dd hh:mm",
                _ => &it.format_code,
            });
            let shown = |value: f64| match code {
                "General" if value.fract() == 0.0 => value.to_string(),
                // A spreadsheet rounds the decimal that it shows, which may be a hair above the binary.
                _ => {
                    let above =
                        if value.fract() == 0.0 { value } else { value * (1.0 + f64::EPSILON) };
                    let text =
                        ssfmt::format(above, code, &options).unwrap_or_else(|_| value.to_string());
                    let is_zero =
                        !text.contains(|c| ('1'..='9').contains(&c)) && text.contains('0');
                    text.strip_prefix('-').filter(|_| is_zero).unwrap_or(&text).to_owned()
                }
            };
            let text = match cell.get_value() {
                DataRef::Int(value) => shown(*value as f64),
                DataRef::Float(value) => shown(*value),
                DataRef::DateTime(value) => shown(value.as_f64()),
                DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
                    text.clone()
                }
                DataRef::SharedString(text) => (*text).to_owned(),
                DataRef::Bool(value) => value.to_string().to_uppercase(),
                // `#N/A` is no value for a letter.
                DataRef::Error(_) | DataRef::Empty => continue,
            };
            let (row, column) = cell.get_position();
            sheet.set(row as usize, column as usize, &text)?;
        }
        drop(cells);
        for merged in book.merge_cells_by_sheet_name(&sheet.name)? {
            let (top, column) = (merged.start.0 as usize, merged.start.1 as usize);
            sheet.merge_down(top..merged.end.0 as usize + 1, column);
        }
        Ok(sheet)
    }

    /// The file holds the text that each cell shows, which `calamine` does not give.
    fn of_ods(package: &Package, name: Option<&str>) -> Result<Self> {
        let content = package.part("content.xml")?;
        let book =
            content.xml.root().all("spreadsheet").next().context("it is not a spreadsheet")?;
        let tables = Vec::from_iter(book.children().filter(|it| it.name() == "table"));
        let hiding = content
            .xml
            .root()
            .all("table-properties")
            .filter(|it| it.attribute("display").is_some_and(|it| it == "false"));
        let hiding = Vec::from_iter(hiding.map(|it| it.parent().attribute("name")));
        let is_visible = |table: &Element| !hiding.contains(&table.attribute("style-name"));
        let names = tables.iter().map(|it| it.attribute("name").unwrap_or_default().into());
        let (index, mut sheet) = Self::choose(
            &Vec::from_iter(names),
            name,
            tables.iter().position(is_visible).unwrap_or(0),
        )?;
        let (mut top, mut merged) = (0, Vec::new());
        for row in tables[index].all("table-row") {
            let (height, mut left) = (count(row, "number-rows-repeated"), 0);
            for cell in row.children() {
                let width = count(cell, "number-columns-repeated");
                let lines =
                    Vec::from_iter(cell.children().filter(|it| it.name() == "p").map(shown));
                let is_error = cell.start_tag().contains("value-type=\"error\"");
                let text = lines.join("\n");
                for down in (top..top + height).take_while(|_| !text.trim().is_empty() && !is_error)
                {
                    (left..left + width).try_for_each(|column| sheet.set(down, column, &text))?;
                }
                merged.extend(
                    cell.attribute("number-rows-spanned")
                        .map(|_| (top..top + count(cell, "number-rows-spanned"), left)),
                );
                left += width;
            }
            top += height;
        }
        merged.into_iter().for_each(|(rows, column)| sheet.merge_down(rows, column));
        Ok(sheet)
    }
}

fn count(element: Element, attribute: &str) -> usize {
    element.attribute(attribute).and_then(|it| it.parse::<u32>().ok()).map_or(1, |it| it as usize)
}

fn shown(element: Element) -> String {
    match element.name() {
        "s" | "tab" => " ".repeat(count(element, "c").min(100)),
        "line-break" => "\n".to_owned(),
        _ => {
            let mut children = element.children().map(shown);
            element
                .texts()
                .map(|text| text.into_owned() + &children.next().unwrap_or_default())
                .collect()
        }
    }
}
