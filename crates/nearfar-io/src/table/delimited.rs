//! CSV, and its kin with semicolons, tabs, bars or spaces between the cells.

use csv::ByteRecord;
use memchr::memchr_iter;
use rayon::prelude::*;

use super::Table;
use super::cell::{Cell, Decimal};
use super::cells::Cells;
use super::heading::{Heading, Row, TOP_ROWS};
use crate::error::{Error, Result, ensure};
use crate::text::{Block, Blocks, not_utf8};
use crate::wording::counted;
use crate::{label, limits};

/// In order of trust: commas and spaces often appear within cells, and tabs do not.
pub const SEPARATORS: &[u8] = b"\t;|, ";
/// The separators other than the space.
pub const PUNCTUATION: &[u8] = b"\t;|,";

#[derive(Clone, Copy)]
struct Dialect {
    separator: u8,
    decimal: Decimal,
}

pub fn read(mut blocks: Blocks, separators: &[u8]) -> Result<Table> {
    let (dialect, top) = Dialect::of(blocks.first(), separators)?;
    let heading = Heading::find(&top, dialect.decimal)?;
    drop(top);
    let width = heading.columns.len();
    let mut cells = Cells::new(width);
    let batch_size = 8 * rayon::current_num_threads();
    let (mut batch, mut parsed): (Vec<Block>, Vec<Result<Cells>>) = Default::default();
    // While one batch of blocks is parsed, the one before is stored and the next is read.
    loop {
        let store_and_read = || {
            parsed.into_iter().try_for_each(|part| cells.append(part?))?;
            blocks.by_ref().take(batch_size).collect::<Result<Vec<_>>>()
        };
        let parse = || {
            let parse_block = |block| dialect.cells(block, width, heading.last_row);
            batch.par_iter().with_max_len(1).map(parse_block).collect()
        };
        let next;
        (next, parsed) = rayon::join(store_and_read, parse);
        batch = next?;
        if batch.is_empty() && parsed.is_empty() {
            break;
        }
    }
    let has_header = heading.columns[0].name.is_some();
    let mut table = Table::new(dialect.describe(has_header), heading.columns, cells);
    table.notes.extend(heading.note);
    Ok(table)
}

impl Dialect {
    /// Returns the dialect of a file's first block, and its top rows in that dialect.
    fn of(block: &Block, separators: &[u8]) -> Result<(Self, Vec<Row>)> {
        let with = |separator| Self { separator, decimal: Decimal::Point };
        let is_number = |text: &String| {
            [Decimal::Point, Decimal::Comma]
                .iter()
                .any(|&d| Cell::parse(text, d).number().is_some())
        };
        // The best separator frees numbers in most rows; failing that, it at least splits them.
        let (mut best, mut best_score) = (with(b','), 0);
        for &separator in separators {
            let rows = with(separator).top_rows(block)?;
            let lower = &rows[rows.len() / 2..];
            let split = lower.iter().filter(|row| row.cells.len() > 1);
            let numeric = split.clone().filter(|row| row.cells.iter().any(is_number));
            let is_most = |count: usize| u8::from(2 * count > lower.len());
            let score = is_most(split.count()) + is_most(numeric.count());
            if score > best_score {
                (best, best_score) = (with(separator), score);
            }
            if score == 2 {
                break;
            }
        }
        let rows = best.top_rows(block)?;
        Ok((Self { decimal: decimal_mark(&rows), ..best }, rows))
    }

    fn describe(self, has_header: bool) -> String {
        let name = match self.separator {
            b',' => "CSV",
            b';' => "CSV with semicolons",
            b'|' => "CSV with bars",
            b'\t' => "TSV",
            _ => "space-separated text",
        };
        let decimal = if self.decimal == Decimal::Comma { ", decimal commas" } else { "" };
        format!("{name}{decimal}{}", if has_header { "" } else { ", no header" })
    }

    fn top_rows(self, block: &Block) -> Result<Vec<Row>> {
        let mut rows = Vec::new();
        self.for_each_row(block, TOP_ROWS, |number, record| {
            limits::COLUMNS.check(record.len())?;
            let cells = record.iter().map(|cell| Ok(text(cell)?.to_owned()));
            rows.push(Row { number, cells: cells.collect::<Result<_>>()? });
            Ok(())
        })?;
        Ok(rows)
    }

    /// Parses the rows of a block that come after row `last_skipped`.
    fn cells(self, block: &Block, width: usize, last_skipped: usize) -> Result<Cells> {
        let mut cells = Cells::new(width);
        self.for_each_row(block, usize::MAX, |number, record| {
            let fits =
                record.len() >= width && (width..record.len()).all(|at| is_blank(&record[at]));
            let is_comment = record[0].starts_with(b"#") || record[0].starts_with(b"```");
            if number <= last_skipped || is_comment && !fits {
                return Ok(());
            }
            ensure!(
                fits,
                "this row has {}, and the table has {}. Correct or remove the row.",
                counted(record.len(), "cell"),
                counted(width, "column")
            );
            cells.start_row(number)?;
            for bytes in record.iter().take(width) {
                match Cell::plain_number(bytes) {
                    Some(number) if self.decimal == Decimal::Point => {
                        cells.push(Cell::Number(number))
                    }
                    _ => cells.push(Cell::parse(text(bytes)?, self.decimal)),
                }
            }
            Ok(())
        })?;
        Ok(cells)
    }

    /// Visits up to `most` rows that are not blank, each with the number of its last line.
    fn for_each_row(
        self,
        block: &Block,
        most: usize,
        mut visit: impl FnMut(usize, &ByteRecord) -> Result<()>,
    ) -> Result<()> {
        let spaced = (self.separator == b' ').then(|| with_single_spaces(&block.bytes));
        let bytes = spaced.as_ref().unwrap_or(&block.bytes);
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(self.separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(&bytes[..]);
        let (mut record, mut visited) = (ByteRecord::new(), 0);
        let (mut line, mut counted_to) = (block.first_line, 0);
        while visited < most && reader.read_byte_record(&mut record).map_err(Error::because)? {
            let last_byte = reader.position().byte() as usize - 1;
            line += memchr_iter(b'\n', &bytes[counted_to..last_byte]).count();
            counted_to = last_byte;
            if !record.iter().all(is_blank) {
                visit(line, &record).map_err(|error| error.at(format!("row {line}")))?;
                visited += 1;
            }
        }
        Ok(())
    }
}

/// Commas are decimal marks if more cells show that than show decimal points. `1,234` shows
/// nothing: it may be a thousand times as much.
fn decimal_mark(rows: &[Row]) -> Decimal {
    let count = |mark: char, decimal: Decimal| {
        let shows = |text: &&String| {
            text.trim().split_once(mark).is_some_and(|(whole, fraction)| {
                let whole = whole.trim_start_matches(['-', '+']);
                let may_be_thousands = fraction.len() == 3 && whole.len() <= 3 && whole != "0";
                !may_be_thousands && Cell::parse(text, decimal).number().is_some()
            })
        };
        rows.iter().flat_map(|row| &row.cells).filter(shows).count()
    };
    if count(',', Decimal::Comma) > count('.', Decimal::Point) {
        Decimal::Comma
    } else {
        Decimal::Point
    }
}

fn is_blank(cell: &[u8]) -> bool {
    cell.trim_ascii().is_empty()
}

fn text(cell: &[u8]) -> Result<&str> {
    limits::TEXT_BYTES.check(cell.len()).map_err(|_| {
        Error::because("a cell is far too long for a name or a number. Look for an unclosed quote.")
    })?;
    let text = str::from_utf8(cell).map_err(|_| not_utf8())?;
    // After a space, the csv crate takes quotes for part of the cell.
    let unquoted = text.strip_prefix(" \"").and_then(|rest| rest.trim_end().strip_suffix('"'));
    Ok(label::without_guard(unquoted.unwrap_or(text)))
}

/// Leaves one space between the cells of aligned columns, and none at either end of a line.
fn with_single_spaces(bytes: &[u8]) -> Vec<u8> {
    let mut spaced = Vec::with_capacity(bytes.len());
    for line in bytes.split(|&byte| byte == b'\n') {
        let cells = line.split(u8::is_ascii_whitespace).filter(|cell| !cell.is_empty());
        for (index, cell) in cells.enumerate() {
            spaced.extend((index > 0).then_some(b' '));
            spaced.extend_from_slice(cell);
        }
        spaced.push(b'\n');
    }
    spaced
}
