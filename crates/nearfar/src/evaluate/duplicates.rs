use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

use rayon::prelude::*;

use super::Trial;
use crate::Samples;

/// The groups of identical rows that have members on both sides of some trial.
pub(super) fn straddling(samples: &Samples, trials: &[&Trial]) -> Vec<Vec<usize>> {
    // Adding zero turns -0 into 0.
    let bits = |row: usize| {
        samples.row(row).iter().map(|value| (value + 0.0).to_bits()).collect::<Vec<_>>()
    };
    let hasher = RandomState::new();
    let hashes: Vec<u64> =
        (0..samples.rows()).into_par_iter().map(|row| hasher.hash_one(bits(row))).collect();
    let mut alike: HashMap<u64, Vec<usize>> = HashMap::new();
    hashes.iter().enumerate().for_each(|(row, hash)| alike.entry(*hash).or_default().push(row));

    let touches =
        |side: &[usize], group: &[usize]| group.iter().any(|row| side.binary_search(row).is_ok());
    let straddles = |group: &Vec<usize>| {
        trials.iter().any(|trial| {
            touches(&trial.test, group)
                && (touches(&trial.train, group) || touches(&trial.enrolled, group))
        })
    };
    let mut groups: Vec<Vec<usize>> =
        alike.into_values().filter(|group| group.len() > 1).filter(straddles).collect();
    groups.sort_unstable();
    groups
}
