//! Study files: a paper's experiments with its published figures.

mod experiment;
mod toy;

use std::path::Path;

use serde::{Deserialize, Serialize};

use self::experiment::Experiment;
use self::toy::Toy;
use crate::console::Console;
use crate::report::Section;
use crate::table::Table;
use crate::{Error, Result};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StudyFile {
    pub title: String,
    #[serde(default)]
    pub about: String,
    #[serde(default, rename = "toy")]
    toys: Vec<Toy>,
    #[serde(default, rename = "experiment")]
    experiments: Vec<Experiment>,
}

/// Where a study's data is, and how much of its work to do.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub root: &'a Path,
    pub most_splits: Option<usize>,
    pub draws_plots: bool,
}

/// What came of one experiment.
#[derive(Serialize)]
pub(crate) struct Finding {
    name: String,
    /// What it needs, if its data is absent.
    pub missing: Option<String>,
    results: Vec<serde_json::Value>,
    #[serde(skip)]
    table: Table,
    #[serde(skip)]
    pub section: Section,
}

impl Finding {
    pub fn text(&self) -> String {
        let paragraphs =
            self.section.paragraphs.iter().take(1).map(|paragraph| format!("{paragraph}\n"));
        format!(
            "== {}\n{}\n{}",
            self.section.title,
            paragraphs.collect::<String>(),
            self.table.text()
        )
    }
}

impl StudyFile {
    pub fn read(path: &Path) -> Result<Self> {
        let fault =
            |cause: &dyn std::fmt::Display| Error::from(nearfar_io::Error::new(path, cause));
        let text = std::fs::read_to_string(path).map_err(|cause| fault(&cause))?;
        let study: Self = toml::from_str(&text).map_err(|cause| fault(&cause))?;
        let names: Vec<&String> = study.names().collect();
        // Names become parts of file names.
        let plain = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
        };
        match (0..names.len())
            .find(|&place| !plain(names[place]) || names[..place].contains(&names[place]))
        {
            _ if names.is_empty() => Err(fault(&"it has no [[experiment]]")),
            Some(place) => Err(fault(&format!(
                "the name {:?} must be unique, and made of letters, digits, - and _",
                names[place]
            ))),
            None => Ok(study),
        }
    }

    /// Keeps the experiments with these names, or all if none is given.
    pub fn only(mut self, wanted: &[String]) -> Result<Self> {
        if let Some(unknown) = wanted.iter().find(|name| !self.names().any(|known| known == *name))
        {
            let known: Vec<&str> = self.names().map(String::as_str).collect();
            return Err(Error::Usage(format!(
                "the study has no experiment {unknown:?}. It has {}",
                known.join(", ")
            )));
        }
        self.toys.retain(|toy| wanted.is_empty() || wanted.contains(&toy.name));
        self.experiments
            .retain(|experiment| wanted.is_empty() || wanted.contains(&experiment.name));
        Ok(self)
    }

    pub fn run(&self, scope: Scope, console: &Console) -> Result<Vec<Finding>> {
        let toys = self.toys.iter().map(|toy| toy.run(&console.context));
        toys.chain(self.experiments.iter().map(|experiment| experiment.run(scope, console)))
            .collect()
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        self.toys
            .iter()
            .map(|toy| &toy.name)
            .chain(self.experiments.iter().map(|experiment| &experiment.name))
    }
}
