//! Fits stages one after another.

use std::time::Instant;

use super::tune::Tune;
use super::{Recipe, Stage};
use crate::error::{Error, Result};
use crate::maps;
use crate::stages::{Declared, Fitted, Method, Training};
use crate::{Context, Samples};

/// What a whole recipe learned.
#[derive(Default)]
pub(crate) struct Chain {
    /// Every stage's maps and notes, and the last eigenvalues and losses.
    pub fitted: Fitted,
    /// Each stage with the values that its fit chose.
    resolved: Vec<String>,
    /// Each stage as it was given, but with searches replaced by what they found.
    selected: Vec<String>,
}

impl Chain {
    pub fn fit(recipe: &Recipe, data: &Training, context: &Context) -> Result<Self> {
        let mut chain = Self::default();
        if recipe.is_sweep() {
            chain.push(
                &recipe.stages[0],
                Tune::from_settings(&[]).over(recipe)?.fit(data, context)?,
            );
            return Ok(chain);
        }
        chain.extend(&recipe.stages, data, context).map(|()| chain)
    }

    /// Fits more stages, the first of them on `data`.
    pub fn extend(&mut self, stages: &[Stage], data: &Training, context: &Context) -> Result<()> {
        let mut current = None;
        for (place, stage) in stages.iter().enumerate() {
            let input = current.as_ref().unwrap_or(data);
            let fitted = stage.fit(input, context)?;
            if place + 1 < stages.len() {
                current = input.after(&fitted, stage.declaration.supervised, context)?.or(current);
            }
            self.push(stage, fitted);
        }
        Ok(())
    }

    pub fn resolved(&self) -> String {
        self.resolved.join("+")
    }

    pub fn selected(&self) -> String {
        self.selected.join("+")
    }

    /// The chain as the result of one stage that searched for it.
    pub fn into_choice(self) -> Fitted {
        Fitted { choice: Some((self.selected(), self.resolved())), mirror: false, ..self.fitted }
    }

    pub fn push(&mut self, stage: &Stage, next: Fitted) {
        let (selected, resolved) =
            next.choice.clone().unwrap_or_else(|| (stage.to_string(), stage.resolved(&next)));
        self.selected.push(selected);
        self.resolved.push(resolved);
        let whole = &mut self.fitted;
        whole.maps = maps::folded(std::mem::take(&mut whole.maps).into_iter().chain(next.maps));
        whole.notes.extend(next.notes);
        whole.left_out.extend(next.left_out);
        whole.left_out.sort_unstable();
        if !(next.eigenvalues.is_empty() && next.losses.is_empty()) {
            (whole.eigenvalues, whole.losses, whole.iterations) =
                (next.eigenvalues, next.losses, next.iterations);
        }
    }
}

/// The end of one recipe in [`fit_each`].
pub(crate) struct Leaf<'a> {
    /// The training rows and the probes after the last stage.
    pub training: &'a Training<'a>,
    pub probes: &'a Samples<'a>,
    /// The time of every stage's fit, shared or not.
    pub seconds: f64,
    steps: Vec<(&'a Stage, &'a Fitted)>,
}

impl Leaf<'_> {
    pub fn chain(&self) -> Chain {
        let mut chain = Chain::default();
        self.steps.iter().for_each(|(stage, fitted)| chain.push(stage, (*fitted).clone()));
        chain
    }

    pub fn fits(&self) -> impl Iterator<Item = &Fitted> {
        self.steps.iter().map(|(_, fitted)| *fitted)
    }
}

type Visit<'a> = dyn FnMut(usize, Result<&Leaf>) -> Result<()> + 'a;

/// Fits plain recipes on the same rows, and shows each one's number and outcome to `visit`.
/// Recipes that begin alike share those stages.
pub(crate) fn fit_each(
    recipes: &[&Recipe],
    training: &Training,
    probes: &Samples,
    context: &Context,
    visit: &mut Visit,
) -> Result<()> {
    let remaining = recipes.iter().map(|recipe| &recipe.stages[..]).enumerate().collect();
    descend(remaining, &Leaf { training, probes, seconds: 0.0, steps: Vec::new() }, context, visit)
}

fn descend(
    recipes: Vec<(usize, &[Stage])>,
    node: &Leaf,
    context: &Context,
    visit: &mut Visit,
) -> Result<()> {
    let mut branches: Vec<(String, &Stage, Vec<_>)> = Vec::new();
    for (number, stages) in recipes {
        let Some((stage, rest)) = stages.split_first() else {
            visit(number, Ok(node))?;
            continue;
        };
        let text = stage.to_string();
        match branches.iter_mut().rfind(|branch| branch.0 == text) {
            Some(branch) => branch.2.push((number, rest)),
            None => branches.push((text, stage, vec![(number, rest)])),
        }
    }
    for (_, stage, recipes) in branches {
        let start = Instant::now();
        let step = stage.fit(node.training, context).and_then(|fitted| {
            let training = node.training.after(&fitted, stage.declaration.supervised, context)?;
            let seconds = node.seconds + start.elapsed().as_secs_f64();
            let probes =
                (!fitted.maps.is_empty()).then(|| maps::apply(&fitted.maps, node.probes, context));
            Ok((fitted, training, probes.transpose()?, seconds))
        });
        match step {
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            Err(error) => {
                recipes.iter().try_for_each(|(number, _)| visit(*number, Err(error.clone())))?
            }
            Ok((fitted, training, probes, seconds)) => {
                let (training, probes) = (
                    training.as_ref().unwrap_or(node.training),
                    probes.as_ref().unwrap_or(node.probes),
                );
                let steps = node.steps.iter().copied().chain([(stage, &fitted)]).collect();
                descend(recipes, &Leaf { training, probes, seconds, steps }, context, visit)?;
            }
        }
    }
    Ok(())
}
