//! Excel workbooks.

use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};

use super::Table;
use super::cell::Cell;
use super::heading::{Heading, Row, TOP_ROWS};
use super::number::Decimal;
use super::rows::Rows;
use crate::error::{Error, Result, bail, ensure};
use crate::input::Archive;
use crate::limits;
use crate::wording::{listed, quoted};

type Workbook = Xlsx<Cursor<Vec<u8>>>;

/// Reads the chosen sheet, or else the first that holds a table of numbers.
pub fn read(archive: Archive, chosen: Option<&str>) -> Result<Table> {
    let unpacked = archive.decompressed_size().unwrap_or(0);
    limits::UNPACKED_BYTES.check(unpacked.try_into().unwrap_or(usize::MAX))?;
    let mut workbook = Workbook::new(archive.into_inner()).map_err(Error::damaged)?;
    let sheets: Vec<String> = (workbook.sheets_metadata().iter())
        .filter(|sheet| sheet.typ == SheetType::WorkSheet)
        .filter(|sheet| chosen.is_some() || sheet.visible == SheetVisible::Visible)
        .map(|sheet| sheet.name.clone())
        .collect();
    let is_wanted = |name: &&String| chosen.is_none_or(|c| c.to_lowercase() == name.to_lowercase());

    let mut best: Option<(&String, Vec<Row>)> = None;
    for name in sheets.iter().filter(is_wanted) {
        let rows =
            read_rows(&mut workbook, name).map_err(|e| e.at(format!("sheet {}", quoted(name))))?;
        // A cover sheet may hold a date or a count, but not rows with several numbers.
        let is_table = rows.iter().filter(|row| count_numbers(row) > 1).nth(1).is_some();
        if is_table || best.as_ref().is_none_or(|(_, best)| rows.len() > best.len()) {
            best = Some((name, rows));
        }
        if is_table {
            break;
        }
    }
    let Some((name, rows)) = best else {
        let names = listed(sheets.iter().map(|name| quoted(name)));
        bail!("there is no sheet {}. The sheets are {names}.", quoted(chosen.unwrap_or_default()));
    };
    let mut table = into_table(rows, format!("Excel, sheet {}", quoted(name)))?;
    if sheets.len() > 1 && chosen.is_none() {
        let others = listed(sheets.iter().filter(|&other| other != name).map(|name| quoted(name)));
        table.notes.push(format!("--variable chooses another sheet ({others})"));
    }
    Ok(table)
}

fn count_numbers(row: &Row) -> usize {
    row.cells.iter().filter_map(|text| Cell::parse(text, Decimal::Point).number()).count()
}

/// Reads cell by cell: calamine's ranges allocate the whole rectangle up to any stray cell.
fn read_rows(workbook: &mut Workbook, sheet: &str) -> Result<Vec<Row>> {
    let mut reader = workbook.worksheet_cells_reader(sheet).map_err(Error::damaged)?;
    let (mut rows, mut width) = (Vec::<Row>::new(), 0);
    while let Some(cell) = reader.next_cell().map_err(Error::damaged)? {
        let (number, column) = (cell.get_position().0 as usize + 1, cell.get_position().1 as usize);
        let text = text(cell.get_value());
        if text.trim().is_empty() {
            continue;
        }
        if rows.last().is_none_or(|row| row.number != number) {
            rows.push(Row { number, cells: Vec::new() });
        }
        width = limits::COLUMNS.check(width.max(column + 1))?;
        limits::SHEET_CELLS.check_shape(&[rows.len(), width])?;
        if let Some(Row { cells, .. }) = rows.last_mut() {
            cells.resize(cells.len().max(column + 1), String::new());
            cells[column] = text;
        }
    }
    // A table may start anywhere on its sheet.
    let indent = |row: &Row| row.cells.iter().take_while(|cell| cell.is_empty()).count();
    let margin = rows.iter().map(indent).min().unwrap_or(0);
    for row in &mut rows {
        row.cells.resize(width, String::new());
        row.cells.drain(..margin);
    }
    Ok(rows)
}

fn text(value: &DataRef) -> String {
    match value {
        DataRef::Empty => String::new(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(truth) => if *truth { "TRUE" } else { "FALSE" }.into(),
        DataRef::SharedString(text) => (*text).into(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::DateTime(date) => {
            let (year, month, day, hour, minute, second, _) = date.to_ymd_hms_milli();
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}:{second:02}")
        }
        DataRef::Error(error) => error.to_string(),
    }
}

fn into_table(rows: Vec<Row>, format: String) -> Result<Table> {
    let heading = Heading::find(&rows[..rows.len().min(TOP_ROWS)], Decimal::Point)?;
    let width = heading.columns.len();
    let mut cells = Rows::new(width);
    for row in rows.into_iter().filter(|row| row.number > heading.last_row) {
        let (inside, beside) = row.cells.split_at(width);
        ensure!(
            beside.iter().all(String::is_empty),
            "row {} has a cell to the right of the table. Clear it.",
            row.number
        );
        cells.start_row(row.number)?;
        inside.iter().for_each(|text| cells.push(Cell::parse(text, Decimal::Point)));
    }
    let mut table = Table::new(format, heading.columns, cells);
    table.notes = heading.notes;
    Ok(table)
}
