//! The body of a table. It is stored as the matrix of numbers that it will become, with the few
//! texts kept aside, so that the features need no second copy.

use nearfar::Values;

use super::cell::Cell;
use crate::error::Result;
use crate::limits;

/// A text with the index of its cell, counted row after row.
pub type PlacedText = (usize, Box<str>);

pub struct Cells {
    width: usize,
    /// Row after row, with NaN where a cell holds no number.
    numbers: Vec<f64>,
    /// In the order of their cells.
    texts: Vec<PlacedText>,
    /// The number that each row has in its file.
    row_numbers: Vec<usize>,
    /// How many cells of each column hold no number.
    gaps: Vec<usize>,
}

impl Cells {
    pub fn new(width: usize) -> Self {
        Self {
            width,
            numbers: Vec::new(),
            texts: Vec::new(),
            row_numbers: Vec::new(),
            gaps: vec![0; width],
        }
    }

    pub fn from_parts(width: usize, numbers: Vec<f64>, mut texts: Vec<PlacedText>) -> Self {
        texts.sort_by_key(|&(at, _)| at);
        let mut gaps = vec![0; width];
        for row in numbers.chunks(width) {
            gaps.iter_mut()
                .zip(row)
                .for_each(|(gaps, number)| *gaps += usize::from(number.is_nan()));
        }
        Self { width, row_numbers: (1..=numbers.len() / width).collect(), numbers, texts, gaps }
    }

    /// The same rows, numbered as if this many came before.
    pub fn after_rows(mut self, earlier: usize) -> Self {
        self.row_numbers.iter_mut().for_each(|number| *number += earlier);
        self
    }

    /// Begins a row, to which exactly `width` cells must then be pushed.
    pub fn start_row(&mut self, number: usize) -> Result<()> {
        self.make_room(1)?;
        self.row_numbers.push(number);
        Ok(())
    }

    /// The numbers so far, for pushing many finite ones quickly.
    pub fn numbers_mut(&mut self) -> &mut Vec<f64> {
        &mut self.numbers
    }

    pub fn push(&mut self, cell: Cell) {
        if let Cell::Spelled(_, text) | Cell::Text(text) = cell {
            self.texts.push((self.numbers.len(), text.into()));
        }
        if cell.number().is_none() {
            self.gaps[self.numbers.len() % self.width] += 1;
        }
        self.numbers.push(cell.number().unwrap_or(f64::NAN));
    }

    pub fn append(&mut self, below: Self) -> Result<()> {
        self.make_room(below.rows())?;
        let start = self.numbers.len();
        limits::reserve(&mut self.texts, below.texts.len())?;
        self.texts.extend(below.texts.into_iter().map(|(at, text)| (start + at, text)));
        self.numbers.extend(below.numbers);
        self.row_numbers.extend(below.row_numbers);
        self.gaps.iter_mut().zip(below.gaps).for_each(|(gaps, more)| *gaps += more);
        Ok(())
    }

    fn make_room(&mut self, rows: usize) -> Result<()> {
        limits::VALUES.check_shape(&[limits::ROWS.check(self.rows() + rows)?, self.width])?;
        limits::reserve(&mut self.numbers, rows * self.width)
    }

    /// Removes the last row, even if it is not complete.
    pub fn remove_last_row(&mut self) {
        self.row_numbers.pop();
        let end = self.rows() * self.width;
        for (gaps, number) in self.gaps.iter_mut().zip(self.numbers.drain(end..)) {
            *gaps -= usize::from(number.is_nan());
        }
        self.texts.truncate(self.texts.partition_point(|&(at, _)| at < end));
    }

    pub fn rows(&self) -> usize {
        self.row_numbers.len()
    }

    pub fn row_number(&self, row: usize) -> usize {
        self.row_numbers[row]
    }

    pub fn get(&self, row: usize, column: usize) -> Cell<'_> {
        match (self.numbers[row * self.width + column], self.text(row, column)) {
            (number, None) if number.is_finite() => Cell::Number(number),
            (number, Some(text)) if number.is_finite() => Cell::Spelled(number, text),
            (_, Some(text)) => Cell::Text(text),
            (_, None) => Cell::Empty,
        }
    }

    /// How many cells of a column hold a number.
    pub fn count_numbers(&self, column: usize) -> usize {
        self.rows() - self.gaps[column]
    }

    /// Each cell that is text and no number, with its column.
    pub fn texts(&self) -> impl Iterator<Item = (usize, &str)> {
        let texts = self.texts.iter().filter(|&&(at, _)| self.numbers[at].is_nan());
        texts.map(|(at, text)| (at % self.width, &**text))
    }

    /// The text of a cell. Unlike [`Self::get`], this outlasts [`Self::take_columns`].
    pub fn text(&self, row: usize, column: usize) -> Option<&str> {
        let index = self.texts.binary_search_by_key(&(row * self.width + column), |&(at, _)| at);
        Some(&self.texts[index.ok()?].1)
    }

    /// Moves the numbers out, keeping only these distinct columns, in this order.
    pub fn take_columns(&mut self, columns: &[usize], single: bool) -> Result<Values<'static>> {
        let mut numbers = std::mem::take(&mut self.numbers);
        let kept = columns.len();
        let adjacent = columns.windows(2).all(|pair| pair[1] == pair[0] + 1);
        let mut picked = Vec::new();
        for row in 0..self.rows() {
            let start = row * self.width;
            if adjacent {
                numbers.copy_within(start + columns[0]..start + columns[0] + kept, row * kept);
            } else {
                picked.clear();
                picked.extend(columns.iter().map(|&column| numbers[start + column]));
                numbers[row * kept..][..kept].copy_from_slice(&picked);
            }
        }
        numbers.truncate(self.rows() * kept);
        numbers.shrink_to_fit();
        if !single {
            return Ok(numbers.into());
        }
        let mut singles = Vec::new();
        limits::reserve(&mut singles, numbers.len())?;
        singles.extend(numbers.iter().map(|&number| number as f32));
        Ok(singles.into())
    }
}
