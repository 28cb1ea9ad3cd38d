//! NumPy arrays as samples, and back, without a copy.

use nearfar::{Samples, SparseSamples, Values};
use numpy::{
    Element, PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray1, PyReadonlyArray2,
    PyUntypedArrayMethods,
};
use pyo3::prelude::*;

use crate::Array;
use crate::job::value_error;

/// A C-contiguous matrix. The Python side converts anything else.
pub enum Matrix<'py> {
    F64(PyReadonlyArray2<'py, f64>),
    F32(PyReadonlyArray2<'py, f32>),
    U8(PyReadonlyArray2<'py, u8>),
}

impl<'py> FromPyObject<'_, 'py> for Matrix<'py> {
    type Error = PyErr;

    // A derived one would spend longer on its errors for the other types than a small job takes.
    fn extract(array: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(if let Ok(array) = array.cast::<PyArray2<f64>>() {
            Self::F64(array.try_readonly()?)
        } else if let Ok(array) = array.cast::<PyArray2<f32>>() {
            Self::F32(array.try_readonly()?)
        } else {
            Self::U8(array.extract()?)
        })
    }
}

impl Matrix<'_> {
    pub fn samples(&self) -> PyResult<Samples<'_>> {
        match self {
            Self::F64(array) => borrow(array),
            Self::F32(array) => borrow(array),
            Self::U8(array) => borrow(array),
        }
    }
}

/// The `indptr`, `indices` and `data` of a SciPy matrix in compressed rows, and its width.
#[derive(FromPyObject)]
pub struct Sparse<'py>(
    PyReadonlyArray1<'py, i64>,
    PyReadonlyArray1<'py, u32>,
    PyReadonlyArray1<'py, f64>,
    usize,
);

impl Sparse<'_> {
    pub fn samples(&self) -> PyResult<SparseSamples> {
        let starts = self.0.as_slice()?.iter().map(|&start| start as usize).collect();
        SparseSamples::new(starts, self.1.to_vec()?, self.2.to_vec()?, self.3).map_err(value_error)
    }
}

fn borrow<'a, T: Element>(array: &'a PyReadonlyArray2<T>) -> PyResult<Samples<'a>>
where
    &'a [T]: Into<Values<'a>>,
{
    if !array.is_c_contiguous() {
        return Err(value_error("the array must be C-contiguous"));
    }
    Samples::new(array.as_slice()?, array.shape()[1]).map_err(value_error)
}

pub fn matrix<T: Element>(
    python: Python<'_>,
    values: Vec<T>,
    columns: usize,
) -> PyResult<Array<'_>> {
    let rows = values.len() / columns;
    Ok(PyArray1::from_vec(python, values).reshape([rows, columns])?.into_any())
}

pub fn to_numpy<'py>(python: Python<'py>, samples: Samples) -> PyResult<Array<'py>> {
    let columns = samples.columns();
    match samples.into_values() {
        Values::U8(values) => matrix(python, values.into_owned(), columns),
        Values::F32(values) => matrix(python, values.into_owned(), columns),
        Values::F64(values) => matrix(python, values.into_owned(), columns),
    }
}
