//! Sizes past which input is refused before anything is allocated for it. `docs/formats.md` lists
//! them.

use rayon::prelude::*;

use crate::error::{Error, Result, ensure};

/// The most of something that a file may hold.
pub struct Limit {
    pub most: usize,
    what: &'static str,
}

pub const VALUES: Limit = Limit { most: 1 << 31, what: "values" };
/// Lower than [`VALUES`], because a file of a few bytes can declare this many.
pub const SPARSE_VALUES: Limit = Limit { most: 1 << 29, what: "values in a sparse matrix" };
pub const ROWS: Limit = Limit { most: 50_000_000, what: "rows" };
pub const COLUMNS: Limit = Limit { most: 1 << 20, what: "columns" };
pub const SHEET_CELLS: Limit = Limit { most: 50_000_000, what: "cells in a sheet" };
pub const AXES: Limit = Limit { most: 32, what: "axes in an array" };
pub const PIXELS: Limit = Limit { most: 1 << 27, what: "pixels in a picture" };
pub const LINE_BYTES: Limit = Limit { most: 1 << 26, what: "bytes in a line" };
pub const TEXT_BYTES: Limit = Limit { most: 1 << 16, what: "bytes in a name or label" };
pub const UNPACKED_BYTES: Limit = Limit { most: u32::MAX as usize, what: "bytes once unpacked" };
pub const FOLDER_DEPTH: Limit = Limit { most: 16, what: "levels of folders" };

impl Limit {
    /// Returns the count if it is within the limit.
    pub fn check(&self, count: usize) -> Result<usize> {
        ensure!(
            count <= self.most,
            "there are more than {} {}, which is the limit. If the file is not damaged, use a \
             smaller part of it.",
            self.most,
            self.what
        );
        Ok(count)
    }

    /// Returns the number of elements of a shape if it is within the limit.
    pub fn check_shape(&self, shape: &[usize]) -> Result<usize> {
        self.check(shape.iter().fold(1, |count, &length| count.saturating_mul(length)))
    }
}

/// Checks the rows and the values of a table.
pub fn check_table(rows: usize, width: usize) -> Result<usize> {
    VALUES.check_shape(&[ROWS.check(rows)?, width])
}

/// Makes room for more values, with an error where an ordinary allocation would end the process.
pub fn reserve<T>(values: &mut Vec<T>, more: usize) -> Result<()> {
    values.try_reserve(more).or_else(|_| values.try_reserve_exact(more)).map_err(|_| {
        let mebibytes = ((values.len() + more) * size_of::<T>()) >> 20;
        Error::because(format!("there is not enough memory for {mebibytes} MiB of values."))
    })
}

/// Allocates `count` copies of a value, as carefully as [`reserve`].
pub fn filled<T: Clone + Send>(value: T, count: usize) -> Result<Vec<T>> {
    let mut values = Vec::new();
    reserve(&mut values, count)?;
    values.par_extend(rayon::iter::repeat_n(value, count).with_min_len(1 << 18));
    Ok(values)
}

/// Columns are turned into rows this many rows at a time, which stay in cache.
pub const BAND_ROWS: usize = 512;

/// Allocates `count` values, and has `fill(its number, its values)` write each part of `size`.
pub fn filled_by<T: Clone + Default + Send>(
    count: usize,
    size: usize,
    fill: impl Fn(usize, &mut [T]) + Sync,
) -> Result<Vec<T>> {
    let mut values = Vec::new();
    reserve(&mut values, count)?;
    // A stretch is written while the zeros that it starts as are still in cache.
    let stretch = size * (1_usize << 18).div_ceil(size).max(2) * rayon::current_num_threads();
    for start in (0..count).step_by(stretch) {
        let zeros = rayon::iter::repeat_n(T::default(), stretch.min(count - start));
        values.par_extend(zeros.with_min_len(1 << 16));
        let parts = values[start..].par_chunks_mut(size).enumerate();
        parts.for_each(|(number, part)| fill(start / size + number, part));
    }
    Ok(values)
}
