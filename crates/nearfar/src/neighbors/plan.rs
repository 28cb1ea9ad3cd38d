//! Which tiers of which cells each query searches.

use rayon::prelude::*;

use super::block::Block;
use super::cells::{Cells, MOST_TIERS, TIER_ROWS};
use super::index::BLOCK_ROWS;
use super::settler::Settler;
use super::shortlist::Shortlists;
use super::{Neighbors, Search};
use crate::kernels::{NORM, Sink};

/// From this many visits up, a query's cut-off is estimated from one centre in `SAMPLING`.
const MANY_VISITS: usize = 256;
const SAMPLING: usize = 8;

/// What it costs to plan a visit, in rows that are screened.
const VISIT_COST: usize = 12;

/// A query scores each tier by its nearness to the cell's centre, less `weight` times the tier's
/// excess. It searches the tiers that score as well as the first tier of its last cell.
pub(super) struct Plan<'a> {
    cells: &'a Cells,
    search: &'a Search<'a>,
    weight: f32,
    /// Blocks whose rows are the cells. Each holds an even sample of them.
    centres: Vec<Block>,
    /// If rivals are sought: each row's class, and each cell's if it has only one.
    classes: Option<(&'a [u32], Vec<Option<u32>>)>,
}

impl<'a> Plan<'a> {
    pub fn new(cells: &'a Cells, search: &'a Search<'a>, weight: f32) -> Self {
        let (sketcher, count) = (&cells.index.sketcher, cells.excesses.len());
        let blocks = count.div_ceil(BLOCK_ROWS).next_multiple_of(SAMPLING).min(count);
        let sketch = |numbers: &[usize], sketches: &mut [f32]| {
            sketcher.sketch(&cells.centres, numbers, sketches);
            for (sketch, &cell) in sketches.chunks_mut(sketcher.length()).zip(numbers) {
                sketch[NORM] += weight * cells.excesses[cell][0];
            }
        };
        let block =
            |first| Block::new(&Vec::from_iter((first..count).step_by(blocks)), sketcher, sketch);
        let classes = search.rivals_of.map(|codes| {
            let only_class = |Block { rows, .. }: &Block| {
                Some(codes[rows[0]]).filter(|&class| rows.iter().all(|&row| codes[row] == class))
            };
            (codes, cells.index.blocks.iter().map(only_class).collect())
        });
        Self {
            cells,
            search,
            weight,
            centres: (0..blocks).into_par_iter().map(block).collect(),
            classes,
        }
    }

    /// How many cells it takes to find a share of these queries' exact neighbours, and about how
    /// many rows' worth of work that is for each query.
    pub fn effort(&self, queries: &[usize], exact: &Neighbors, share: f64) -> (usize, usize) {
        let blocks = &self.cells.index.blocks;
        let mut places = vec![(0, 0); self.search.gallery.rows()];
        for (cell, block) in blocks.iter().enumerate() {
            let tiered = block.rows.iter().enumerate();
            tiered
                .for_each(|(place, &row)| places[row] = (cell as u32, (place / TIER_ROWS) as u32));
        }
        let sketches =
            |queries: &[usize]| self.cells.index.sketcher.sketches(self.search.queries, queries);
        let ranks = |(number, &query): (usize, &usize)| {
            let (scores, _) =
                self.shortlists(&[query], &sketches(&[query]), usize::MAX, 1).remove(0);
            let rank = |(row, _): (usize, f64)| {
                let (cell, tier) = places[row];
                let own =
                    scores.iter().find(|entry| entry.1 == cell).map_or(f32::MIN, |entry| entry.0);
                let needed = own - self.handicap(cell as usize, tier as usize);
                scores.iter().filter(|entry| entry.0 >= needed).count()
            };
            exact.list(number).map(rank).collect::<Vec<_>>()
        };
        let mut ranks: Vec<usize> = queries.par_iter().enumerate().flat_map_iter(ranks).collect();
        ranks.sort_unstable();
        let visits = ranks.get((share * ranks.len() as f64) as usize).map_or(2, |rank| rank + 2);

        let mut work = 0;
        self.for_each_visit(queries, &sketches(queries), visits, |cell, rows, visitors| {
            work += visitors.len() * (rows.min(cell.rows.len()) + VISIT_COST);
        });
        (visits, work / queries.len())
    }

    /// Searches about that many cells for each query.
    pub fn search(&self, queries: &[usize], visits: usize) -> Neighbors {
        let sketcher = &self.cells.index.sketcher;
        let sketches = sketcher.sketches(self.search.queries, queries);
        let mut settler = Settler::new(self.search, queries, &sketches, sketcher);
        self.for_each_visit(queries, &sketches, visits, |cell, rows, visitors| {
            settler.enter(cell);
            cell.screen_first(rows, sketcher, &sketches, visitors, &mut settler);
        });
        settler.finish()
    }

    /// Calls `visit` with a cell, a number of its leading rows, and the queries that search those.
    fn for_each_visit(
        &self,
        queries: &[usize],
        sketches: &[f32],
        visits: usize,
        mut visit: impl FnMut(&'a Block, usize, &[usize]),
    ) {
        let (index, step) = (&self.cells.index, if visits < MANY_VISITS { 1 } else { SAMPLING });
        let lists = self.shortlists(queries, sketches, visits / step, step);
        let cut_offs = lists.into_iter().map(|(_, cut_off)| cut_off).collect();
        let mut visitors = Visitors { cut_offs, lists: vec![Vec::new(); BLOCK_ROWS] };
        let (all, mut by_tiers) =
            (Vec::from_iter(0..queries.len()), [const { Vec::new() }; MOST_TIERS]);
        for centres in &self.centres {
            centres.screen(&index.sketcher, sketches, &all, &mut visitors);
            for (&cell, list) in centres.rows.iter().zip(&visitors.lists) {
                let handicaps: [f32; MOST_TIERS] =
                    std::array::from_fn(|tier| self.handicap(cell, tier));
                for &(query, lead) in list {
                    if self.allows(queries[query as usize], cell) {
                        let tiers: u32 =
                            handicaps.iter().map(|&needed| u32::from(needed <= lead)).sum();
                        by_tiers[tiers.max(1) as usize - 1].push(query as usize);
                    }
                }
                for (tiers, list) in (1..).zip(&mut by_tiers).filter(|(_, list)| !list.is_empty()) {
                    visit(&index.blocks[cell], tiers * TIER_ROWS, list);
                    list.clear();
                }
            }
            visitors.lists.iter_mut().for_each(Vec::clear);
        }
    }

    /// How much less than its cell's first tier another scores.
    fn handicap(&self, cell: usize, tier: usize) -> f32 {
        self.weight * (self.cells.excesses[cell][tier] - self.cells.excesses[cell][0])
    }

    #[inline(always)]
    fn allows(&self, row: usize, cell: usize) -> bool {
        self.classes.as_ref().is_none_or(|(rows, cells)| cells[cell] != Some(rows[row]))
    }

    /// For each query, the best of one cell in `step` with their scores, and the least such score.
    fn shortlists(
        &self,
        queries: &[usize],
        sketches: &[f32],
        length: usize,
        step: usize,
    ) -> Vec<(Vec<(f32, u32)>, f32)> {
        let mut lists =
            Shortlists::new(queries.len(), length, |query, cell| self.allows(queries[query], cell));
        let all = Vec::from_iter(0..queries.len());
        for centres in self.centres.iter().step_by(step) {
            lists.enter(centres);
            centres.screen(&self.cells.index.sketcher, sketches, &all, &mut lists);
        }
        lists.finish()
    }
}

/// Gathers, for each cell of one block of centres, the queries that search it.
struct Visitors {
    cut_offs: Vec<f32>,
    /// Each query with the lead of the cell's score over its cut-off.
    lists: Vec<Vec<(u32, f32)>>,
}

impl Sink for Visitors {
    #[inline(always)]
    fn limit(&self, query: usize) -> f32 {
        self.cut_offs[query]
    }

    #[inline(always)]
    fn offer(&mut self, query: usize, position: usize, score: f32) {
        self.lists[position].push((query as u32, score - self.cut_offs[query]));
    }
}
