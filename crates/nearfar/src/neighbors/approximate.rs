//! Approximate neighbours within a large set: the exact scan, over only the nearest cells.
//!
//! The samples are cut into small cells, within their classes where they have any, and a cell's rows
//! search the cells whose centres are nearest to its own. How many is measured on a sample of exact
//! answers. Unlike a graph index that is built in parallel, it gives one result on any threads.

use rayon::prelude::*;

use super::{Index, Neighbors, Search, Want};
use crate::data::{Centred, ColumnStatistics};
use crate::error::Result;
use crate::kernels::{self, vectorized};
use crate::{Context, Labels, Samples, parallel};

const CELL_ROWS: usize = 128;

/// Smaller classes than this, on average, would make too many cells.
const SMALLEST_CLASS: usize = 16;

/// Rows whose exact neighbours set the effort, and as many others that check the result.
const TRIAL_ROWS: usize = 400;

/// The recall that the effort aims at, and the least that is accepted.
const AIM: f64 = 0.97;
const LEAST_RECALL: f64 = 0.95;

/// Cells whose visits are planned at once.
const PLANNED_CELLS: usize = 256;

/// Searches a set in itself. Nothing if that would save less than half of the exact work.
pub(super) fn search(
    search: &Search,
    labels: Option<&Labels>,
    context: &Context,
) -> Result<Option<Neighbors>> {
    let (samples, quiet) = (search.gallery, context.quiet());
    let statistics = ColumnStatistics::of(samples);
    let centred = Centred::new(samples, &statistics);
    let classes = labels.filter(|labels| labels.classes() * SMALLEST_CLASS <= samples.rows());
    let groups = classes
        .map_or_else(|| vec![(0..samples.rows()).collect()], |labels| labels.members().to_vec());
    let cells: Vec<Vec<usize>> =
        groups.into_par_iter().flat_map(|rows| bisect(centred, rows)).collect();
    let centres = cells.par_iter().flat_map_iter(|rows| centred.mean_of(rows)).collect::<Vec<_>>();
    let centres = Samples::computed(centres, samples.columns());
    let index = Index::of_cells(samples, &cells);

    let spaced = |offset: usize| {
        (0..TRIAL_ROWS).map(|n| (2 * n + offset) * samples.rows() / (2 * TRIAL_ROWS)).collect()
    };
    let [setting, checking]: [Vec<usize>; 2] = [spaced(0), spaced(1)];
    let mut visits =
        visits_for_aim(&setting, &search.of_rows(&setting, &index, &quiet)?, &cells, &centres);
    let truth = search.of_rows(&checking, &index, &quiet)?;
    while 2 * visits < cells.len() {
        let found = visit(search, &index, &cells, &centres, visits, context)?;
        let hits = checking
            .iter()
            .enumerate()
            .flat_map(|(n, &row)| truth.rows(n).iter().map(move |exact| (row, exact)));
        let (hit, all) = hits.fold((0.0, 0.0), |(hit, all), (row, exact)| {
            (hit + f64::from(found.rows(row).contains(exact)), all + 1.0)
        });
        if hit >= LEAST_RECALL * all {
            return Ok(Some(found.approximate(if all > 0.0 { hit / all } else { 1.0 })));
        }
        visits *= 2;
    }
    Ok(None)
}

/// Halves the rows, across the line between two centres that they gather around, until cells are small.
fn bisect(centred: Centred, mut rows: Vec<usize>) -> Vec<Vec<usize>> {
    if rows.len() <= CELL_ROWS {
        return vec![rows];
    }
    let samples = centred.samples;
    let side = |row: usize, line: &[f64]| vectorized!(kernels::dot(&samples.point(row), line));
    let mut some: Vec<usize> = rows.iter().copied().step_by(rows.len() / 256 + 1).collect();
    let mut line = samples.row(some[0]);
    kernels::add_scaled(&mut line, -1.0, &centred.mean_of(&some));
    for _ in 0..4 {
        some.sort_by_cached_key(|&row| ordered(side(row, &line)));
        let (low, high) = some.split_at(some.len() / 2);
        line = centred.mean_of(high);
        kernels::add_scaled(&mut line, -1.0, &centred.mean_of(low));
    }
    rows.sort_by_cached_key(|&row| ordered(side(row, &line)));
    let high = rows.split_off(
        rows.len().div_ceil(CELL_ROWS).div_ceil(2) * rows.len() / rows.len().div_ceil(CELL_ROWS),
    );
    let (mut cells, more) = rayon::join(|| bisect(centred, rows), || bisect(centred, high));
    cells.extend(more);
    cells
}

/// An integer that sorts as the number does.
fn ordered(number: f64) -> i64 {
    let bits = number.to_bits() as i64;
    bits ^ ((bits >> 63) as u64 >> 1) as i64
}

/// How many of the nearest cells it takes to hold the aimed-at share of the exact neighbours.
fn visits_for_aim(
    rows: &[usize],
    exact: &Neighbors,
    cells: &[Vec<usize>],
    centres: &Samples,
) -> usize {
    let mut cell_of = vec![0; cells.iter().map(Vec::len).sum()];
    cells
        .iter()
        .enumerate()
        .for_each(|(cell, rows)| rows.iter().for_each(|&row| cell_of[row] = cell));
    let ranks = |(number, &row): (usize, &usize)| {
        let own = centres.point(cell_of[row]);
        let distances: Vec<f64> =
            (0..cells.len()).map(|cell| centres.squared_distance(cell, &own)).collect();
        let rank = |(other, _): (usize, f64)| {
            distances.iter().filter(|&&d| d <= distances[cell_of[other]]).count()
        };
        exact.list(number).map(rank).collect::<Vec<_>>()
    };
    let mut ranks: Vec<usize> = rows.par_iter().enumerate().flat_map_iter(ranks).collect();
    ranks.sort_unstable();
    ranks.get((AIM * ranks.len() as f64) as usize).map_or(1, |rank| rank + 1)
}

fn visit(
    search: &Search,
    index: &Index,
    cells: &[Vec<usize>],
    centres: &Samples,
    visits: usize,
    context: &Context,
) -> Result<Neighbors> {
    let (task, quiet) =
        (context.task("finding neighbours, approximately", cells.len()), context.quiet());
    let (centre_index, mut found) = (Index::if_worthwhile(centres, cells.len()), Vec::new());
    for planned in parallel::blocks(0..cells.len(), PLANNED_CELLS) {
        let plans =
            Search::new(centres, &centres.slice(planned.clone()), &|_| Want::nearest(visits))
                .run_with(centre_index.as_ref(), &quiet)?;
        let search_cell = |(number, rows): (usize, &Vec<usize>)| {
            let lists = index.search_cells(search, rows, plans.rows(number), &quiet)?;
            task.advance(1).map(|()| lists)
        };
        found.extend(
            cells[planned].par_iter().enumerate().map(search_cell).collect::<Result<Vec<_>>>()?,
        );
    }
    Ok(Neighbors::merged(
        &cells.iter().map(Vec::as_slice).zip(found).collect::<Vec<_>>(),
        |_, row| row,
    ))
}
