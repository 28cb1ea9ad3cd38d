use crate::ImageShape;
use crate::kernels::{self, vectorized};

/// A grey picture, row after row, from 0 at its darkest pixel to 1 at its brightest.
#[derive(Clone)]
pub(super) struct Plane {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<f64>,
}

impl Plane {
    pub fn new(shape: ImageShape, sample: &[f64]) -> Self {
        let (low, high) =
            sample.iter().fold((f64::MAX, f64::MIN), |(low, high), &v| (low.min(v), high.max(v)));
        let (ImageShape { width, height, .. }, range) =
            (shape, (high - low).max(f64::MIN_POSITIVE));
        let row = |y| (0..width).map(move |x| (sample[shape.position(x, y)] - low) / range);
        Self { width, height, pixels: (0..height).flat_map(row).collect() }
    }

    /// The pixel at an offset from (x, y). The border continues outward.
    pub fn near(&self, (x, y): (usize, usize), (dx, dy): (isize, isize)) -> f64 {
        let (x, y) = (x.saturating_add_signed(dx), y.saturating_add_signed(dy));
        self.pixels[y.min(self.height - 1) * self.width + x.min(self.width - 1)]
    }

    /// After a Gaussian blur with this standard deviation.
    pub fn blurred(&self, deviation: f64) -> Self {
        let reach = ((3.0 * deviation).ceil() as usize).min(self.width.max(self.height));
        if reach == 0 {
            return self.clone();
        }
        let mut weights: Vec<f64> = (0..=2 * reach)
            .map(|i| (-0.5 * (i.abs_diff(reach) as f64 / deviation).powi(2)).exp())
            .collect();
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);

        let (width, mut pixels) = (self.width, vec![0.0; self.pixels.len()]);
        let mut line = vec![0.0; width + 2 * reach];
        vectorized!(for (y, blurred) in pixels.chunks_exact_mut(width).enumerate() {
            line.fill(0.0);
            for (step, &weight) in weights.iter().enumerate() {
                let source = (y + step).saturating_sub(reach).min(self.height - 1);
                kernels::add_scaled(
                    &mut line[reach..],
                    weight,
                    &self.pixels[source * width..][..width],
                );
            }
            let (left, right) = (line[reach], line[reach + width - 1]);
            line[..reach].fill(left);
            line[reach + width..].fill(right);
            for (step, &weight) in weights.iter().enumerate() {
                kernels::add_scaled(blurred, weight, &line[step..]);
            }
        });
        Self { pixels, ..*self }
    }

    /// A histogram for each cell of a grid. `votes(x, y)` gives a pixel's bins with their weights,
    /// which the four nearest cells share by how near they are, so that a small shift changes little.
    pub fn pool<const N: usize>(
        &self,
        grid: ImageShape,
        into: &mut [f64],
        votes: impl Fn(usize, usize) -> [(usize, f64); N],
    ) {
        let shares = |pixels: usize, cells: usize| -> Vec<[(usize, f64); 2]> {
            let centre =
                |pixel: usize| ((pixel as f64 + 0.5) * cells as f64 / pixels as f64 - 0.5).max(0.0);
            let split = |at: f64| {
                [(at as usize, 1.0 - at.fract()), ((at as usize + 1).min(cells - 1), at.fract())]
            };
            (0..pixels).map(centre).map(split).collect()
        };
        let (across, down) = (shares(self.width, grid.width), shares(self.height, grid.height));
        let (bins, mut line) = (into.len() / grid.pixels(), vec![0.0; into.len() / grid.height]);
        into.fill(0.0);
        for (y, rows) in down.iter().enumerate() {
            line.fill(0.0);
            for (x, columns) in across.iter().enumerate() {
                for (bin, weight) in votes(x, y) {
                    columns
                        .iter()
                        .for_each(|(column, share)| line[column * bins + bin] += share * weight);
                }
            }
            rows.iter().for_each(|&(row, share)| {
                kernels::add_scaled(&mut into[row * line.len()..], share, &line)
            });
        }
    }
}
