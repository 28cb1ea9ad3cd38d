use std::borrow::Cow;

use super::block::Block;
use super::collector::Collector;
use super::sketch::{PASS_ALL, Sketcher};
use super::{Neighbors, Search};
use crate::kernels::{NORM, Sink};

/// Rows shorter than this cost less to measure at once than to put off.
const LONG_ROW: usize = 96;

/// Measures exactly what the screen lets through, for one batch of queries.
///
/// Most early candidates are displaced later. Where sketches bound distances from above too, those
/// bounds drive the search, and only the candidates that outlast it are measured.
pub(super) struct Settler<'a> {
    search: &'a Search<'a>,
    sketcher: &'a Sketcher,
    queries: Vec<Query<'a>>,
    /// The gallery rows of the block being screened, and their largest half squared norm.
    rows: &'a [usize],
    largest_norm: f32,
    /// The error of a squared distance for each unit of the two half squared norms: the slack
    /// taken off them, and as much again for rounding.
    error_rate: f32,
}

struct Query<'a> {
    row: usize,
    point: Cow<'a, [f64]>,
    collector: Collector,
    /// Half its squared norm and its squared threshold, in the sketches' units.
    norm: f32,
    threshold: f32,
    /// If measuring is put off: the candidates so far, each with its lower bound.
    pending: Option<Vec<(u32, f32)>>,
}

impl Query<'_> {
    fn offer(&mut self, row: usize, squared_distance: f64, scale: f64) {
        self.collector.offer(row, squared_distance);
        self.rescale_threshold(scale);
    }

    fn rescale_threshold(&mut self, scale: f64) {
        let scaled = (self.collector.threshold * scale * scale) as f32;
        self.threshold = (scaled * (1.0 + 4.0 * f32::EPSILON)).min(1e25) + 1e-30;
    }
}

impl<'a> Settler<'a> {
    pub fn new(
        search: &'a Search<'a>,
        rows: &[usize],
        sketches: &[f32],
        sketcher: &'a Sketcher,
    ) -> Self {
        let put_off = sketcher.is_complete() && search.gallery.columns() >= LONG_ROW;
        let query = |(&row, norm): (&usize, f32)| {
            let collector = Collector::new((search.want)(row));
            let pending = (put_off && norm > PASS_ALL).then(Vec::new);
            let point = if pending.is_some() { Cow::default() } else { search.queries.point(row) };
            let mut query = Query { row, point, collector, norm, threshold: 0.0, pending };
            query.rescale_threshold(sketcher.scale);
            query
        };
        let norms = sketches.chunks_exact(sketcher.length()).map(|sketch| sketch[NORM]);
        Self {
            search,
            sketcher,
            queries: rows.iter().zip(norms).map(query).collect(),
            rows: &[],
            largest_norm: 0.0,
            error_rate: 4.0 * sketcher.slack / (1.0 - sketcher.slack).max(1e-6),
        }
    }

    pub fn enter(&mut self, block: &'a Block) {
        (self.rows, self.largest_norm) = (&block.rows, block.largest_norm);
    }

    /// Whether a query may want a row of this block, given the squared gap between their sketches.
    pub fn may_reach(&self, query: usize, gap: f32) -> bool {
        gap <= self.queries[query].threshold + self.error(query)
    }

    pub fn finish(self) -> Neighbors {
        let mut found = Neighbors::new();
        for Query { row, mut collector, threshold, pending, .. } in self.queries {
            if let Some(pending) = pending {
                collector = Collector::new((self.search.want)(row));
                let outlasts = |(other, lower)| (lower <= threshold).then_some(other);
                let others: Vec<u32> = pending.into_iter().filter_map(outlasts).collect();
                let (point, mut distances) =
                    (self.search.queries.point(row), vec![0.0; others.len()]);
                self.search.gallery.squared_distances(&others, &point, &mut distances);
                for (other, distance) in others.into_iter().zip(distances) {
                    collector.offer(other as usize, distance);
                }
            }
            found.push(collector.finish());
        }
        found
    }

    /// How far a squared distance to a row of this block can lie above its lower bound, if the
    /// sketches are complete.
    fn error(&self, query: usize) -> f32 {
        self.error_rate * (self.queries[query].norm.abs() + self.largest_norm) + 1e-29
    }
}

impl Sink for Settler<'_> {
    #[inline(always)]
    fn limit(&self, query: usize) -> f32 {
        self.queries[query].norm - 0.5 * self.queries[query].threshold
    }

    #[inline(never)]
    fn offer(&mut self, number: usize, position: usize, score: f32) {
        let Some(&row) = self
            .rows
            .get(position)
            .filter(|&&row| self.search.allows(self.queries[number].row, row))
        else {
            return;
        };
        let (error, scale, query) =
            (self.error(number), self.sketcher.scale, &mut self.queries[number]);
        let bound = match &mut query.pending {
            Some(pending) => {
                let lower = 2.0 * (query.norm - score);
                pending.push((row as u32, lower));
                f64::from((lower + error).max(0.0)) / (scale * scale)
            }
            None => self.search.gallery.squared_distance(row, &query.point),
        };
        query.offer(row, bound, scale);
    }
}
