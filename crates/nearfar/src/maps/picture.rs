use serde::{Deserialize, Serialize};

use super::Transform;
use crate::error::Result;
use crate::{ImageShape, Resampler, Samples};

/// The most values that a filter may make of one picture.
const MOST_OUTPUTS: usize = 1 << 26;

/// A fixed operation on pictures.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Filter {
    Resize(ImageShape),
}

impl Filter {
    pub fn stage(&self) -> &'static str {
        match self {
            Self::Resize(_) => "resize",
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
        };
        (1..=MOST_OUTPUTS).contains(&outputs).then_some((self.shape.pixels(), outputs))
    }

    fn apply(&self, block: &Samples, into: &mut [f64]) -> Result<()> {
        let Filter::Resize(to) = &self.filter;
        let resampler = Resampler::new(self.shape, *to);
        for (row, into) in into.chunks_exact_mut(to.pixels()).enumerate() {
            resampler.apply(&block.row(row), into);
        }
        Ok(())
    }

    fn image(&self, _input: Option<ImageShape>) -> Option<ImageShape> {
        match &self.filter {
            Filter::Resize(to) => Some(*to),
        }
    }
}
