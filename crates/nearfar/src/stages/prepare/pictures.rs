//! Stages that work on pictures and learn nothing.

use crate::error::{Result, ensure};
use crate::maps::{Filter, PictureMap, Transform};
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
        let width = self.width.unwrap_or(scaled(from.width, self.height.unwrap_or(from.height), from.height));
        let height = self.height.unwrap_or(scaled(from.height, width, from.width));
        let chosen = vec![("width", width.into()), ("height", height.into())];
        Ok(Fitted { chosen, ..filter(data, Filter::Resize(ImageShape::new(width, height)))? })
    }
}

fn filter(data: &Training, filter: Filter) -> Result<Fitted> {
    let map = PictureMap { shape: data.image()?, filter };
    ensure!(map.widths().is_some(), Data, "these settings do not suit pictures of {}", map.shape);
    Ok(Fitted::of(map))
}
