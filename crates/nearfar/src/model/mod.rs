//! A fitted recipe with a gallery of labelled samples.

mod gallery;
mod header;
mod recognize;
mod strangers;

use std::collections::BTreeMap;

pub use gallery::Gallery;
pub use header::{Header, Summary};
pub use recognize::{Match, Prediction, Verification};
pub(crate) use strangers::Calibration;

use crate::error::{Error, Result, ensure};
use crate::maps::{self, Linear, Map};
use crate::recipe::Chain;
use crate::stages::{Fitted, Training};
use crate::{Context, Dataset, Labels, Layout, Recipe, Samples};

/// What a fit makes besides the projection.
#[derive(Debug, Clone, Copy)]
pub struct FitOptions {
    /// Keep the labelled training samples, embedded, so that the model can recognise.
    pub gallery: bool,
    /// Refuse probes so that at most this share of strangers is accepted.
    pub false_accept: Option<f64>,
}

impl Default for FitOptions {
    fn default() -> Self {
        Self { gallery: true, false_accept: None }
    }
}

/// Fitted stages and, unless it was left out, a gallery to recognise probes in.
#[derive(Debug, Clone)]
pub struct Model {
    header: Header,
    gallery: Option<Gallery<'static>>,
}

impl Recipe {
    /// Learns a model. It has a gallery if the data has labels.
    pub fn fit(&self, data: &Dataset, context: &Context) -> Result<Model> {
        self.fit_with(data, FitOptions::default(), context)
    }

    /// Learns a model with other options than the default ones.
    pub fn fit_with(
        &self,
        data: &Dataset,
        options: FitOptions,
        context: &Context,
    ) -> Result<Model> {
        let training = Training::new(data)?;
        if let Some(rate) = options.false_accept {
            Calibration::check(rate, training.labels()?)?;
        }
        let chain = Chain::fit(self, &training, context)?;
        let calibrate =
            |rate| Calibration::measure(rate, &chain.selected().parse()?, &training, context);
        let calibration = options.false_accept.map(calibrate).transpose()?;
        drop(training);

        let mut model = Model::new(
            self.text(),
            chain.resolved(),
            chain.fitted,
            data.layout.clone(),
            data.samples.rows(),
            context,
        );
        if let Some(labels) =
            data.labels.as_ref().filter(|_| options.gallery || calibration.is_some())
        {
            model.keep_gallery(model.embed(&data.samples, context)?, labels);
            model.header.strangers = calibration
                .zip(model.gallery())
                .map(|(calibration, gallery)| calibration.for_gallery(gallery));
            if !options.gallery {
                model.set_gallery(None);
            }
        }
        Ok(model)
    }
}

impl Model {
    pub(crate) fn new(
        recipe: &str,
        resolved: String,
        fitted: Fitted,
        layout: Layout,
        rows: usize,
        context: &Context,
    ) -> Self {
        let Fitted { maps, notes, eigenvalues, losses, iterations, left_out, .. } = fitted;
        let left_out = left_out.into_iter().map(|row| row as usize).collect();
        let (recipe, seed) = (recipe.into(), context.seed());
        let summary = Summary {
            recipe,
            resolved,
            seed,
            rows,
            notes,
            eigenvalues,
            losses,
            iterations,
            left_out,
        };
        let header = Header {
            summary,
            input: layout,
            maps,
            labels: Vec::new(),
            strangers: None,
            attributes: BTreeMap::new(),
        };
        Self { header, gallery: None }
    }

    /// The samples in the learned space: f32 for f32 input, and otherwise f64.
    pub fn transform(&self, samples: &Samples, context: &Context) -> Result<Samples<'static>> {
        let embedded = self.embed(samples, context)?;
        Ok(match embedded.values() {
            crate::Values::U8(_) => {
                Samples::computed(embedded.to_f64().into_owned(), embedded.columns())
            }
            _ => embedded,
        })
    }

    /// As [`transform`](Self::transform), but 8-bit samples stay so under `raw`.
    fn embed(&self, samples: &Samples, context: &Context) -> Result<Samples<'static>> {
        let (ours, theirs) = (self.header.input.features, samples.columns());
        ensure!(
            ours == theirs,
            Data,
            "the model takes {ours} features, but the samples have {theirs}"
        );
        samples.check_values()?;
        maps::apply(&self.header.maps, samples, context)
    }

    /// What was fitted, and what the fit found.
    pub fn summary(&self) -> &Summary {
        &self.header.summary
    }

    /// What the model takes.
    pub fn layout(&self) -> &Layout {
        &self.header.input
    }

    /// The number of dimensions of the learned space.
    pub fn dimension(&self) -> usize {
        self.header.maps.last().map_or(self.header.input.features, Map::outputs)
    }

    /// The whole model as one linear map, or an error that names the stage that is not linear.
    pub fn linear(&self) -> Result<Linear> {
        match self.projection()? {
            (linear, false) => Ok(linear),
            (_, true) => Err(not_linear("normalize")),
        }
    }

    /// The model as one linear map, and whether its output is then brought to length 1.
    pub fn projection(&self) -> Result<(Linear, bool)> {
        let (maps, normalized) = match &self.header.maps[..] {
            [maps @ .., Map::Normalize(_)] => (maps, true),
            maps => (maps, false),
        };
        let features = self.header.input.features;
        match maps {
            [] => Ok(maps::Scaling::new(vec![0.0; features], vec![1.0; features]).as_linear()),
            [Map::Scale(scaling)] => Ok(scaling.as_linear()),
            [Map::Linear(linear)] => Ok(linear.clone()),
            maps => {
                Err(not_linear(maps.iter().find_map(Map::nonlinear_stage).unwrap_or("standardize")))
            }
        }
        .map(|linear| (linear, normalized))
    }

    /// The last linear map, with the shape of its input, if that input is a picture.
    pub fn directions_as_pictures(&self) -> Option<(&Linear, crate::ImageShape)> {
        let mut image = self.header.input.image;
        for map in &self.header.maps {
            if let Map::Linear(linear) = map {
                return Some((linear, image?));
            }
            image = map.get().image(image);
        }
        None
    }

    /// The gallery, if the model has one.
    pub fn gallery(&self) -> Option<&Gallery<'static>> {
        self.gallery.as_ref()
    }

    /// Adds labelled samples to the gallery, without a refit.
    pub fn enroll(&mut self, samples: &Samples, labels: &Labels, context: &Context) -> Result<()> {
        let (rows, count) = (samples.rows(), labels.rows());
        ensure!(rows == count, Data, "there are {rows} samples but {count} labels");
        ensure!(rows > 0, Data, "there are no samples to enroll");
        let missing = (0..rows).find(|&row| labels.class(row).is_none());
        ensure!(missing.is_none(), Data, "row {} has no label", missing.unwrap_or(0) + 1);
        let embedded = self.embed(samples, context)?;
        let gallery = match &self.gallery {
            Some(old) => {
                Gallery::new(old.samples().stacked(&embedded)?, old.labels().stacked(labels))
            }
            None => Gallery::new(embedded, labels.clone()),
        };
        self.set_gallery(Some(gallery));
        Ok(())
    }

    /// Takes a class out of the gallery, and returns how many samples it had. The projection, which
    /// may have been learned from them, stays.
    pub fn remove(&mut self, label: &str) -> Result<usize> {
        let gallery = self.required_gallery()?;
        let labels = gallery.labels();
        let class = labels
            .find(label)
            .ok_or_else(|| Error::Data(format!("the gallery has no class {label:?}")))?;
        let kept: Vec<usize> =
            (0..labels.rows()).filter(|&row| labels.class(row) != Some(class)).collect();
        let removed = labels.rows() - kept.len();
        self.set_gallery(Some(Gallery::new(gallery.samples().select(&kept), labels.select(&kept))));
        Ok(removed)
    }

    /// Text that callers keep with the model.
    pub fn attributes(&self) -> &BTreeMap<String, String> {
        &self.header.attributes
    }

    /// The same, to change.
    pub fn attributes_mut(&mut self) -> &mut BTreeMap<String, String> {
        &mut self.header.attributes
    }

    /// Makes the gallery of the embedded training rows that have a label and were not left out.
    pub(crate) fn keep_gallery(&mut self, embedded: Samples<'static>, labels: &Labels) {
        let mut rows = labels.labelled_rows();
        rows.retain(|row| self.header.summary.left_out.binary_search(row).is_err());
        let embedded =
            if rows.len() == embedded.rows() { embedded } else { embedded.select(&rows) };
        self.set_gallery(Some(Gallery::new(embedded, labels.select(&rows))));
    }

    pub(crate) fn maps(&self) -> &[Map] {
        &self.header.maps
    }

    fn set_gallery(&mut self, gallery: Option<Gallery<'static>>) {
        self.gallery = gallery.filter(|gallery| gallery.samples().rows() > 0);
        self.header.labels =
            self.gallery.as_ref().map_or(Vec::new(), |gallery| gallery.labels().names().to_vec());
        if let Some(strangers) = &mut self.header.strangers {
            strangers.forget_all_but(&self.header.labels);
        }
    }

    /// The gallery, or an error that says how to get one.
    pub fn required_gallery(&self) -> Result<&Gallery<'static>> {
        self.gallery().ok_or_else(|| {
            Error::Data("the model has no gallery. Enroll labelled samples first".into())
        })
    }
}

fn not_linear(stage: &str) -> Error {
    Error::Data(format!("the model is not one matrix: its stage {stage} cannot be written as one"))
}
