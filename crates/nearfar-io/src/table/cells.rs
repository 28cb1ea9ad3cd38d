//! The body of a table: a grid of tiles of numbers, with the few texts kept aside.

use nearfar::{TURNED_RUNS, Values, transpose};

use super::cell::Cell;
use super::rows::{PlacedText, Rows};
use super::tile::{Precision, Tile};
use crate::error::Result;
use crate::limits;

pub struct Cells {
    width: usize,
    /// The first column of each tile in a band.
    starts: Vec<usize>,
    /// Each band's first row, and its tiles from left to right.
    bands: Vec<(usize, Vec<Tile>)>,
    /// In the order of their cells.
    texts: Vec<PlacedText>,
    /// The number that each row has in its file.
    row_numbers: Vec<usize>,
    /// How many cells of each column hold no number.
    gaps: Vec<usize>,
}

impl From<Rows> for Cells {
    fn from(rows: Rows) -> Self {
        let (mut cells, (tile, lines)) = (Self::new(&[rows.width]), Tile::of_rows(rows));
        cells.append(vec![tile], lines);
        cells
    }
}

impl Cells {
    /// Without rows, for bands of tiles of these widths.
    pub fn new(widths: &[usize]) -> Self {
        let width = widths.iter().sum();
        let starts = widths.iter().scan(0, |at, width| Some(std::mem::replace(at, *at + width)));
        let (bands, texts, row_numbers) = Default::default();
        Self { width, starts: starts.collect(), bands, texts, row_numbers, gaps: vec![0; width] }
    }

    /// Adds a band of rows at the bottom.
    pub fn append(&mut self, mut tiles: Vec<Tile>, row_numbers: impl IntoIterator<Item = usize>) {
        let (first, earlier) = (self.rows(), self.texts.len());
        for (tile, &start) in tiles.iter_mut().zip(&self.starts) {
            let place =
                |at: usize| (first + at / tile.width) * self.width + start + at % tile.width;
            self.texts.extend(
                std::mem::take(&mut tile.texts).into_iter().map(|(at, text)| (place(at), text)),
            );
            self.gaps[start..]
                .iter_mut()
                .zip(std::mem::take(&mut tile.gaps))
                .for_each(|(gaps, more)| *gaps += more);
        }
        self.texts[earlier..].sort_by_key(|&(at, _)| at);
        self.row_numbers.extend(row_numbers);
        self.bands.push((first, tiles));
    }

    pub fn remove_last_row(&mut self) {
        let last = self.rows() - 1;
        for column in 0..self.width {
            let is_gap = self.numbers(column)(last).is_nan();
            self.gaps[column] -= usize::from(is_gap);
        }
        self.row_numbers.pop();
        self.texts.truncate(self.texts.partition_point(|&(at, _)| at < last * self.width));
    }

    pub fn rows(&self) -> usize {
        self.row_numbers.len()
    }

    pub fn row_number(&self, row: usize) -> usize {
        self.row_numbers[row]
    }

    fn band(&self, row: usize) -> &(usize, Vec<Tile>) {
        &self.bands[self.bands.partition_point(|&(first, _)| first <= row) - 1]
    }

    /// Which tile of a band holds a column.
    fn strip(&self, column: usize) -> usize {
        self.starts.partition_point(|&start| start <= column) - 1
    }

    fn numbers(&self, column: usize) -> impl Fn(usize) -> f64 + Clone {
        let strip = self.strip(column);
        move |row| {
            let (first, tiles) = self.band(row);
            tiles[strip].number(row - first, column - self.starts[strip])
        }
    }

    pub fn get(&self, row: usize, column: usize) -> Cell<'_> {
        self.down(column)(row)
    }

    /// Looks up the cells of one column by their rows.
    pub fn down<'a>(&'a self, column: usize) -> impl Fn(usize) -> Cell<'a> + Clone {
        let numbers = self.numbers(column);
        move |row| match (numbers(row), self.text(row, column)) {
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

    /// Whether these columns are known to hold only finite numbers.
    pub fn are_finite(&self, columns: &[usize]) -> bool {
        let mut tiles = self.bands.iter().flat_map(|(_, tiles)| tiles);
        columns.iter().all(|&column| self.gaps[column] == 0) && !tiles.any(|tile| tile.has_infinity)
    }

    /// Each cell that is text and no number, with its column.
    pub fn texts(&self) -> impl Iterator<Item = (usize, &str)> {
        let placed =
            self.texts.iter().map(|(at, text)| (at / self.width, at % self.width, &**text));
        placed
            .filter(|&(row, column, _)| self.numbers(column)(row).is_nan())
            .map(|(_, column, text)| (column, text))
    }

    /// The text of a cell. Unlike [`Self::get`], this outlasts [`Self::take_columns`].
    pub fn text(&self, row: usize, column: usize) -> Option<&str> {
        let index = self.texts.binary_search_by_key(&(row * self.width + column), |&(at, _)| at);
        Some(&self.texts[index.ok()?].1)
    }

    /// Gives up the numbers, for a matrix of these columns in this order.
    pub fn take_columns(&mut self, columns: &[usize], single: bool) -> Result<Values<'static>> {
        let values = if single {
            self.matrix::<f32>(columns)?.into()
        } else {
            self.matrix::<f64>(columns)?.into()
        };
        self.bands.clear();
        Ok(values)
    }

    fn matrix<T: Precision>(&self, columns: &[usize]) -> Result<Vec<T>> {
        limits::filled_by(
            self.rows() * columns.len(),
            limits::BAND_ROWS * columns.len(),
            |part, mut into| {
                let mut row = part * limits::BAND_ROWS;
                while !into.is_empty() {
                    let (first, tiles) = self.band(row);
                    let count = (first + tiles[0].rows() - row).min(into.len() / columns.len());
                    let rows;
                    (rows, into) = into.split_at_mut(count * columns.len());
                    self.copy(tiles, row - first, columns, rows);
                    row += count;
                }
            },
        )
    }

    /// Fills rows of the matrix from one band, starting at its row `top`.
    fn copy<T: Precision>(&self, tiles: &[Tile], top: usize, columns: &[usize], into: &mut [T]) {
        let (stride, mut place) = (columns.len(), 0);
        let alone = |&column: &usize| Some(&tiles[self.strip(column)].as_column::<T>()?[top..]);
        while let [column, ..] = columns[place..] {
            let lone = columns[place..].iter().take(TURNED_RUNS).map_while(alone);
            if let Ok(lone) = lone.collect::<Vec<_>>().try_into() {
                transpose(lone, &mut into[place..], stride);
                place += TURNED_RUNS;
                continue;
            }
            let strip = self.strip(column);
            let (tile, from) = (&tiles[strip], column - self.starts[strip]);
            let adjacent = columns[place..].iter().zip(column..).take_while(|(a, b)| *a == b);
            let count = adjacent.take(tile.width - from).count();
            tile.copy(top, from..from + count, &mut into[place..], stride);
            place += count;
        }
    }
}
