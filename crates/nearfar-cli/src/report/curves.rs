//! The plots that follow from an evaluation's numbers alone.

use nearfar::{Evaluation, Outcome, Recognition, Value};

use super::tables::by_protocol;
use super::{Chart, Part, Series};
use crate::Result;

const ACCURACY: &str = "accuracy (%)";

/// A plot shows at most this many lines, the best ones.
const MOST_LINES: usize = 12;

/// One row for each recipe as typed: of a sweep, the most accurate. Failed rows are left out.
pub(super) fn representatives(outcomes: &[Outcome]) -> Vec<&Outcome> {
    let accuracy = |outcome: &&Outcome| outcome.accuracy.unwrap_or(-1.0);
    let sweeps = outcomes.chunk_by(|a, b| a.source == b.source);
    let best = sweeps
        .filter_map(|sweep| sweep.iter().rev().max_by(|a, b| accuracy(a).total_cmp(&accuracy(b))));
    best.filter(|outcome| outcome.accuracy.is_some()).take(MOST_LINES).collect()
}

/// The protocol of some outcomes, with the training size if its description lacks that.
pub(super) fn setting(outcome: &Outcome) -> String {
    match outcome.train_per_class {
        Some(size) if !outcome.protocol.contains("per class") => {
            format!("{size} per class, {}", outcome.protocol)
        }
        _ => outcome.protocol.clone(),
    }
}

pub(super) fn all(evaluation: &Evaluation) -> Result<Vec<Part>> {
    let groups = by_protocol(evaluation);
    let mut parts = Vec::new();
    parts.extend(by_training_size(&groups)?);
    for (number, outcomes) in (1..).zip(&groups) {
        let suffix = if groups.len() > 1 {
            format!("-{}", outcomes[0].train_per_class.unwrap_or(number))
        } else {
            String::new()
        };
        parts.extend(by_dimension(outcomes, &suffix)?);
    }
    parts.extend(by_parameter(&groups)?);
    parts.extend(recognition(groups[0])?);
    Ok(parts)
}

fn by_dimension(outcomes: &[Outcome], suffix: &str) -> Result<Option<Part>> {
    let shown = representatives(outcomes);
    let longest = shown.iter().map(|outcome| outcome.by_dimension.len()).max().unwrap_or(0);
    // Past twice the typical dimension, the curves have flattened.
    let mut lengths: Vec<usize> = shown
        .iter()
        .map(|outcome| outcome.by_dimension.len())
        .filter(|&length| length > 0)
        .collect();
    lengths.sort_unstable();
    let Some(last) = lengths
        .get(lengths.len() / 2)
        .map(|typical| longest.min(2 * typical))
        .filter(|&last| last > 1)
    else {
        return Ok(None);
    };
    let line = |outcome: &&Outcome| match &outcome.by_dimension[..] {
        [] => {
            let level = 100.0 * outcome.accuracy.unwrap_or(0.0);
            Series {
                name: format!("{} (all dimensions)", outcome.recipe),
                points: vec![(1.0, level), (last as f64, level)],
            }
        }
        curve => Series {
            name: outcome.recipe.clone(),
            points: numbered(&curve[..last.min(curve.len())]),
        },
    };
    let worst = shown
        .iter()
        .filter_map(|outcome| outcome.best_on_test)
        .map(|best| best.accuracy)
        .fold(1.0, f64::min);
    let floor = 100.0 * (worst - (1.0 - worst).clamp(0.08, 0.25));
    let chart =
        Chart { floor, ..Chart::new("dimension", ACCURACY, shown.iter().map(line).collect()) };
    Part::chart(
        &format!("dimension{suffix}"),
        format!("Accuracy against dimension: {}.", setting(&outcomes[0])),
        &chart,
    )
    .map(Some)
}

/// Rows are matched by their place, since a study's recipes may depend on the training size.
fn by_training_size(groups: &[&[Outcome]]) -> Result<Option<Part>> {
    let line = |shown: &Outcome| {
        let place = groups[0].iter().position(|outcome| std::ptr::eq(outcome, shown));
        let point = |group: &&[Outcome]| {
            let outcome = group.get(place?)?;
            Some((outcome.train_per_class? as f64, 100.0 * outcome.accuracy?))
        };
        let mut points: Vec<_> = groups.iter().filter_map(point).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        Series { name: shown.recipe.clone(), points }
    };
    let chart = Chart::new(
        "training samples per class",
        ACCURACY,
        representatives(groups[0]).into_iter().map(line).collect(),
    );
    let drawn = chart.series.iter().any(|series| series.points.len() > 1);
    drawn
        .then(|| Part::chart("training-size", "Accuracy against training size.", &chart))
        .transpose()
}

/// For each sweep, accuracy against its last numeric parameter, with a line for each other setting.
fn by_parameter(groups: &[&[Outcome]]) -> Result<Vec<Part>> {
    let sweeps = |group| {
        <[Outcome]>::chunk_by(group, |a, b| a.source == b.source).filter(|sweep| sweep.len() > 1)
    };
    let mut parts = Vec::new();
    for (number, first) in sweeps(groups[0]).enumerate() {
        let numeric = |&place: &usize| {
            first.iter().all(|outcome| {
                matches!(outcome.varied.get(place).map(|v| &v.value), Some(Value::Number(_)))
            })
        };
        let Some(axis) = (0..first[0].varied.len()).rfind(numeric) else { continue };
        let mut series: Vec<Series> = Vec::new();
        for outcome in groups.iter().filter_map(|group| sweeps(group).nth(number)).flatten() {
            let (Some(Value::Number(x)), Some(accuracy)) =
                (outcome.varied.get(axis).map(|v| &v.value), outcome.accuracy)
            else {
                continue;
            };
            let others = outcome.varied.iter().enumerate().filter(|(place, _)| *place != axis);
            let name = others.fold(setting(outcome), |name, (_, other)| {
                format!("{name}, {}={}", other.parameter, other.value)
            });
            match series.iter_mut().find(|series| series.name == name) {
                Some(series) => series.points.push((*x, 100.0 * accuracy)),
                None => series.push(Series { name, points: vec![(*x, 100.0 * accuracy)] }),
            }
        }
        series.truncate(MOST_LINES);
        series.iter_mut().for_each(|series| series.points.sort_by(|a, b| a.0.total_cmp(&b.0)));
        let ends =
            series.first().and_then(|series| series.points.first().zip(series.points.last()));
        let logarithmic = ends.is_some_and(|(low, high)| low.0 > 0.0 && high.0 >= 100.0 * low.0);
        let parameter = first[0].varied[axis].parameter;
        let chart = Chart { logarithmic, ..Chart::new(parameter, ACCURACY, series) };
        parts.push(Part::chart(
            &format!("sweep-{}", number + 1),
            format!("Accuracy against {parameter}: {}.", first[0].source),
            &chart,
        )?);
    }
    Ok(parts)
}

fn recognition(outcomes: &[Outcome]) -> Result<Vec<Part>> {
    type Points = fn(&Recognition) -> Vec<(f64, f64)>;
    fn rates(curve: &[(f64, f64)]) -> Vec<(f64, f64)> {
        curve.iter().map(|(rate, share)| (100.0 * rate, 100.0 * share)).collect()
    }
    let plots: [(&str, &str, &str, &str, Points); 4] = [
        ("rank", "Rank-k", "nearest classes", "own class among them (%)", |found| {
            numbered(&found.rank)
        }),
        ("recall", "Recall@k", "nearest samples", "own class among them (%)", |found| {
            numbered(&found.recall)
        }),
        ("roc", "ROC", "false claims accepted (%)", "true claims accepted (%)", |found| {
            rates(&found.roc)
        }),
        ("open-set", "Open set", "strangers accepted (%)", "named and accepted (%)", |found| {
            rates(&found.open_set)
        }),
    ];
    let mut parts = Vec::new();
    for (name, title, x, y, points) in plots {
        let line = |outcome: &Outcome| {
            Some(Series {
                name: outcome.recipe.clone(),
                points: points(outcome.recognition.as_ref()?),
            })
        };
        let series: Vec<Series> = representatives(outcomes)
            .into_iter()
            .filter_map(line)
            .filter(|s| !s.points.is_empty())
            .collect();
        if !series.is_empty() {
            let chart = Chart { logarithmic: x.ends_with("(%)"), ..Chart::new(x, y, series) };
            parts.push(Part::chart(name, format!("{title}: {}.", setting(&outcomes[0])), &chart)?);
        }
    }
    Ok(parts)
}

/// Shares as percentages against 1, 2, ...
fn numbered(shares: &[f64]) -> Vec<(f64, f64)> {
    (1..).map(f64::from).zip(shares.iter().map(|share| 100.0 * share)).collect()
}
