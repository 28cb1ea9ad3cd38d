use std::borrow::Cow;

use crate::error::{Result, ensure};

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
            $crate::Values::F64($slice) => $body,
        }
    };
}

/// A matrix with one sample in each row, stored row after row.
#[derive(Debug, Clone, PartialEq)]
pub struct Samples<'a> {
    values: Values<'a>,
    rows: usize,
    columns: usize,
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
        let range = row * self.columns..(row + 1) * self.columns;
        with_values!(&self.values, |slice| slice[range].iter().map(|&v| f64::from(v)).collect())
    }

    /// A copy of the given rows, in the given order.
    pub fn select(&self, rows: &[usize]) -> Samples<'static> {
        let values = with_values!(&self.values, |slice| {
            let mut chosen = Vec::with_capacity(rows.len() * self.columns);
            for &row in rows {
                chosen.extend_from_slice(&slice[row * self.columns..][..self.columns]);
            }
            chosen.into()
        });
        Samples { values, rows: rows.len(), columns: self.columns }
    }
}
