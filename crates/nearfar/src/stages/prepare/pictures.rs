//! Stages that work on pictures and learn nothing.

use crate::error::{Result, ensure};
use crate::maps::{Filter, Gradients, Lighting, Patterns, PictureMap, Transform};
use crate::stages::{Fitted, Method, Training, parameters};
use crate::{Context, ImageShape};

parameters! {
    /// Resizes pictures: by area averaging where they shrink, linearly where they grow.
    pub struct Resize {
        /// Pixels across. auto keeps the proportions.
        width: Option<usize> = None, in 1..=4096;
        /// Pixels down. auto keeps the proportions.
        height: Option<usize> = None, in 1..=4096;
    }
}

impl Method for Resize {
    fn fit(&self, data: &Training, _: &Context) -> Result<Fitted> {
        let from = data.image()?;
        let scaled = |side: usize, to: usize, of: usize| ((side * to + of / 2) / of).max(1);
        let width = self.width.unwrap_or(scaled(
            from.width,
            self.height.unwrap_or(from.height),
            from.height,
        ));
        let height = self.height.unwrap_or(scaled(from.height, width, from.width));
        let chosen = vec![("width", width.into()), ("height", height.into())];
        Ok(Fitted { chosen, ..filter(data, Filter::Resize(ImageShape::new(width, height)))? })
    }
}

parameters! {
    /// Evens out the lighting of pictures (Tan and Triggs, 2010).
    pub struct Illumination {
        /// The power that brightens shadows.
        gamma: f64 = 0.2, in 0.01..=1.0;
        /// The blur, in pixels, that removes noise.
        inner: f64 = 0.5, in 0.0..=100.0, search [0.5, 1.0];
        /// The blur, in pixels, that is taken for the lighting and subtracted.
        outer: f64 = 2.0, in 0.1..=100.0, search [2.0, 4.0];
    }
}

impl Method for Illumination {
    fn fit(&self, data: &Training, _: &Context) -> Result<Fitted> {
        let Self { gamma, inner, outer } = *self;
        ensure!(inner < outer, Usage, "inner is {inner}, but must be less than outer, {outer}");
        filter(data, Filter::Illumination(Lighting { gamma, inner, outer }))
    }
}

parameters! {
    /// Histograms of gradient directions over a grid of cells, after Dalal and Triggs (2005).
    pub struct Hog {
        /// Cells along a picture's longer side.
        cells: usize = 6, in 1..=256, search [4, 6, 8, 12];
        /// Directions in a histogram.
        bins: usize = 12, in 2..=64;
        /// The blur, in pixels, before gradients are taken.
        smoothing: f64 = 0.5, in 0.0..=100.0;
        /// Tell a dark-to-light edge from a light-to-dark one.
        signed: bool = true;
    }
}

impl Method for Hog {
    fn fit(&self, data: &Training, _: &Context) -> Result<Fitted> {
        let Self { cells, bins, smoothing, signed } = *self;
        filter(
            data,
            Filter::Hog(Gradients { grid: grid(data.image()?, cells), bins, smoothing, signed }),
        )
    }
}

parameters! {
    /// Histograms of uniform local binary patterns over a grid of cells (Ahonen et al., 2006).
    pub struct Lbp {
        /// Cells along a picture's longer side.
        cells: usize = 6, in 1..=256, search [4, 6, 8];
        /// How many pixels away the eight that a pixel is compared with are.
        radius: usize = 2, in 1..=100, search [1, 2];
    }
}

impl Method for Lbp {
    fn fit(&self, data: &Training, _: &Context) -> Result<Fitted> {
        filter(
            data,
            Filter::Lbp(Patterns {
                grid: grid(data.image()?, self.cells),
                radius: self.radius as u8,
            }),
        )
    }
}

parameters! {
    /// Lets the later stages also train on each picture's mirror image. Probes and the gallery are
    /// not mirrored.
    pub struct Flip {}
}

impl Method for Flip {
    fn fit(&self, data: &Training, _: &Context) -> Result<Fitted> {
        data.image().map(|_| Fitted { mirror: true, ..Fitted::default() })
    }
}

/// A grid of nearly square cells, none smaller than a pixel.
fn grid(ImageShape { width, height, .. }: ImageShape, cells: usize) -> ImageShape {
    let longer = width.max(height);
    let along = |side: usize| ((side * cells + longer / 2) / longer).clamp(1, side);
    ImageShape::new(along(width), along(height))
}

fn filter(data: &Training, filter: Filter) -> Result<Fitted> {
    let map = PictureMap { shape: data.image()?, filter };
    ensure!(map.widths().is_some(), Data, "these settings do not suit pictures of {}", map.shape);
    Ok(Fitted::of(map))
}
