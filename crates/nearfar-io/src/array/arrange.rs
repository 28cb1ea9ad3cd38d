//! Lays an array out as one sample a row.

use nearfar::{ImageShape, Samples, TURNED_RUNS, Values, transpose};

use super::Array;
use crate::error::{Result, ensure};
use crate::limits;

/// The axis that counts the samples.
#[derive(Clone, Copy, PartialEq)]
pub enum SampleAxis {
    First,
    Last,
}

impl SampleAxis {
    pub fn of(self, shape: &[usize]) -> usize {
        match self {
            Self::First => 0,
            Self::Last => shape.len() - 1,
        }
    }
}

/// Returns the samples, and their shape if they are pictures. The other axes are flattened, the
/// first of them fastest if `column_major`.
pub fn into_rows(
    array: Array,
    axis: SampleAxis,
    column_major: bool,
) -> Result<(Samples<'static>, Option<ImageShape>)> {
    ensure!(array.len() > 0, "{array} is empty.");
    let mut axes = lengths_and_strides(&array);
    let (rows, row_stride) = axes.remove(axis.of(&array.shape));
    limits::ROWS.check(rows)?;
    axes.retain(|&(length, _)| length > 1);
    let image = match axes[..] {
        [(height, _), (width, _)] => Some(ImageShape { width, height, column_major }),
        _ => None,
    };
    if column_major {
        axes.reverse();
    }
    let columns = limits::PIXELS.check(array.len() / rows)?;
    let offsets = axes.iter().fold(vec![0], |offsets, &(length, stride)| {
        offsets.iter().flat_map(|start| (0..length).map(move |at| start + at * stride)).collect()
    });

    let in_place = (rows == 1 || row_stride == columns) && offsets.iter().copied().eq(0..columns);
    let values = match array.into_numbers()? {
        values if in_place => values,
        Values::U8(values) => gather(&values, row_stride, &offsets)?.into(),
        Values::F32(values) => gather(&values, row_stride, &offsets)?.into(),
        Values::F64(values) => gather(&values, row_stride, &offsets)?.into(),
    };
    Ok((Samples::new(values, columns)?, image))
}

fn lengths_and_strides(array: &Array) -> Vec<(usize, usize)> {
    let shape = &array.shape;
    let faster = |axis: usize| if array.column_major { &shape[..axis] } else { &shape[axis + 1..] };
    (0..shape.len()).map(|axis| (shape[axis], faster(axis).iter().product())).collect()
}

fn gather<T>(values: &[T], row_stride: usize, offsets: &[usize]) -> Result<Vec<T>>
where
    T: bytemuck::Pod + Default + Send + Sync,
{
    let width = offsets.len();
    // Columns whose values follow one another, as MATLAB's do, are dealt out several at a time.
    let groups = if row_stride == 1 { offsets.as_chunks().0 } else { &[] };
    let (dealt, height) =
        (groups.as_flattened().len(), if row_stride == 1 { limits::BAND_ROWS } else { 1 });
    limits::filled_by(values.len(), height * width, |band, into| {
        let values = &values[band * height * row_stride..];
        for (number, group) in groups.iter().enumerate() {
            let columns = group.map(|offset| &values[offset..]);
            transpose(columns, &mut into[number * TURNED_RUNS..], width);
        }
        for (row, into) in into.chunks_exact_mut(width).enumerate() {
            let cells = into[dealt..].iter_mut().zip(&offsets[dealt..]);
            cells.for_each(|(cell, offset)| *cell = values[row * row_stride + offset]);
        }
    })
}
