//! Rows of a table as a reader of text gathers them, cell by cell.

use super::cell::Cell;
use crate::error::Result;
use crate::limits;

/// A text with the index of its cell, counted row after row.
pub type PlacedText = (usize, Box<str>);

pub struct Rows {
    pub width: usize,
    /// Row after row, with NaN where a cell holds no number.
    pub numbers: Vec<f64>,
    /// In the order of their cells.
    pub texts: Vec<PlacedText>,
    /// The number that each row has in its file.
    pub lines: Vec<usize>,
}

impl Rows {
    pub fn new(width: usize) -> Self {
        Self { width, numbers: Vec::new(), texts: Vec::new(), lines: Vec::new() }
    }

    pub fn count(&self) -> usize {
        self.lines.len()
    }

    /// Begins a row, to which exactly `width` cells must then be pushed.
    pub fn start_row(&mut self, number: usize) -> Result<()> {
        limits::check_table(self.count() + 1, self.width)?;
        limits::reserve(&mut self.numbers, self.width)?;
        self.lines.push(number);
        Ok(())
    }

    pub fn push(&mut self, cell: Cell) {
        if let Cell::Spelled(_, text) | Cell::Text(text) = cell {
            self.texts.push((self.numbers.len(), text.into()));
        }
        self.numbers.push(cell.number().unwrap_or(f64::NAN));
    }

    /// Removes the last row, even if it is not complete.
    pub fn remove_last_row(&mut self) {
        self.lines.pop();
        let end = self.count() * self.width;
        self.numbers.truncate(end);
        self.texts.truncate(self.texts.partition_point(|&(at, _)| at < end));
    }
}
