//! Each class's closest pairs with the other classes.

use super::{Neighbors, Want};
use crate::Labels;
use crate::error::Result;

/// When the search is approximate, a sample is in at most this many of its class's pairs.
const ROUGH_LIST: usize = 10;

/// Finds for each sample the rivals that it wants.
pub(crate) type FindRivals<'a> = &'a dyn Fn(&(dyn Fn(usize) -> Want + Sync)) -> Result<Neighbors>;

/// For each sample, its rivals in the `pairs` shortest pairs of its class.
///
/// A few rivals for each sample bound the length of its class's pairs; only samples whose list ends
/// inside that bound are searched again, unless the first search was approximate.
pub(crate) fn border(
    labels: &Labels,
    pairs: usize,
    roughly: bool,
    find: FindRivals,
) -> Result<Neighbors> {
    let enough = pairs.div_ceil(labels.rows() / labels.classes()).saturating_add(1);
    let first = find(&|_| Want::nearest(if roughly { enough.max(ROUGH_LIST) } else { enough }))?;
    if first.recall.is_some() {
        return Ok(shortest_pairs(&first, labels, pairs));
    }
    let bound = |rows: &Vec<usize>| {
        shortest(rows, &first, pairs).get(pairs - 1).map_or(f64::INFINITY, |pair| pair.0)
    };
    let bounds: Vec<f64> = labels.members().iter().map(bound).collect();
    let bound = |row: usize| bounds[labels.codes()[row] as usize];
    let unfinished = |row: usize| first.reach(row) <= bound(row);
    let second = find(&|row| Want::within(bound(row), if unfinished(row) { pairs } else { 0 }))?;
    let mut found = Neighbors::from_fn(labels.rows(), |row| {
        if unfinished(row) { &second } else { &first }.list(row)
    });
    found.recall = second.recall;
    Ok(shortest_pairs(&found, labels, pairs))
}

/// The lists, cut down to the `pairs` shortest of each class.
pub(crate) fn shortest_pairs(found: &Neighbors, labels: &Labels, pairs: usize) -> Neighbors {
    let mut lengths = vec![0; labels.rows()];
    for rows in labels.members() {
        shortest(rows, found, pairs).into_iter().for_each(|(_, row)| lengths[row] += 1);
    }
    let mut kept = Neighbors::from_fn(labels.rows(), |row| found.list(row).take(lengths[row]));
    kept.recall = found.recall;
    kept
}

/// The squared lengths of the shortest pairs that start at these rows, each with its row.
fn shortest(rows: &[usize], found: &Neighbors, count: usize) -> Vec<(f64, usize)> {
    let pairs = rows.iter().flat_map(|&row| found.list(row).map(move |(_, length)| (length, row)));
    let mut pairs: Vec<_> = pairs.collect();
    pairs.sort_unstable_by_key(|&(length, row)| (length.to_bits(), row));
    pairs.truncate(count);
    pairs
}
