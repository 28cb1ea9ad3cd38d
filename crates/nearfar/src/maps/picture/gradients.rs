use std::f64::consts::TAU;

use serde::{Deserialize, Serialize};

use super::Plane;
use crate::ImageShape;

/// A histogram of gradient directions for each cell of a grid.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Gradients {
    pub grid: ImageShape,
    pub bins: usize,
    pub smoothing: f64,
    /// Whether dark-to-light and light-to-dark edges differ.
    pub signed: bool,
}

impl Gradients {
    pub(super) fn apply(&self, plane: &Plane, into: &mut [f64]) {
        let plane = plane.blurred(self.smoothing);
        let bins_in_turn = self.bins as f64 * if self.signed { 1.0 } else { 2.0 };
        plane.pool(self.grid, into, |x, y| {
            let slope = |(dx, dy): (isize, isize)| {
                plane.near((x, y), (dx, dy)) - plane.near((x, y), (-dx, -dy))
            };
            let (across, down) = (slope((1, 0)), slope((0, 1)));
            let (strength, place) = (
                (across * across + down * down).sqrt(),
                (down.atan2(across) / TAU + 1.0) * bins_in_turn,
            );
            let (bin, share) = (place as usize, place.fract());
            [(bin % self.bins, strength * (1.0 - share)), ((bin + 1) % self.bins, strength * share)]
        });

        // Each cell is measured against its own mass, plus twice the mean so that flat cells stay quiet.
        let floor = 2.0 * into.iter().sum::<f64>() / self.grid.pixels() as f64 + 1e-9;
        for cell in into.chunks_exact_mut(self.bins) {
            let mass = cell.iter().sum::<f64>() + floor;
            cell.iter_mut().for_each(|count| *count = (*count / mass).sqrt());
        }
    }
}
