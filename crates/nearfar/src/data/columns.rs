use super::{Samples, with_values};
use crate::error::Result;
use crate::kernels::vectorized;
use crate::parallel;

/// The mean and the standard deviation of each column. A constant column's deviation is exactly 0.
#[derive(Debug, Clone)]
pub(crate) struct ColumnStatistics {
    pub mean: Vec<f64>,
    pub deviation: Vec<f64>,
}

impl ColumnStatistics {
    /// There must be at least one row.
    pub fn of(samples: &Samples) -> Self {
        // Summing offsets from the first row keeps a large common offset out of the squares.
        let origin = samples.row(0);
        let width = origin.len();
        let totals = parallel::sum(samples.rows(), (1 << 18) / width + 16, |rows| {
            let mut totals = vec![0.0; 2 * width];
            let (sums, squares) = totals.split_at_mut(width);
            with_values!(samples.values(), |values| vectorized!(for row in rows {
                let columns = samples.row_of(values, row).iter().zip(&origin);
                for ((value, origin), (sum, square)) in
                    columns.zip(sums.iter_mut().zip(&mut *squares))
                {
                    let offset = f64::from(*value) - origin;
                    *sum += offset;
                    *square += offset * offset;
                }
            }));
            totals
        });
        let rows = samples.rows() as f64;
        let column = |j: usize| {
            let shift = totals[j] / rows;
            (origin[j] + shift, (totals[width + j] / rows - shift * shift).max(0.0).sqrt())
        };
        let (mean, deviation) = (0..width).map(column).unzip();
        Self { mean, deviation }
    }

    /// As [`of`](Self::of), but refuses the values that [`Samples::check_values`] does.
    pub fn checked(samples: &Samples) -> Result<Self> {
        let statistics = Self::of(samples);
        // A value that is not finite, or too large, shows in its column's statistics.
        if !statistics.mean.iter().chain(&statistics.deviation).all(|value| value.abs() < 1e50) {
            samples.check_values()?;
        }
        Ok(statistics)
    }

    /// The columns that are not constant.
    pub fn varying(&self) -> Vec<usize> {
        (0..self.mean.len()).filter(|&column| self.deviation[column] > 0.0).collect()
    }

    /// The mean squared distance from a row to the mean.
    pub fn variance(&self) -> f64 {
        self.deviation.iter().map(|deviation| deviation * deviation).sum()
    }

    /// The root of the mean squared distance to the mean, or 1 if all rows are equal.
    pub fn radius(&self) -> f64 {
        Some(self.variance().sqrt()).filter(|radius| *radius > 0.0).unwrap_or(1.0)
    }
}
