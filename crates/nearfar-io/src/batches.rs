//! Reads a large file a batch of rows at a time.

use std::path::{Path, PathBuf};

use crate::ReadOptions;
use crate::array::{self, NpyParts};
use crate::draft::{Loaded, Request};
use crate::error::{Result, ensure, reading};
use crate::input::{self, Input};
use crate::label::Labels;
use crate::read::{read_labels, read_samples};
use crate::table::{self, Roles, arff, delimited, parquet};
use crate::text::Blocks;

/// The samples of a file or folder, in batches.
///
/// Row-major .npy, Parquet and delimited text are read a batch at a time, and the first batch
/// settles which column is what. Anything else, or a small file, comes whole, as one batch.
pub struct Batches {
    path: PathBuf,
    options: ReadOptions,
    values: usize,
    /// Of `--labels`, for the rows still to come.
    labels: Option<std::vec::IntoIter<Option<String>>>,
    source: Option<Source>,
    roles: Option<Roles>,
    rows: usize,
}

enum Source {
    Whole,
    Npy(NpyParts),
    Parquet(parquet::Parts),
    Text(Box<delimited::Parts>),
}

impl Batches {
    /// Opens a file for batches of about `values` numbers each.
    pub fn open(path: &Path, options: &ReadOptions, values: usize) -> Result<Self> {
        let labels = options
            .labels
            .as_deref()
            .map(|file| reading(file, || read_labels(file, options)))
            .transpose()?;
        let source = reading(path, || Source::open(path, options, labels.as_ref(), values))?;
        let (path, options, labels) =
            (path.to_owned(), options.clone(), labels.map(Vec::into_iter));
        Ok(Self { path, options, values, labels, source: Some(source), roles: None, rows: 0 })
    }

    /// About how many bytes all samples would take at once, if the file is read in parts.
    pub fn bytes_when_whole(&self) -> Option<usize> {
        match self.source.as_ref()? {
            Source::Whole => None,
            Source::Npy(parts) => Some(parts.bytes()),
            Source::Parquet(parts) => Some(8 * parts.values()),
            Source::Text(parts) => Some(
                (8.0 * parts.values_in_a_byte * self.path.metadata().ok()?.len() as f64) as usize,
            ),
        }
    }

    /// Whether every batch has been read.
    pub fn is_done(&self) -> bool {
        self.source.is_none()
    }

    fn read(&mut self, mut source: Source) -> Result<Loaded> {
        let Self { options, labels, roles, .. } = self;
        let first_row = self.rows;
        let mut request = |rows: usize, is_last: bool| {
            // The last batch takes all that are left, so that a surplus is noticed.
            let labels = labels
                .as_mut()
                .map(|labels| labels.take(if is_last { usize::MAX } else { rows }).collect());
            Request { options, labels, first_row, is_last }
        };
        let (rows, is_last, loaded) = match &mut source {
            Source::Whole => (0, true, read_samples(&self.path, request(0, true))),
            Source::Npy(parts) => {
                let (file, rows) = parts.take(self.values)?;
                (rows, parts.is_done(), array::load(file, request(rows, parts.is_done())))
            }
            Source::Parquet(parts) => {
                let table = parts.take(self.values)?;
                let (rows, is_last) = (table.rows(), parts.is_done());
                (rows, is_last, table::load_part(table, request(rows, is_last), roles))
            }
            Source::Text(parts) => {
                let table = parts.take(self.values)?;
                let (rows, is_last) = (table.rows(), parts.is_done());
                (rows, is_last, table::load_part(table, request(rows, is_last), roles))
            }
        };
        self.rows += rows;
        self.source = (!is_last && loaded.is_ok()).then_some(source);
        loaded
    }
}

impl Iterator for Batches {
    type Item = Result<Loaded>;

    fn next(&mut self) -> Option<Self::Item> {
        let (source, path) = (self.source.take()?, self.path.clone());
        Some(reading(&path, || self.read(source)))
    }
}

impl Source {
    fn open(
        path: &Path,
        options: &ReadOptions,
        labels: Option<&Labels>,
        values: usize,
    ) -> Result<Self> {
        if !path.is_file() || path.metadata()?.len() <= values as u64 {
            return Ok(Self::Whole);
        }
        ensure!(
            options.image_shape.is_none_or(|(width, height)| width > 0 && height > 0),
            "--image-shape has no pixels."
        );
        Ok(match input::open(path)? {
            Input::Arrays(input::ArrayInput::Npy(stream)) => {
                let parts =
                    NpyParts::new(stream, labels.map(Vec::len), options.expected_features())?;
                parts.map_or(Self::Whole, Self::Npy)
            }
            Input::Parquet(parts) => Self::Parquet(parts),
            Input::Text(stream) => match Blocks::new(stream)? {
                blocks
                    if array::libsvm::is_libsvm(blocks.first())
                        || arff::is_arff(blocks.first()) =>
                {
                    Self::Whole
                }
                blocks => {
                    Self::Text(Box::new(delimited::Parts::new(blocks, delimited::SEPARATORS)?))
                }
            },
            _ => Self::Whole,
        })
    }
}
