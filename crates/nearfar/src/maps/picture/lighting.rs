use serde::{Deserialize, Serialize};

use super::Plane;

/// The exponent that keeps outliers from setting the contrast, and the bound on the output.
const COMPRESSION: f64 = 0.1;
const BOUND: f64 = 10.0;

/// Tan and Triggs's chain: gamma correction, a difference of Gaussians, contrast equalisation.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Lighting {
    pub gamma: f64,
    pub inner: f64,
    pub outer: f64,
}

impl Lighting {
    pub(super) fn apply(&self, mut plane: Plane, into: &mut [f64]) {
        plane.pixels.iter_mut().for_each(|pixel| *pixel = pixel.powf(self.gamma));
        let (fine, coarse) = (plane.blurred(self.inner).pixels, plane.blurred(self.outer).pixels);
        // What rounding leaves of a flat area must not count as detail.
        let detail = |(fine, coarse): (&f64, f64)| {
            Some(fine - coarse).filter(|d| d.abs() > 1e-12).unwrap_or(0.0)
        };
        let details: Vec<f64> = fine.iter().zip(coarse).map(detail).collect();

        // Both contrasts are means of |detail|^0.1, the second with large values capped.
        let powers: Vec<f64> =
            details.iter().map(|detail| detail.abs().powf(COMPRESSION)).collect();
        let mean =
            |cap: f64| powers.iter().map(|power| power.min(cap)).sum::<f64>() / powers.len() as f64;
        let contrast =
            mean(BOUND.powf(COMPRESSION) * mean(f64::INFINITY)).powf(1.0 / COMPRESSION).max(1e-100);
        into.iter_mut()
            .zip(details)
            .for_each(|(into, detail)| *into = BOUND * (detail / contrast / BOUND).tanh());
    }
}
