use super::prelude::*;
use crate::kernels::{self, vectorized};

parameters! {
    /// Local adaptive discriminant projection (Wang, Xu and Zhao).
    ///
    /// A sample's neighbours are those more similar to it than its own average, so it needs no k.
    /// The weights are our reconstruction from the paper's prose.
    pub struct Ladp {
        /// Weight of the rivals against the kin.
        alpha: f64 = 0.9, in 0.0..=1.0, search [0.1, 0.3, 0.5, 0.7, 0.9, 1.0];
    }
}

impl Spectral for Ladp {
    /// With N linking each sample to all of its neighbours and W to its kin among them, each row
    /// summing to 1, the gain αE(N - W) + (1 - α)Z'WZ is Z'(W - αN)Z + αZ'(D_N - D_W)Z.
    fn problem(&self, data: &Frame) -> Result<Problem> {
        let (rows, labels) = (data.rows(), data.labels()?);
        let mean_squared_distance =
            2.0 * data.compact.statistics.variance() * rows as f64 / (rows - 1) as f64;
        let empty = || (vec![0.0; rows], vec![0.0; rows]);
        let (adjacency, (near_degrees, kin_degrees)) =
            scatter::all_pairs(data, empty, |row, entries, degrees| {
                let near = mark_neighbours(row, entries, mean_squared_distance);
                let marks: Vec<f64> = labels.kin(row).iter().map(|&other| entries[other]).collect();
                let kin = vectorized!(kernels::sum(&marks));
                let share = 1.0 / near.max(1.0);
                vectorized!(for (entry, degree) in entries.iter_mut().zip(&mut degrees.0) {
                    *degree += 0.5 * share * *entry;
                    *entry *= -self.alpha * share;
                });
                degrees.0[row] += 0.5 * near * share;
                let share = 1.0 / kin.max(1.0);
                for (&other, mark) in labels.kin(row).iter().zip(marks) {
                    entries[other] += share * mark;
                    degrees.1[other] += 0.5 * share * mark;
                }
                degrees.1[row] += 0.5 * kin * share;
            })?;
        let cost = scatter::degrees(data, &kin_degrees)?;
        let gain = adjacency + self.alpha * (scatter::degrees(data, &near_degrees)? - &cost);
        Ok(Problem::ratio(gain, cost, Scaling::Unit))
    }

    fn clique(&self, labels: &Labels) -> usize {
        labels.rows()
    }

    fn traits(&self) -> Traits {
        Traits { in_pieces: false, ..Traits::RATIO }
    }
}

/// Turns squared distances into 1 where the similarity is above the sample's average, else 0.
/// Returns how many it marked.
fn mark_neighbours(row: usize, entries: &mut [f64], width: f64) -> f64 {
    let rate = 1.0 / width;
    vectorized!({
        entries.iter_mut().for_each(|entry| *entry = kernels::exp_negative(*entry * rate));
        entries[row] = 0.0;
        // Rounding must not decide among samples that are all equally similar.
        let average = kernels::sum(entries) / (entries.len() - 1) as f64 * (1.0 + 1e-12);
        let mark = |entry: &mut f64| {
            let is_near = *entry > average;
            *entry = f64::from(is_near);
            usize::from(is_near)
        };
        entries.iter_mut().map(mark).sum::<usize>() as f64
    })
}
