use super::lpp::{Weights, preserving};
use super::prelude::*;
use crate::kernels::{self, vectorized};
use crate::stages::POSITIVE;

parameters! {
    /// Supervised locality preserving projections: kin stay together.
    pub struct Slpp {
        /// Kin that each sample is linked to. auto is its whole class.
        k: Option<usize> = None, in 1.., search [None, Some(3), Some(10)];
        /// binary gives each link the weight 1, and heat exp(-d²/width).
        weights: Weights = Weights::Binary;
        /// Width of the heat kernel. auto is the mean squared length of a link.
        width: Option<f64> = None, in POSITIVE;
    }
}

impl Spectral for Slpp {
    fn problem(&self, data: &Frame) -> Result<Problem> {
        let labels = data.labels()?;
        if let Some(k) = self.k.filter(|&k| k + 1 < labels.largest_class()) {
            let graph = data.neighbors(k, Among::Kin)?.symmetrized();
            return preserving(&self.weights.apply(graph, self.width, data), data);
        }
        // Whole classes are too many links to store.
        let (edges, degrees) = if self.weights == Weights::Heat {
            let rate = 1.0 / self.width.map_or_else(|| mean_squared_link(data), Ok)?.max(1e-300);
            let (mut edges, degrees) = scatter::kin_pairs(data, &[|_| 1.0], |_, entries| {
                vectorized!(
                    entries
                        .iter_mut()
                        .for_each(|entry| *entry = kernels::exp_negative(*entry * rate))
                );
            })?;
            (edges.remove(0), degrees)
        } else {
            (
                scatter::within_classes(data)?,
                (0..data.rows()).map(|row| (labels.kin(row).len() - 1) as f64).collect(),
            )
        };
        let cost = scatter::degrees(data, &degrees)?;
        Ok(Problem::ratio(&cost - edges, cost, Scaling::Unit))
    }

    fn clique(&self, labels: &Labels) -> usize {
        if self.k.is_none() && self.weights == Weights::Heat {
            labels.kin_pairs().isqrt()
        } else {
            0
        }
    }

    fn traits(&self) -> Traits {
        Traits { by_class: true, ..Traits::RATIO }
    }
}

/// A class of n has n(n - 1) links, whose squared lengths sum to 2n times those to its mean.
fn mean_squared_link(data: &Frame) -> Result<f64> {
    let (mut lengths, mut links) = (0.0, 0.0);
    for rows in data.labels()?.members() {
        let (size, mean) = (rows.len() as f64, data.compact.mean_of(rows));
        lengths += 2.0
            * size
            * rows
                .iter()
                .map(|&row| data.compact.samples.squared_distance(row, &mean))
                .sum::<f64>();
        links += size * (size - 1.0);
    }
    Ok(lengths / links)
}
