//! Writes samples in the format that a path's extension names.

mod atomic;
mod csv;
mod matlab;
mod numpy;
mod parquet;

use std::io;
use std::mem::discriminant;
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
    write_batches(path, [Ok((samples.view(), labels.map(<[_]>::to_vec)))].into_iter())
}

/// Samples, and their labels if they have any.
type Batch<'a> = (Samples<'a>, Option<Vec<Option<String>>>);

/// As [`write_samples`], for samples that arrive in batches of one width and type. Only .mat holds
/// them all in memory. If a batch is an error, that is the result, and nothing is written.
pub fn write_batches<'a, E: From<Error>>(
    path: &Path,
    batches: impl Iterator<Item = std::result::Result<Batch<'a>, E>>,
) -> std::result::Result<(), E> {
    let write = match extension(path).as_str() {
        "npy" => numpy::write_batches,
        "csv" => csv::write,
        "mat" => matlab::write_batches,
        "parquet" => parquet::write,
        _ => {
            return Err(
                Error::new(path, "the name must end in .npy, .csv, .mat or .parquet.").into()
            );
        }
    };
    let (mut failure, mut first) = (None, None);
    let mut checked = batches.map(|batch| {
        let (samples, mut labels) = batch
            .map_err(|error| failure = Some(error))
            .map_err(|()| io::Error::other("a batch failed"))?;
        let (form, labelled) = *first
            .get_or_insert(((samples.columns(), discriminant(samples.values())), labels.is_some()));
        // A batch may lack labels only because its own cells are all empty.
        labels = labelled.then(|| labels.unwrap_or_else(|| vec![None; samples.rows()]));
        match labels.as_ref().map(Vec::len).filter(|&count| count != samples.rows()) {
            Some(count) => Err(io::Error::other(format!(
                "there are {count} labels for {} samples.",
                samples.rows()
            ))),
            None if form != (samples.columns(), discriminant(samples.values())) => {
                Err(io::Error::other("the batches differ in width or type."))
            }
            None => Ok((samples, labels)),
        }
    });
    let written = atomic::write_seekable(path, |out| write(out, &mut checked));
    failure.map_or(written.map_err(E::from), Err)
}

type Batches<'a, 'b> = &'a mut dyn Iterator<Item = io::Result<Batch<'b>>>;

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
