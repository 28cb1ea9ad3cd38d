use super::Trial;
use crate::Samples;

/// The groups of identical rows that have members on both sides of some trial.
pub(super) fn straddling(samples: &Samples, trials: &[&Trial]) -> Vec<Vec<usize>> {
    let mut alike = vec![Vec::new(); samples.rows()];
    for (row, first) in
        samples.first_twins(&(0..samples.rows()).collect::<Vec<_>>()).into_iter().enumerate()
    {
        alike[first].push(row);
    }

    let touches =
        |side: &[usize], group: &[usize]| group.iter().any(|row| side.binary_search(row).is_ok());
    let straddles = |group: &Vec<usize>| {
        trials.iter().any(|trial| {
            touches(&trial.test, group)
                && (touches(&trial.train, group) || touches(&trial.enrolled, group))
        })
    };
    alike.into_iter().filter(|group| group.len() > 1).filter(straddles).collect()
}
