//! Picks among the values of a sweep by cross-validation.

use super::folds::cross_validate;
use super::{Chain, Leaf, Recipe};
use crate::error::{Error, Result};
use crate::neighbors::votes_by_dimension;
use crate::stages::{Fitted, Method, Split, Training, parameters};
use crate::{Context, Value};

parameters! {
    /// Picks a recipe's parameters and dimension by cross-validation inside the training rows, as in
    /// `tune(lge_mmc)`.
    ///
    /// A stage with a range or a list tries those values. Any other stage tries its own search
    /// values for each parameter that is not given.
    pub struct Tune {
        /// Folds of the cross-validation.
        folds: usize = 5, in 2..=100;
    }
}

/// The dimensions of the last stage to choose among. One fit scores them all.
enum Dimensions {
    /// Whatever the stage keeps.
    Own,
    Listed(Vec<usize>),
    Any,
}

pub(super) struct Tuning {
    candidates: Vec<Recipe>,
    dimensions: Dimensions,
    folds: usize,
}

impl Tune {
    pub(super) fn over(&self, recipe: &Recipe) -> Result<Tuning> {
        recipe.check_size()?;
        let mut stages = recipe.stages.clone();
        let last = stages.last_mut().ok_or_else(|| Error::Usage("the recipe is empty".into()))?;
        // Only these stages' leading dimensions are what a fit for fewer would give.
        let nested = last.spectral().is_some() || last.declaration.name == "pca";
        let count = |value: &Value| {
            if let Value::Number(count) = value { Some(*count as usize) } else { None }
        };
        let dimensions = match last.argument("n_components") {
            None if nested && last.argument("energy").is_none() => Dimensions::Any,
            Some(values) if nested => values
                .iter()
                .map(count)
                .collect::<Option<_>>()
                .map_or(Dimensions::Own, Dimensions::Listed),
            _ => Dimensions::Own,
        };
        if !matches!(dimensions, Dimensions::Own) {
            last.arguments.retain(|(name, _)| *name != "n_components");
        }
        let candidates =
            Recipe::of(stages).variants().into_iter().map(|variant| variant.recipe).collect();
        Ok(Tuning { candidates, dimensions, folds: self.folds })
    }
}

impl Tuning {
    /// The best score among the dimensions on offer, and the dimension if it is ours to set.
    fn best_dimension(&self, curves: &[Vec<f64>]) -> (f64, Option<usize>) {
        let at = |dimension: usize| {
            curves.iter().map(|curve| curve[dimension.min(curve.len()) - 1]).sum::<f64>()
        };
        let longest = curves.iter().map(|curve| curve.len()).max().unwrap_or(1);
        let scored: Vec<(f64, Option<usize>)> = match &self.dimensions {
            Dimensions::Own => vec![(at(longest), None)],
            Dimensions::Listed(listed) => {
                listed.iter().map(|&dimension| (at(dimension), Some(dimension))).collect()
            }
            // Averaging with nearby dimensions keeps a lucky one from winning.
            Dimensions::Any => {
                let smoothed = |dimension: usize| {
                    let reach = dimension / 5;
                    (dimension - reach..=dimension + reach).map(at).sum::<f64>()
                        / (2 * reach + 1) as f64
                };
                (1..=longest).map(|dimension| (smoothed(dimension), Some(dimension))).collect()
            }
        };
        scored.into_iter().rev().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or((0.0, None))
    }
}

fn with_dimension(recipe: &Recipe, dimension: Option<usize>) -> Recipe {
    let mut stages = recipe.stages.clone();
    if let (Some(last), Some(dimension)) = (stages.last_mut(), dimension) {
        last.set("n_components", vec![dimension.into()]);
    }
    Recipe::of(stages)
}

impl Method for Tuning {
    fn fit(&self, data: &Training, context: &Context) -> Result<Fitted> {
        let (widest, fallback) = match &self.dimensions {
            Dimensions::Own => (None, None),
            Dimensions::Listed(listed) => (listed.iter().max().copied(), listed.first().copied()),
            Dimensions::Any => (Some((2 * data.labels()?.classes()).max(64)), None),
        };
        let recipes: Vec<Recipe> =
            self.candidates.iter().map(|recipe| with_dimension(recipe, widest)).collect();
        let (recipes, splits) =
            (recipes.iter().collect::<Vec<_>>(), data.folds(self.folds, context)?);
        let labels = data.labels()?;
        // The validation rows that a candidate names rightly at each dimension.
        let curve = |split: &Split, leaf: &Leaf, context: &Context| {
            let (gallery, kin) = leaf.training.gallery()?;
            let class = |&row: &usize| {
                labels.name(row).and_then(|name| kin.find(name)).map_or(u32::MAX, |c| c as u32)
            };
            let truth: Vec<u32> = split.test.iter().map(class).collect();
            votes_by_dimension((&gallery, kin.codes()), (leaf.probes, &truth), None, 1, context)
        };
        let curves = cross_validate("tuning", &recipes, (data, &splits), context, curve)?;

        let mut best = (f64::NEG_INFINITY, 0, fallback);
        for (number, curves) in curves.iter().enumerate().filter(|_| !splits.is_empty()) {
            if let Some((score, dimension)) =
                curves.as_ref().map(|curves| self.best_dimension(curves))
                && score > best.0
            {
                best = (score, number, dimension);
            }
        }
        // If every candidate failed, fitting the first reports why.
        Ok(Chain::fit(&with_dimension(&self.candidates[best.1], best.2), data, context)?
            .into_choice())
    }
}
