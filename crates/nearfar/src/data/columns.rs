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
            with_values!(samples.values(), |values| vectorized!({
                let mut fours =
                    values[rows.start * width..rows.end * width].chunks_exact(4 * width);
                for four in &mut fours {
                    add_rows::<_, 4>(four, &origin, sums, squares);
                }
                for one in fours.remainder().chunks_exact(width) {
                    add_rows::<_, 1>(one, &origin, sums, squares);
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
        if !statistics.are_moderate() {
            samples.check_values()?;
        }
        Ok(statistics)
    }

    /// A value that is not finite, or anywhere near too large, shows in its column's statistics.
    pub fn are_moderate(&self) -> bool {
        self.mean.iter().chain(&self.deviation).all(|value| value.abs() < 1e40)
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

/// Adds `N` rows' offsets from `origin`, and their squares. Several at once spare loads and stores.
#[inline(always)]
fn add_rows<T: Copy + Into<f64>, const N: usize>(
    values: &[T],
    origin: &[f64],
    sums: &mut [f64],
    squares: &mut [f64],
) {
    let width = origin.len();
    let mut rows = [&values[..width]; N];
    for (number, row) in rows.iter_mut().enumerate() {
        *row = &values[number * width..][..width];
    }
    let (sums, squares) = (&mut sums[..width], &mut squares[..width]);
    for column in 0..width {
        let (mut sum, mut square) = (sums[column], squares[column]);
        for row in rows {
            let offset = row[column].into() - origin[column];
            sum += offset;
            square += offset * offset;
        }
        (sums[column], squares[column]) = (sum, square);
    }
}
