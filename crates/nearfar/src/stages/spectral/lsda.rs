use super::prelude::*;

parameters! {
    /// Locality sensitive discriminant analysis (Cai et al., 2007): near kin together, near rivals apart.
    pub struct Lsda {
        /// Kin that each sample is linked to.
        k_within: usize = 10, in 1.., search [3, 10, 30];
        /// Rivals that each sample is linked to.
        k_between: usize = 5, in 1.., search [5, 15];
        /// Weight of the rivals against the kin.
        alpha: f64 = 0.1, in 0.0..=1.0, search [0.1, 0.5];
        /// Link two samples only if each is among the other's nearest, as the cascade paper prints it.
        mutual: bool = false;
    }
}

impl Spectral for Lsda {
    fn problem(&self, data: &Frame) -> Result<Problem> {
        let graph = |k, among| {
            data.neighbors(k, among).map(|g| if self.mutual { g.mutual() } else { g.symmetrized() })
        };
        let (kin, rivals) =
            (graph(self.k_within, Among::Kin)?, graph(self.k_between, Among::Rivals)?);
        let gain = self.alpha * scatter::edges(data, &rivals)?
            + (1.0 - self.alpha) * scatter::adjacency(data, &kin)?;
        Ok(Problem::ratio(gain, scatter::degrees(data, &kin.degrees())?, Scaling::Unit))
    }

    fn traits(&self) -> Traits {
        Traits::RATIO
    }
}
