use std::fmt;

use super::catalogue::Build;
use super::{Declaration, Recipe};
use crate::error::Result;
use crate::stages::metric::MetricStage;
use crate::stages::spectral::SpectralStage;
use crate::stages::{Fitted, Settings, Training};
use crate::{Context, Value};

/// One stage of a recipe, with the values that it was given.
#[derive(Clone)]
pub(crate) struct Stage {
    pub declaration: &'static Declaration,
    pub inner: Vec<Recipe>,
    /// A parameter with several values is swept.
    pub arguments: Vec<(&'static str, Vec<Value>)>,
}

impl Stage {
    /// The first value of each argument.
    pub fn settings(&self) -> Box<Settings> {
        self.arguments.iter().map(|(name, values)| (*name, values[0].clone())).collect()
    }

    pub fn argument(&self, name: &str) -> Option<&[Value]> {
        self.arguments.iter().find(|(given, _)| *given == name).map(|(_, values)| &values[..])
    }

    pub fn set(&mut self, name: &'static str, values: Vec<Value>) {
        match self.arguments.iter_mut().find(|(given, _)| *given == name) {
            Some(argument) => argument.1 = values,
            None => self.arguments.push((name, values)),
        }
    }

    pub fn spectral(&self) -> Option<SpectralStage> {
        if let Build::Spectral(build) = self.declaration.build {
            Some(build(&self.settings()))
        } else {
            None
        }
    }

    pub fn metric(&self) -> Option<MetricStage> {
        if let Build::Metric(build) = self.declaration.build {
            Some(build(&self.settings()))
        } else {
            None
        }
    }

    /// Fits a stage that sweeps nothing.
    pub fn fit(&self, data: &Training, context: &Context) -> Result<Fitted> {
        let (fitted, notes) = context.noting(|context| {
            self.declaration.method(&self.settings(), &self.inner)?.fit(data, context)
        });
        self.named(fitted.map(|fitted| Fitted { notes: [notes, fitted.notes].concat(), ..fitted }))
    }

    /// Puts the stage's name in front of its notes, or of its error.
    pub fn named(&self, fitted: Result<Fitted>) -> Result<Fitted> {
        let name = self.declaration.name;
        let mut fitted = fitted.map_err(|error| error.within(name))?;
        fitted.notes.iter_mut().for_each(|note| *note = format!("{name}: {note}"));
        Ok(fitted)
    }

    /// This stage with the values that its fit chose.
    pub fn resolved(&self, fitted: &Fitted) -> String {
        let mut resolved = self.clone();
        fitted.chosen.iter().for_each(|(name, value)| resolved.set(name, vec![value.clone()]));
        resolved.to_string()
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let argument = |(name, values): &(&str, Vec<Value>)| match &values[..] {
            [value] => format!("{name}={value}"),
            values => format!(
                "{name}=[{}]",
                values.iter().map(Value::to_string).collect::<Vec<_>>().join(",")
            ),
        };
        let inner = self.inner.iter().map(Recipe::to_string);
        let parts: Vec<String> = inner.chain(self.arguments.iter().map(argument)).collect();
        f.write_str(self.declaration.name)?;
        if parts.is_empty() { Ok(()) } else { write!(f, "({})", parts.join(",")) }
    }
}
