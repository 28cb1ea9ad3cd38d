//! Writes samples in the format that a path's extension names.

mod atomic;
mod csv;
mod matlab;
mod numpy;
mod parquet;

use std::path::Path;

use nearfar::Samples;

pub use self::atomic::write_atomically;
use crate::error::{Error, Result};
use crate::input::extension;

/// Writes samples as .npy, .csv, .mat (`fea` and `gnd`) or .parquet. Tables name their columns
/// `x1`, `x2` and so on, and `label`. An .npy file has no place for labels, and leaves them out.
pub fn write_samples(
    path: &Path,
    samples: &Samples,
    labels: Option<&[Option<String>]>,
) -> Result<()> {
    if let Some(labels) = labels.filter(|labels| labels.len() != samples.rows()) {
        let message = format!("there are {} labels for {} samples.", labels.len(), samples.rows());
        return Err(Error::new(path, message));
    }
    match extension(path).as_str() {
        "npy" => write_atomically(path, |out| numpy::write_npy(out, samples)),
        "csv" => write_atomically(path, |out| csv::write(out, samples, labels)),
        "mat" => write_atomically(path, |out| matlab::write(out, &[("fea", samples)], labels)),
        "parquet" => write_atomically(path, |out| parquet::write(out, samples, labels)),
        _ => Err(Error::new(path, "the name must end in .npy, .csv, .mat or .parquet.")),
    }
}

/// Writes named matrices as .npz or .mat.
pub fn write_arrays(path: &Path, arrays: &[(&str, &Samples)]) -> Result<()> {
    match extension(path).as_str() {
        "npz" => write_atomically(path, |out| numpy::write_npz(out, arrays)),
        "mat" => write_atomically(path, |out| matlab::write(out, arrays, None)),
        _ => Err(Error::new(path, "the name must end in .npz or .mat.")),
    }
}

const LABEL_COLUMN: &str = "label";

fn column_names(samples: &Samples) -> impl Iterator<Item = String> {
    (1..=samples.columns()).map(|number| format!("x{number}"))
}

/// Evaluates the body with the values of samples as a slice of their own type.
macro_rules! with_values {
    ($samples:expr, |$slice:ident| $body:expr) => {
        match $samples.values() {
            nearfar::Values::U8($slice) => $body,
            nearfar::Values::F32($slice) => $body,
            nearfar::Values::F64($slice) => $body,
        }
    };
}
use with_values;
