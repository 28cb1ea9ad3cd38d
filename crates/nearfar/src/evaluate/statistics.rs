use serde::Serialize;
use statrs::distribution::{ContinuousCDF, StudentsT};

use super::{Outcome, Trial};

/// A paired comparison over the same splits.
///
/// Splits share rows, so their differences vary less than those of fresh data would. The test is
/// Nadeau and Bengio's corrected resampled t-test, which widens the variance to allow for that.
#[derive(Debug, Clone, Copy, Serialize)]
pub struct Comparison {
    /// The mean accuracy minus the other row's.
    pub difference: f64,
    /// The two-sided chance of a difference this large if the two were equally good.
    pub p_value: f64,
}

pub(super) fn mean(values: &[f64]) -> Option<f64> {
    (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
}

pub(super) fn standard_deviation(values: &[f64]) -> Option<f64> {
    let centre = mean(values)?;
    let squares: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
    Some((squares / (values.len() - 1).max(1) as f64).sqrt())
}

/// Compares each outcome with the baseline and with the best.
pub(super) fn compare(outcomes: &mut [Outcome], baseline: Option<usize>, trials: &[Trial]) {
    let total = |rows: fn(&Trial) -> usize| trials.iter().map(rows).sum::<usize>() as f64;
    let overlap = total(|trial| trial.test.len()) / total(|trial| trial.train.len());
    let resolution = trials.len() as f64 / total(|trial| trial.test.len());
    let scores: Vec<Option<Vec<f64>>> =
        outcomes.iter().map(|outcome| outcome.per_split.iter().copied().collect()).collect();
    let accuracy = |row: &usize| outcomes[*row].accuracy.unwrap_or(-1.0);
    let best = (0..outcomes.len()).rev().max_by(|a, b| accuracy(a).total_cmp(&accuracy(b)));
    for (row, outcome) in outcomes.iter_mut().enumerate() {
        let against = |other: Option<usize>| {
            corrected_t_test(
                scores[row].as_ref()?,
                scores[other.filter(|&other| other != row)?].as_ref()?,
                overlap,
                resolution,
            )
        };
        (outcome.versus_raw, outcome.versus_best) = (against(baseline), against(best));
    }
}

/// `overlap` is the ratio of test rows to training rows. Differences that happen to agree are
/// taken to vary by `resolution`, the share of one test row.
fn corrected_t_test(
    ours: &[f64],
    theirs: &[f64],
    overlap: f64,
    resolution: f64,
) -> Option<Comparison> {
    let differences: Vec<f64> =
        ours.iter().zip(theirs).map(|(ours, theirs)| ours - theirs).collect();
    let (difference, splits) = (mean(&differences)?, differences.len() as f64);
    let distribution = StudentsT::new(0.0, 1.0, splits - 1.0).ok()?;
    let error = standard_deviation(&differences)?.max(resolution) * (1.0 / splits + overlap).sqrt();
    let p_value = 2.0 * distribution.sf(difference.abs() / error);
    Some(Comparison { difference, p_value })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_t_test_matches_a_closed_form() {
        // With two degrees of freedom, p = 1 - t/√(2 + t²). Here t = 0.2 / (0.1·√(1/3 + 2/3)) = 2.
        let found = corrected_t_test(&[0.6, 0.7, 0.8], &[0.5; 3], 2.0 / 3.0, 0.01).unwrap();
        assert!((found.p_value - (1.0 - 2.0 / 6f64.sqrt())).abs() < 1e-9);
        assert_eq!(corrected_t_test(&[0.5; 3], &[0.5; 3], 1.0, 0.01).unwrap().p_value, 1.0);
        assert!(corrected_t_test(&[0.9], &[0.5], 1.0, 0.01).is_none());
    }
}
