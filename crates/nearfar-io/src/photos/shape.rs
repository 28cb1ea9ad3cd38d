//! Brings pictures to one size and pixel order.

use nearfar::{ImageShape, Resampler, Samples, Values};
use rayon::prelude::*;

use crate::error::{Result, ensure};
use crate::{ReadOptions, limits};

/// How much wider or narrower than a model's pictures a probe may be, at equal height.
const MOST_STRETCH: f64 = 1.25;

/// A type that holds a grey level.
pub trait Pixel: Copy + Default + From<u8> + Into<f64> + Send + Sync {
    fn nearest(level: f64) -> Self;
}

impl Pixel for u8 {
    fn nearest(level: f64) -> Self {
        (level + 0.5) as u8
    }
}

impl Pixel for f32 {
    fn nearest(level: f64) -> Self {
        level as f32
    }
}

impl Pixel for f64 {
    fn nearest(level: f64) -> Self {
        level
    }
}

/// The shape that the model or `--image-shape` asks for.
pub fn wanted_shape(options: &ReadOptions, column_major: bool) -> Option<ImageShape> {
    let given =
        options.image_shape.map(|(width, height)| ImageShape { width, height, column_major });
    options.expected.as_ref().and_then(|layout| layout.image).or(given)
}

/// Refuses a probe that would have to be stretched out of shape, unless the user asked for that.
pub fn check_proportions(probe: ImageShape, options: &ReadOptions) -> Result<()> {
    let model = options.expected.as_ref().and_then(|layout| layout.image);
    let (Some(model), None) = (model, options.image_shape) else { return Ok(()) };
    let aspect = |shape: ImageShape| shape.width as f64 / shape.height as f64;
    let stretch = aspect(probe) / aspect(model);
    ensure!(
        stretch.max(1.0 / stretch) <= MOST_STRETCH,
        "the picture is {probe}, and the model's are {model}: the proportions differ too much. \
         Crop it, or pass --image-shape {model} to stretch it."
    );
    Ok(())
}

pub fn reshape<A: Pixel, B: Pixel>(picture: &[A], from: ImageShape, out: &mut [B], to: ImageShape) {
    if from == to {
        out.iter_mut().zip(picture).for_each(|(out, &level)| *out = B::nearest(level.into()));
    } else {
        let mut levels = vec![0.0; to.pixels()];
        Resampler::new(from, to).apply(picture, &mut levels);
        reshape(&levels, to, out, to);
    }
}

/// Reshapes every row, and keeps the type of the values.
pub fn reshape_all(
    samples: &Samples,
    from: ImageShape,
    to: ImageShape,
) -> Result<Samples<'static>> {
    fn rows<T: Pixel>(pixels: &[T], from: ImageShape, to: ImageShape) -> Result<Vec<T>> {
        let count = limits::VALUES.check_shape(&[pixels.len() / from.pixels(), to.pixels()])?;
        let mut reshaped = limits::filled(T::default(), count)?;
        (reshaped.par_chunks_mut(to.pixels()).zip(pixels.par_chunks(from.pixels())))
            .for_each(|(out, picture)| reshape(picture, from, out, to));
        Ok(reshaped)
    }
    let values: Values = match samples.values() {
        Values::U8(pixels) => rows(pixels, from, to)?.into(),
        Values::F32(pixels) => rows(pixels, from, to)?.into(),
        Values::F64(pixels) => rows(pixels, from, to)?.into(),
    };
    Ok(Samples::new(values, to.pixels())?)
}
