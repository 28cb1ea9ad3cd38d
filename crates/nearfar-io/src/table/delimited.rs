//! CSV, and its kin with semicolons, tabs, bars or spaces between the cells.

use std::iter::Peekable;

use rayon::prelude::*;

use super::Table;
use super::cell::Cell;
use super::cells::Cells;
use super::heading::{Heading, Row, TOP_ROWS};
use super::number::Decimal;
use super::rows::Rows;
use super::scanner::Scanner;
use super::tile::Tile;
use crate::error::{Error, Result, ensure};
use crate::text::{Block, Blocks, not_utf8};
use crate::wording::counted;
use crate::{label, limits};

/// In order of trust: commas and spaces often appear within cells, and tabs do not.
pub const SEPARATORS: &[u8] = b"\t;|, ";
/// The separators other than the space.
pub const PUNCTUATION: &[u8] = b"\t;|,";

/// Blocks that are parsed side by side. It is fixed, so that parts do not depend on the threads.
const BATCH_BLOCKS: usize = 16;

/// The top of a wide table ends once its rows of numbers outnumber all others by this lead.
const WIDE_LEAD: usize = 30;
const WIDE_CELLS: usize = 100;

#[derive(Clone, Copy)]
struct Dialect {
    separator: u8,
    decimal: Decimal,
}

pub fn read(blocks: Blocks, separators: &[u8]) -> Result<Table> {
    Parts::new(blocks, separators)?.take(usize::MAX)
}

/// A table's rows, some at a time.
pub struct Parts {
    blocks: Peekable<Blocks>,
    dialect: Dialect,
    heading: Heading,
    /// As in the first block.
    pub values_in_a_byte: f64,
}

impl Parts {
    pub fn new(blocks: Blocks, separators: &[u8]) -> Result<Self> {
        let (dialect, top) = Dialect::of(blocks.first(), separators)?;
        let (heading, first) = (Heading::find(&top, dialect.decimal)?, blocks.first());
        let values_in_a_byte =
            (first.line_count * heading.columns.len()) as f64 / first.bytes.len() as f64;
        Ok(Self { blocks: blocks.peekable(), dialect, heading, values_in_a_byte })
    }

    pub fn is_done(&mut self) -> bool {
        self.blocks.peek().is_none()
    }

    /// The next rows: all that are left, or somewhat more than `values` cells.
    pub fn take(&mut self, values: usize) -> Result<Table> {
        let Self { blocks, dialect, heading, .. } = self;
        let width = heading.columns.len();
        let mut cells = Cells::new(&[width]);
        let (mut batch, mut parsed) = (Vec::new(), Vec::<Result<(Tile, Vec<usize>)>>::new());
        // While one batch of blocks is parsed, the one before is stored and the next is read.
        loop {
            let store_and_read = || {
                for part in parsed {
                    part.map(|(tile, lines)| cells.append(vec![tile], lines))?;
                }
                limits::check_table(cells.rows(), width)?;
                let mut next = blocks
                    .by_ref()
                    .take(if cells.rows() * width < values { BATCH_BLOCKS } else { 0 })
                    .collect::<Result<Vec<_>>>()?;
                // A short last block, which may hold no row, is never left to be a part of its own.
                next.extend(
                    blocks
                        .next_if(|block| block.as_ref().is_ok_and(Block::is_short))
                        .transpose()?,
                );
                Ok::<_, Error>(next)
            };
            let parse = || {
                let parse_block =
                    |block| dialect.rows(block, width, heading.last_row).map(Tile::of_rows);
                batch.par_iter().with_max_len(1).map(parse_block).collect()
            };
            let next;
            (next, parsed) = rayon::join(store_and_read, parse);
            batch = next?;
            if batch.is_empty() && parsed.is_empty() {
                break;
            }
        }
        let table = Table::new(
            dialect.describe(heading.columns[0].name.is_some()),
            heading.columns.clone(),
            cells,
        );
        Ok(Table { notes: heading.notes.clone(), ..table })
    }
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
            let rows = with(separator).top_rows(block).unwrap_or_default();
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
        let (mut scanner, mut rows) = (Scanner::new(block, self.separator), Vec::new());
        let mut wide = 0;
        while rows.len() < TOP_ROWS
            && 2 * wide < rows.len() + WIDE_LEAD
            && let Some(number) = scanner.next_row()
        {
            let cells = remaining_cells(&mut scanner).map_err(in_row(number))?;
            let is_number = |text: &String| self.decimal.parse(text).is_some();
            wide += usize::from(cells.len() >= WIDE_CELLS && is_number(&cells[cells.len() / 2]));
            if !cells.iter().all(|cell| cell.trim().is_empty()) {
                rows.push(Row { number, cells });
            }
        }
        Ok(rows)
    }

    /// Parses the rows of a block that come after row `last_skipped`.
    fn rows(self, block: &Block, width: usize, last_skipped: usize) -> Result<Rows> {
        let (mut scanner, mut cells) = (Scanner::new(block, self.separator), Rows::new(width));
        limits::reserve(&mut cells.numbers, (block.line_count * width).min(block.bytes.len()))?;
        while let Some(number) = scanner.next_row() {
            cells.start_row(number)?;
            let is_data = match number > last_skipped {
                true => self.read_row(&mut scanner, width, &mut cells),
                false => remaining_cells(&mut scanner).map(|_| false),
            };
            if !is_data.map_err(in_row(number))? {
                cells.remove_last_row();
            }
        }
        Ok(cells)
    }

    /// Pushes the cells of a row. Returns false if it proves to be blank or a comment.
    fn read_row(self, scanner: &mut Scanner, width: usize, cells: &mut Rows) -> Result<bool> {
        let (mut count, mut empty, mut is_comment) = (0, 0, false);
        loop {
            if self.decimal == Decimal::Point {
                count += scanner.take_numbers(width - count, &mut cells.numbers);
            }
            if count == width || !scanner.has_cell() {
                break;
            }
            let bytes = scanner.cell()?;
            let cell = Cell::parse(text(&bytes)?, self.decimal);
            is_comment |= count == 0 && (bytes.starts_with(b"#") || bytes.starts_with(b"```"));
            empty += usize::from(cell == Cell::Empty);
            cells.push(cell);
            count += 1;
        }
        let beside = remaining_cells(scanner)?;
        let nothing_beside = beside.iter().all(|cell| cell.trim().is_empty());
        let (is_blank, fits) = (empty == count && nothing_beside, count == width && nothing_beside);
        ensure!(
            fits || is_blank || is_comment,
            "this row has {}, and the table has {}. Correct or remove the row.",
            counted(count + beside.len(), "cell"),
            counted(width, "column")
        );
        Ok(fits && !is_blank)
    }
}

fn remaining_cells(scanner: &mut Scanner) -> Result<Vec<String>> {
    let mut cells = Vec::new();
    while scanner.has_cell() {
        cells.push(text(&scanner.cell()?)?.to_owned());
        limits::COLUMNS.check(cells.len())?;
    }
    Ok(cells)
}

fn in_row(number: usize) -> impl Fn(Error) -> Error {
    move |error| error.at(format!("row {number}"))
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

fn text(cell: &[u8]) -> Result<&str> {
    limits::TEXT_BYTES.check(cell.len())?;
    str::from_utf8(cell).map(label::without_guard).map_err(|_| not_utf8())
}
