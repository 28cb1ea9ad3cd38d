use pulp::Arch;
use rayon::prelude::*;

use super::Neighbors;
use super::order::{self, Bounds, LEAD, Lead};
use super::search::Search;
use super::settler::Settler;
use super::sketch::{PASS_ALL, Sketcher};
use crate::error::Result;
use crate::kernels::{self, Screen, vectorized};
use crate::{Context, Samples};

/// Gallery rows that share a bounding box.
const BLOCK_ROWS: usize = 128;

/// Queries that pass through the gallery together, while each block is in cache.
const BATCH_ROWS: usize = 96;

/// A gallery's sketches, packed for the scan and grouped into blocks of nearby rows.
pub(crate) struct Index {
    arch: Arch,
    sketcher: Sketcher,
    blocks: Vec<Block>,
}

impl std::fmt::Debug for Index {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Index").finish_non_exhaustive()
    }
}

struct Block {
    rows: Vec<usize>,
    panels: Vec<f32>,
    bounds: Bounds,
    /// The largest half squared norm among the rows.
    largest_norm: f32,
}

impl Index {
    /// Nothing if measuring every pair exactly is quicker than preparing to avoid it.
    pub fn if_worthwhile(gallery: &Samples, queries: usize) -> Option<Self> {
        (gallery.rows() > 40 && queries > 8).then(|| Self::new(gallery, queries, kernels::arch()))
    }

    pub fn new(gallery: &Samples, queries: usize, arch: Arch) -> Self {
        let sketcher = Sketcher::new(gallery, queries);
        let (length, width) = (sketcher.length(), kernels::panel_width(arch));
        let arranged = Arranged::new(&sketcher, gallery, 16);
        let block = |rows: &[usize]| {
            let sketches = arranged.sketches(rows);
            let mut panels = vec![0.0; rows.len().next_multiple_of(width) * length];
            for (panel, sketches) in
                panels.chunks_mut(width * length).zip(sketches.chunks(width * length))
            {
                // Padding is so far away that it seldom reaches the sink.
                panel[..width].fill(-PASS_ALL / 4.0);
                let lanes = sketches.len() / length;
                let sketches = crate::linalg::as_rows(sketches, length);
                crate::linalg::as_rows_mut(panel, width)
                    .subcols_mut(0, lanes)
                    .copy_from(sketches.transpose());
            }
            let leads: Vec<Lead> =
                sketches.chunks_exact(length).map(|s| sketcher.lead(s)).collect();
            let largest_norm = sketches.iter().step_by(length).copied().fold(0.0, f32::max);
            Block { rows: rows.to_vec(), panels, bounds: Bounds::of(leads.iter()), largest_norm }
        };
        let blocks = arranged.order.par_chunks(BLOCK_ROWS).map(block).collect();
        Self { arch, sketcher, blocks }
    }

    pub(super) fn search(&self, search: &Search, context: &Context) -> Result<Neighbors> {
        let arranged = Arranged::new(&self.sketcher, search.queries, BATCH_ROWS / 16);
        let task = context.task("finding neighbours", search.queries.rows());
        let batch = |queries| {
            let found = self.search_batch(search, queries, &arranged.sketches(queries), context)?;
            task.advance(queries.len()).map(|()| (queries, found))
        };
        let batches: Result<Vec<_>> = arranged.order.par_chunks(BATCH_ROWS).map(batch).collect();
        Ok(Neighbors::merged(&batches?, |_, row| row))
    }

    fn search_batch(
        &self,
        search: &Search,
        queries: &[usize],
        sketches: &[f32],
        context: &Context,
    ) -> Result<Neighbors> {
        let sketcher = &self.sketcher;
        let each = || sketches.chunks_exact(sketcher.length());
        let leads: Vec<Lead> = each().map(|sketch| sketcher.lead(sketch)).collect();
        let lead_axes: [Vec<f32>; LEAD] =
            std::array::from_fn(|axis| leads.iter().map(|l| l[axis]).collect());
        let mut settler = Settler::new(search, queries, each().map(|s| s[0]).collect(), sketcher);

        // The nearest blocks come first, so that thresholds tighten early.
        let bounds = Bounds::of(leads.iter());
        let mut visits: Vec<(u32, &Block)> = self
            .blocks
            .iter()
            .map(|block| (bounds.separation(&block.bounds).to_bits(), block))
            .collect();
        visits.sort_unstable_by_key(|(separation, _)| *separation);

        let (mut gaps, mut active) = (vec![0.0; queries.len()], Vec::new());
        for (visit, (_, block)) in visits.into_iter().enumerate() {
            if visit % 256 == 255 {
                context.check()?;
            }
            settler.enter(&block.rows, block.largest_norm);
            vectorized!(block.bounds.squared_distances(&lead_axes, &mut gaps));
            let reachable = |&query: &usize| settler.may_reach(query, gaps[query]);
            active.clear();
            active.extend((0..queries.len()).filter(reachable));
            self.arch.dispatch(Screen {
                panels: &block.panels,
                queries: sketches,
                active: &active,
                checkpoints: &sketcher.checkpoints,
                sink: &mut settler,
            });
        }
        Ok(settler.finish())
    }
}

/// Samples in an order that keeps near ones together, where their sketches tell which those are.
struct Arranged<'a> {
    sketcher: &'a Sketcher,
    samples: &'a Samples<'a>,
    order: Vec<usize>,
    /// All sketches, if the order needed them.
    kept: Option<Vec<f32>>,
}

impl<'a> Arranged<'a> {
    fn new(sketcher: &'a Sketcher, samples: &'a Samples<'a>, leaf: usize) -> Self {
        let (rows, length) = (samples.rows(), sketcher.length());
        if !sketcher.leads_matter() || rows <= leaf {
            return Self { sketcher, samples, order: (0..rows).collect(), kept: None };
        }
        let mut all = vec![0.0; rows * length];
        all.par_chunks_mut(BLOCK_ROWS * length).enumerate().for_each(|(block, into)| {
            let first = block * BLOCK_ROWS;
            sketcher.sketch(samples, first..first + into.len() / length, into);
        });
        let leads: Vec<Lead> =
            all.chunks_exact(length).map(|sketch| sketcher.lead(sketch)).collect();
        Self { sketcher, samples, order: order::by_locality(&leads, leaf), kept: Some(all) }
    }

    fn sketches(&self, rows: &[usize]) -> Vec<f32> {
        let length = self.sketcher.length();
        let mut sketches = vec![0.0; rows.len() * length];
        match &self.kept {
            None => self.sketcher.sketch(self.samples, rows.iter().copied(), &mut sketches),
            Some(all) => {
                for (into, row) in sketches.chunks_exact_mut(length).zip(rows) {
                    into.copy_from_slice(&all[row * length..][..length]);
                }
            }
        }
        sketches
    }
}
