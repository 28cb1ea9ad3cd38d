//! Approximate neighbours within a large set: the exact scan, over only the likeliest rows.
//!
//! The samples are cut into small [cells](super::cells), and a [plan](super::plan) says which of
//! them each query searches. Exact answers for a sample of rows choose both, and set the effort.

use rayon::prelude::*;

use super::cells::Cells;
use super::plan::Plan;
use super::{Neighbors, Search};
use crate::data::{Centred, ColumnStatistics};
use crate::error::Result;
use crate::{Context, Labels};

/// Smaller classes than this, on average, would make too many cells.
const SMALLEST_CLASS: usize = 16;

/// Rows whose exact neighbours set the effort, and as many others that check the result.
const TRIAL_ROWS: usize = 1000;

/// The recall that the effort aims at, and the least that is accepted.
const AIM: f64 = 0.962;
const LEAST_RECALL: f64 = 0.95;

/// If cells within classes cost more than the exact search divided by this, others are tried.
const GOOD_SAVING: usize = 30;

/// Queries that pass through the cells together, while their sketches stay in cache.
const BATCH_ROWS: usize = 2048;

/// Searches a set in itself. Nothing if that would save less than half of the exact work.
pub(super) fn search(
    search: &Search,
    labels: Option<&Labels>,
    context: &Context,
) -> Result<Option<Neighbors>> {
    let (rows, statistics) = (search.gallery.rows(), ColumnStatistics::of(search.gallery));
    let centred = Centred::new(search.gallery, &statistics);
    let classes = labels.filter(|labels| labels.classes() * SMALLEST_CLASS <= rows);
    let one_group = [Vec::from_iter(0..rows)];
    let mut cells = Cells::new(centred, classes.map_or(&one_group, Labels::members));

    let trial = |offset: usize| -> Result<Trial> {
        let rows: Vec<_> =
            (0..TRIAL_ROWS).map(|n| (2 * n + offset) * rows / (2 * TRIAL_ROWS)).collect();
        Ok(Trial { exact: search.of_rows(&rows, &cells.index, &context.quiet())?, rows })
    };
    let (setting, checking) = (trial(0)?, trial(1)?);
    let mut effort = setting.effort(&cells, search);
    if classes.is_some() && effort.work * GOOD_SAVING > rows {
        context.check()?;
        let others = Cells::new(centred, &one_group);
        let less = setting.effort(&others, search);
        if less.work < effort.work {
            (cells, effort) = (others, less);
        }
    }

    let plan = Plan::new(&cells, search, effort.weight);
    let Effort { mut visits, mut work, .. } = effort;
    while 2 * work < rows {
        let recall = checking.recall(&plan.search(&checking.rows, visits));
        if recall >= LEAST_RECALL {
            return Ok(Some(search_all(&plan, &cells, visits, context)?.approximate(recall)));
        }
        (visits, work) = (visits + visits.div_ceil(4), work + work.div_ceil(4));
    }
    Ok(None)
}

fn search_all(plan: &Plan, cells: &Cells, visits: usize, context: &Context) -> Result<Neighbors> {
    let order: Vec<usize> =
        cells.index.blocks.iter().flat_map(|cell| &cell.rows).copied().collect();
    let task = context.task("finding neighbours, approximately", order.len());
    let batch = |queries| {
        let found = plan.search(queries, visits);
        task.advance(queries.len()).map(|()| (queries, found))
    };
    let batches: Result<Vec<_>> = order.par_chunks(BATCH_ROWS).map(batch).collect();
    Ok(Neighbors::merged(&batches?, |_, row| row))
}

/// Some rows with their exact neighbours.
struct Trial {
    rows: Vec<usize>,
    exact: Neighbors,
}

/// A plan's weight, the cells that a query visits under it, and the rows' worth of work that takes.
struct Effort {
    weight: f32,
    visits: usize,
    work: usize,
}

impl Trial {
    /// Tiers pay in many dimensions, and mislead in few.
    fn effort(&self, cells: &Cells, search: &Search) -> Effort {
        let [plain, tiered] = [0.0, 1.0].map(|weight| {
            let (visits, work) =
                Plan::new(cells, search, weight).effort(&self.rows, &self.exact, AIM);
            Effort { weight, visits, work }
        });
        if tiered.work < plain.work { tiered } else { plain }
    }

    /// A neighbour counts if it is as near as the last exact one, so that ties do not matter.
    fn recall(&self, found: &Neighbors) -> f64 {
        let hits = |query: usize| {
            found.list(query).filter(|&(_, distance)| distance <= self.exact.reach(query)).count()
        };
        let misses = self.exact.links() - (0..self.rows.len()).map(hits).sum::<usize>();
        1.0 - misses as f64 / self.exact.links().max(1) as f64
    }
}
