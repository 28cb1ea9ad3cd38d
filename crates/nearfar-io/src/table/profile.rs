//! What the values of a column say about it.

use std::collections::HashSet;

use super::Table;
use super::cell::Cell;

/// In fewer rows than this, a feature may count up from 0 or 1 by chance.
const LEAST_ROWS_OF_AN_INDEX: usize = 20;
/// Up to this many whole numbers are classes however far apart they lie.
const FEW_CLASSES: usize = 20;

/// How many cells of a column are of each kind.
#[derive(Clone, Default)]
pub struct Profile {
    pub numbers: usize,
    pub words: usize,
    /// Words that begin as a number does, such as `1,200`, `5 cm` or `$3`.
    pub amounts: usize,
    /// Texts that mark a missing value.
    pub marks: usize,
}

impl Profile {
    pub fn of_columns(table: &Table) -> Vec<Self> {
        let numbers = (0..table.columns.len()).map(|column| table.cells.count_numbers(column));
        let mut profiles: Vec<Self> =
            numbers.map(|numbers| Self { numbers, ..Self::default() }).collect();
        for (column, text) in table.cells.texts() {
            let profile = &mut profiles[column];
            if Cell::Text(text).word().is_some() {
                let digits = text.trim_start_matches(['-', '+', '(', '$', '€', '£', '¥', ' ']);
                profile.words += 1;
                profile.amounts += usize::from(digits.starts_with(char::is_numeric));
            } else {
                profile.marks += 1;
            }
        }
        profiles
    }

    pub fn is_empty(&self) -> bool {
        self.numbers + self.words + self.marks == 0
    }

    pub fn is_text(&self) -> bool {
        self.words > self.numbers
    }

    /// Whether it is text, and not just numbers in a form that is not read.
    pub fn is_wordy(&self) -> bool {
        self.is_text() && 2 * self.amounts <= self.words
    }
}

/// Whether numbers look like class codes: whole, repeated, and few or without large gaps.
pub fn are_classes(numbers: impl Iterator<Item = f64>) -> bool {
    let (mut count, mut least, mut most) = (0, f64::INFINITY, f64::NEG_INFINITY);
    let mut distinct = HashSet::new();
    for number in numbers {
        if number.fract() != 0.0 {
            return false;
        }
        (count, least, most) = (count + 1, least.min(number), most.max(number));
        distinct.insert(number as i64);
    }
    let classes = distinct.len();
    (2..=count / 2).contains(&classes)
        && (classes <= FEW_CLASSES || most - least < 2.0 * classes as f64)
}

impl Table {
    pub(super) fn holds_classes(&self, column: usize) -> bool {
        are_classes(self.column(column).filter_map(Cell::number))
    }

    pub(super) fn holds_whole_numbers(&self, column: usize) -> bool {
        self.column(column).filter_map(Cell::number).all(|number| number.fract() == 0.0)
    }

    pub(super) fn is_all_different(&self, column: usize) -> bool {
        let mut seen = HashSet::new();
        self.column(column).all(|cell| seen.insert(cell.label(true)))
    }

    /// Whether a column counts the rows, from 0 or 1.
    pub(super) fn counts_rows(&self, column: usize) -> bool {
        let counts_from = |first: usize| {
            self.column(column).zip(first..).all(|(cell, n)| cell.number() == Some(n as f64))
        };
        self.cells.rows() >= LEAST_ROWS_OF_AN_INDEX && (counts_from(0) || counts_from(1))
    }
}
