use super::prelude::*;

parameters! {
    /// Constrained maximum variance mapping (Li et al., 2008): all rivals apart, neighbours together.
    ///
    /// It is built from the LMMDE paper's description.
    pub struct Cmvm {
        /// Neighbours of each sample, of any class.
        k: usize = 5, in 1.., search [1, 2, 5, 10];
    }
}

impl Spectral for Cmvm {
    fn problem(&self, data: &Frame) -> Result<Problem> {
        let rivals =
            data.moments.rows as f64 * &data.moments.total - scatter::within_classes(data)?;
        let local = scatter::edges(data, &data.neighbors(self.k, Among::All)?.symmetrized())?;
        Ok(Problem::ratio(rivals, local, Scaling::Unit))
    }

    fn traits(&self) -> Traits {
        Traits { by_class: true, ..Traits::RATIO }
    }
}
