//! A model taken apart for storage, and put together again.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::strangers::Threshold;
use super::{Gallery, Model};
use crate::error::{Error, Result, ensure};
use crate::maps::Map;
use crate::{Labels, Layout, Samples};

/// What was fitted, and what the fit found.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Summary {
    /// The recipe as it was typed.
    pub recipe: String,
    /// The recipe with every value that the fit chose.
    pub resolved: String,
    /// The seed of the fit.
    pub seed: u64,
    /// The number of training samples.
    pub rows: usize,
    /// What the user should know about the fit.
    pub notes: Vec<String>,
    /// The eigenvalue of each dimension, if the last stage to learn was spectral.
    pub eigenvalues: Vec<f64>,
    /// The loss as it fell, if that stage was a metric learner.
    pub losses: Vec<f64>,
    /// The steps that it took.
    pub iterations: usize,
    /// The training rows, counted from 0, that `clean` left out.
    pub left_out: Vec<usize>,
}

/// Everything in a model but its arrays.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Header {
    #[serde(flatten)]
    pub(super) summary: Summary,
    pub(super) input: Layout,
    pub(super) maps: Vec<Map>,
    pub(super) labels: Vec<String>,
    pub(super) strangers: Option<Threshold>,
    pub(super) attributes: BTreeMap<String, String>,
}

const GALLERY: &str = "gallery.samples";
const CLASSES: &str = "gallery.classes";

impl Model {
    /// The model's header, for storage beside its [`arrays`](Self::arrays).
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// The model's arrays, by name.
    pub fn arrays(&self) -> Vec<(String, Cow<'_, Samples<'static>>)> {
        let mut arrays = Vec::new();
        for (number, map) in self.header.maps.iter().enumerate() {
            let own = map.get().arrays().into_iter();
            arrays.extend(
                own.map(|(field, array)| (format!("maps.{number}.{field}"), Cow::Borrowed(array))),
            );
        }
        if let Some(gallery) = &self.gallery {
            let classes: Vec<f64> =
                gallery.labels().codes().iter().map(|&class| class.into()).collect();
            arrays.push((GALLERY.into(), Cow::Borrowed(gallery.samples())));
            arrays.push((CLASSES.into(), Cow::Owned(Samples::computed(classes, 1))));
        }
        arrays
    }

    /// Puts a stored model together, and checks that its parts fit.
    pub fn assemble(
        mut header: Header,
        mut arrays: BTreeMap<String, Samples<'static>>,
    ) -> Result<Self> {
        let mut take = |name: &str| {
            let array = arrays
                .remove(name)
                .ok_or_else(|| Error::Data(format!("the array {name} is missing")))?;
            array.check_values().map_err(|error| error.within(name)).map(|()| array)
        };
        header.input.check()?;
        let mut width = header.input.features;
        ensure!(width > 0, Data, "it takes no features");
        for (number, map) in header.maps.iter_mut().enumerate() {
            for (field, array) in map.get_mut().arrays_mut() {
                *array = take(&format!("maps.{number}.{field}"))?;
            }
            let widths =
                map.get().widths().filter(|&(inputs, outputs)| inputs == width && outputs > 0);
            width = widths
                .ok_or_else(|| {
                    Error::Data(format!("the sizes in map {number} do not fit together"))
                })?
                .1;
        }
        ensure!(
            header.strangers.as_ref().is_none_or(Threshold::is_sound),
            Data,
            "its threshold is not sound"
        );
        if header.labels.is_empty() {
            return Ok(Self { header, gallery: None });
        }

        let (samples, classes) = (take(GALLERY)?, take(CLASSES)?);
        let known = |&class: &f64| header.labels.get(class as usize).filter(|_| class >= 0.0);
        let labels = Labels::partial(classes.to_f64().iter().map(known));
        let fits =
            samples.columns() == width && labels.rows() == samples.rows() && labels.is_complete();
        ensure!(
            fits && labels.names() == header.labels,
            Data,
            "its gallery does not fit its maps and labels"
        );
        Ok(Self { header, gallery: Some(Gallery::new(samples, labels)) })
    }
}
