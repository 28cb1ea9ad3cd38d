use super::prelude::*;
use crate::kernels::{self, vectorized};

parameters! {
    /// Local Fisher discriminant analysis (Sugiyama, 2007): LDA in which far-off kin need not meet.
    pub struct Lfda {
        /// The kin whose distance sets each sample's local scale.
        k: usize = 7, in 1.., search [2, 7, 20];
    }
}

impl Spectral for Lfda {
    fn problem(&self, data: &Frame) -> Result<Problem> {
        let (labels, kin) = (data.labels()?, data.nearest(self.k, Among::Kin)?);
        // A sample whose nearest kin all coincide with it has no scale, and no affinity to any.
        let rate = |row: usize| {
            Some(kin.reach(row)).filter(|&reach| reach > 0.0).map_or(0.0, |r| 1.0 / r.sqrt())
        };
        let rates: Vec<Vec<f64>> =
            labels.members().iter().map(|rows| rows.iter().copied().map(rate).collect()).collect();
        let (local, _) =
            scatter::kin_pairs(data, &[|_| 1.0, |size| 1.0 / size], |row, entries| {
                let own = rate(row);
                vectorized!(for (entry, other) in
                    entries.iter_mut().zip(&rates[labels.codes()[row] as usize])
                {
                    let rate = own * other;
                    *entry = kernels::exp_negative(*entry * rate) * f64::from(rate > 0.0);
                });
            })?;
        let (affine, within) = (&local[0], &local[1]);
        let share = 1.0 / data.moments.rows as f64;
        let between =
            &data.moments.total + share * (affine - scatter::within_classes(data)?) - within;
        Ok(Problem::ratio(between, within.clone(), Scaling::Eigenvalue))
    }

    fn clique(&self, labels: &Labels) -> usize {
        labels.kin_pairs().isqrt()
    }

    fn traits(&self) -> Traits {
        Traits { by_class: true, ..Traits::RATIO }
    }
}
