use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};

use super::{Transform, arrays, floats};
use crate::error::Result;
use crate::graph::reconstruction_weights;
use crate::neighbors::{Index, Search, Want};
use crate::{Context, Samples, kernels, parallel};

/// Places a sample among embedded anchors, with the weights that rebuild it from its `k` nearest.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Placement {
    k: usize,
    #[serde(skip)]
    anchors: Samples<'static>,
    #[serde(skip)]
    places: Samples<'static>,
    #[serde(skip)]
    index: Arc<OnceLock<Option<Index>>>,
}

impl Placement {
    pub fn new(k: usize, anchors: Samples<'static>, places: Samples<'static>) -> Self {
        Self { k, anchors, places, index: Arc::default() }
    }
}

impl Transform for Placement {
    fn widths(&self) -> Option<(usize, usize)> {
        let outputs = self.places.columns();
        let fits = self.k > 0 && floats(&self.places).len() == self.anchors.rows() * outputs;
        fits.then_some((self.anchors.columns(), outputs))
    }

    fn apply(&self, block: &Samples, into: &mut [f64]) -> Result<()> {
        let anchors = &self.anchors;
        let index =
            parallel::cached(&self.index, || Ok(Index::if_worthwhile(anchors, anchors.rows())))?;
        let found = Search::new(anchors, block, &|_| Want::nearest(self.k))
            .run_with(index.as_ref(), &Context::default())?;
        for (row, place) in into.chunks_exact_mut(self.places.columns()).enumerate() {
            let nearest: Vec<usize> = found.list(row).map(|(anchor, _)| anchor).collect();
            place.fill(0.0);
            for (weight, &anchor) in
                reconstruction_weights(anchors, &nearest, &block.row(row)).iter().zip(&nearest)
            {
                kernels::add_scaled(
                    place,
                    *weight,
                    self.places.row_of(floats(&self.places), anchor),
                );
            }
        }
        Ok(())
    }

    arrays!(anchors, places);
}
