//! Scatters of stored graphs and of whole classes.

use super::accumulate::{products, squares};
use super::{Frame, Scatter};
use crate::error::Result;
use crate::graph::Graph;

/// Z'(D - W)Z, the weighted scatter of a symmetric graph's edges.
pub(crate) fn edges(data: &Frame, graph: &Graph) -> Result<Scatter> {
    products(data.centred, data.context, |row, sum| add_offsets(data, graph, row, -1.0, sum))
}

/// Z'WZ of a symmetric graph.
pub(crate) fn adjacency(data: &Frame, graph: &Graph) -> Result<Scatter> {
    let centred = data.centred;
    products(centred, data.context, |row, sum| {
        for (other, weight) in graph.links(row) {
            centred.add_about(other, &centred.statistics.mean, weight, sum);
        }
    })
}

/// Z'DZ, with the given diagonal of D.
pub(crate) fn degrees(data: &Frame, degrees: &[f64]) -> Result<Scatter> {
    let centred = data.centred;
    products(centred, data.context, |row, sum| {
        centred.add_about(row, &centred.statistics.mean, degrees[row], sum);
    })
}

/// The scatter of each sample about the weighted sum of those that it links to.
/// A sample's weights sum to 1; one without links adds nothing.
pub(crate) fn residuals(data: &Frame, graph: &Graph) -> Result<Scatter> {
    squares(data.centred, data.context, |row, residual: &mut [f64]| {
        residual.fill(0.0);
        add_offsets(data, graph, row, 1.0, residual);
    })
}

/// The scatter of each sample about the mean of those that it links to.
pub(crate) fn about_means(data: &Frame, graph: &Graph) -> Result<Scatter> {
    residuals(data, &graph.reweighted(|row, _, _| Some(1.0 / graph.links(row).len() as f64)))
}

/// The sum of the classes' own scatters, each times its size: the edges of the complete kin graph.
pub(crate) fn within_classes(data: &Frame) -> Result<Scatter> {
    let (centred, labels) = (data.centred, data.labels()?);
    let means: Vec<_> = labels.members().iter().map(|rows| centred.mean_of(rows)).collect();
    squares(centred, data.context, |row, into| {
        let weight = (labels.kin(row).len() as f64).sqrt();
        centred.combine(row, &means[labels.codes()[row] as usize], weight, into, |_, term| term);
    })
}

/// Adds `sign`·Σ w·(linked sample - this sample).
fn add_offsets(data: &Frame, graph: &Graph, row: usize, sign: f64, sum: &mut [f64]) {
    let own = data.centred.samples.point(row);
    for (other, weight) in graph.links(row) {
        data.centred.add_about(other, &own, sign * weight, sum);
    }
}
