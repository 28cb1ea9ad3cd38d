use faer::Mat;

use super::{UNLABELLED_DIMENSION, check_components, note_shortfall};
use crate::error::{Result, ensure};
use crate::graph::Graph;
use crate::linalg::Eigen;
use crate::maps::{Linear, Placement};
use crate::neighbors::Among;
use crate::stages::{Fitted, Method, Training, parameters};
use crate::{Context, Samples};

/// The eigenproblem has a row and a column for each anchor, so their number is bounded.
const MOST_ANCHORS: usize = 2500;

parameters! {
    /// Locally linear embedding (Roweis and Saul, 2000): a nonlinear embedding without labels.
    ///
    /// A new sample is placed with the weights that rebuild it from its neighbours. Beyond 2,500
    /// rows, a seeded sample of that size is embedded and the other rows are placed likewise.
    pub struct Lle {
        /// Neighbours that rebuild each sample.
        k: usize = 5, in 1.., search [3, 5, 10];
        /// Dimensions to keep. auto is 16, or one less than the classes if that is more.
        n_components: Option<usize> = None, in 1..;
    }
}

impl Method for Lle {
    fn fit(&self, data: &Training, context: &Context) -> Result<Fitted> {
        check_components(self.n_components, data)?;
        ensure!(data.rows() > 1, Data, "there is only 1 sample, and at least 2 are needed");
        if data.rows() > MOST_ANCHORS {
            let mut rows = data.shuffled(context);
            rows.truncate(MOST_ANCHORS);
            let mut fitted = self.fit(&data.select(&rows), context)?;
            fitted
                .notes
                .push(format!("embedded a sample of {} rows, and placed the rest", rows.len()));
            return Ok(fitted);
        }
        let found = data.neighbors.at_least(self.k, Among::All, &data.samples, None, context)?;
        let graph = Graph::of_neighbors(&found, self.k).reconstructing(&data.samples);

        let classes = data.labels().map_or(1, |labels| labels.classes());
        let default =
            UNLABELLED_DIMENSION.max(classes - 1).min(data.statistics().varying().len().max(1));
        let count = self.n_components.unwrap_or(default).min(data.rows() - 1);
        let (values, places) = Eigen::top(negated_cost(&graph), count, context)?;

        let places = Linear::oriented(&vec![0.0; data.rows()], places.as_ref());
        let anchors = data.samples.view().into_owned();
        let mut fitted =
            Fitted::of(Placement::new(self.k, anchors, Samples::from_matrix(places.directions())));
        fitted.eigenvalues = values.iter().map(|value| -value).collect();
        note_shortfall(self.n_components, count, &mut fitted);
        Ok(fitted)
    }
}

/// -(I - W)'(I - W), with the constant vector, which costs nothing, pushed to the very bottom.
fn negated_cost(graph: &Graph) -> Mat<f64> {
    let rows = graph.rows();
    let mut matrix = Mat::<f64>::zeros(rows, rows);
    for row in 0..rows {
        let residual: Vec<(usize, f64)> = graph.links(row).chain([(row, -1.0)]).collect();
        for &(j, right) in &residual {
            residual.iter().for_each(|&(i, left)| matrix[(i, j)] -= left * right);
        }
    }
    let push = 2.0 * matrix.norm_l2() / rows as f64;
    matrix - Mat::full(rows, rows, push)
}
