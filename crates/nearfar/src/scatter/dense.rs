//! Scatters of graphs that link too many pairs to store. Weights are made a tile at a time.

use std::ops::Range;

use faer::{Accum, Mat, Par, Scale};

use super::{Frame, Scatter};
use crate::data::Centred;
use crate::error::Result;
use crate::kernels::{self, vectorized};
use crate::linalg::{self, as_rows, as_rows_mut};
use crate::parallel::{self, Summable};

/// Weights in one tile: small enough to stay in the processor's cache, if that leaves it enough rows
/// for an efficient product.
const TILE_WEIGHTS: usize = 1 << 18;

/// A set of samples in which every pair is linked.
struct Clique {
    /// Centred coordinates for distances, and for scatters.
    points: Vec<f64>,
    coordinates: Vec<f64>,
    squared_norms: Vec<f64>,
}

impl Clique {
    fn new(data: &Frame, rows: &[usize]) -> Self {
        let gather = |from: Centred| from.gather(rows.iter().copied(), &from.mean_of(rows));
        let points = gather(data.compact);
        let squared_norms =
            points.chunks_exact(data.compact.columns()).map(|p| linalg::norm(p).powi(2)).collect();
        Self { points, coordinates: gather(data.centred), squared_norms }
    }

    fn size(&self) -> usize {
        self.squared_norms.len()
    }

    fn tile_rows(&self) -> usize {
        (TILE_WEIGHTS / self.size()).clamp(96, 256)
    }

    /// The coordinates of some members.
    fn rows(&self, members: Range<usize>) -> &[f64] {
        let columns = self.coordinates.len() / self.size();
        &self.coordinates[members.start * columns..members.end * columns]
    }

    /// W·Z for some members, where `weigh(member, row)` turns a row of squared distances into W's.
    fn pulls(
        &self,
        members: Range<usize>,
        tile: &mut Vec<f64>,
        mut weigh: impl FnMut(usize, &mut [f64]),
    ) -> Vec<f64> {
        let size = self.size();
        let points = as_rows(&self.points, self.points.len() / size);
        tile.resize(members.len() * size, 0.0);
        linalg::multiply_into(
            as_rows_mut(tile, size),
            points.get(members.clone(), ..),
            points.transpose(),
        );
        for (member, row) in members.clone().zip(tile.chunks_exact_mut(size)) {
            let own = self.squared_norms[member];
            vectorized!(for (entry, other) in row.iter_mut().zip(&self.squared_norms) {
                let squared_distance = own + other - 2.0 * *entry;
                *entry = if squared_distance > 0.0 { squared_distance } else { 0.0 };
            });
            weigh(member, row);
        }
        let columns = self.coordinates.len() / size;
        let mut pulls = vec![0.0; members.len() * columns];
        linalg::multiply_into(
            as_rows_mut(&mut pulls, columns),
            as_rows(tile, size),
            as_rows(&self.coordinates, columns),
        );
        pulls
    }
}

/// Adds `factor`·left'·right.
fn add_product(sum: &mut Scatter, factor: f64, left: &[f64], right: &[f64]) {
    let (left, right) = (as_rows(left, sum.nrows()), as_rows(right, sum.nrows()));
    faer::linalg::matmul::matmul(sum, Accum::Add, left.transpose(), right, factor, Par::Seq);
}

fn symmetric(matrix: Scatter) -> Scatter {
    (&matrix + matrix.transpose()) * Scale(0.5)
}

/// Z'WZ, with W averaged with its transpose, for a graph on all pairs.
///
/// `weigh(row, entries, tally)` turns a sample's squared distances to all samples into its weights,
/// and may count into a tally, which starts as `empty()` and is returned summed.
pub(crate) fn all_pairs<T: Summable>(
    data: &Frame,
    empty: impl Fn() -> T + Sync,
    weigh: impl Fn(usize, &mut [f64], &mut T) + Sync,
) -> Result<(Scatter, T)> {
    let clique = Clique::new(data, &(0..data.rows()).collect::<Vec<_>>());
    let (task, width) = (data.context.task("weighing all pairs", data.rows()), data.centred.width);
    let (sum, tally) =
        parallel::sum(data.rows(), data.rows().div_ceil(16).max(width).max(64), |part| {
            let (mut sum, mut tally, mut tile) = (Mat::zeros(width, width), empty(), Vec::new());
            for rows in parallel::blocks(part, clique.tile_rows()) {
                let pulls = clique
                    .pulls(rows.clone(), &mut tile, |row, entries| weigh(row, entries, &mut tally));
                add_product(&mut sum, 1.0, clique.rows(rows.clone()), &pulls);
                task.advance(rows.len())?;
            }
            Ok((sum, tally))
        })?;
    Ok((symmetric(sum), tally))
}

/// Edge scatters of a symmetric graph on all pairs within each class, and its degrees.
///
/// `weigh(row, entries)` turns a sample's squared distances to its class's members into weights.
/// There is a scatter for each of `factors`, which weights a class's share by the class's size.
pub(crate) fn kin_pairs(
    data: &Frame,
    factors: &[fn(f64) -> f64],
    weigh: impl Fn(usize, &mut [f64]) + Sync,
) -> Result<(Vec<Scatter>, Vec<f64>)> {
    let (labels, width, columns) = (data.labels()?, data.centred.width, data.centred.columns());
    let task = data.context.task("weighing kin", data.rows());
    let degrees = std::sync::Mutex::new(vec![0.0; data.rows()]);
    let zeros = || vec![Mat::zeros(width, width); factors.len()];

    let add_part =
        |sums: &mut Vec<Scatter>, clique: &Clique, rows: &[usize], part: Range<usize>| {
            let mut tile = Vec::new();
            for members in parallel::blocks(part, clique.tile_rows()) {
                let mut found = Vec::new();
                let mut pulls = clique.pulls(members.clone(), &mut tile, |member, entries| {
                    weigh(rows[member], entries);
                    entries[member] = 0.0;
                    found.push(vectorized!(kernels::sum(entries)));
                });
                let own = clique.rows(members.clone());
                let mut degrees = degrees.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
                for (place, (pull, own)) in
                    pulls.chunks_exact_mut(columns).zip(own.chunks_exact(columns)).enumerate()
                {
                    kernels::add_scaled(pull, -found[place], own);
                    degrees[rows[members.start + place]] = found[place];
                }
                drop(degrees);
                for (sum, factor) in sums.iter_mut().zip(factors) {
                    add_product(sum, -factor(rows.len() as f64), own, &pulls);
                }
                task.advance(members.len())?;
            }
            Ok(())
        };
    let sums: Result<_> =
        parallel::sum(labels.classes(), labels.classes().div_ceil(16), |classes| {
            let mut sums = zeros();
            for rows in &labels.members()[classes] {
                let clique = Clique::new(data, rows);
                if rows.len() <= 1024 {
                    add_part(&mut sums, &clique, rows, 0..rows.len())?;
                    continue;
                }
                sums = sums.add(parallel::sum(rows.len(), 1024, |part| {
                    let mut sums = zeros();
                    add_part(&mut sums, &clique, rows, part).map(|()| sums)
                })?);
            }
            Ok(sums)
        });
    let degrees = degrees.into_inner().unwrap_or_else(std::sync::PoisonError::into_inner);
    Ok((sums?.into_iter().map(symmetric).collect(), degrees))
}
