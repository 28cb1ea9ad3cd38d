//! A rectangle of a table's cells, as one thread read it.

use std::ops::Range;

use super::rows::{PlacedText, Rows};

pub struct Tile {
    pub width: usize,
    /// Row after row, with NaN where a cell holds no number.
    numbers: Numbers,
    /// Placed within the tile.
    pub texts: Vec<PlacedText>,
    /// How many cells of each column hold no number.
    pub gaps: Vec<usize>,
    pub has_infinity: bool,
}

pub enum Numbers {
    Single(Vec<f32>),
    Double(Vec<f64>),
}

/// A type that samples are stored in.
pub trait Precision: bytemuck::Pod + Default + Send + Sync {
    fn of(number: f64) -> Self;

    /// The numbers, if they are of this type.
    fn slice(numbers: &Numbers) -> Option<&[Self]>;
}

impl Precision for f32 {
    fn of(number: f64) -> Self {
        number as f32
    }

    fn slice(numbers: &Numbers) -> Option<&[Self]> {
        if let Numbers::Single(numbers) = numbers { Some(numbers) } else { None }
    }
}

impl Precision for f64 {
    fn of(number: f64) -> Self {
        number
    }

    fn slice(numbers: &Numbers) -> Option<&[Self]> {
        if let Numbers::Double(numbers) = numbers { Some(numbers) } else { None }
    }
}

macro_rules! with_numbers {
    ($numbers:expr, |$slice:ident| $body:expr) => {
        match $numbers {
            Numbers::Single($slice) => $body,
            #[allow(clippy::useless_conversion, reason = "the other type needs it")]
            Numbers::Double($slice) => $body,
        }
    };
}

impl Tile {
    pub fn new(width: usize, numbers: Numbers, texts: Vec<PlacedText>) -> Self {
        let (mut gaps, mut has_infinity) = (vec![0; width], false);
        with_numbers!(&numbers, |numbers| {
            // Unlike a search, a fold is vectorised.
            if numbers.iter().fold(false, |any, number| any | !number.is_finite()) {
                has_infinity = numbers.iter().fold(false, |any, number| any | number.is_infinite());
                for row in numbers.chunks(width) {
                    gaps.iter_mut().zip(row).for_each(|(gaps, n)| *gaps += usize::from(n.is_nan()));
                }
            }
        });
        Self { width, numbers, texts, gaps, has_infinity }
    }

    /// The tile, and the number that each row has in its file.
    pub fn of_rows(rows: Rows) -> (Self, Vec<usize>) {
        (Self::new(rows.width, Numbers::Double(rows.numbers), rows.texts), rows.lines)
    }

    pub fn rows(&self) -> usize {
        with_numbers!(&self.numbers, |numbers| numbers.len() / self.width)
    }

    pub fn number(&self, row: usize, column: usize) -> f64 {
        with_numbers!(&self.numbers, |numbers| numbers[row * self.width + column].into())
    }

    /// The numbers, if they are one column of this type.
    pub fn as_column<T: Precision>(&self) -> Option<&[T]> {
        T::slice(&self.numbers).filter(|_| self.width == 1)
    }

    /// Copies some columns of the rows from `first` on to the starts of `into`'s rows.
    pub fn copy<T: Precision>(
        &self,
        first: usize,
        columns: Range<usize>,
        into: &mut [T],
        stride: usize,
    ) {
        with_numbers!(&self.numbers, |numbers| {
            let from = &numbers[first * self.width + columns.start..];
            for (into, from) in into.chunks_mut(stride).zip(from.chunks(self.width)) {
                let pairs = into.iter_mut().zip(&from[..columns.len()]);
                pairs.for_each(|(into, &number)| *into = T::of(number.into()));
            }
        });
    }
}
