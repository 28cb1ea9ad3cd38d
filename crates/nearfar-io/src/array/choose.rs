//! Decides which array holds the samples and which the labels.

use nearfar::Values;

use super::arrange::{self, SampleAxis};
use super::{Array, ArrayFile, Content};
use crate::draft::{Draft, Found, Loaded, Request};
use crate::error::{Result, bail, ensure};
use crate::label::Labels;
use crate::table::{self, Table};
use crate::wording::{counted, listed, quoted};

const SAMPLE_NAMES: [&str; 8] =
    ["fea", "x", "data", "features", "fts", "samples", "images", "embeddings"];
const LABEL_NAMES: [&str; 7] = ["gnd", "y", "label", "labels", "class", "target", "targets"];

pub fn load(mut file: ArrayFile, request: Request) -> Result<Loaded> {
    let options = request.options;
    let mut array = file.take_samples(options.variable.as_deref())?;
    let format = match array.name.as_str() {
        "" => file.format.to_owned(),
        name => format!("{}, variable {}", file.format, quoted(name)),
    };
    // A number names a column of the samples themselves.
    let in_a_column = options.chosen_label().is_some_and(|label| label.parse::<usize>().is_ok());
    let found = match options.chosen_label() {
        _ if in_a_column || request.labels.is_some() || options.wants_no_labels() => {
            Found::nothing()
        }
        Some(name) => labels_of(file.take(name)?)?,
        None => file.find_labels(&array)?,
    };
    let count = match &found {
        Found::Labels(labels, _) => Some(labels.len()),
        Found::Nothing(_) => request.labels.as_ref().map(Vec::len),
    };

    if array.shape.len() < 2 {
        array.shape = vec![array.len(), 1];
    }
    let axis = sample_axis(&array, file.matlab, count, options.expected_features());
    if let Found::Labels(labels, source) = &found {
        ensure!(
            labels.len() == array.shape[axis.of(&array.shape)],
            "{source} has {}, which fits no side of {array}. Choose others with --label-column.",
            counted(labels.len(), "label")
        );
    }
    let in_columns = axis == SampleAxis::Last && array.shape.len() == 2 && !array.is_list();
    let (samples, image) = arrange::into_rows(array, axis, file.matlab)?;
    let mut draft = Draft::new(format, samples);
    (draft.image, draft.column_major, draft.labels) = (image, file.matlab, found);
    draft.notes.extend(in_columns.then(|| "samples are in columns".to_owned()));
    if in_a_column || !options.ignore_columns.is_empty() {
        return table::load_draft(Table::of_samples(&draft), draft, request);
    }
    draft.finish(request)
}

/// The habit of the format holds unless the number of labels, or else a model, fits only the other
/// end of the shape.
fn sample_axis(
    array: &Array,
    matlab: bool,
    labels: Option<usize>,
    features: Option<usize>,
) -> SampleAxis {
    let (usual, other) = match matlab && array.shape.len() > 2 {
        true => (SampleAxis::Last, SampleAxis::First),
        false => (SampleAxis::First, SampleAxis::Last),
    };
    let fits = |axis: SampleAxis| {
        let rows = array.shape[axis.of(&array.shape)];
        match (labels, features) {
            (Some(labels), _) => rows == labels,
            (None, Some(features)) => rows.saturating_mul(features) == array.len(),
            (None, None) => true,
        }
    };
    if !fits(usual) && fits(other) { other } else { usual }
}

fn labels_of(array: Array) -> Result<Found> {
    let source = format!("variable {}", quoted(&array.name));
    Ok(Found::Labels(array.into_labels()?, source))
}

impl ArrayFile {
    /// The labels of a file that was given for its labels.
    pub fn into_labels(mut self, chosen: Option<&str>) -> Result<Labels> {
        if self.arrays.len() > 1
            && let Some(name) = chosen
        {
            return self.take(name)?.into_labels();
        }
        match self.first_matches(&[
            &|array| is_named(array, &LABEL_NAMES),
            &Array::is_list,
            &|_| true,
        ])[..]
        {
            [index] => self.arrays.remove(index).into_labels(),
            _ => {
                bail!("choose the labels with --label-column. The file holds {}.", self.contents())
            }
        }
    }

    fn take_samples(&mut self, chosen: Option<&str>) -> Result<Array> {
        let is_numeric = |array: &Array| matches!(array.content, Content::Numbers(_));
        let array = match chosen {
            Some(name) => self.take(name)?,
            None => match self.first_matches(&[
                &|array| is_numeric(array) && !array.is_list() && is_named(array, &SAMPLE_NAMES),
                &|array| is_numeric(array) && !array.is_list(),
                &|array| is_numeric(array) && is_named(array, &SAMPLE_NAMES),
                &is_numeric,
            ])[..]
            {
                [index] => self.arrays.remove(index),
                [] if self.arrays.is_empty() => bail!("the file holds no variables."),
                [] => bail!("there is no array of real numbers, only {}.", self.contents()),
                _ => {
                    bail!("choose the samples with --variable. The file holds {}.", self.contents())
                }
            },
        };
        ensure!(is_numeric(&array), "{array} is not an array of real numbers.");
        Ok(array)
    }

    fn find_labels(&mut self, samples: &Array) -> Result<Found> {
        let ends = [samples.shape.first(), samples.shape.last()];
        let fits = |array: &Array| array.is_list() && ends.contains(&Some(&array.len()));
        let named = |array: &Array| is_named(array, &LABEL_NAMES);
        // Under another name, a list as long as a row is more likely to describe the features.
        let usual = if self.matlab && samples.shape.len() > 2 { ends[1] } else { ends[0] };
        let likely =
            |array: &Array| fits(array) && usual == Some(&array.len()) && has_classes(array);
        match self.first_matches(&[&|array| named(array) && fits(array), &named, &likely])[..] {
            [] if self.arrays.is_empty() => {
                Ok(Found::Nothing("pass --labels FILE for them".into()))
            }
            [] => Ok(Found::Nothing(format!("--label-column may name one of {}", self.contents()))),
            [index] => labels_of(self.arrays.remove(index)),
            ref several => {
                let names = listed(several.iter().map(|&index| quoted(&self.arrays[index].name)));
                Ok(Found::Nothing(format!("choose among {names} with --label-column")))
            }
        }
    }

    /// The arrays that pass the first test that any array passes.
    fn first_matches(&self, tests: &[&dyn Fn(&Array) -> bool]) -> Vec<usize> {
        let all = 0..self.arrays.len();
        (tests.iter())
            .map(|test| all.clone().filter(|&index| test(&self.arrays[index])).collect::<Vec<_>>())
            .find(|matches| !matches.is_empty())
            .unwrap_or_default()
    }
}

fn is_named(array: &Array, names: &[&str]) -> bool {
    names.contains(&array.name.to_lowercase().as_str())
}

fn has_classes(array: &Array) -> bool {
    match &array.content {
        Content::Numbers(Values::U8(codes)) => table::are_classes(codes.iter().map(|&c| c.into())),
        Content::Numbers(Values::F32(codes)) => table::are_classes(codes.iter().map(|&c| c.into())),
        Content::Numbers(Values::F64(codes)) => table::are_classes(codes.iter().copied()),
        Content::Texts(texts) => {
            texts.iter().collect::<std::collections::HashSet<_>>().len() < texts.len()
        }
        Content::Other(_) => false,
    }
}
