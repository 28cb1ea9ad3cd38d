//! The value and gradient of a loss on squared distances after a linear map.

use faer::{Mat, MatRef, Scale};
use rayon::prelude::*;

use super::Surface;
use crate::error::Result;
use crate::kernels::{self, vectorized};
use crate::linalg::{self, as_rows, as_rows_mut};
use crate::{Context, Samples, parallel};

/// The samples are measured in at most this many parts, of at least this many rows.
const PARTS: usize = 32;
const FEWEST_ROWS: usize = 32;

/// What a metric learner minimises: for each sample, a function of its distances to a few others.
pub(crate) trait Loss: Sync {
    /// The squared distance in `embedded` that the first step should see as 1.
    fn unit(&self, embedded: &Samples, context: &Context) -> Result<f64>;

    /// The pairs that bear on the loss at this embedding, and those that soon may.
    fn candidates(&self, embedded: &Samples, context: &Context) -> Result<Candidates>;

    /// One sample's loss. Replaces its squared distances to `others` by the loss's derivatives.
    fn sample(&self, row: usize, others: &[u32], distances: &mut [f64]) -> f64;

    /// The number of terms that the loss is averaged over before it is regularised.
    fn terms(&self) -> usize;
}

/// The working set: for each sample, the others that its loss is computed from.
#[derive(Clone)]
pub(crate) struct Candidates {
    pub lists: Vec<Vec<u32>>,
    /// Whether pairs that bear on the loss were left out to bound memory.
    pub truncated: bool,
}

impl Candidates {
    /// Appends to each list what only `other`'s has.
    pub(super) fn include(&mut self, other: &Self) {
        self.lists.par_iter_mut().zip(&other.lists).for_each(|(list, other)| {
            let mut known = list.clone();
            known.sort_unstable();
            list.extend(other.iter().filter(|row| known.binary_search(row).is_err()));
        });
    }
}

/// A loss on samples that are all in memory.
pub(crate) struct Objective<'a> {
    /// Centred samples, row after row.
    pub points: &'a Samples<'a>,
    pub loss: &'a dyn Loss,
}

impl Objective<'_> {
    /// The points after the map L, with zero columns added up to a whole number of vectors.
    pub fn embed(&self, map: &Mat<f64>) -> Samples<'static> {
        let (points, columns) = (self.points.to_f64(), self.points.columns());
        let width = map.ncols().next_multiple_of(8);
        let mut embedded = vec![0.0; self.points.rows() * width];
        embedded.par_chunks_mut(512 * width).zip(points.par_chunks(512 * columns)).for_each(
            |(into, points)| {
                let into = as_rows_mut(into, width).subcols_mut(0, map.ncols());
                linalg::multiply_into(into, as_rows(points, columns), map.as_ref());
            },
        );
        Samples::computed(embedded, width)
    }

    /// The summed loss and its gradient.
    ///
    /// With w the loss's derivative by a pair's squared distance, the gradient is 2·Σ w·dd'·L over
    /// the pairs' differences d. That sum is X'U + U'X, where a sample's row of U is half its total
    /// weight times itself, less the weighted sum of its own list. So no pair writes to another row.
    pub fn sums(&self, map: &Mat<f64>, candidates: &Candidates) -> (f64, Mat<f64>) {
        let (embedded, points) = (self.embed(map), self.points.to_f64());
        let (rows, columns) = (self.points.rows(), self.points.columns());
        let (mut pulls, size) = (vec![0.0; points.len()], rows.div_ceil(PARTS).max(FEWEST_ROWS));
        let parts = pulls.par_chunks_mut(size * columns).zip(candidates.lists.par_chunks(size));
        let (losses, weights): (Vec<f64>, Vec<Vec<f64>>) = parts
            .enumerate()
            .map(|(part, (pulls, lists))| self.measure(&embedded, part * size, lists, pulls))
            .unzip();
        pulls.par_chunks_mut(size * columns).enumerate().for_each(|(part, pulls)| {
            vectorized!(for (row, pull) in (part * size..).zip(pulls.chunks_exact_mut(columns)) {
                let total: f64 = weights.iter().map(|weights| weights[row]).sum();
                kernels::add_scaled(pull, 0.5 * total, self.points.row_of(&points, row));
            });
        });

        let (points, pulls) = (as_rows(&points, columns), as_rows(&pulls, columns));
        let product = |left: MatRef<f64>, right: MatRef<f64>| {
            parallel::sum(rows, (rows / 16).max(256), |part| {
                linalg::multiply(left.get(part.clone(), ..).transpose(), right.get(part, ..))
            })
        };
        // A thin map is cheaper to apply first.
        let half = if 4 * map.ncols() < columns {
            let mapped = |rows| linalg::multiply(rows, map.as_ref());
            product(points, mapped(pulls).as_ref()) + product(pulls, mapped(points).as_ref())
        } else {
            let one_way = product(points, pulls);
            linalg::multiply((&one_way + one_way.transpose()).as_ref(), map.as_ref())
        };
        (losses.iter().sum(), half * Scale(2.0))
    }

    /// The loss of some samples, and the weight that their pairs give each sample of all. Takes the
    /// weighted sum of each one's list from its pull.
    fn measure(
        &self,
        embedded: &Samples,
        first: usize,
        lists: &[Vec<u32>],
        pulls: &mut [f64],
    ) -> (f64, Vec<f64>) {
        let (points, columns) = (self.points.to_f64(), self.points.columns());
        let (mut loss, mut totals) = (0.0, vec![0.0; embedded.rows()]);
        let (mut weights, mut terms) = (Vec::new(), Vec::new());
        for ((row, others), pull) in (first..).zip(lists).zip(pulls.chunks_exact_mut(columns)) {
            weights.resize(others.len(), 0.0);
            embedded.squared_distances(others, &embedded.point(row), &mut weights);
            loss += self.loss.sample(row, others, &mut weights);

            // Many weights are zero, and a branch could not predict which.
            terms.resize(others.len(), (0, 0.0));
            let mut count = 0;
            for (&other, &weight) in others.iter().zip(&weights) {
                terms[count] = (other, -weight);
                totals[other as usize] += weight;
                count += usize::from(weight != 0.0);
            }
            vectorized!({
                totals[row] += kernels::sum(&weights);
                kernels::add_rows(pull, &points, &terms[..count]);
            });
        }
        (loss, totals)
    }
}

impl Surface for Objective<'_> {
    fn unit(&self, map: &Mat<f64>, context: &Context) -> Result<f64> {
        self.loss.unit(&self.embed(map), context)
    }

    fn candidates(&self, map: &Mat<f64>, context: &Context) -> Result<Candidates> {
        self.loss.candidates(&self.embed(map), context)
    }

    fn loss(&self, map: &Mat<f64>, candidates: &Candidates) -> Result<(f64, Mat<f64>)> {
        Ok(self.sums(map, candidates))
    }

    fn terms(&self) -> usize {
        self.loss.terms()
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::solve::descent::regularized;
    use crate::stages::Training;
    use crate::stages::metric::{Lmnn, Metric, Nca, Pairs, Triplets};
    use crate::{Dataset, Labels};

    #[test]
    fn gradients_agree_with_finite_differences() {
        let context = Context::default();
        let mut random = context.random(0);
        let points =
            Samples::computed((0..300 * 9).map(|_| random.random::<f64>()).collect::<Vec<_>>(), 9);
        let data = Dataset::new(points.view(), Labels::new((0..300).map(|row| row % 3))).unwrap();
        let training = Training::new(&data).unwrap();

        let methods: [&dyn Metric; 4] =
            [&Lmnn { k: 3, push: 0.6 }, &Nca {}, &Pairs {}, &Triplets {}];
        for (method, regularization, dimensions) in
            methods.into_iter().flat_map(|m| [(m, 0.0, 2), (m, 0.0, 3), (m, 2.0, 3)])
        {
            let map = Mat::from_fn(9, dimensions, |_, _| 4.0 * random.random::<f64>() - 2.0);
            let loss = method.loss(&training, &context).unwrap();
            let objective = Objective { points: &points, loss: &*loss };
            let candidates = loss.candidates(&objective.embed(&map), &context).unwrap();
            let (_, gradient) = regularized(&objective, &map, &candidates, regularization).unwrap();
            let value = |i, j, step: f64| {
                let mut moved = map.clone();
                moved[(i, j)] += step;
                regularized(&objective, &moved, &candidates, regularization).unwrap().0
            };
            let differences =
                Mat::from_fn(9, dimensions, |i, j| (value(i, j, 1e-7) - value(i, j, -1e-7)) / 2e-7);
            assert!((differences - &gradient).norm_max() < 1e-4 * gradient.norm_max());
        }
    }
}
