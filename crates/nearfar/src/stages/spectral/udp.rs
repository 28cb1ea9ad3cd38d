use super::prelude::*;

parameters! {
    /// Unsupervised discriminant projection (Yang et al., 2007): mutual neighbours together, all
    /// other pairs apart.
    pub struct Udp {
        /// Neighbours of each sample.
        k: usize = 5, in 1.., search [2, 5, 10];
    }
}

impl Spectral for Udp {
    fn problem(&self, data: &Frame) -> Result<Problem> {
        let local = scatter::edges(data, &data.neighbors(self.k, Among::All)?.mutual())?;
        let all_pairs = data.moments.rows as f64 * &data.moments.total;
        Ok(Problem::ratio(all_pairs - &local, local, Scaling::Unit))
    }

    fn traits(&self) -> Traits {
        Traits::UNSUPERVISED_RATIO
    }
}
