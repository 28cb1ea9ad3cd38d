//! The options that say how data is read, shared by every command.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use nearfar::{Dataset, Labels, Layout, Model, Samples, SparseSamples};
use nearfar_io::{Batches, Loaded, ReadOptions};

use crate::console::Console;
use crate::error::InFile;
use crate::{Error, Result};

/// The numbers in a batch of a file that is streamed.
const BATCH_VALUES: usize = 1 << 21;

#[derive(Args, Default, Clone)]
#[command(next_help_heading = "Reading data")]
pub(crate) struct Reading {
    /// The column or variable that holds the labels: a name, a number from 1, or none
    #[arg(long, value_name = "COLUMN")]
    pub label_column: Option<String>,

    /// A file of labels, one for each sample
    #[arg(long, value_name = "FILE")]
    pub labels: Option<PathBuf>,

    /// The array of a .mat or .npz file that holds the samples
    #[arg(long, value_name = "NAME")]
    pub variable: Option<String>,

    /// Columns that are not features
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub ignore_columns: Vec<String>,

    /// What to do with rows that have missing values
    #[arg(long, value_enum, default_value_t)]
    pub missing: Missing,

    /// Each row is a picture of this size; for photos, the size to bring them to
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = parse_shape)]
    pub image_shape: Option<(usize, usize)>,
}

#[derive(ValueEnum, Clone, Copy, Default, PartialEq)]
pub(crate) enum Missing {
    #[default]
    Refuse,
    Drop,
}

pub(crate) fn parse_shape(text: &str) -> Result<(usize, usize), String> {
    let side = |side: &str| side.trim().parse().ok().filter(|&side: &usize| side > 0);
    let sides = text
        .split_once(['x', 'X', '×', ','])
        .and_then(|(width, height)| side(width).zip(side(height)));
    sides.ok_or_else(|| format!("{text:?} is not a width and a height, such as 32x32"))
}

/// A data set with a name for each sample.
pub(crate) struct Named {
    pub data: Dataset<'static>,
    pub names: Vec<String>,
    /// How the file was understood.
    pub description: String,
}

/// Samples in a model's space.
pub(crate) struct Embedded {
    pub samples: Samples<'static>,
    pub labels: Option<Labels>,
    pub names: Vec<String>,
}

fn classes(labels: Option<Vec<Option<String>>>) -> Option<Labels> {
    labels.map(Labels::partial).filter(|labels| !labels.names().is_empty())
}

impl Reading {
    /// With `expected`, they are for reading probes for a model.
    fn options(&self, expected: Option<&Layout>) -> ReadOptions {
        ReadOptions {
            label_column: self.label_column.clone(),
            labels: self.labels.clone(),
            variable: self.variable.clone(),
            ignore_columns: self.ignore_columns.clone(),
            drop_missing: self.missing == Missing::Drop,
            image_shape: self.image_shape,
            expected: expected.cloned(),
        }
    }

    /// Reads a file or folder. With `expected`, it is read as probes for a model.
    pub fn load(&self, path: &Path, expected: Option<&Layout>) -> Result<Loaded> {
        Ok(nearfar_io::read(path, &self.options(expected))?)
    }

    /// As [`load`](Self::load), if there is the memory, and says how the data was understood.
    pub fn read(&self, path: &Path, expected: Option<&Layout>, console: &Console) -> Result<Named> {
        console.context.check_memory(self.bytes_to_hold(path)?, "its samples").in_file(path)?;
        let input = Named::new(self.load(path, expected)?, path)?;
        console.say(&input.description);
        Ok(input)
    }

    /// About how much memory a large file's samples take at once; 0 if it is small or cannot tell.
    pub fn bytes_to_hold(&self, path: &Path) -> Result<usize> {
        let options = self.with_labels(None).options(None);
        let large = path
            .metadata()
            .is_ok_and(|file| file.is_file() && file.len() > 8 * BATCH_VALUES as u64);
        let batches = large.then(|| Batches::open(path, &options, BATCH_VALUES)).transpose()?;
        Ok(batches.and_then(|batches| batches.bytes_when_whole()).unwrap_or(0))
    }

    /// As [`read`](Self::read), a batch at a time.
    pub fn batches<'a>(
        &self,
        path: &'a Path,
        expected: Option<&Layout>,
        console: &'a Console,
    ) -> Result<impl Iterator<Item = Result<Named>> + use<'a>> {
        let (mut batches, mut first) =
            (Batches::open(path, &self.options(expected), BATCH_VALUES)?, true);
        Ok(std::iter::from_fn(move || {
            let input =
                batches.next()?.map_err(Error::from).and_then(|loaded| Named::new(loaded, path));
            if let (Ok(input), true) = (&input, std::mem::take(&mut first)) {
                console.say(format!(
                    "{}{}",
                    input.description,
                    if batches.is_done() { "" } else { "; that is the first batch of several" }
                ));
            }
            Some(input)
        }))
    }

    /// The samples and labels of a large file that is mostly zeros, without making it dense.
    pub fn sparse(
        &self,
        path: &Path,
        expected: Option<&Layout>,
        console: &Console,
    ) -> Result<Option<(SparseSamples, Option<Labels>)>> {
        Ok(nearfar_io::read_sparse(path, &self.options(expected))?.map(|loaded| {
            console.say(format!("{}: {}", path.display(), loaded.description));
            (loaded.samples, classes(Some(loaded.labels)))
        }))
    }

    /// The samples in a model's space, a batch at a time.
    pub fn embedded<'a>(
        &self,
        path: &'a Path,
        model: &'a Model,
        console: &'a Console,
    ) -> Result<Box<dyn Iterator<Item = Result<Embedded>> + 'a>> {
        let (layout, context) = (Some(model.layout()), &console.context);
        if model.takes_sparse()
            && let Some((samples, labels)) = self.sparse(path, layout, console)?
        {
            let names = (1..=samples.rows()).map(|row| row.to_string()).collect();
            let samples = model.transform_sparse(&samples, context).in_file(path)?;
            return Ok(Box::new(std::iter::once(Ok(Embedded { samples, labels, names }))));
        }
        Ok(Box::new(self.batches(path, layout, console)?.map(move |batch| {
            let Named { data, names, .. } = batch?;
            let samples = model.transform(data.samples(), context).in_file(path)?;
            Ok(Embedded { samples, labels: data.labels().cloned(), names })
        })))
    }

    /// The same options for a second file, which has its own labels.
    pub fn with_labels(&self, labels: Option<PathBuf>) -> Self {
        Self { labels, ..self.clone() }
    }
}

impl Named {
    fn new(
        Loaded { samples, layout, labels, names, description, .. }: Loaded,
        path: &Path,
    ) -> Result<Self> {
        let data = match classes(labels) {
            Some(labels) => Dataset::new(samples, labels).in_file(path)?,
            None => Dataset::unlabelled(samples),
        };
        Ok(Self {
            data: data.with_layout(layout).in_file(path)?,
            names,
            description: format!("{}: {description}", path.display()),
        })
    }

    pub fn labels(&self, path: &Path) -> Result<&Labels> {
        let advice = "found no labels. Name them with --label-column or --labels, or give photos a folder for each class";
        self.data.labels().ok_or_else(|| Error::from(nearfar_io::Error::new(path, advice)))
    }

    /// Adds the samples of `other` after these.
    pub fn append(&mut self, other: Self, path: &Path) -> Result<()> {
        self.data = self.data.stacked(&other.data).in_file(path)?;
        self.names.extend(other.names);
        Ok(())
    }
}
