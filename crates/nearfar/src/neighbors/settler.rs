use std::borrow::Cow;

use super::block::Block;
use super::contenders::Contenders;
use super::sketch::{PASS_ALL, Sketcher};
use super::{Neighbors, Search};
use crate::kernels::{NORM, Sink};

/// Measures exactly what the screen lets through, for one batch of queries.
pub(super) struct Settler<'a> {
    search: &'a Search<'a>,
    sketcher: &'a Sketcher,
    queries: Vec<Query<'a>>,
    /// The gallery rows of the block being screened, and their largest half squared norm.
    rows: &'a [usize],
    largest_norm: f32,
}

struct Query<'a> {
    row: usize,
    /// Its values, if sketches do not bound its distances from above, so that measuring cannot wait.
    point: Option<Cow<'a, [f64]>>,
    /// Half its squared norm, in the sketches' units.
    norm: f32,
    contenders: Contenders,
}

impl Query<'_> {
    fn settle(&mut self, search: &Search) -> impl Iterator<Item = (usize, f64)> {
        let point = self.point.as_deref().map_or_else(|| search.queries.point(self.row), Cow::from);
        self.contenders.settle(search.gallery, &point).iter().map(|entry| entry.get())
    }
}

impl<'a> Settler<'a> {
    pub fn new(
        search: &'a Search<'a>,
        rows: &[usize],
        sketches: &[f32],
        sketcher: &'a Sketcher,
    ) -> Self {
        let query = |(&row, norm): (&usize, f32)| Query {
            row,
            point: (!sketcher.is_complete() || norm <= PASS_ALL).then(|| search.queries.point(row)),
            norm,
            contenders: Contenders::new((search.want)(row), sketcher.scale * sketcher.scale),
        };
        let norms = sketches.chunks_exact(sketcher.length()).map(|sketch| sketch[NORM]);
        Self {
            search,
            sketcher,
            queries: rows.iter().zip(norms).map(query).collect(),
            rows: &[],
            largest_norm: 0.0,
        }
    }

    pub fn enter(&mut self, block: &'a Block) {
        (self.rows, self.largest_norm) = (&block.rows, block.largest_norm);
    }

    /// Whether a query may want a row of this block, given the squared gap between their sketches.
    pub fn may_reach(&self, query: usize, gap: f32) -> bool {
        gap <= self.queries[query].contenders.threshold + self.error(query)
    }

    pub fn finish(self) -> Neighbors {
        let mut found = Neighbors::new();
        self.queries.into_iter().for_each(|mut query| found.push(query.settle(self.search)));
        found
    }

    fn error(&self, query: usize) -> f32 {
        self.sketcher.error(self.queries[query].norm, self.largest_norm)
    }
}

impl Sink for Settler<'_> {
    #[inline(always)]
    fn limit(&self, query: usize) -> f32 {
        self.queries[query].norm - 0.5 * self.queries[query].contenders.threshold
    }

    #[inline(never)]
    fn offer(&mut self, number: usize, position: usize, score: f32) {
        let (error, search, query) = (self.error(number), self.search, &mut self.queries[number]);
        let Some(&row) = self.rows.get(position).filter(|&&row| search.allows(query.row, row))
        else {
            return;
        };
        match &query.point {
            Some(point) => {
                query.contenders.add_measured(row, search.gallery.squared_distance(row, point));
            }
            None => {
                let lower = 2.0 * (query.norm - score);
                query.contenders.add_bounded(row, lower, lower + error);
            }
        }
        if query.contenders.are_crowded() {
            _ = query.settle(search);
        }
    }
}
