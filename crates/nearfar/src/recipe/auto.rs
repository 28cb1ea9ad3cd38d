//! Picks a recipe by cross-validation inside the training rows.

use super::folds::cross_validate;
use super::{Chain, Leaf, Recipe};
use crate::context::LARGE_ROWS;
use crate::error::{Error, Result};
use crate::stages::{Fitted, Method, Split, Supervised, Training, clearly_better, parameters};
use crate::{Context, ImageShape};

/// Larger sets are validated on a sample of this many rows.
const MOST_ROWS: usize = 4000;

const FOLDS: usize = 5;

/// The lead, in standard deviations, that it takes to pass over a safer recipe.
const DOUBT: f64 = 0.6;

/// Validation goes on, with new folds, until this many rows have been tested or it has run out of turns.
const ENOUGH_TESTS: usize = 600;
const MOST_REPEATS: usize = 3;

/// Larger pictures are shrunk to this many pixels along their longer side.
const LONGEST_SIDE: usize = 56;

/// With more columns than this, a table is taken for embeddings or signals.
const WIDE: usize = 100;

parameters! {
    /// Picks features, method and dimension by cross-validation inside the training rows.
    ///
    /// It tries a short list that suits pictures, tables or embeddings, with `raw` always first,
    /// and takes the earliest recipe that the best does not clearly beat.
    pub struct Auto {}
}

/// The recipes to try, safest first.
fn candidates(data: &Training) -> Vec<String> {
    let (before, recipes): (String, &[&str]) = match data.image {
        Some(shape) if shape.width.min(shape.height) >= 16 => (
            shrink(shape),
            &[
                "flip+hog+rca+normalize",
                "hog+rca+normalize",
                "illumination+lda+normalize",
                "hog",
                "lda+normalize",
            ],
        ),
        _ if data.samples.columns() > WIDE => (
            String::new(),
            &["lda", "lda+normalize", "lfda", "normalize", "lsda", "lge_mmc", "rbf+lda"],
        ),
        _ => (
            String::new(),
            &["lda", "rca", "standardize", "lfda", "lmnn", "standardize+rbf+lda", "rbf+lda"],
        ),
    };
    // Kernel features of a large set would take many times its own memory.
    let affordable =
        recipes.iter().filter(|recipe| data.rows() <= LARGE_ROWS || !recipe.contains("rbf"));
    ["raw".into()].into_iter().chain(affordable.map(|recipe| format!("{before}{recipe}"))).collect()
}

fn shrink(ImageShape { width, height, .. }: ImageShape) -> String {
    let side = if width > height { "width" } else { "height" };
    if width.max(height) > LONGEST_SIDE * 5 / 4 {
        format!("resize({side}={LONGEST_SIDE})+")
    } else {
        String::new()
    }
}

impl Auto {
    fn choose<'a>(
        recipes: &[&'a Recipe],
        data: &Training,
        context: &Context,
    ) -> Result<&'a Recipe> {
        if data.originals > MOST_ROWS {
            return Self::choose(recipes, &data.select(&data.sample(MOST_ROWS, context)), context);
        }
        let repeats = ENOUGH_TESTS.div_ceil(data.originals).min(MOST_REPEATS);
        let folds = (0..repeats).map(|repeat| data.folds(FOLDS, &context.reseeded(repeat as u64)));
        let splits = folds.collect::<Result<Vec<_>>>()?.concat();
        let labels = data.labels()?;
        let hits = |split: &Split, leaf: &Leaf, context: &Context| {
            let (gallery, known) = leaf.training.gallery()?;
            let found = crate::neighbors(&gallery, leaf.probes, 1, context)?;
            let hit = |(probe, &row): (usize, &usize)| {
                known.name(found.rows(probe)[0] as usize) == labels.name(row)
            };
            Ok(split.test.iter().enumerate().map(hit).collect::<Vec<bool>>())
        };
        let results = cross_validate("choosing a recipe", recipes, (data, &splits), context, hits)?;
        let scored: Vec<(&Recipe, Vec<bool>)> = recipes
            .iter()
            .zip(results)
            .filter_map(|(&recipe, hits)| Some((recipe, hits?.concat())))
            .collect();
        let best =
            scored.iter().rev().max_by_key(|(_, hits)| hits.iter().filter(|hit| **hit).count());
        // Repeats test the same rows again, so they count for less than new ones would.
        let doubt = DOUBT * (repeats as f64).sqrt();
        let safest = scored
            .iter()
            .find(|(_, hits)| best.is_none_or(|(_, best)| !clearly_better(best, hits, doubt)));
        Ok(safest.map_or(recipes[0], |(recipe, _)| recipe))
    }
}

impl Method for Auto {
    fn fit(&self, data: &Training, context: &Context) -> Result<Fitted> {
        Supervised::check_classes(data.labels()?.names())?;
        let recipes = candidates(data)
            .iter()
            .map(|text| text.parse())
            .collect::<Result<Vec<Recipe>, Error>>()?;
        let chosen = Self::choose(&recipes.iter().collect::<Vec<_>>(), data, context)?;
        Ok(Chain::fit(chosen, data, context)?.into_choice())
    }
}
