//! Hides or falsifies training labels, to measure what a method makes of that.

use rand::RngExt;
use rand::seq::SliceRandom;

use super::EvaluateOptions;
use crate::{Context, Labels};

/// The labels of one split's training rows as the recipes get them. `stream` tells splits apart.
pub(super) fn apply(
    labels: Labels,
    options: &EvaluateOptions,
    stream: u64,
    context: &Context,
) -> Labels {
    if options.labelled_per_class.is_none() && options.wrong_labels <= 0.0 {
        return labels;
    }
    let (mut random, classes) = (context.random(stream), labels.classes());
    let mut codes = vec![None; labels.rows()];
    for (class, members) in labels.members().iter().enumerate() {
        let mut members = members.clone();
        members.shuffle(&mut random);
        for row in members.into_iter().take(options.labelled_per_class.unwrap_or(usize::MAX)) {
            let wrong = classes > 1 && random.random::<f64>() < options.wrong_labels;
            codes[row] = Some(if wrong {
                (class + random.random_range(1..classes)) % classes
            } else {
                class
            });
        }
    }
    Labels::from_codes(codes, labels.names())
}
