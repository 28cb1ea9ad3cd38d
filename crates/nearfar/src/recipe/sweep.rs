//! Turns a recipe with ranges and lists into the plain recipes that it stands for.

use super::{Recipe, Stage};
use crate::Value;
use crate::error::{Result, ensure};

pub(super) const MOST_VARIANTS: usize = 10_000;

/// One of the plain recipes that a sweep stands for.
#[derive(Debug, Clone)]
pub struct Variant {
    /// The recipe, with one value for each parameter.
    pub recipe: Recipe,
    /// The value that each swept parameter has in it.
    pub varied: Vec<Varied>,
}

/// A swept parameter and one of its values.
#[derive(Debug, Clone, PartialEq, serde::Serialize)]
pub struct Varied {
    /// The stage that takes it.
    pub stage: &'static str,
    /// Its name.
    pub parameter: &'static str,
    /// The value.
    pub value: Value,
}

impl Recipe {
    /// Whether some parameter has several values.
    pub fn is_sweep(&self) -> bool {
        self.count() > 1
    }

    /// Every combination of the swept values. The last parameter changes fastest.
    pub fn variants(&self) -> Vec<Variant> {
        if !self.is_sweep() {
            return vec![Variant { recipe: self.clone(), varied: Vec::new() }];
        }
        let variant = |mut number: usize| {
            let mut varied = Vec::new();
            let recipe = self.pick(&mut number, &mut varied);
            varied.reverse();
            Variant { recipe, varied }
        };
        (0..self.count()).map(variant).collect()
    }

    pub(super) fn check_size(&self) -> Result<()> {
        ensure!(
            self.count() <= MOST_VARIANTS,
            Usage,
            "it stands for more than the limit of {MOST_VARIANTS} recipes"
        );
        Ok(())
    }

    /// In each stage that sweeps nothing, gives every parameter that has no value its search range.
    pub(super) fn with_declared_ranges(&self) -> Self {
        let widen = |stage: &Stage| {
            let mut widened = stage.clone();
            if stage.arguments.iter().all(|(_, values)| values.len() == 1) {
                for parameter in
                    stage.declaration.parameters.iter().filter(|p| !p.search.is_empty())
                {
                    // The default comes first, where it wins ties.
                    let others =
                        parameter.search.iter().filter(|&value| *value != parameter.default);
                    if stage.argument(parameter.name).is_none() {
                        widened.set(
                            parameter.name,
                            [&parameter.default].into_iter().chain(others).cloned().collect(),
                        );
                    }
                }
            }
            widened
        };
        Self::of(self.stages.iter().map(widen).collect())
    }

    fn count(&self) -> usize {
        let own = |stage: &Stage| {
            stage.arguments.iter().map(|(_, values)| values.len()).fold(1, usize::saturating_mul)
        };
        let with_inner = |stage| {
            swept_inner(stage).iter().map(Self::count).fold(own(stage), usize::saturating_mul)
        };
        self.stages.iter().map(with_inner).fold(1, usize::saturating_mul)
    }

    /// Reads `number` as one digit for each swept parameter, from the last one back.
    fn pick(&self, number: &mut usize, varied: &mut Vec<Varied>) -> Self {
        let mut stages = self.stages.clone();
        for stage in stages.iter_mut().rev() {
            for (parameter, values) in
                stage.arguments.iter_mut().rev().filter(|(_, values)| values.len() > 1)
            {
                let value = values[*number % values.len()].clone();
                *number /= values.len();
                *values = vec![value.clone()];
                varied.push(Varied { stage: stage.declaration.name, parameter, value });
            }
            for place in (0..swept_inner(stage).len()).rev() {
                stage.inner[place] = stage.inner[place].pick(number, varied);
            }
        }
        Self::of(stages)
    }
}

/// The ranges inside `tune` are its own to choose among.
fn swept_inner(stage: &Stage) -> &[Recipe] {
    if stage.declaration.name == "tune" { &[] } else { &stage.inner }
}
