use pulp::Arch;
use rayon::prelude::*;

use super::Neighbors;
use super::order::{self, Bounds, LEAD, Lead};
use super::search::Search;
use super::settler::Settler;
use super::sketch::{PASS_ALL, Sketcher};
use crate::error::Result;
use crate::kernels::{self, Screen, vectorized};
use crate::{Context, Samples, linalg};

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

impl Block {
    fn new(rows: &[usize], sketches: &[f32], sketcher: &Sketcher, arch: Arch) -> Self {
        let (length, width) = (sketcher.length(), kernels::panel_width(arch));
        let mut panels = vec![0.0; rows.len().next_multiple_of(width) * length];
        for (panel, sketches) in
            panels.chunks_mut(width * length).zip(sketches.chunks(width * length))
        {
            // Padding is so far away that it seldom reaches the sink.
            panel[..width].fill(-PASS_ALL / 4.0);
            let sketches = linalg::as_rows(sketches, length);
            linalg::as_rows_mut(panel, width)
                .subcols_mut(0, sketches.nrows())
                .copy_from(sketches.transpose());
        }
        let leads: Vec<Lead> =
            sketches.chunks_exact(length).map(|sketch| sketcher.lead(sketch)).collect();
        let largest_norm = sketches.iter().step_by(length).copied().fold(0.0, f32::max);
        Self { rows: rows.to_vec(), panels, bounds: Bounds::of(leads.iter()), largest_norm }
    }
}

impl Index {
    /// Nothing if measuring every pair exactly is quicker than preparing to avoid it.
    pub fn if_worthwhile(gallery: &Samples, queries: usize) -> Option<Self> {
        (gallery.rows() > 40 && queries > 8).then(|| Self::new(gallery, queries, kernels::arch()))
    }

    pub fn new(gallery: &Samples, queries: usize, arch: Arch) -> Self {
        let sketcher = Sketcher::new(gallery, queries);
        let arranged = Arranged::new(&sketcher, gallery, 16);
        let block = |rows: &[usize]| Block::new(rows, &arranged.sketches(rows), &sketcher, arch);
        let blocks = arranged.order.par_chunks(BLOCK_ROWS).map(block).collect();
        Self { arch, sketcher, blocks }
    }

    /// With a block for each cell of rows.
    pub(super) fn of_cells(gallery: &Samples, cells: &[Vec<usize>]) -> Self {
        let (sketcher, arch) = (Sketcher::new(gallery, gallery.rows()), kernels::arch());
        let block = |rows: &Vec<usize>| {
            Block::new(rows, &sketcher.sketches(gallery, rows), &sketcher, arch)
        };
        Self { arch, blocks: cells.par_iter().map(block).collect(), sketcher }
    }

    /// Searches only the given cells, in that order.
    pub(super) fn search_cells(
        &self,
        search: &Search,
        queries: &[usize],
        cells: &[u32],
        context: &Context,
    ) -> Result<Neighbors> {
        let blocks = cells.iter().map(|&cell| &self.blocks[cell as usize]).collect();
        self.search_batch(
            search,
            queries,
            &self.sketcher.sketches(search.queries, queries),
            Some(blocks),
            context,
        )
    }

    pub(super) fn search(&self, search: &Search, context: &Context) -> Result<Neighbors> {
        let arranged = Arranged::new(&self.sketcher, search.queries, BATCH_ROWS / 16);
        let task = context.task("finding neighbours", search.queries.rows());
        let batch = |queries| {
            let found =
                self.search_batch(search, queries, &arranged.sketches(queries), None, context)?;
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
        blocks: Option<Vec<&Block>>,
        context: &Context,
    ) -> Result<Neighbors> {
        let sketcher = &self.sketcher;
        let each = || sketches.chunks_exact(sketcher.length());
        let leads: Vec<Lead> = each().map(|sketch| sketcher.lead(sketch)).collect();
        let lead_axes: [Vec<f32>; LEAD] =
            std::array::from_fn(|axis| leads.iter().map(|l| l[axis]).collect());
        let mut settler = Settler::new(search, queries, each().map(|s| s[0]).collect(), sketcher);

        // The nearest blocks come first, so that thresholds tighten early.
        let visits = blocks.unwrap_or_else(|| {
            let (bounds, mut all) =
                (Bounds::of(leads.iter()), self.blocks.iter().collect::<Vec<_>>());
            all.sort_by_cached_key(|block| bounds.separation(&block.bounds).to_bits());
            all
        });

        let (mut gaps, mut active) = (vec![0.0; queries.len()], Vec::new());
        for (visit, block) in visits.into_iter().enumerate() {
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
        let Some(all) = &self.kept else { return self.sketcher.sketches(self.samples, rows) };
        let length = self.sketcher.length();
        rows.iter().map(|row| &all[row * length..][..length]).collect::<Vec<_>>().concat()
    }
}
