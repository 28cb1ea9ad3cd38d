//! k-NN voting, in the whole space or in each number of its leading dimensions at once.

use std::collections::HashMap;

use crate::error::Result;
use crate::kernels::{self, PREFIX_LANES, PrefixScan};
use crate::{Context, Samples, parallel};

/// Counts the classes of a probe's neighbours.
#[derive(Default)]
pub(crate) struct Vote {
    /// Each class with its votes, in the order of its nearest member.
    tally: Vec<(u32, usize)>,
}

impl Vote {
    /// The class with the most votes. A tie goes to the class with the nearest member.
    pub fn winner(&mut self, nearest_first: impl Iterator<Item = u32>) -> Option<u32> {
        self.tally.clear();
        for class in nearest_first {
            match self.tally.iter_mut().find(|(seen, _)| *seen == class) {
                Some((_, votes)) => *votes += 1,
                None => self.tally.push((class, 1)),
            }
        }
        self.tally.iter().rev().max_by_key(|(_, votes)| *votes).map(|(class, _)| *class)
    }
}

/// How many probes `k` neighbours vote into their true class, using the first 1, 2, ... columns.
///
/// A probe passes over the gallery rows that have its tag.
pub(crate) fn votes_by_dimension(
    (gallery, classes): (&Samples, &[u32]),
    (probes, truth): (&Samples, &[u32]),
    tags: Option<(&[u32], &[u32])>,
    k: usize,
    context: &Context,
) -> Result<Vec<f64>> {
    let (width, k) = (gallery.columns(), k.min(gallery.rows()));
    let (gallery, values) = (gallery.to_f64(), probes.to_f64());
    let first_rows: HashMap<u32, usize> =
        classes.iter().copied().zip(0..classes.len()).rev().collect();
    let grain = (1 << 21) / (gallery.len() * PREFIX_LANES) + 1;
    parallel::sum(probes.rows().div_ceil(PREFIX_LANES), grain, |groups| {
        context.check()?;
        let (mut correct, mut vote) = (vec![0.0; width], Vote::default());
        for first in groups.map(|group| group * PREFIX_LANES) {
            let rows: [usize; PREFIX_LANES] =
                std::array::from_fn(|lane| (first + lane).min(probes.rows() - 1));
            let lanes: Vec<_> =
                (0..width).map(|j| rows.map(|row| values[row * width + j])).collect();
            let tags = tags.map(|(gallery, probes)| (gallery, rows.map(|row| probes[row])));
            let hints = rows.map(|row| first_rows.get(&truth[row]).copied().unwrap_or(0));
            let found = kernels::arch().dispatch(PrefixScan {
                gallery: &gallery,
                probes: &lanes,
                tags,
                k,
                hints,
            });
            for (correct, nearest) in correct.iter_mut().zip(found.chunks_exact(k)) {
                for (lane, &truth) in truth[first..].iter().take(PREFIX_LANES).enumerate() {
                    let mut voters =
                        nearest.iter().filter_map(|rows| classes.get(rows[lane] as usize).copied());
                    let winner = if k == 1 { voters.next() } else { vote.winner(voters) };
                    *correct += f64::from(winner == Some(truth));
                }
            }
        }
        Ok(correct)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tied_vote_goes_to_the_class_with_the_nearest_member() {
        let winner = |classes: &[u32]| Vote::default().winner(classes.iter().copied());
        assert_eq!(winner(&[5, 2, 2]), Some(2));
        assert_eq!(winner(&[5, 2, 2, 5]), Some(5));
        assert_eq!(winner(&[9, 3, 1, 1, 3]), Some(3));
        assert_eq!(winner(&[]), None);
    }
}
