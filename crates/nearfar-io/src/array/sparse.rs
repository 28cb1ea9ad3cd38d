//! Fills in the zeros of sparse matrices.

use super::{Array, Content};
use crate::error::{Result, intact};
use crate::limits;

/// A matrix from `(row, column, value)` entries, counted from 0. Repeated entries add up.
pub fn from_entries(
    [rows, columns]: [usize; 2],
    entries: impl IntoIterator<Item = (f64, f64, f64)>,
) -> Result<Array> {
    let mut values = limits::filled(0.0, limits::SPARSE_VALUES.check_shape(&[rows, columns])?)?;
    for (row, column, value) in entries {
        let inside = (0.0..rows as f64).contains(&row) && (0.0..columns as f64).contains(&column);
        intact!(inside, "a sparse entry lies outside its matrix");
        values[row as usize * columns + column as usize] += value;
    }
    let content = Content::Numbers(values.into());
    Ok(Array { name: String::new(), shape: vec![rows, columns], column_major: false, content })
}

/// The axis along which a compressed matrix groups its entries.
#[derive(Clone, Copy)]
pub enum GroupedBy {
    Row,
    Column,
}

/// A matrix in compressed form: group `g` has the entries from `starts[g]` to `starts[g + 1]`.
pub fn from_compressed(
    shape: [usize; 2],
    grouped_by: GroupedBy,
    starts: &[f64],
    indices: &[f64],
    values: &[f64],
) -> Result<Array> {
    let groups = shape[grouped_by as usize];
    let stored = indices.len().min(values.len());
    intact!(
        starts.len().checked_sub(1) == Some(groups)
            && starts.is_sorted()
            && starts[groups] <= stored as f64,
        "the index of a sparse matrix does not match its entries"
    );
    let entries = (0..groups).flat_map(|group| {
        (starts[group] as usize..starts[group + 1] as usize).map(move |at| match grouped_by {
            GroupedBy::Row => (group as f64, indices[at], values[at]),
            GroupedBy::Column => (indices[at], group as f64, values[at]),
        })
    });
    from_entries(shape, entries)
}
