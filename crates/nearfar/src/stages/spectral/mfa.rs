use super::prelude::*;

parameters! {
    /// Marginal Fisher analysis (Yan et al., 2007): each class's closest rival pairs apart, near kin
    /// together.
    pub struct Mfa {
        /// Kin that each sample is linked to.
        k_within: usize = 5, in 1.., search [2, 5, 10];
        /// Rival pairs of each class.
        k_between: usize = 100, in 1.., search [30, 100, 400];
    }
}

impl Spectral for Mfa {
    fn problem(&self, data: &Frame) -> Result<Problem> {
        let margin =
            scatter::edges(data, &data.neighbors(self.k_between, Among::Border)?.symmetrized())?;
        let kin = scatter::edges(data, &data.neighbors(self.k_within, Among::Kin)?.symmetrized())?;
        Ok(Problem::ratio(margin, kin, Scaling::Cost))
    }

    fn traits(&self) -> Traits {
        Traits::RATIO
    }
}
