use super::prelude::*;

parameters! {
    /// Neighbourhood preserving embedding (He et al., 2005): each sample stays where its neighbours
    /// would rebuild it. It needs no labels.
    pub struct Npe {
        /// Neighbours that rebuild each sample.
        k: usize = 5, in 1.., search [2, 5, 10];
    }
}

impl Spectral for Npe {
    fn problem(&self, data: &Frame) -> Result<Problem> {
        let graph = data.neighbors(self.k, Among::All)?.reconstructing(data.compact.samples);
        let total = &data.moments.total;
        Ok(Problem::ratio(total - scatter::residuals(data, &graph)?, total.clone(), Scaling::Unit))
    }

    fn traits(&self) -> Traits {
        Traits::UNSUPERVISED_RATIO
    }
}
