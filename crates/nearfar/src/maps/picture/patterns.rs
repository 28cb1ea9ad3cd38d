use serde::{Deserialize, Serialize};

use super::Plane;
use crate::ImageShape;

/// The 58 uniform patterns, and one bin for all others.
pub(super) const BINS: usize = 59;

const AROUND: [(isize, isize); 8] =
    [(-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0)];

/// The bin of each pattern. A uniform one changes between 0 and 1 at most twice around the circle.
const BIN_OF: [u8; 256] = {
    let (mut bins, mut pattern, mut next) = ([BINS as u8 - 1; 256], 0, 0);
    while pattern < 256 {
        if (pattern as u8 ^ (pattern as u8).rotate_left(1)).count_ones() <= 2 {
            bins[pattern] = next;
            next += 1;
        }
        pattern += 1;
    }
    bins
};

/// A histogram of local binary patterns for each cell of a grid.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Patterns {
    pub grid: ImageShape,
    pub radius: u8,
}

impl Patterns {
    pub(super) fn apply(&self, plane: &Plane, into: &mut [f64]) {
        let (radius, weight) =
            (isize::from(self.radius), self.grid.pixels() as f64 / plane.pixels.len() as f64);
        plane.pool(self.grid, into, |x, y| {
            let centre = plane.near((x, y), (0, 0));
            let brighter = AROUND
                .iter()
                .map(|(dx, dy)| plane.near((x, y), (dx * radius, dy * radius)) >= centre);
            [(
                BIN_OF[brighter.fold(0, |pattern, bit| 2 * pattern + usize::from(bit))].into(),
                weight,
            )]
        });
        // After the root, Euclidean distance is the Hellinger distance between histograms.
        into.iter_mut().for_each(|share| *share = share.sqrt());
    }
}
