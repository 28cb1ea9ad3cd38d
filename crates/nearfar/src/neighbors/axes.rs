//! Decides, from a sample of the gallery, whether its principal axes make the scan cheaper.
//! The decision affects only speed: any orthonormal axes give valid bounds.

use faer::{Mat, MatRef};
use rayon::prelude::*;

use crate::data::Centred;
use crate::kernels::{self, vectorized};
use crate::linalg::{self, Eigen};
use crate::{Context, Samples};

const SAMPLE_ROWS: usize = 768;
const TRIAL_QUERIES: usize = 16;
const MOST_AXES: usize = 128;

/// The cost of measuring a pair exactly, in screened pairs of the same length.
const SETTLING_COST: f64 = 10.0;

/// A stage pays for its test only if at most this share of pairs survives it.
const USEFUL_SURVIVAL: f64 = 0.12;

/// Orthonormal axes, as columns, and after how many of them the scan tests its bound.
pub(super) struct Axes {
    pub directions: Mat<f64>,
    pub stages: Vec<usize>,
}

impl Axes {
    /// Whether the search is large enough to repay finding axes.
    pub fn may_pay(gallery: &Samples, queries: usize) -> bool {
        let rows = gallery.rows();
        // Both in multiply-adds for each column.
        let preparation = (rows + queries + 30 * SAMPLE_ROWS) * gallery.columns().min(MOST_AXES);
        rows >= SAMPLE_ROWS && rows * queries >= 2 * preparation
    }

    pub fn if_worthwhile(gallery: Centred, queries: usize) -> Option<Self> {
        if !Self::may_pay(gallery.samples, queries) {
            return None;
        }
        let (rows, columns) = (gallery.rows(), gallery.columns());
        let count = columns.min(MOST_AXES);
        let chosen = (0..SAMPLE_ROWS).map(|row| row * rows / SAMPLE_ROWS);
        let sample = gallery.gather(chosen, &gallery.statistics.mean);
        let (directions, projected) = principal(linalg::as_rows(&sample, columns), count)?;

        let mut stages: Vec<usize> =
            [8, 16, 32, 64].into_iter().filter(|s| s + s / 4 < count).collect();
        stages.push(count);
        let survival = survival(&sample, projected.transpose().to_owned(), &stages);
        let last = survival[stages.len() - 1];
        let cost = count as f64 + last * SETTLING_COST * columns as f64;
        if count < columns && cost > 0.7 * columns as f64 {
            return None;
        }
        let mut shares = survival.iter();
        stages
            .retain(|&stage| shares.next().is_some_and(|&s| s < USEFUL_SURVIVAL) || stage == count);
        Some(Self { directions, stages })
    }
}

/// Roughly the `count` leading principal axes of the rows, and the rows' coordinates on them.
fn principal(rows: MatRef<f64>, count: usize) -> Option<(Mat<f64>, Mat<f64>)> {
    let basis = if count == rows.ncols() {
        Mat::identity(count, count)
    } else {
        let seeds = Mat::from_fn(rows.ncols(), count, |i, j| rows[(j * rows.nrows() / count, i)]);
        let weights = linalg::multiply(rows, seeds.as_ref());
        linalg::orthonormal(linalg::multiply(rows.transpose(), weights.as_ref()).as_ref())
    };
    let inside = linalg::multiply(rows, basis.as_ref());
    let (_, rotation) =
        Eigen::top(linalg::gram(inside.as_ref()), count, &Context::default()).ok()?;
    let rotated = |matrix: Mat<f64>| linalg::multiply(matrix.as_ref(), rotation.as_ref());
    Some((rotated(basis), rotated(inside))).filter(|(axes, _)| axes.is_all_finite())
}

/// For each stage, the share of pairs whose bound is below the query's nearest distance.
fn survival(sample: &[f64], coordinates: Mat<f64>, stages: &[usize]) -> Vec<f64> {
    let rows: Vec<&[f64]> = sample.chunks_exact(sample.len() / SAMPLE_ROWS).collect();
    let queries =
        (0..TRIAL_QUERIES).into_par_iter().map(|query| query * SAMPLE_ROWS / TRIAL_QUERIES + 1);
    let others = |query: usize| (0..SAMPLE_ROWS).filter(move |&row| row != query);
    let distance = |a: &[f64], b: &[f64]| vectorized!(kernels::squared_distance(a, b));
    let nearest =
        |query| others(query).map(|row| distance(rows[row], rows[query])).fold(f64::MAX, f64::min);
    let nearest: Vec<(usize, f64)> = queries.map(|query| (query, nearest(query))).collect();

    let share = |&stage: &usize| {
        let head = |row: usize| &coordinates.col_as_slice(row)[..stage];
        let rest = |row: usize| {
            (linalg::norm(rows[row]).powi(2) - linalg::norm(head(row)).powi(2)).max(0.0).sqrt()
        };
        let rests: Vec<f64> = (0..SAMPLE_ROWS).map(rest).collect();
        let bound = |a: usize, b: usize| distance(head(a), head(b)) + (rests[a] - rests[b]).powi(2);
        let survivors =
            |&(query, nearest)| others(query).filter(|&row| bound(row, query) <= nearest).count();
        nearest.iter().map(survivors).sum::<usize>() as f64 / (TRIAL_QUERIES * SAMPLE_ROWS) as f64
    };
    stages.par_iter().map(share).collect()
}
