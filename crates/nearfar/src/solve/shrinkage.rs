use crate::Context;
use crate::error::Result;
use crate::linalg::Eigen;
use crate::scatter::Scatter;

const LEAST: f64 = 1e-10;
pub(crate) const MOST: f64 = 0.25;
const CANDIDATES: usize = 200;

/// The shrinkage with the best leave-one-out Gaussian likelihood, for a scatter with `freedom`
/// degrees of freedom (Hoffbeck and Landgrebe's criterion, with each sample at the mean distance).
pub(super) fn automatic(scatter: Scatter, freedom: usize, context: &Context) -> Result<f64> {
    if freedom <= 1 || crate::linalg::trace(&scatter) <= 0.0 {
        return Ok(MOST);
    }
    let mut spectrum = Eigen::new(scatter, context)?.largest(usize::MAX);
    let mean = spectrum.iter().map(|value| value.max(0.0)).sum::<f64>() / spectrum.len() as f64;
    spectrum.iter_mut().for_each(|value| *value = value.max(0.0) / mean);

    let loss = |shrinkage: f64| {
        let beta = (1.0 - shrinkage) / (freedom - 1) as f64;
        let shrunk = |value: &f64| freedom as f64 * beta * value + shrinkage;
        let distance: f64 = spectrum.iter().map(|value| value / shrunk(value)).sum();
        // One logarithm for sixteen factors, which are too few to underflow.
        let log_determinant: f64 =
            spectrum.chunks(16).map(|c| c.iter().map(shrunk).product::<f64>().ln()).sum();
        let left = 1.0 - beta * distance;
        if left > 0.0 { log_determinant + left.ln() + distance / left } else { f64::INFINITY }
    };
    let candidate = |step: usize| MOST * (LEAST / MOST).powf(step as f64 / (CANDIDATES - 1) as f64);
    let scored = (0..CANDIDATES).rev().map(candidate).map(|shrinkage| (loss(shrinkage), shrinkage));
    Ok(scored.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(MOST, |(_, shrinkage)| shrinkage))
}
