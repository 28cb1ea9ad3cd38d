//! An evaluation's tables, for the terminal and the page alike.

use nearfar::{Comparison, Evaluation, Outcome};

use crate::table::Table;

pub(crate) const RESULTS_KEY: &str = "Percent, as the mean ± deviation over the splits. \"best on test\" picks the \
    dimension (in brackets) on the test rows, as the papers do, so it is optimistic. p allows for overlapping splits.";

pub(crate) const RECOGNITION_KEY: &str = "Percent. rank-5: the class is among the five nearest classes. recall@5: one of \
    the five nearest samples is of the class. EER: the equal error rate when a probe claims a class.";

pub(crate) fn percent(share: f64) -> String {
    format!("{:.2}", 100.0 * share)
}

/// The outcomes of each protocol.
pub(crate) fn by_protocol(evaluation: &Evaluation) -> Vec<&[Outcome]> {
    let same = |a: &Outcome, b: &Outcome| {
        a.protocol == b.protocol && a.train_per_class == b.train_per_class
    };
    evaluation.results.chunk_by(same).collect()
}

/// The mean and deviation as percentages, after `convert`, or how often the recipe failed.
pub(crate) fn headline(outcome: &Outcome, convert: impl Fn(f64) -> f64) -> String {
    match outcome.accuracy.map(convert).zip(outcome.std) {
        Some((mean, _)) if outcome.per_split.len() == 1 => percent(mean),
        Some((mean, deviation)) => format!("{} ± {}", percent(mean), percent(deviation)),
        None => format!("failed on {} of {}", outcome.failures.len(), outcome.per_split.len()),
    }
}

pub(crate) fn optimistic(outcome: &Outcome, convert: impl Fn(f64) -> f64) -> String {
    or_blank(outcome.best_on_test, |best| {
        format!("{} ({})", percent(convert(best.accuracy)), best.dimension)
    })
}

pub(crate) fn or_blank<T>(value: Option<T>, show: impl FnOnce(T) -> String) -> String {
    value.map_or(String::new(), show)
}

pub(crate) fn duration(seconds: f64) -> String {
    match seconds {
        ..0.01 => format!("{:.1} ms", 1e3 * seconds),
        ..1.0 => format!("{:.0} ms", 1e3 * seconds),
        _ => format!("{seconds:.1} s"),
    }
}

pub(crate) fn results(outcomes: &[Outcome]) -> Table {
    let header = [
        "recipe",
        "per class",
        "accuracy",
        "dimension",
        "vs raw",
        "p",
        "best on test",
        "training error",
        "fit time",
    ];
    let mut table = Table::new(header, 1);
    for outcome in outcomes {
        let p_value = |found: Comparison| {
            if found.p_value < 0.001 { "<0.001".into() } else { format!("{:.3}", found.p_value) }
        };
        table.push([
            outcome.recipe.clone(),
            or_blank(outcome.train_per_class, |count| count.to_string()),
            headline(outcome, |accuracy| accuracy),
            or_blank(outcome.dimension, |dimension| format!("{dimension:.0}")),
            or_blank(outcome.versus_raw, |found| format!("{:+.2}", 100.0 * found.difference)),
            or_blank(outcome.versus_raw, p_value),
            optimistic(outcome, |accuracy| accuracy),
            or_blank(outcome.training_error, percent),
            or_blank(outcome.fit_seconds, duration),
        ]);
    }
    table.without_empty_columns()
}

/// The same as plain numbers, for a spreadsheet. Accuracies run from 0 to 1.
pub(crate) fn numbers(outcomes: &[Outcome]) -> Table {
    let header = "recipe train_per_class accuracy std dimension versus_raw p_value best_on_test best_on_test_dimension training_error fit_seconds";
    let mut table = Table::new(header.split(' '), 1);
    for outcome in outcomes {
        let (versus, best) = (outcome.versus_raw, outcome.best_on_test);
        let numbers = [
            outcome.train_per_class.map(|size| size as f64),
            outcome.accuracy,
            outcome.std,
            outcome.dimension,
            versus.map(|found| found.difference),
            versus.map(|found| found.p_value),
            best.map(|best| best.accuracy),
            best.map(|best| best.dimension as f64),
            outcome.training_error,
            outcome.fit_seconds,
        ];
        table.push(
            [outcome.recipe.clone()]
                .into_iter()
                .chain(numbers.map(|number| or_blank(number, |n| n.to_string()))),
        );
    }
    table
}

/// Accuracy with a row for each recipe and a column for each training size, if there are several.
pub(crate) fn summary(evaluation: &Evaluation) -> Option<Table> {
    let groups = Some(by_protocol(evaluation)).filter(|groups| groups.len() > 1)?;
    let sizes = groups.iter().map(|group| Some(format!("{} per class", group[0].train_per_class?)));
    let mut table = Table::new(
        [Some("recipe".into())].into_iter().chain(sizes).collect::<Option<Vec<String>>>()?,
        1,
    );
    for (row, first) in groups[0].iter().enumerate() {
        let cells = groups.iter().map(|group| {
            or_blank(group.get(row), |outcome| headline(outcome, |accuracy| accuracy))
        });
        table.push([first.recipe.clone()].into_iter().chain(cells));
    }
    Some(table)
}

pub(crate) fn recognition(outcomes: &[Outcome]) -> Option<Table> {
    let header = [
        "recipe",
        "per class",
        "rank-5",
        "recall@5",
        "EER",
        "strangers accepted",
        "named and accepted",
    ];
    let mut table = Table::new(header, 1);
    for (outcome, found) in
        outcomes.iter().filter_map(|outcome| Some((outcome, outcome.recognition.as_ref()?)))
    {
        table.push([
            outcome.recipe.clone(),
            or_blank(outcome.train_per_class, |count| count.to_string()),
            percent(found.rank[4]),
            percent(found.recall[4]),
            percent(found.equal_error_rate),
            or_blank(outcome.open_set, |rates| percent(rates.false_accept)),
            or_blank(outcome.open_set, |rates| percent(rates.named)),
        ]);
    }
    outcomes
        .iter()
        .any(|outcome| outcome.recognition.is_some())
        .then(|| table.without_empty_columns())
}

/// The protocols in words.
pub(crate) fn protocols(evaluation: &Evaluation) -> String {
    let mut described: Vec<&str> =
        evaluation.results.iter().map(|outcome| outcome.protocol.as_str()).collect();
    described.dedup();
    described.join("; ")
}

/// The tables for a terminal.
pub fn as_text(evaluation: &Evaluation) -> String {
    let key = |text: &str| {
        let mut table = Table::new([""], 1);
        table.push([text]);
        table.wrapped(100)
    };
    let mut parts =
        vec![protocols(evaluation), results(&evaluation.results).text(), key(RESULTS_KEY)];
    parts.extend(
        recognition(&evaluation.results)
            .into_iter()
            .flat_map(|table| [table.text(), key(RECOGNITION_KEY)]),
    );
    parts.join("\n\n")
}
