//! Measures every pair: the quickest way through a small gallery, or for a few queries.

use rayon::prelude::*;

use super::want::{Entry, Want};
use super::{Neighbors, Search};
use crate::kernels::{self, vectorized};
use crate::{Samples, linalg, parallel};

/// Rows of a gallery are dealt into this many groups, whose nearest members bound a short list.
const GROUPS: usize = 16;

pub(super) fn search(search: &Search) -> Neighbors {
    let (gallery, queries) = (search.gallery, search.queries.rows());
    // Rows too short for a vector are measured side by side, which sums in the same order.
    let by_column = (gallery.columns() < kernels::LANES && queries > 8)
        .then(|| linalg::as_rows(&gallery.to_f64(), gallery.columns()).to_owned());
    let all = Vec::from_iter(0..gallery.rows() as u32);
    let part = |queries: std::ops::Range<usize>| {
        let (mut point, mut distances) = (vec![0.0; gallery.columns()], vec![0.0; gallery.rows()]);
        let (mut found, mut list) = (Neighbors::new(), Vec::new());
        for query in queries {
            search.queries.read_row(query, &mut point);
            if let Some(columns) = &by_column {
                distances.fill(0.0);
                vectorized!(for (column, own) in point.iter().enumerate() {
                    let pairs = distances.iter_mut().zip(columns.col_as_slice(column));
                    pairs.for_each(|(sum, value)| *sum += (value - own) * (value - own));
                });
            } else {
                gallery.squared_distances(&all, &point, &mut distances);
            }
            search.rule_out(query, &mut distances);
            select(&distances, (search.want)(query), &mut list);
            found.push(list.iter().map(|entry| entry.get()));
        }
        found
    };
    let grain = grain(gallery);
    if queries <= grain {
        return part(0..queries);
    }
    let parts: Vec<_> = parallel::blocks(0..queries, grain).collect();
    Neighbors::concatenated(parts.into_par_iter().map(part).collect::<Vec<_>>())
}

/// The queries that are worth handing to a thread.
pub(super) fn grain(gallery: &Samples) -> usize {
    (1 << 18) / (gallery.rows() * (gallery.columns() + 30) + 1) + 1
}

/// A distance that the nearest `count` do not exceed.
#[inline(always)]
fn bound(distances: &[f64], count: usize) -> f64 {
    let least = |a: f64, b: f64| if a < b { a } else { b };
    let mut nearest = [f64::MAX; GROUPS];
    for chunk in distances.as_chunks::<GROUPS>().0 {
        for group in 0..GROUPS {
            nearest[group] = least(chunk[group], nearest[group]);
        }
    }
    // Opaque, or the compiler narrows the loop above to suit what follows.
    let (nearest, mut ranks) = (std::hint::black_box(nearest), [0; GROUPS]);
    for other in nearest {
        for group in 0..GROUPS {
            ranks[group] += usize::from(other <= nearest[group]);
        }
    }
    let far_enough = |group: usize| if ranks[group] >= count { nearest[group] } else { f64::MAX };
    (0..GROUPS).map(far_enough).fold(f64::MAX, least)
}

/// Leaves the wanted entries in `list`, nearest first. An infinite distance is never wanted.
fn select(distances: &[f64], want: Want, list: &mut Vec<Entry>) {
    let bound = vectorized!(bound(distances, want.most));
    list.clear();
    vectorized!(for (number, chunk) in distances.chunks(64).enumerate() {
        let mark = |marks, (place, &distance)| marks | u64::from(distance <= bound) << place;
        let mut marks = chunk.iter().enumerate().fold(0, mark);
        while marks != 0 {
            let row = 64 * number + marks.trailing_zeros() as usize;
            list.push(Entry::new((row, distances[row])));
            marks &= marks - 1;
        }
    });
    want.select(list);
}
