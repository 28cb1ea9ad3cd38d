use super::lpp::Weights;
use super::prelude::*;
use crate::stages::POSITIVE;

parameters! {
    /// Local discriminant embedding (Chen, Chang and Liu, 2005): near rivals apart, near kin together.
    pub struct Lde {
        /// Kin that each sample is linked to.
        k_within: usize = 5, in 1.., search [2, 5, 10];
        /// Rivals that each sample is linked to.
        k_between: usize = 10, in 1.., search [3, 10, 30];
        /// binary gives each link the weight 1, and heat exp(-d²/width).
        weights: Weights = Weights::Binary;
        /// Width of the heat kernel. auto is the mean squared length of a link in each graph.
        width: Option<f64> = None, in POSITIVE;
    }
}

impl Spectral for Lde {
    fn problem(&self, data: &Frame) -> Result<Problem> {
        let edges = |k, among| {
            let graph = data.neighbors(k, among)?.symmetrized();
            scatter::edges(data, &self.weights.apply(graph, self.width, data))
        };
        Ok(Problem::ratio(
            edges(self.k_between, Among::Rivals)?,
            edges(self.k_within, Among::Kin)?,
            Scaling::Cost,
        ))
    }

    fn traits(&self) -> Traits {
        Traits::RATIO
    }
}
