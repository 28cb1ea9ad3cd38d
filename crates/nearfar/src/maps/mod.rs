//! What fitted stages do to a sample.

mod embedding;
mod kernel;
mod linear;
mod picture;
mod pointwise;
mod two_sided;

use std::ops::Range;

pub(crate) use embedding::Placement;
pub(crate) use kernel::Kernel;
pub use linear::Linear;
pub(crate) use picture::{Filter, Gradients, Lighting, Patterns, PictureMap};
pub(crate) use pointwise::{Normalization, Scaling};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
pub(crate) use two_sided::Bilinear;

use crate::data::with_values;
use crate::error::{Error, Result};
use crate::kernels::vectorized;
use crate::{Context, ImageShape, Samples, Values};

const BLOCK_ROWS: usize = 192;

/// A function from samples to samples, with the arrays that it learned.
pub(crate) trait Transform: Sync {
    /// The width of its input and of its output; nothing if its parts do not fit together.
    fn widths(&self) -> Option<(usize, usize)>;

    /// Maps a few samples, on this thread, into rows of the output's width.
    fn apply(&self, block: &Samples, into: &mut [f64]) -> Result<()>;

    /// The shape of the output, given the input's, if it is still a picture.
    fn image(&self, _input: Option<ImageShape>) -> Option<ImageShape> {
        None
    }

    fn arrays(&self) -> Vec<(&'static str, &Samples<'static>)> {
        Vec::new()
    }

    fn arrays_mut(&mut self) -> Vec<(&'static str, &mut Samples<'static>)> {
        Vec::new()
    }
}

/// Names the fields that a model file keeps as tensors.
macro_rules! arrays {
    ($($field:ident),+) => {
        fn arrays(&self) -> Vec<(&'static str, &Samples<'static>)> {
            vec![$((stringify!($field), &self.$field)),+]
        }

        fn arrays_mut(&mut self) -> Vec<(&'static str, &mut Samples<'static>)> {
            vec![$((stringify!($field), &mut self.$field)),+]
        }
    };
}
use arrays;

macro_rules! maps {
    ($($variant:ident($type:ty)),+ $(,)?) => {
        /// Every kind of transform that a model can hold. The names are part of the file format.
        #[derive(Debug, Clone, Serialize, Deserialize)]
        #[serde(tag = "kind", rename_all = "snake_case")]
        pub(crate) enum Map {
            $($variant($type)),+
        }

        impl Map {
            pub fn get(&self) -> &dyn Transform {
                match self {
                    $(Self::$variant(map) => map),+
                }
            }

            pub fn get_mut(&mut self) -> &mut dyn Transform {
                match self {
                    $(Self::$variant(map) => map),+
                }
            }
        }

        $(impl From<$type> for Map {
            fn from(map: $type) -> Self {
                Self::$variant(map)
            }
        })+
    };
}

maps! {
    Linear(Linear),
    Scale(Scaling),
    Normalize(Normalization),
    Picture(PictureMap),
    Placement(Placement),
    Kernel(Kernel),
    TwoSided(Bilinear),
}

impl Map {
    /// The stage that made this map, unless it is linear.
    pub fn nonlinear_stage(&self) -> Option<&'static str> {
        match self {
            Self::Linear(_) | Self::Scale(_) => None,
            Self::Normalize(_) => Some("normalize"),
            Self::Picture(map) => Some(map.filter.stage()),
            Self::Placement(_) => Some("lle"),
            Self::Kernel(_) => Some("rbf"),
            Self::TwoSided(_) => Some("two_sided"),
        }
    }

    pub fn as_linear(&self) -> Option<&Linear> {
        if let Self::Linear(linear) = self { Some(linear) } else { None }
    }

    pub fn outputs(&self) -> usize {
        self.get().widths().map_or(0, |(_, outputs)| outputs)
    }
}

/// The same chain with adjacent linear maps multiplied into one.
pub(crate) fn folded(maps: impl IntoIterator<Item = Map>) -> Vec<Map> {
    let mut chain: Vec<Map> = Vec::new();
    for map in maps {
        match (chain.pop(), map) {
            (Some(Map::Linear(first)), Map::Linear(second)) => {
                chain.push(first.then(&second).into())
            }
            (Some(Map::Scale(first)), Map::Linear(second)) => {
                chain.push(second.after_scaling(&first).into())
            }
            (Some(Map::Linear(first)), Map::Scale(second)) => {
                chain.push(first.then(&second.as_linear()).into())
            }
            (first, second) => chain.extend(first.into_iter().chain([second])),
        }
    }
    chain
}

/// Sends samples through a chain, a block at a time. Single precision in gives single precision out.
pub(crate) fn apply(
    chain: &[Map],
    samples: &Samples,
    context: &Context,
) -> Result<Samples<'static>> {
    let Some(width) = chain.last().map(Map::outputs) else {
        return Ok(samples.view().into_owned());
    };
    let bytes =
        samples.rows() * width * if matches!(samples.values(), Values::F32(_)) { 4 } else { 8 };
    context.check_memory(bytes, &format!("{} rows of {width} values", samples.rows()))?;
    let task = context.task("transforming", samples.rows());
    let map_block = |rows: Range<usize>, into: &mut [f64]| {
        let mut block = samples.slice(rows.clone());
        for map in &chain[..chain.len() - 1] {
            let mut output = vec![0.0; rows.len() * map.outputs()];
            map.get().apply(&block, &mut output)?;
            block = Samples::computed(output, map.outputs());
        }
        chain[chain.len() - 1].get().apply(&block, into)?;
        task.advance(rows.len())
    };
    // A few wide rows are still worth sharing out.
    let block_rows = BLOCK_ROWS.min(((1 << 19) / samples.columns()).max(24));
    let rows =
        |block: usize, length: usize| block * block_rows..block * block_rows + length / width;
    let mapped = if matches!(samples.values(), Values::F32(_)) {
        let mut output = vec![0.0f32; samples.rows() * width];
        output.par_chunks_mut(block_rows * width).enumerate().try_for_each(|(block, into)| {
            let mut wide = vec![0.0; into.len()];
            map_block(rows(block, into.len()), &mut wide)?;
            into.iter_mut().zip(wide).for_each(|(into, value)| *into = value as f32);
            Ok(())
        })?;
        Samples::computed(output, width)
    } else {
        let mut output = vec![0.0f64; samples.rows() * width];
        let blocks = output.par_chunks_mut(block_rows * width).enumerate();
        blocks.try_for_each(|(block, into)| map_block(rows(block, into.len()), into))?;
        Samples::computed(output, width)
    };
    let overflow =
        |_| Error::Data("the values are too large for this model. Check their units".into());
    mapped.check_values().map_err(overflow).map(|()| mapped)
}

/// A block's rows minus a mean.
fn centred(block: &Samples, mean: &[f64]) -> Vec<f64> {
    let mut centred = Vec::with_capacity(block.rows() * mean.len());
    with_values!(block.values(), |values| vectorized!(
        for row in values.chunks_exact(mean.len()) {
            centred.extend(row.iter().zip(mean).map(|(value, mean)| f64::from(*value) - mean));
        }
    ));
    centred
}

/// The values of an array that is known to hold f64.
fn floats<'a>(array: &'a Samples) -> &'a [f64] {
    match array.values() {
        Values::F64(values) => values,
        _ => &[],
    }
}

/// One row of f64.
fn vector(values: Vec<f64>) -> Samples<'static> {
    let length = values.len();
    Samples::computed(values, length)
}
