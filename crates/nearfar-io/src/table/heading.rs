//! Finds where the data begins in a grid of text, and what its columns are called.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::cell::{Cell, Decimal};
use super::{Column, names};
use crate::error::{Result, ensure};
use crate::wording::{counted, quoted};
use crate::{label, limits};

/// How many rows are looked at.
pub const TOP_ROWS: usize = 200;

/// A row that is not blank, with its number in the file.
pub struct Row {
    pub number: usize,
    pub cells: Vec<String>,
}

pub struct Heading {
    pub columns: Vec<Column>,
    /// The number of the last row that is not data, or 0.
    pub last_row: usize,
    /// What was skipped.
    pub note: Option<String>,
}

impl Heading {
    /// Judges from the top rows of a grid.
    pub fn find(rows: &[Row], decimal: Decimal) -> Result<Self> {
        ensure!(!rows.is_empty(), "the file has no rows.");
        let body = Body::of(&rows[rows.len() / 2..], decimal);
        let preamble = rows.iter().take_while(|row| body.is_preamble(row)).count();
        // Without numbers to go by, only a telling name shows a header.
        let preamble = match body.numeric.contains(&true) {
            true => preamble,
            false => usize::from(body.is_header(&rows[0])),
        };
        let (above, data) = rows.split_at(preamble);
        // Of several, the header is the one that tells most columns apart; not units or groups.
        let header = (above.iter().filter(|row| body.is_header(row)))
            .min_by_key(|row| Reverse((distinct_cells(row), has_telling_name(row))));

        let mut names = header.map(|row| body.names(row));
        let typical = data.iter().filter(|row| row.cells.len() == body.width);
        let used = typical.map(|row| extent(&row.cells)).chain(names.as_deref().map(extent)).max();
        let width = limits::COLUMNS.check(used.unwrap_or(body.width))?;
        names.iter_mut().for_each(|names| names.resize(width, String::new()));
        let columns = match names {
            Some(names) => names.into_iter().map(Column::named).collect(),
            None => vec![Column::default(); width],
        };

        let mut skipped = above.iter().filter(|row| Some(row.number) != header.map(|h| h.number));
        let note = skipped.next().map(|first| {
            let count = counted(1 + skipped.count(), "row");
            format!("skipped {count} above the data ({})", quoted(first.cells.join(" ").trim()))
        });
        Ok(Self { columns, last_row: above.last().map_or(0, |row| row.number), note })
    }
}

/// What the rows of data are like.
struct Body {
    width: usize,
    numeric: Vec<bool>,
    has_fractions: bool,
    uses_last_column: bool,
    decimal: Decimal,
}

impl Body {
    fn of(rows: &[Row], decimal: Decimal) -> Self {
        let mut widths = HashMap::new();
        rows.iter().for_each(|row| *widths.entry(row.cells.len()).or_insert(0) += 1);
        let width =
            widths.into_iter().map(|(width, rows)| (rows, width)).max().unwrap_or_default().1;
        let (mut balance, mut has_fractions) = (vec![0_isize; width], false);
        for row in rows.iter().filter(|row| row.cells.len() == width) {
            for (balance, text) in balance.iter_mut().zip(&row.cells) {
                let cell = Cell::parse(text, decimal);
                *balance +=
                    isize::from(cell.number().is_some()) - isize::from(cell.word().is_some());
                has_fractions |= cell.number().is_some_and(|number| number.fract() != 0.0);
            }
        }
        let numeric = balance.into_iter().map(|balance| balance > 0).collect();
        let uses_last_column = rows.iter().any(|row| extent(&row.cells) == width);
        Self { width, numeric, has_fractions, uses_last_column, decimal }
    }

    /// The names in a row, lined up with the columns.
    fn names(&self, row: &Row) -> Vec<String> {
        let mut names: Vec<String> =
            row.cells.iter().map(|name| label::from_text(name).unwrap_or_default()).collect();
        // NumPy writes a header as a comment.
        if names.len() == self.width + 1 && names[0] == "#" {
            names.remove(0);
        } else if let Some(first) = names[0].strip_prefix("# ") {
            names[0] = first.to_owned();
        }
        // R gives its column of row names no place in the header.
        if names.len() + 1 == self.width && self.uses_last_column {
            names.insert(0, String::new());
        }
        names
    }

    /// How many of the cells above numeric columns are words, and how many are numbers.
    fn words_and_numbers(&self, cells: &[String]) -> (usize, usize) {
        let above = cells.iter().zip(&self.numeric).filter(|(_, numeric)| **numeric);
        above.map(|(text, _)| Cell::parse(text, self.decimal)).fold(
            (0, 0),
            |(words, numbers), cell| {
                (
                    words + usize::from(cell.word().is_some()),
                    numbers + usize::from(cell.number().is_some()),
                )
            },
        )
    }

    fn is_header(&self, row: &Row) -> bool {
        let names = self.names(row);
        let (words, numbers) = self.words_and_numbers(&names);
        let numeric = self.numeric.iter().filter(|&&numeric| numeric).count();
        let covers = extent(&names) <= self.width && 2 * (words + numbers) > numeric.max(1) - 1;
        let fits = names.len() >= self.width.saturating_sub(1) && (covers || numeric == 0);
        fits && (words > numbers || has_telling_name(row) || self.numbers_columns(&names))
    }

    /// Whether a row is 0, 1, 2 and so on, as pandas names columns, and unlike the data.
    fn numbers_columns(&self, names: &[String]) -> bool {
        let has_index = names[0].is_empty();
        let numbers = names.iter().filter(|name| name.parse::<f64>().is_ok());
        let count = numbers.clone().count();
        let counts = numbers.enumerate().all(|(index, name)| *name == index.to_string());
        counts && (count >= 5 || count >= 3 && self.has_fractions || count >= 1 && has_index)
    }

    /// Whether a row is a header, a title or a remark. A row of numbers never is, however broken.
    fn is_preamble(&self, row: &Row) -> bool {
        let cells = || row.cells.iter().map(|text| Cell::parse(text, self.decimal));
        let only_words = cells().all(|cell| cell == Cell::Empty || cell.word().is_some());
        let (words, _) = self.words_and_numbers(&row.cells);
        let short = 2 * extent(&row.cells) <= self.width + 1
            && (words > 0 || cells().count() < self.width && is_remark(row));
        only_words
            || short
            || row.cells[0].starts_with("# ")
            || row.cells[0] == "#"
            || self.is_header(row)
    }
}

fn is_remark(row: &Row) -> bool {
    row.cells[0].trim_end().ends_with(':')
}

fn has_telling_name(row: &Row) -> bool {
    row.cells.iter().any(|name| names::is_label(name) || name.trim().eq_ignore_ascii_case("id"))
}

fn distinct_cells(row: &Row) -> usize {
    let names = row.cells.iter().map(|name| name.trim());
    names.filter(|name| !name.is_empty()).collect::<HashSet<_>>().len()
}

/// The number of cells up to the last that is not empty.
fn extent(cells: &[String]) -> usize {
    cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1)
}
