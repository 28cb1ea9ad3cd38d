use pulp::Arch;
use rayon::prelude::*;

use super::Neighbors;
use super::axes::Axes;
use super::block::Block;
use super::order::{self, Bounds, LEAD, Lead};
use super::search::Search;
use super::settler::Settler;
use super::sketch::Sketcher;
use crate::data::{Centred, ColumnStatistics};
use crate::error::Result;
use crate::kernels::{self, TILE_QUERIES, vectorized};
use crate::{Context, Samples};

/// Gallery rows that share a bounding box; fewer if they are too long to stay in cache together.
pub(super) const BLOCK_ROWS: usize = 128;
const BLOCK_WORDS: usize = 1 << 16;

/// The most queries that pass through the gallery together, while each block is in cache.
const BATCH_ROWS: usize = 32 * TILE_QUERIES;

/// A gallery's sketches, packed for the scan and grouped into blocks of nearby rows.
pub(crate) struct Index {
    pub(super) sketcher: Sketcher,
    pub(super) blocks: Vec<Block>,
}

impl std::fmt::Debug for Index {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Index").finish_non_exhaustive()
    }
}

impl Index {
    /// Nothing if measuring every pair exactly is quicker than preparing to avoid it.
    pub fn if_worthwhile(gallery: &Samples, queries: usize) -> Option<Self> {
        Self::is_worthwhile(gallery, queries).then(|| {
            Self::new(
                Centred::new(gallery, &ColumnStatistics::of(gallery)),
                queries,
                kernels::arch(),
            )
        })
    }

    /// For a gallery whose values may be unusable.
    pub fn checked(gallery: &Samples, queries: usize) -> Result<Self> {
        // Reading a few long rows is much of their search.
        if gallery.rows() < 2 * gallery.columns()
            && !Axes::may_pay(gallery, queries)
            && let Some(sketcher) = Sketcher::rough(gallery, 0..gallery.columns(), kernels::arch())
            && let index = Self::with(sketcher, gallery)
            && index.blocks.iter().all(|block| block.is_sound)
        {
            return Ok(index);
        }
        let statistics = ColumnStatistics::checked(gallery)?;
        Ok(Self::new(Centred::new(gallery, &statistics), queries, kernels::arch()))
    }

    pub fn is_worthwhile(gallery: &Samples, queries: usize) -> bool {
        gallery.rows() > 40.max(3000 / (gallery.columns() + 8)) && queries > 8
    }

    pub fn new(gallery: Centred, queries: usize, arch: Arch) -> Self {
        Self::with(Sketcher::new(gallery, queries, arch), gallery.samples)
    }

    fn with(sketcher: Sketcher, gallery: &Samples) -> Self {
        let (arranged, arch) = (Arranged::new(&sketcher, gallery, 16), sketcher.arch);
        let size = (BLOCK_WORDS / sketcher.length()).clamp(1, BLOCK_ROWS).next_power_of_two();
        let block =
            |rows: &[usize]| Block::new(rows, &sketcher, |rows, into| arranged.sketch(rows, into));
        let blocks =
            arranged.order.par_chunks(size.max(kernels::panel_width(arch))).map(block).collect();
        Self { sketcher, blocks }
    }

    pub(super) fn search(&self, search: &Search, context: &Context) -> Result<Neighbors> {
        let (arranged, rows) =
            (Arranged::new(&self.sketcher, search.queries, TILE_QUERIES), search.queries.rows());
        let task = context.task("finding neighbours", rows);
        let batch = |queries: &[usize]| {
            let mut sketches = vec![0.0; queries.len() * self.sketcher.length()];
            arranged.sketch(queries, &mut sketches);
            let found = self.search_batch(search, queries, &sketches, context)?;
            task.advance(queries.len()).map(|()| found)
        };
        // Few queries are shared evenly among the threads. The answers are exact in any batches.
        let batches = rows.div_ceil(BATCH_ROWS).next_multiple_of(rayon::current_num_threads());
        let size = rows.div_ceil(batches.max(1)).max(1).next_multiple_of(TILE_QUERIES);
        let found: Result<Vec<_>> = arranged.order.par_chunks(size).map(batch).collect();
        let batches = Vec::from_iter(arranged.order.chunks(size).zip(found?));
        Ok(Neighbors::merged(&batches, |_, row| row))
    }

    fn search_batch(
        &self,
        search: &Search,
        queries: &[usize],
        sketches: &[f32],
        context: &Context,
    ) -> Result<Neighbors> {
        let sketcher = &self.sketcher;
        let leads: Vec<Lead> =
            sketches.chunks_exact(sketcher.length()).map(|sketch| sketcher.lead(sketch)).collect();
        let lead_axes: [Vec<f32>; LEAD] =
            std::array::from_fn(|axis| leads.iter().map(|l| l[axis]).collect());
        let mut settler = Settler::new(search, queries, sketches, sketcher);

        // The nearest blocks come first, so that thresholds tighten early.
        let (bounds, mut visits) = (Bounds::of(leads.iter()), Vec::from_iter(&self.blocks));
        visits.sort_by_cached_key(|block| bounds.separation(&block.bounds).to_bits());

        let (mut gaps, mut active) = (vec![0.0; queries.len()], Vec::new());
        for (visit, block) in visits.into_iter().enumerate() {
            if visit % 256 == 255 {
                context.check()?;
            }
            settler.enter(block);
            vectorized!(block.bounds.squared_distances(&lead_axes, &mut gaps));
            let reachable = |&query: &usize| settler.may_reach(query, gaps[query]);
            active.clear();
            active.extend((0..queries.len()).filter(reachable));
            block.screen(sketcher, sketches, &active, &mut settler);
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
        let order = Vec::from_iter(0..rows);
        if !sketcher.leads_matter() || rows <= leaf {
            return Self { sketcher, samples, order, kept: None };
        }
        let mut all = vec![0.0; rows * length];
        let blocks = all.par_chunks_mut(BLOCK_ROWS * length).zip(order.par_chunks(BLOCK_ROWS));
        blocks.for_each(|(into, rows)| sketcher.sketch(samples, rows, into));
        let leads: Vec<Lead> =
            all.chunks_exact(length).map(|sketch| sketcher.lead(sketch)).collect();
        Self { sketcher, samples, order: order::by_locality(&leads, leaf), kept: Some(all) }
    }

    fn sketch(&self, rows: &[usize], into: &mut [f32]) {
        let Some(all) = &self.kept else { return self.sketcher.sketch(self.samples, rows, into) };
        let length = self.sketcher.length();
        for (row, into) in rows.iter().zip(into.chunks_exact_mut(length)) {
            into.copy_from_slice(&all[row * length..][..length]);
        }
    }
}
