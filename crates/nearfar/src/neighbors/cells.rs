//! Cuts a set into small cells of rows that lie close together.
//!
//! In many dimensions, the rows that lie inward, toward the mean of all, are the nearest to most
//! queries from outside their cell. So a cell holds its rows in tiers, from the inside out.

use rayon::prelude::*;

use super::Index;
use super::block::Block;
use super::index::BLOCK_ROWS;
use super::sketch::Sketcher;
use crate::Samples;
use crate::data::Centred;
use crate::kernels::{self, vectorized};

pub(super) const TIER_ROWS: usize = 16;
pub(super) const MOST_TIERS: usize = BLOCK_ROWS / TIER_ROWS;

/// Where a cell's visitors lie on average, on the way from the mean of all to its centre.
const VISITORS: f64 = 0.3;

pub(super) struct Cells {
    /// With a block for each cell.
    pub index: Index,
    pub centres: Samples<'static>,
    /// For each tier of each cell, how much farther its rows are from a typical visitor than the
    /// centre is: as half a squared distance, in the sketches' units. A missing tier's is NaN.
    pub excesses: Vec<[f32; MOST_TIERS]>,
}

impl Cells {
    /// No cell holds rows of two groups.
    pub fn new(centred: Centred, groups: &[Vec<usize>]) -> Self {
        let (samples, sketcher) =
            (centred.samples, Sketcher::new(centred, centred.rows(), kernels::arch()));
        let cell = |rows: Vec<usize>| {
            let centre = centred.mean_of(&rows);
            let between = |(own, all): (&f64, &f64)| all + VISITORS * (own - all);
            let visitor: Vec<f64> =
                centre.iter().zip(&centred.statistics.mean).map(between).collect();
            let base = kernels::squared_distance(&centre, &visitor);
            let excess = |row| {
                (samples.squared_distance(row, &visitor) - base) * sketcher.scale * sketcher.scale
                    / 2.0
            };
            let mut rows: Vec<_> = rows.into_iter().map(|row| (excess(row) as f32, row)).collect();
            rows.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (excesses, rows): (Vec<f32>, Vec<usize>) = rows.into_iter().unzip();
            let mut tiers =
                excesses.chunks(TIER_ROWS).map(|tier| tier.iter().sum::<f32>() / tier.len() as f32);
            let block =
                Block::new(&rows, &sketcher, |rows, into| sketcher.sketch(samples, rows, into));
            (block, (centre, std::array::from_fn(|_| tiers.next().unwrap_or(f32::NAN))))
        };
        let (blocks, (centres, excesses)): (_, (Vec<_>, _)) =
            groups.par_iter().flat_map(|rows| bisect(centred, rows.clone())).map(cell).unzip();
        let centres = Samples::computed(centres.concat(), samples.columns());
        Self { index: Index { sketcher, blocks }, centres, excesses }
    }
}

/// Halves the rows, across the line between two centres that they gather around, until cells are small.
fn bisect(centred: Centred, mut rows: Vec<usize>) -> Vec<Vec<usize>> {
    let cells = rows.len().div_ceil(BLOCK_ROWS);
    if cells <= 1 {
        return vec![rows];
    }
    let samples = centred.samples;
    let along = |rows: &[usize], line: &[f64]| {
        let place = |point: &mut Vec<f64>, &row: &usize| {
            samples.read_row(row, point);
            (vectorized!(kernels::dot(point, line)), row)
        };
        let mut places: Vec<_> =
            rows.par_iter().with_min_len(4096).map_with(line.to_vec(), place).collect();
        places.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        places.into_iter().map(|(_, row)| row).collect::<Vec<_>>()
    };
    let mut some: Vec<usize> = rows.iter().copied().step_by(rows.len() / 256 + 1).collect();
    let mut line = samples.row(some[0]);
    kernels::add_scaled(&mut line, -1.0, &centred.mean_of(&some));
    for _ in 0..4 {
        some = along(&some, &line);
        let (low, high) = some.split_at(some.len() / 2);
        line = centred.mean_of(high);
        kernels::add_scaled(&mut line, -1.0, &centred.mean_of(low));
    }
    rows = along(&rows, &line);
    let high = rows.split_off(cells.div_ceil(2) * rows.len() / cells);
    let (mut cells, more) = rayon::join(|| bisect(centred, rows), || bisect(centred, high));
    cells.extend(more);
    cells
}
