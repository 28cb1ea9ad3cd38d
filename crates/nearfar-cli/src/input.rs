//! The options that say how data is read, shared by every command.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use nearfar::{Dataset, Labels, Layout, Pair, Protocol, Split};
use nearfar_io::{Loaded, ReadOptions};

use crate::console::Console;
use crate::error::InFile;
use crate::{Error, Result};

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

impl Reading {
    /// Reads a file or folder. With `expected`, it is read as probes for a model.
    pub fn load(&self, path: &Path, expected: Option<&Layout>) -> Result<Loaded> {
        let options = ReadOptions {
            label_column: self.label_column.clone(),
            labels: self.labels.clone(),
            variable: self.variable.clone(),
            ignore_columns: self.ignore_columns.clone(),
            drop_missing: self.missing == Missing::Drop,
            image_shape: self.image_shape,
            expected: expected.cloned(),
        };
        Ok(nearfar_io::read(path, &options)?)
    }

    /// As [`load`](Self::load), and says how the data was understood.
    pub fn read(&self, path: &Path, expected: Option<&Layout>, console: &Console) -> Result<Named> {
        let Loaded { samples, layout, labels, names, description, .. } =
            self.load(path, expected)?;
        let description = format!("{}: {description}", path.display());
        console.say(&description);
        let data = match labels.map(Labels::partial).filter(|labels| !labels.names().is_empty()) {
            Some(labels) => Dataset::new(samples, labels).in_file(path)?,
            None => Dataset::unlabelled(samples),
        };
        Ok(Named { data: data.with_layout(layout).in_file(path)?, names, description })
    }

    /// The same options for a second file, which has its own labels.
    pub fn with_labels(&self, labels: Option<PathBuf>) -> Self {
        Self { labels, ..self.clone() }
    }
}

impl Named {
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

#[derive(Args)]
pub(crate) struct Supervision {
    /// For the stage pairs: a table of two row numbers from 1, then 1 for same or 0 for different
    #[arg(long, value_name = "FILE")]
    pairs: Option<PathBuf>,

    /// For the stage triplets: a table of three row numbers from 1, the first closer to the second
    #[arg(long, value_name = "FILE")]
    triplets: Option<PathBuf>,
}

impl Supervision {
    pub fn add_to(&self, mut data: Dataset<'static>) -> Result<Dataset<'static>> {
        let row =
            |number: f64| (number >= 1.0 && number.fract() == 0.0).then(|| number as usize - 1);
        if let Some(path) = &self.pairs {
            let same = |mark: f64| [1.0, 0.0, -1.0].contains(&mark).then_some(mark > 0.0);
            let pair =
                |[a, b, mark]: [f64; 3]| Some(Pair { rows: [row(a)?, row(b)?], same: same(mark)? });
            data = data
                .with_pairs(triples(path, "two row numbers from 1, then 1 or 0", pair)?)
                .in_file(path)?;
        }
        if let Some(path) = &self.triplets {
            let triplet = |[a, b, c]: [f64; 3]| Some([row(a)?, row(b)?, row(c)?]);
            data = data
                .with_triplets(triples(path, "three row numbers from 1", triplet)?)
                .in_file(path)?;
        }
        Ok(data)
    }
}

fn triples<T>(path: &Path, form: &str, parse: impl Fn([f64; 3]) -> Option<T>) -> Result<Vec<T>> {
    let expected = Layout { features: 3, ..Layout::default() };
    let table = Reading { label_column: Some("none".into()), ..Reading::default() }
        .load(path, Some(&expected))?
        .samples;
    let wrong =
        |row: usize| nearfar_io::Error::new(path, format!("row {} is not {form}", row + 1)).into();
    (0..table.rows())
        .map(|row| table.row(row).try_into().ok().and_then(&parse).ok_or_else(|| wrong(row)))
        .collect()
}

/// The first `count` splits in a folder, or in each of its subfolders `2Train`, `3Train`, ...
pub(crate) fn stored_splits(
    folder: &Path,
    train_per_class: &[usize],
    count: Option<usize>,
) -> Result<Vec<Protocol>> {
    let subfolder = |size: usize| folder.join(format!("{size}Train"));
    let entries =
        std::fs::read_dir(folder).map_err(|cause| nearfar_io::Error::new(folder, cause))?;
    let mut found: Vec<usize> = entries
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.strip_suffix("Train")?.parse().ok())
        .collect();
    found.sort_unstable();
    let folders: Vec<PathBuf> = match (&found[..], train_per_class) {
        ([], _) => vec![folder.to_owned()],
        (sizes, []) | (_, sizes) => sizes.iter().copied().map(subfolder).collect(),
    };
    let protocol = |folder: &PathBuf| {
        let splits = nearfar_io::read_splits(folder)?;
        let count = count.unwrap_or(splits.len());
        if count > splits.len() {
            return Err(nearfar_io::Error::new(
                folder,
                format!("it holds {} splits, not {count}", splits.len()),
            )
            .into());
        }
        Ok(Protocol::Given(
            splits.into_iter().take(count).map(|(train, test)| Split { train, test }).collect(),
        ))
    };
    folders.iter().map(protocol).collect()
}
