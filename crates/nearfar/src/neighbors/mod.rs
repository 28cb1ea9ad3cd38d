//! Exact nearest neighbours.
//!
//! Low-precision bounds rule most pairs out; every pair that remains is measured in double
//! precision on the original values, and equal distances go to the lower row.

mod approximate;
mod axes;
mod block;
mod border;
mod cells;
mod contenders;
mod exhaustive;
mod index;
mod lists;
mod order;
mod plan;
mod prefix;
mod search;
mod settler;
mod shortlist;
mod sketch;
mod slabs;
mod want;

pub(crate) use border::{FindRivals, border, shortest_pairs};
pub(crate) use index::Index;
pub use lists::Neighbors;
pub(crate) use prefix::{Vote, votes_by_dimension};
pub(crate) use search::{Among, Search, among, among_at_scale};
pub(crate) use want::Want;

use crate::error::{Error, Result, ensure};
use crate::{Context, Samples};

/// The `k` gallery rows nearest to each query by Euclidean distance, nearest first.
pub fn neighbors(
    gallery: &Samples,
    queries: &Samples,
    k: usize,
    context: &Context,
) -> Result<Neighbors> {
    check_shapes(gallery, queries, k)?;
    if let Some(found) = slabs::search(&Search::new(gallery, queries, &|_| Want::nearest(k))) {
        return Ok(found);
    }
    NeighborIndex::for_queries(gallery.view(), queries.rows())?.search(queries, k, context)
}

/// A gallery prepared for many searches.
pub struct NeighborIndex<'a> {
    gallery: Samples<'a>,
    index: Option<Index>,
}

impl<'a> NeighborIndex<'a> {
    /// Prepares a gallery.
    pub fn new(gallery: Samples<'a>) -> Result<Self> {
        let queries = gallery.rows();
        Self::for_queries(gallery, queries)
    }

    /// Whether [`neighbors`] takes only microseconds for so few queries, and starts no parallel work.
    pub fn is_trifling(gallery: &Samples, queries: usize) -> bool {
        !Index::is_worthwhile(gallery, queries) && queries.max(1) < exhaustive::grain(gallery)
    }

    fn for_queries(gallery: Samples<'a>, queries: usize) -> Result<Self> {
        let named = |error: Error| error.within("gallery");
        if !Index::is_worthwhile(&gallery, queries) {
            gallery.check_values().map_err(named)?;
            return Ok(Self { gallery, index: None });
        }
        let index = Index::checked(&gallery, queries).map_err(named)?;
        Ok(Self { gallery, index: Some(index) })
    }

    /// The `k` gallery rows nearest to each query by Euclidean distance, nearest first.
    pub fn search(&self, queries: &Samples, k: usize, context: &Context) -> Result<Neighbors> {
        check_shapes(&self.gallery, queries, k)?;
        queries.check_values().map_err(|error| error.within("queries"))?;
        Search::new(&self.gallery, queries, &|_| Want::nearest(k))
            .run_with(self.index.as_ref(), context)
    }
}

fn check_shapes(gallery: &Samples, queries: &Samples, k: usize) -> Result<()> {
    let (rows, ours, theirs) = (gallery.rows(), gallery.columns(), queries.columns());
    ensure!(ours == theirs, Data, "the gallery has {ours} features, but the queries have {theirs}");
    ensure!(
        (1..=rows).contains(&k),
        Usage,
        "k is {k}, but must be from 1 to the gallery's {rows} rows"
    );
    Ok(())
}
