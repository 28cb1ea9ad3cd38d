//! Finds where the data begins in a grid of text, and what its columns are called.

use std::cmp::Reverse;
use std::collections::HashSet;

use super::cell::Cell;
use super::number::Decimal;
use super::{Column, names};
use crate::error::{Result, ensure};
use crate::label;
use crate::wording::{counted, quoted};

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
    /// What was skipped or assumed.
    pub notes: Vec<String>,
}

impl Heading {
    /// Judges from the top rows of a grid.
    pub fn find(rows: &[Row], decimal: Decimal) -> Result<Self> {
        ensure!(!rows.is_empty(), "the file has no rows.");
        let grid = Grid::of(rows, decimal);
        let (above, data) = rows.split_at(grid.count_rows_above_data());
        // Of several, the header is the one that tells most columns apart; not units or groups.
        let header = (above.iter().filter(|row| grid.is_header(row)))
            .min_by_key(|row| Reverse((distinct_cells(row), grid.has_telling_name(row))));
        let names = header.map(|row| grid.names(row));

        let mut notes = Vec::new();
        let mut skipped = above.iter().filter(|row| Some(row.number) != header.map(|h| h.number));
        if let Some(first) = skipped.next() {
            let (count, text) = (counted(1 + skipped.count(), "row"), first.cells.join(" "));
            notes.push(format!("skipped {count} above the data ({})", quoted(text.trim())));
        }
        if let Some(row) = header.filter(|row| grid.is_numbered(row)) {
            notes.push(format!("took the numbers in row {} for a header", row.number));
        }

        // Separators at the end of each row make no columns.
        let typical = data.iter().filter(|row| row.cells.len() == grid.width);
        let used = typical.map(|row| extent(&row.cells)).chain(names.as_deref().map(extent)).max();
        let mut columns: Vec<Column> = names.iter().flatten().map(Column::named).collect();
        let nameless = Column { name: names.map(|_| String::new()), ..Column::default() };
        columns.resize(used.unwrap_or(grid.width).max(1), nameless);
        Ok(Self { columns, last_row: above.last().map_or(0, |row| row.number), notes })
    }
}

/// The top rows, and what their lower half shows of the data.
struct Grid<'a> {
    rows: &'a [Row],
    decimal: Decimal,
    width: usize,
    /// Whether each column holds mostly numbers.
    numeric: Vec<bool>,
    has_fractions: bool,
    uses_last_column: bool,
}

impl<'a> Grid<'a> {
    fn of(rows: &'a [Row], decimal: Decimal) -> Self {
        let lower = &rows[rows.len() / 2..];
        let rows_of_width = |width| lower.iter().filter(move |row| row.cells.len() == width);
        let widths = lower.iter().map(|row| row.cells.len());
        let width = widths.max_by_key(|&width| (rows_of_width(width).count(), width)).unwrap_or(1);
        let data: Vec<&Row> = rows_of_width(width).collect();
        let column = |at: usize| data.iter().map(move |row| Cell::parse(&row.cells[at], decimal));
        let is_numeric = |at| {
            let (words, numbers) = count_words_and_numbers(column(at));
            numbers >= words.max(1)
        };
        let mut numbers = (0..width).flat_map(column).filter_map(Cell::number);
        Self {
            rows,
            decimal,
            width,
            numeric: (0..width).map(is_numeric).collect(),
            has_fractions: numbers.any(|number| number.fract() != 0.0),
            uses_last_column: data.iter().any(|row| extent(&row.cells) == width),
        }
    }

    fn count_rows_above_data(&self) -> usize {
        let first = &self.rows[0];
        if !self.numeric.contains(&true) {
            // Without numbers to go by, only a telling name shows a header.
            usize::from(self.has_telling_name(first))
        } else if self.width == 1 {
            // This may be a list of labels, in which words and numbers mix.
            usize::from(self.is_header(first) && !self.recurs(0, &first.cells[0]))
        } else {
            self.rows.iter().take_while(|row| self.is_above_data(row)).count()
        }
    }

    fn recurs(&self, column: usize, text: &String) -> bool {
        self.rows.iter().filter(|row| row.cells.get(column) == Some(text)).count() > 1
    }

    /// Whether a row is a header, a title or a remark. A row of numbers never is, however broken.
    fn is_above_data(&self, row: &Row) -> bool {
        let cells = || row.cells.iter().map(|text| Cell::parse(text, self.decimal));
        let has_no_numbers = cells().all(|cell| cell.number().is_none());
        // In a row of units, a dash stands for none.
        let only_words = cells()
            .all(|cell| matches!(cell, Cell::Empty | Cell::Text("-")) || cell.word().is_some());
        let (misplaced_words, _) = self.over_numbers(&row.cells);
        let is_short = 2 * extent(&row.cells) <= self.width + 1;
        let first = row.cells[0].trim();
        let is_remark = first == "#" || first.starts_with("# ") || first.ends_with(':');
        only_words
            || is_remark
            || misplaced_words > 0 && (has_no_numbers || is_short)
            || self.is_header(row)
    }

    fn is_header(&self, row: &Row) -> bool {
        let names = self.names(row);
        let (words, numbers) = self.over_numbers(&names);
        let numeric = self.numeric.iter().filter(|&&numeric| numeric).count();
        let lines_up = names.len() + 1 >= self.width && extent(&names) <= self.width;
        let names_enough = 2 * (words + numbers) >= numeric;
        let unlike_data = words > numbers || self.has_telling_name(row) || self.is_numbered(row);
        lines_up && names_enough && unlike_data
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

    /// How many of the cells over numeric columns are words, and how many are numbers.
    fn over_numbers(&self, cells: &[String]) -> (usize, usize) {
        let over = cells.iter().zip(&self.numeric).filter(|(_, numeric)| **numeric);
        count_words_and_numbers(over.map(|(text, _)| Cell::parse(text, self.decimal)))
    }

    /// Whether a row has a cell such as "label". If it recurs, as "target" may, it is a class.
    fn has_telling_name(&self, row: &Row) -> bool {
        let is_telling =
            |name: &str| names::is_label(name) || name.trim().eq_ignore_ascii_case("id");
        row.cells.iter().enumerate().any(|(at, name)| is_telling(name) && !self.recurs(at, name))
    }

    /// Whether a row names its columns by numbers.
    fn is_numbered(&self, row: &Row) -> bool {
        self.counts_columns(&self.names(row)) || self.is_scale(row)
    }

    /// Whether a row alone runs steadily up or down, as wavelengths do, and has a word of its own
    /// where the last row has a class.
    fn is_scale(&self, row: &Row) -> bool {
        let is_steady = |row: &Row| {
            let cells = row.cells.iter().map(|text| Cell::parse(text, self.decimal));
            let numbers: Vec<f64> = cells.filter_map(Cell::number).collect();
            numbers.len() >= 8 && (numbers.is_sorted_by(f64::lt) || numbers.is_sorted_by(f64::gt))
        };
        let last = &self.rows[self.rows.len() - 1];
        let heads_classes = |(at, (own, class)): (usize, (&String, &String))| {
            let is_word = Cell::parse(own, self.decimal).word().is_some();
            is_word && !self.recurs(at, own) && self.recurs(at, class)
        };
        is_steady(row)
            && !is_steady(last)
            && row.cells.iter().zip(&last.cells).enumerate().any(heads_classes)
    }

    /// Whether a row is 0, 1, 2 and so on, as pandas names columns, and too long for chance.
    fn counts_columns(&self, names: &[String]) -> bool {
        let numbers = names.iter().filter(|name| name.parse::<f64>().is_ok());
        let least = match (names[0].is_empty(), self.has_fractions) {
            (true, _) => 1,
            (false, true) => 3,
            (false, false) => 5,
        };
        numbers.clone().count() >= least
            && numbers.enumerate().all(|(at, name)| *name == at.to_string())
    }
}

fn count_words_and_numbers<'a>(cells: impl Iterator<Item = Cell<'a>>) -> (usize, usize) {
    cells.fold((0, 0), |(words, numbers), cell| {
        (words + usize::from(cell.word().is_some()), numbers + usize::from(cell.number().is_some()))
    })
}

fn distinct_cells(row: &Row) -> usize {
    let names = row.cells.iter().map(|name| name.trim());
    names.filter(|name| !name.is_empty()).collect::<HashSet<_>>().len()
}

/// The number of cells up to the last that is not empty.
fn extent(cells: &[String]) -> usize {
    cells.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1)
}
