//! The value and gradient of a loss on squared distances after a linear map.

use faer::{Mat, Scale};
use rayon::prelude::*;

use super::Surface;
use crate::error::Result;
use crate::kernels::{self, vectorized};
use crate::linalg::{self, as_rows, as_rows_mut};
use crate::{Context, Samples, parallel};

const BLOCK_ROWS: usize = 128;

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

/// A pair whose squared distance the loss depends on, with the derivative.
struct Pull {
    from: u32,
    to: u32,
    weight: f64,
}

/// Pulls by the range of rows that holds their far end. Each thread has one such range.
type Pulls = Vec<Vec<Pull>>;

fn rows_of_a_thread(rows: usize) -> usize {
    rows.div_ceil(rayon::current_num_threads()).max(BLOCK_ROWS)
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
    pub fn sums(&self, map: &Mat<f64>, candidates: &Candidates) -> (f64, Mat<f64>) {
        let embedded = self.embed(map);
        let (width, embedded) = (embedded.columns(), embedded.to_f64());
        let mut forces = vec![0.0; embedded.len()];
        let blocks =
            forces.par_chunks_mut(BLOCK_ROWS * width).zip(candidates.lists.par_chunks(BLOCK_ROWS));
        let (losses, pulls): (Vec<f64>, Vec<Pulls>) = blocks
            .enumerate()
            .map(|(block, (forces, lists))| {
                self.measure(&embedded, block * BLOCK_ROWS, lists, forces)
            })
            .unzip();
        react(&embedded, width, &pulls, &mut forces);

        let points = self.points.to_f64();
        let (points, forces) =
            (as_rows(&points, map.nrows()), as_rows(&forces, width).subcols(0, map.ncols()));
        let gradient = parallel::sum(points.nrows(), 2048, |rows| {
            linalg::multiply(points.get(rows.clone(), ..).transpose(), forces.get(rows, ..))
        });
        (losses.iter().sum(), gradient * Scale(2.0))
    }

    /// The loss of a block of samples; adds Σ weight·(own - other) to each one's force.
    fn measure(
        &self,
        embedded: &[f64],
        first: usize,
        lists: &[Vec<u32>],
        forces: &mut [f64],
    ) -> (f64, Pulls) {
        let width = forces.len() / lists.len();
        let point = |row: u32| &embedded[row as usize * width..][..width];
        let (rows, mut loss, mut distances) = (embedded.len() / width, 0.0, Vec::new());
        let share = rows_of_a_thread(rows) as u32;
        let mut pulls: Pulls = (0..rows.div_ceil(share as usize)).map(|_| Vec::new()).collect();
        for ((from, others), force) in
            (first as u32..).zip(lists).zip(forces.chunks_exact_mut(width))
        {
            distances.resize(others.len(), 0.0);
            vectorized!(kernels::squared_distances(embedded, others, point(from), &mut distances));
            loss += self.loss.sample(from as usize, others, &mut distances);
            vectorized!(for (&weight, &to) in distances.iter().zip(others) {
                if weight != 0.0 {
                    add_difference(force, weight, point(from), point(to));
                    pulls[(to / share) as usize].push(Pull { from, to, weight });
                }
            });
        }
        (loss, pulls)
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

/// Adds each pull's reaction to its far end. A thread owns a range of rows and meets the pulls on
/// each in the same order, however the ranges are cut.
fn react(embedded: &[f64], width: usize, pulls: &[Pulls], forces: &mut [f64]) {
    let point = |row: u32| &embedded[row as usize * width..][..width];
    let share = rows_of_a_thread(forces.len() / width);
    forces.par_chunks_mut(share * width).enumerate().for_each(|(part, forces)| {
        vectorized!(for pulls in pulls {
            for pull in &pulls[part] {
                let force = &mut forces[(pull.to as usize - part * share) * width..][..width];
                add_difference(force, pull.weight, point(pull.to), point(pull.from));
            }
        });
    });
}

#[inline(always)]
fn add_difference(sums: &mut [f64], weight: f64, own: &[f64], other: &[f64]) {
    let pairs = own.as_chunks::<8>().0.iter().zip(other.as_chunks::<8>().0);
    for (sums, (own, other)) in sums.as_chunks_mut::<8>().0.iter_mut().zip(pairs) {
        *sums = std::array::from_fn(|lane| sums[lane] + weight * (own[lane] - other[lane]));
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
            Samples::computed((0..300 * 4).map(|_| random.random::<f64>()).collect::<Vec<_>>(), 4);
        let data = Dataset::new(points.view(), Labels::new((0..300).map(|row| row % 3))).unwrap();
        let training = Training::new(&data).unwrap();
        let map = Mat::from_fn(4, 3, |_, _| 4.0 * random.random::<f64>() - 2.0);

        let methods: [&dyn Metric; 4] =
            [&Lmnn { k: 3, push: 0.6 }, &Nca {}, &Pairs {}, &Triplets {}];
        for (method, regularization) in
            methods.into_iter().flat_map(|method| [(method, 0.0), (method, 2.0)])
        {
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
                Mat::from_fn(4, 3, |i, j| (value(i, j, 1e-7) - value(i, j, -1e-7)) / 2e-7);
            assert!((differences - &gradient).norm_max() < 1e-4 * gradient.norm_max());
        }
    }
}
