use std::borrow::Cow;
use std::ops::{Neg, Range};

use faer::MatRef;
use rayon::prelude::*;

use super::ImageShape;
use crate::error::{Error, Result, ensure};
use crate::kernels::{self, vectorized};

/// Larger values would overflow when their squares are multiplied.
const LARGEST_VALUE: f64 = 1e60;

/// The numbers of a matrix, borrowed or owned, in the type that they came in.
#[derive(Debug, Clone, PartialEq)]
pub enum Values<'a> {
    /// 8-bit values, such as pixels.
    U8(Cow<'a, [u8]>),
    /// Single precision.
    F32(Cow<'a, [f32]>),
    /// Double precision.
    F64(Cow<'a, [f64]>),
}

macro_rules! values_from {
    ($($variant:ident $type:ty),*) => {$(
        impl From<Vec<$type>> for Values<'_> {
            fn from(values: Vec<$type>) -> Self {
                Self::$variant(Cow::Owned(values))
            }
        }

        impl<'a> From<&'a [$type]> for Values<'a> {
            fn from(values: &'a [$type]) -> Self {
                Self::$variant(Cow::Borrowed(values))
            }
        }
    )*};
}
values_from!(U8 u8, F32 f32, F64 f64);

/// Evaluates the body with the values as a slice of their own type.
macro_rules! with_values {
    ($values:expr, |$slice:ident| $body:expr) => {
        match $values {
            $crate::Values::U8($slice) => $body,
            $crate::Values::F32($slice) => $body,
            #[allow(clippy::useless_conversion, reason = "the other types need it")]
            $crate::Values::F64($slice) => $body,
        }
    };
}
pub(crate) use with_values;

/// A matrix with one sample in each row, stored row after row.
#[derive(Debug, Clone, PartialEq)]
pub struct Samples<'a> {
    values: Values<'a>,
    rows: usize,
    columns: usize,
}

impl Default for Samples<'_> {
    /// No rows, of one column.
    fn default() -> Self {
        Self { values: Vec::<f64>::new().into(), rows: 0, columns: 1 }
    }
}

impl<'a> Samples<'a> {
    /// Wraps a slice or a vector of `u8`, `f32` or `f64` as rows of `columns` values.
    pub fn new(values: impl Into<Values<'a>>, columns: usize) -> Result<Self> {
        let values = values.into();
        let length = with_values!(&values, |slice| slice.len());
        ensure!(columns > 0, Data, "the samples have no features");
        ensure!(length % columns == 0, Data, "{length} values do not make rows of {columns}");
        Ok(Self { values, rows: length / columns, columns })
    }

    /// The number of samples.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of values in a sample.
    pub fn columns(&self) -> usize {
        self.columns
    }

    /// All values, row after row.
    pub fn values(&self) -> &Values<'a> {
        &self.values
    }

    /// One sample in double precision.
    pub fn row(&self, row: usize) -> Vec<f64> {
        let mut values = vec![0.0; self.columns];
        self.read_row(row, &mut values);
        values
    }

    /// As [`row`](Self::row), without a copy if the values are f64.
    pub(crate) fn point(&self, row: usize) -> Cow<'_, [f64]> {
        match &self.values {
            Values::F64(values) => Cow::Borrowed(self.row_of(values, row)),
            _ => Cow::Owned(self.row(row)),
        }
    }

    /// All values in double precision, copied only if they are of another type.
    pub fn to_f64(&self) -> Cow<'_, [f64]> {
        match &self.values {
            Values::U8(values) => values.iter().map(|&value| f64::from(value)).collect(),
            Values::F32(values) => values.iter().map(|&value| f64::from(value)).collect(),
            Values::F64(values) => Cow::Borrowed(values),
        }
    }

    /// The same samples in double precision.
    pub(crate) fn into_f64(self) -> Self {
        match self.values {
            Values::F64(_) => self,
            _ => Samples::computed(self.to_f64().into_owned(), self.columns),
        }
    }

    /// Gives up the values.
    pub fn into_values(self) -> Values<'a> {
        self.values
    }

    /// The same samples, borrowed.
    pub fn view(&self) -> Samples<'_> {
        self.slice(0..self.rows)
    }

    /// Consecutive rows, borrowed.
    pub fn slice(&self, rows: Range<usize>) -> Samples<'_> {
        let range = rows.start * self.columns..rows.end * self.columns;
        let values = with_values!(&self.values, |slice| slice[range].into());
        Samples { values, rows: rows.len(), columns: self.columns }
    }

    /// The same samples, copied if they were borrowed.
    pub fn into_owned(self) -> Samples<'static> {
        let values = with_values!(self.values, |slice| slice.into_owned().into());
        Samples { values, rows: self.rows, columns: self.columns }
    }

    /// A copy of the given rows, in the given order.
    pub fn select(&self, rows: &[usize]) -> Samples<'static> {
        self.excerpt(rows, 0..self.columns)
    }

    /// A copy of some columns of the given rows.
    pub(crate) fn excerpt(&self, rows: &[usize], columns: Range<usize>) -> Samples<'static> {
        let values = with_values!(&self.values, |slice| {
            let mut chosen = Vec::with_capacity(rows.len() * columns.len());
            for &row in rows {
                chosen.extend_from_slice(&self.row_of(slice, row)[columns.clone()]);
            }
            chosen.into()
        });
        Samples { values, rows: rows.len(), columns: columns.len() }
    }

    /// The rows of all parts in turn: in their own type if they share one, and otherwise in f64.
    pub fn concatenate(parts: &[Samples]) -> Result<Samples<'static>> {
        let columns = parts.first().map_or(1, Samples::columns);
        let other = parts.iter().map(Samples::columns).find(|&other| other != columns);
        ensure!(
            other.is_none(),
            Data,
            "one set has {columns} features and another {}",
            other.unwrap_or(0)
        );
        macro_rules! all {
            ($variant:ident) => {
                parts
                    .iter()
                    .map(|part| {
                        if let Values::$variant(values) = &part.values {
                            Some(&values[..])
                        } else {
                            None
                        }
                    })
                    .collect::<Option<Vec<_>>>()
                    .map(|slices| Values::from(slices.concat()))
            };
        }
        let widened = || parts.iter().map(Samples::to_f64).collect::<Vec<_>>().concat().into();
        Samples::new(all!(U8).or_else(|| all!(F32)).unwrap_or_else(widened), columns)
    }

    /// These rows followed by `other`'s.
    pub(crate) fn stacked(&self, other: &Samples) -> Result<Samples<'static>> {
        Self::concatenate(&[self.view(), other.view()])
    }

    /// Each picture with left and right exchanged.
    pub(crate) fn mirrored(&self, shape: ImageShape) -> Samples<'static> {
        let mut sources = vec![0; self.columns];
        for (x, y) in (0..shape.width).flat_map(|x| (0..shape.height).map(move |y| (x, y))) {
            sources[shape.position(x, y)] = shape.position(shape.width - 1 - x, y);
        }
        let values = with_values!(&self.values, |slice| {
            let pixels =
                slice.chunks_exact(self.columns).flat_map(|row| sources.iter().map(|&i| row[i]));
            pixels.collect::<Vec<_>>().into()
        });
        Samples { values, rows: self.rows, columns: self.columns }
    }

    /// Rows that the crate computed itself, so that their shape is known to be right.
    pub(crate) fn computed(values: impl Into<Values<'a>>, columns: usize) -> Self {
        Self::new(values, columns).expect("whole rows")
    }

    pub(crate) fn from_matrix(matrix: MatRef<f64>) -> Samples<'static> {
        let mut values = vec![0.0; matrix.nrows() * matrix.ncols()];
        faer::MatMut::from_row_major_slice_mut(&mut values, matrix.nrows(), matrix.ncols())
            .copy_from(matrix);
        Samples::computed(values, matrix.ncols())
    }

    pub(crate) fn read_row(&self, row: usize, into: &mut [f64]) {
        with_values!(&self.values, |slice| kernels::widen(self.row_of(slice, row), into));
    }

    /// A hash of a row's values, the same for equal rows of any type.
    pub(crate) fn fingerprint(&self, row: usize) -> u64 {
        let mix = |hash: u64, word: u64| {
            let product = u128::from(hash ^ word.rotate_left(32) ^ 0x2545_F491_4F6C_DD1D)
                * 0x9E37_79B9_7F4A_7C15;
            product as u64 ^ (product >> 64) as u64
        };
        // Four chains of multiplications overlap. Adding zero turns -0 into 0.
        let (point, mut lanes) = (self.point(row), [0; 4]);
        let (fours, rest) = point.as_chunks::<4>();
        for four in fours {
            lanes = std::array::from_fn(|lane| mix(lanes[lane], (four[lane] + 0.0).to_bits()));
        }
        lanes.into_iter().chain(rest.iter().map(|value| (value + 0.0).to_bits())).fold(0, mix)
    }

    /// For each of these rows, the place of the first of them that is identical to it.
    pub(crate) fn first_twins(&self, rows: &[usize]) -> Vec<usize> {
        let prints: Vec<u64> =
            rows.par_iter().with_min_len(256).map(|&row| self.fingerprint(row)).collect();
        let mut firsts = std::collections::HashMap::new();
        prints
            .into_iter()
            .enumerate()
            .map(|(place, print)| *firsts.entry(print).or_insert(place))
            .collect()
    }

    /// The exact squared distance from a row to a point.
    pub(crate) fn squared_distance(&self, row: usize, point: &[f64]) -> f64 {
        with_values!(&self.values, |slice| {
            vectorized!(kernels::squared_distance(self.row_of(slice, row), point))
        })
    }

    /// The same for several rows.
    pub(crate) fn squared_distances(&self, rows: &[u32], point: &[f64], into: &mut [f64]) {
        with_values!(&self.values, |slice| {
            vectorized!(kernels::squared_distances(slice, rows, point, into))
        });
    }

    /// Writes `scale` times a row's offset from `centre`, which starts at column `first`.
    pub(crate) fn narrow(
        &self,
        row: usize,
        first: usize,
        centre: &[f64],
        scale: f64,
        into: &mut [f32],
    ) {
        with_values!(&self.values, |slice| {
            let values = &self.row_of(slice, row)[first..][..centre.len()];
            if values.len() < self.columns {
                kernels::fetch(values);
            }
            kernels::narrow(values, centre, scale, into);
        });
    }

    pub(crate) fn row_of<'s, T>(&self, values: &'s [T], row: usize) -> &'s [T] {
        &values[row * self.columns..][..self.columns]
    }

    /// Refuses NaN, infinity and values too large to square, naming the first.
    pub(crate) fn check_values(&self) -> Result<()> {
        let unusable = match &self.values {
            Values::U8(_) => None,
            Values::F32(values) => first_beyond(values, f32::MAX),
            Values::F64(values) => first_beyond(values, LARGEST_VALUE),
        };
        let Some(position) = unusable else { return Ok(()) };
        let (row, column) = (position / self.columns, position % self.columns);
        let cause = match self.row(row)[column] {
            value if value.is_nan() => "the value is NaN. Remove the row or fill it in".into(),
            value if value.is_infinite() => "the value is infinity. Remove the row".into(),
            value => format!("{value:e} is beyond the limit of {LARGEST_VALUE:e}. Rescale it"),
        };
        Err(Error::Data(format!("row {}, column {}: {cause}", row + 1, column + 1)))
    }
}

fn first_beyond<T>(values: &[T], limit: T) -> Option<usize>
where
    T: Copy + PartialOrd + Neg<Output = T> + Sync,
{
    let usable = |value: &T| (*value <= limit) & (*value >= -limit);
    let all_usable = |chunk: &[T]| vectorized!(chunk.iter().fold(true, |all, v| all & usable(v)));
    const PART: usize = 1 << 18;
    let is_sound = match values.len() {
        ..=PART => all_usable(values),
        _ => values.par_chunks(PART).all(all_usable),
    };
    if is_sound { None } else { values.iter().position(|value| !usable(value)) }
}
