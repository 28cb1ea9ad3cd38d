//! A few very long rows, a slab of their columns at a time.
//!
//! Storing such a gallery's sketches would cost more than the search. A squared distance is the
//! sum of its slabs', and so are its bounds, so each slab is sketched, screened and dropped while
//! it is in cache.

use std::ops::Range;

use rayon::prelude::*;

use super::block::Block;
use super::sketch::{PASS_ALL, Sketcher};
use super::want::Entry;
use super::{Index, Neighbors, Search};
use crate::kernels::{self, NORM, Sink, WIDEST_PANEL};
use crate::parallel;

const SLAB_COLUMNS: usize = 2048;
const MOST_QUERIES: usize = 256;
const MOST_PAIRS: usize = 1 << 18;

/// Nothing if the search is not of this shape, or if a value may be unusable.
pub(super) fn search(search: &Search) -> Option<Neighbors> {
    let (gallery, queries) = (search.gallery, search.queries.rows());
    let (rows, columns) = (gallery.rows(), gallery.columns());
    let are_few = queries <= MOST_QUERIES && rows * queries <= MOST_PAIRS;
    if columns < 2 * SLAB_COLUMNS || !are_few || !Index::is_worthwhile(gallery, queries) {
        return None;
    }
    let share = columns.div_ceil(rayon::current_num_threads()).max(SLAB_COLUMNS / 2);
    let sum_share = |share: Range<usize>| {
        let mut bounds = vec![(0.0, 0.0); queries * rows];
        let width = share.len().div_ceil(share.len().div_ceil(SLAB_COLUMNS));
        parallel::blocks(share, width).try_for_each(|slab| add(search, slab, &mut bounds))?;
        Some(bounds)
    };
    let shares = Vec::from_iter(parallel::blocks(0..columns, share));
    let shares: Vec<_> = shares.into_par_iter().map(sum_share).collect::<Option<_>>()?;

    let settle = |query: usize| {
        let sum = |row: usize| {
            let parts = shares.iter().map(|bounds| bounds[query * rows + row]);
            (row, parts.fold((0.0, 0.0), |sum, part| (sum.0 + part.0, sum.1 + part.1)))
        };
        let (want, allowed) = ((search.want)(query), |&row: &usize| search.allows(query, row));
        let bounds = Vec::from_iter((0..rows).filter(allowed).map(sum));
        let mut list = bounds.iter().map(|&(row, (_, upper))| Entry::new((row, upper))).collect();
        want.select(&mut list);
        let threshold = want.threshold(&list);
        let near = bounds.iter().filter(|(_, (lower, _))| *lower <= threshold);
        let near = Vec::from_iter(near.map(|&(row, _)| row as u32));
        list = Entry::measure(gallery, &near, &search.queries.point(query)).collect();
        want.select(&mut list);
        list
    };
    let lists: Vec<_> = (0..queries).into_par_iter().map(settle).collect();
    Some(Neighbors::from_fn(queries, |query| lists[query].iter().map(|entry| entry.get())))
}

/// Adds one slab's lower and upper bound to each pair's.
fn add(search: &Search, slab: Range<usize>, bounds: &mut [(f64, f64)]) -> Option<()> {
    let sketcher = Sketcher::rough(search.gallery, slab, kernels::arch())?;
    let queries = Vec::from_iter(0..search.queries.rows());
    let sketches = sketcher.sketches(search.queries, &queries);
    let norms = sketches.iter().skip(NORM).step_by(sketcher.length());
    let norms: Vec<f32> = norms.map(|&n| (n > PASS_ALL).then_some(n)).collect::<Option<_>>()?;
    let (rows, unit) = (Vec::from_iter(0..search.gallery.rows()), sketcher.scale.powi(-2));
    for members in rows.chunks(kernels::panel_width(sketcher.arch)) {
        let sketch = |rows: &[usize], into: &mut [f32]| sketcher.sketch(search.gallery, rows, into);
        let block = Some(Block::new(members, &sketcher, sketch)).filter(|block| block.is_sound)?;
        let mut scores = Scores(vec![[0.0; WIDEST_PANEL]; queries.len()]);
        block.screen(&sketcher, &sketches, &queries, &mut scores);
        for ((bounds, scores), &norm) in bounds.chunks_mut(rows.len()).zip(scores.0).zip(&norms) {
            let error = sketcher.error(norm, block.largest_norm);
            for (bound, score) in bounds[members[0]..][..members.len()].iter_mut().zip(scores) {
                let lower = 2.0 * (norm - score);
                bound.0 += unit * f64::from(lower);
                bound.1 += unit * f64::from((lower + error).max(0.0));
            }
        }
    }
    Some(())
}

/// Each query's score for every row of one panel.
struct Scores(Vec<[f32; WIDEST_PANEL]>);

impl Sink for Scores {
    #[inline(always)]
    fn limit(&self, _: usize) -> f32 {
        f32::MIN
    }

    #[inline(always)]
    fn offer(&mut self, query: usize, position: usize, score: f32) {
        self.0[query][position] = score;
    }
}
