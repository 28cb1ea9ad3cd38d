use super::prelude::*;
use crate::graph::Graph;
use crate::neighbors::{self, Want};
use crate::stages::{POSITIVE, choice};

/// The links that a radius may make, so that memory stays bounded.
const MOST_LINKS: usize = 1 << 25;

choice! {
    pub enum Weights { Binary = "binary", Heat = "heat" }
}

impl Weights {
    pub(super) fn apply(self, graph: Graph, width: Option<f64>, data: &Frame) -> Graph {
        if self == Self::Heat { graph.heat(data.compact.samples, width) } else { graph }
    }
}

parameters! {
    /// Locality preserving projections (He and Niyogi, 2003): neighbours stay together. It needs no labels.
    pub struct Lpp {
        /// Neighbours of each sample.
        k: usize = 5, in 1.., search [2, 5, 10];
        /// Link all samples within this distance, in place of k.
        radius: Option<f64> = None, in POSITIVE;
        /// binary gives each link the weight 1, and heat exp(-d²/width).
        weights: Weights = Weights::Binary;
        /// Width of the heat kernel. auto is the mean squared length of a link.
        width: Option<f64> = None, in POSITIVE;
    }
}

impl Spectral for Lpp {
    fn problem(&self, data: &Frame) -> Result<Problem> {
        let graph = match self.radius {
            Some(radius) => within(radius, data)?,
            None => data.neighbors(self.k, Among::All)?,
        };
        preserving(&self.weights.apply(graph.symmetrized(), self.width, data), data)
    }

    fn traits(&self) -> Traits {
        Traits::UNSUPERVISED_RATIO
    }
}

/// The directions along which linked samples lie closest.
pub(super) fn preserving(graph: &Graph, data: &Frame) -> Result<Problem> {
    Ok(Problem::ratio(
        scatter::adjacency(data, graph)?,
        scatter::degrees(data, &graph.degrees())?,
        Scaling::Unit,
    ))
}

fn within(radius: f64, data: &Frame) -> Result<Graph> {
    use crate::error::ensure;
    let most = MOST_LINKS / data.rows();
    let want = |_| Want::within(radius * radius, most + 1);
    let found = neighbors::among(data.samples, None, Among::All, &want, data.context)?;
    let longest = (0..data.rows()).map(|row| found.rows(row).len()).max().unwrap_or(0);
    ensure!(longest > 0, Data, "no two samples lie within the radius {radius}. Raise it");
    ensure!(
        longest <= most,
        Data,
        "the radius {radius} gives a sample over {most} neighbours. Lower it"
    );
    Ok(Graph::of_neighbors(&found, most))
}
