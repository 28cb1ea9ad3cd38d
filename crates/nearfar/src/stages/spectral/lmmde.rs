use super::prelude::*;

parameters! {
    /// Local maximal margin discriminant embedding (Huang et al., 2014).
    ///
    /// Each sample moves toward the mean of its same-class neighbours and away from that of the rest.
    pub struct Lmmde {
        /// Neighbours of each sample, of any class.
        k: usize = 5, in 1.., search [2, 3, 5, 8, 12];
        /// Weight of compact neighbourhoods against the margin.
        mu: f64 = 0.1, in 0.0..=1.0, search [0.0, 0.03, 0.1, 0.3];
    }
}

impl Spectral for Lmmde {
    fn problem(&self, data: &Frame) -> Result<Problem> {
        let graph = data.neighbors(self.k, Among::All)?.symmetrized();
        let (kin, rivals) = graph.split_by_class(data.labels()?);
        let margin = scatter::about_means(data, &rivals)? - scatter::about_means(data, &kin)?;
        let locality = scatter::edges(data, &graph)?;
        Ok(Problem::Difference((1.0 - self.mu) * margin - self.mu * locality))
    }

    fn traits(&self) -> Traits {
        Traits::DIFFERENCE
    }
}
