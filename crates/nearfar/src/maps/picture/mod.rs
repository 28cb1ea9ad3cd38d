//! Fixed operations on grey pictures.

mod gradients;
mod lighting;
mod patterns;
mod plane;

pub(crate) use gradients::Gradients;
pub(crate) use lighting::Lighting;
pub(crate) use patterns::Patterns;
use plane::Plane;
use serde::{Deserialize, Serialize};

use super::Transform;
use crate::error::Result;
use crate::{ImageShape, Resampler, Samples};

/// The most values that a filter may make of one picture.
const MOST_OUTPUTS: usize = 1 << 24;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Filter {
    Resize(ImageShape),
    Illumination(Lighting),
    Hog(Gradients),
    Lbp(Patterns),
}

impl Filter {
    pub fn stage(&self) -> &'static str {
        match self {
            Self::Resize(_) => "resize",
            Self::Illumination(_) => "illumination",
            Self::Hog(_) => "hog",
            Self::Lbp(_) => "lbp",
        }
    }
}

/// A filter for pictures of one shape.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct PictureMap {
    pub shape: ImageShape,
    pub filter: Filter,
}

impl Transform for PictureMap {
    fn widths(&self) -> Option<(usize, usize)> {
        let outputs = match &self.filter {
            Filter::Resize(to) => to.pixels(),
            Filter::Illumination(_) => self.shape.pixels(),
            Filter::Hog(Gradients { grid, bins, .. }) => grid.pixels().saturating_mul(*bins),
            Filter::Lbp(Patterns { grid, .. }) => grid.pixels().saturating_mul(patterns::BINS),
        };
        (1..=MOST_OUTPUTS).contains(&outputs).then_some((self.shape.pixels(), outputs))
    }

    fn apply(&self, block: &Samples, into: &mut [f64]) -> Result<()> {
        let pictures = (0..block.rows()).map(|row| block.row(row));
        let jobs = pictures.zip(into.chunks_exact_mut(into.len() / block.rows()));
        let plane = |pixels: Vec<f64>| Plane::new(self.shape, &pixels);
        match &self.filter {
            Filter::Resize(to) => {
                let resampler = Resampler::new(self.shape, *to);
                jobs.for_each(|(pixels, into)| resampler.apply(&pixels, into));
            }
            Filter::Illumination(filter) => {
                jobs.for_each(|(pixels, into)| filter.apply(plane(pixels), into))
            }
            Filter::Hog(filter) => {
                jobs.for_each(|(pixels, into)| filter.apply(&plane(pixels), into))
            }
            Filter::Lbp(filter) => {
                jobs.for_each(|(pixels, into)| filter.apply(&plane(pixels), into))
            }
        }
        Ok(())
    }

    fn image(&self, _input: Option<ImageShape>) -> Option<ImageShape> {
        match &self.filter {
            Filter::Resize(to) => Some(*to),
            Filter::Illumination(_) => Some(ImageShape::new(self.shape.width, self.shape.height)),
            Filter::Hog(_) | Filter::Lbp(_) => None,
        }
    }
}
