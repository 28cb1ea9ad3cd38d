//! The last steps of reading, which every format shares: a labels file, missing values, the shape
//! of pictures, the fit to a model, and the account of it all.

use std::collections::BTreeSet;

use foldhash::HashSet;
use nearfar::{ImageShape, Layout, Samples, Values};
use rayon::prelude::*;

use crate::error::{Error, Result, ensure};
use crate::label::{self, Labels};
use crate::wording::{counted, listed, quoted};
use crate::{ReadOptions, limits, photos};

/// Samples as read from a file, and how the file was understood.
#[derive(Debug, Clone, PartialEq)]
pub struct Loaded {
    /// The values, all finite. Photos are grey, from 0 to 255.
    pub samples: Samples<'static>,
    /// What the values of a sample mean.
    pub layout: Layout,
    /// A label for each sample that has one, or `None` if the file has no labels.
    pub labels: Option<Vec<Option<String>>>,
    /// A name for each sample: a photo's path, an id, or else its number from 1.
    pub names: Vec<String>,
    /// One line on how the file was understood.
    pub description: String,
    /// Further facts, each with a title.
    pub details: Vec<(String, String)>,
}

/// The options, with the labels of `--labels` already read.
pub struct Request<'a> {
    pub options: &'a ReadOptions,
    pub labels: Option<Labels>,
    /// In a file that is read in batches: the rows before this one, and whether it is the last.
    pub first_row: usize,
    pub is_last: bool,
}

/// The labels that a reader found and where, or why it found none.
pub enum Found {
    Labels(Labels, String),
    Nothing(String),
}

impl Found {
    pub fn nothing() -> Self {
        Self::Nothing(String::new())
    }
}

/// What a reader makes of a file. Missing values are still in it, as NaN.
pub struct Draft {
    pub format: String,
    pub samples: Samples<'static>,
    /// Spares the search for missing values.
    pub known_finite: bool,
    pub columns: Option<Vec<String>>,
    pub image: Option<ImageShape>,
    /// The pixel order of rows that turn out to be pictures.
    pub column_major: bool,
    pub labels: Found,
    pub names: Option<Vec<String>>,
    /// What was skipped, changed or assumed.
    pub notes: Vec<String>,
}

/// A value that is not a finite number.
pub struct Gap {
    pub place: String,
    pub cause: String,
}

impl Draft {
    pub fn new(format: impl Into<String>, samples: Samples<'static>) -> Self {
        Self {
            format: format.into(),
            samples,
            known_finite: false,
            columns: None,
            image: None,
            column_major: false,
            labels: Found::nothing(),
            names: None,
            notes: Vec::new(),
        }
    }

    /// Finishes samples whose rows and columns are known by number alone.
    pub fn finish(self, request: Request) -> Result<Loaded> {
        let first_row = request.first_row;
        self.finish_with(request, |row, column, value| Gap {
            place: format!("sample {}, feature {}", first_row + row + 1, column + 1),
            cause: format!("{value} is not a finite number"),
        })
    }

    /// Finishes the samples. `describe` tells of the gap at a row and column, with its value.
    pub fn finish_with(
        mut self,
        request: Request,
        describe: impl Fn(usize, usize, f64) -> Gap,
    ) -> Result<Loaded> {
        let (options, first_row) = (request.options, request.first_row);
        ensure!(self.samples.rows() > 0, "there are no samples.");
        limits::ROWS.check(self.samples.rows())?;
        self.settle_labels(request)?;
        let mut names = (self.names.take()).unwrap_or_else(|| {
            let rows = (0..self.samples.rows()).into_par_iter().with_min_len(4096);
            rows.map(|row| (first_row + row + 1).to_string()).collect()
        });
        if !self.known_finite
            && let Some(kept) = self.drop_gaps(options, describe)?
        {
            names = kept.iter().map(|&row| std::mem::take(&mut names[row])).collect();
        }
        self.settle_pictures(options)?;
        let layout = self.layout(options)?;
        let (description, details) = self.account(&layout);
        let labels = match self.labels {
            Found::Labels(labels, _) => Some(labels),
            Found::Nothing(_) => None,
        };
        Ok(Loaded { samples: self.samples, layout, labels, names, description, details })
    }

    fn settle_labels(&mut self, request: Request) -> Result<()> {
        if let (Some(mut labels), Some(file)) = (request.labels, &request.options.labels) {
            if labels.len() == self.samples.rows() + 1
                && let Some(header) = label::header(&labels)
            {
                self.notes.push(format!("took {} for the header of the labels", quoted(header)));
                labels.remove(0);
            }
            ensure!(
                labels.len() == self.samples.rows(),
                "there are {}, but {} has {}. It needs one for each sample, under no \
                 header or the header \"label\".",
                counted(self.samples.rows(), "sample"),
                file.display(),
                counted(labels.len(), "label")
            );
            self.labels = Found::Labels(labels, file.display().to_string());
        } else if request.options.wants_no_labels() {
            self.labels = Found::nothing();
        }
        if let Found::Labels(labels, source) = &self.labels
            && labels.iter().all(Option::is_none)
        {
            self.labels = Found::Nothing(format!("{source} is empty"));
        }
        Ok(())
    }

    /// Refuses or drops the rows with a gap. If it drops any, it returns the rows that stay.
    fn drop_gaps(
        &mut self,
        options: &ReadOptions,
        describe: impl Fn(usize, usize, f64) -> Gap,
    ) -> Result<Option<Vec<usize>>> {
        let samples = &self.samples;
        let Some((row, column)) = (0..samples.rows())
            .into_par_iter()
            .find_map_first(|row| Some((row, first_gap(samples, row)?)))
        else {
            return Ok(None);
        };
        let Gap { place, cause } = describe(row, column, samples.row(row)[column]);
        let kept: Vec<usize> =
            (0..samples.rows()).filter(|&row| first_gap(samples, row).is_none()).collect();
        if !options.drop_missing || kept.is_empty() {
            let way_out = match kept.is_empty() {
                true => "No row is complete: fill the gaps, or pass --ignore-columns.",
                false => "Correct or remove the row, or pass --missing drop.",
            };
            return Err(Error::because(format!("{cause}. {way_out}")).at(place));
        }
        let dropped = counted(samples.rows() - kept.len(), "row");
        self.notes.push(format!("dropped {dropped} with missing values (as in {place}: {cause})"));
        self.samples = samples.select(&kept);
        if let Found::Labels(labels, _) = &mut self.labels {
            *labels = kept.iter().map(|&row| labels[row].take()).collect();
        }
        Ok(Some(kept))
    }

    fn settle_pictures(&mut self, options: &ReadOptions) -> Result<()> {
        if let (None, Some((width, height))) = (self.image, options.image_shape) {
            let shape = ImageShape { width, height, column_major: self.column_major };
            ensure!(
                shape.pixels() == self.samples.columns(),
                "--image-shape {shape} needs {} values in a sample, and there are {}.",
                shape.pixels(),
                self.samples.columns()
            );
            self.image = Some(shape);
        }
        let Some(own) = self.image else { return Ok(()) };
        let wanted = photos::wanted_shape(options, own.column_major).unwrap_or(own);
        if wanted != own {
            photos::check_proportions(own, options)?;
            self.samples = photos::reshape_all(&self.samples, own, wanted)?;
            self.notes
                .push(format!("brought pictures of {own} to the size and pixel order wanted"));
            self.image = Some(wanted);
        }
        Ok(())
    }

    fn layout(&mut self, options: &ReadOptions) -> Result<Layout> {
        let features = self.samples.columns();
        let Some(expected) = &options.expected else {
            return Ok(Layout { features, columns: self.columns.take(), image: self.image });
        };
        ensure!(
            features == expected.features,
            "a sample has {}, but the model takes {}.",
            counted(features, "feature"),
            expected.features
        );
        if self.image.is_none()
            && expected.image.is_some_and(|i| i.column_major != self.column_major)
        {
            self.notes.push(
                "rows taken to be in the model's pixel order (pass --image-shape if they are in \
                 this format's usual order)"
                    .into(),
            );
        }
        Ok(expected.clone())
    }

    /// The description and the details.
    fn account(&self, layout: &Layout) -> (String, Vec<(String, String)>) {
        let size = match layout.image {
            Some(shape) => format!("{shape} pixels"),
            None => counted(layout.features, "feature"),
        };
        let samples = counted(self.samples.rows(), "sample");
        let mut parts = vec![format!("{}: {samples} x {size}", self.format)];
        let stored = match self.samples.values() {
            Values::U8(_) => "8-bit",
            Values::F32(_) => "single precision",
            Values::F64(_) => "double precision",
        };
        let mut details = vec![("format", self.format.clone()), ("values", stored.into())];
        details.extend(layout.columns.as_ref().map(|columns| ("columns", listed(columns))));
        match &self.labels {
            Found::Labels(labels, source) => {
                parts.extend(account_of_labels(labels, source));
                details.push(("labels from", source.clone()));
            }
            Found::Nothing(reason) if reason.is_empty() => parts.push("no labels".into()),
            Found::Nothing(reason) => parts.push(format!("no labels ({reason})")),
        }
        parts.extend(self.notes.iter().cloned());
        details.extend(self.notes.iter().map(|note| ("note", note.clone())));
        let details = details.into_iter().map(|(title, fact)| (title.to_owned(), fact)).collect();
        (parts.join("; ").replace(char::is_control, " "), details)
    }
}

pub fn account_of_labels<'a>(labels: &'a Labels, source: &str) -> Vec<String> {
    let part = |part: &'a [Option<String>]| {
        part.iter().flatten().map(String::as_str).collect::<HashSet<_>>()
    };
    let names: BTreeSet<&str> = labels.par_chunks(1 << 14).flat_map_iter(part).collect();
    let classes = if names.len() == 1 { "class" } else { "classes" };
    let mut parts = vec![format!("{} {classes} from {source}", names.len())];
    let unlabelled = labels.iter().filter(|label| label.is_none()).count();
    if unlabelled > 0 {
        parts.push(format!("{} without a label", counted(unlabelled, "sample")));
    }
    if let Some((one, other)) = label::lookalikes(names.into_iter()) {
        let (one, other) = (quoted(one), quoted(other));
        parts.push(format!("labels {one} and {other} look alike but count as two classes"));
    }
    parts
}

/// The first column of a row that is not finite.
fn first_gap(samples: &Samples, row: usize) -> Option<usize> {
    fn within<T: Copy + Into<f64>>(row: &[T]) -> Option<usize> {
        let is_gap = |&value: &T| !value.into().is_finite();
        // Unlike a search, a fold over the whole row is vectorised.
        row.iter()
            .fold(false, |any, value| any | is_gap(value))
            .then(|| row.iter().position(is_gap))?
    }
    let range = row * samples.columns()..(row + 1) * samples.columns();
    match samples.values() {
        Values::U8(_) => None,
        Values::F32(values) => within(&values[range]),
        Values::F64(values) => within(&values[range]),
    }
}
