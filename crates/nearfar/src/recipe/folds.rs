use super::{Leaf, Recipe, fit_each};
use crate::error::Result;
use crate::stages::{Split, Training};
use crate::{Context, parallel};

/// Fits every recipe on the training rows of every split, and gives for each recipe its `score` on
/// each split; nothing for one that failed on any.
pub(super) fn cross_validate<T: Send>(
    name: &str,
    recipes: &[&Recipe],
    (data, splits): (&Training, &[Split]),
    context: &Context,
    score: impl Fn(&Split, &Leaf, &Context) -> Result<T> + Sync,
) -> Result<Vec<Option<Vec<T>>>> {
    let (task, quiet) = (context.task(name, splits.len()), context.quiet());
    let folds = parallel::jobs(splits.len(), |fold| {
        let (split, mut scores) = (&splits[fold], Vec::from_iter(recipes.iter().map(|_| None)));
        let (mut training, probes) = (data.select(&split.train), data.samples.select(&split.test));
        // A dimension on trial is only a wish, which the stage's rank cuts down.
        training.features = usize::MAX;
        fit_each(recipes, &training, &probes, &quiet, &mut |number, leaf| {
            scores[number] = leaf.and_then(|leaf| score(split, leaf, &quiet)).ok();
            quiet.check()
        })?;
        task.advance(1).map(|()| scores.into_iter())
    });
    let mut folds = folds?;
    let next_recipe =
        |_| folds.iter_mut().flat_map(Iterator::next).collect::<Vec<_>>().into_iter().collect();
    Ok(recipes.iter().map(next_recipe).collect())
}
