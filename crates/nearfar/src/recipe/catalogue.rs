//! The one list of stages. It drives the parser, the help, the Python classes and the tests.

use std::sync::LazyLock;

use super::Recipe;
use super::auto::Auto;
use super::tune::Tune;
use crate::Parameter;
use crate::error::{Error, Result};
use crate::stages::metric::*;
use crate::stages::prepare::*;
use crate::stages::spectral::*;
use crate::stages::{Balance, Declared, Exactness, Method, Settings, Supervised};

static STAGES: LazyLock<Vec<Declaration>> = LazyLock::new(|| {
    vec![
        plain::<Auto>("auto").supervised(),
        plain::<Raw>("raw"),
        plain::<Standardize>("standardize"),
        plain::<Normalize>("normalize"),
        plain::<Resize>("resize"),
        plain::<Illumination>("illumination"),
        plain::<Hog>("hog"),
        plain::<Lbp>("lbp"),
        plain::<Flip>("flip"),
        plain::<Clean>("clean").supervised(),
        plain::<Rbf>("rbf"),
        plain::<Pca>("pca"),
        spectral::<Lda>("lda"),
        spectral::<Mmc>("mmc"),
        spectral::<Lpp>("lpp"),
        spectral::<Slpp>("slpp"),
        spectral::<Npe>("npe"),
        plain::<Lle>("lle"),
        spectral::<Udp>("udp"),
        spectral::<Cmvm>("cmvm"),
        spectral::<Mfa>("mfa"),
        spectral::<Lde>("lde"),
        spectral::<Lfda>("lfda"),
        spectral::<Lsda>("lsda"),
        spectral::<Lmmde>("lmmde"),
        spectral::<LgeMmc>("lge_mmc"),
        spectral::<Ladp>("ladp"),
        spectral::<Rca>("rca"),
        spectral::<Graphs>("graphs"),
        metric::<Lmnn>("lmnn"),
        metric::<Nca>("nca"),
        metric::<Pairs>("pairs"),
        metric::<Triplets>("triplets"),
        composite::<Sides>("two_sided", &["embedding"], two_sided),
        composite::<Rounds>("alternate", &["embedding", "metric"], alternate).with::<Balance>(),
        composite::<Tune>("tune", &["recipe"], tune),
    ]
});

/// Every stage.
pub fn stages() -> &'static [Declaration] {
    &STAGES
}

/// The stage of this name, in any letter case.
pub fn stage(name: &str) -> Result<&'static Declaration> {
    let found = stages().iter().find(|stage| stage.name.eq_ignore_ascii_case(name));
    found.ok_or_else(|| {
        let advice =
            super::parse::advice(name, stages().iter().map(|stage| stage.name), "The stages are");
        Error::Usage(format!("there is no stage {name:?}. {advice}"))
    })
}

/// What a stage is called, what it does and what it takes.
#[derive(serde::Serialize)]
pub struct Declaration {
    /// Its name in a recipe.
    pub name: &'static str,
    /// The names of the recipes that it takes in brackets, before its parameters.
    pub inner: &'static [&'static str],
    /// Its parameters.
    pub parameters: Vec<Parameter>,
    /// Whether it learns from labels.
    pub supervised: bool,
    /// What it does, in paragraphs. The first is a summary.
    pub help: Vec<String>,
    #[serde(skip)]
    pub(super) build: Build,
}

/// Builds a stage around the recipes in its brackets.
type Compose = fn(&Settings, &[Recipe]) -> Result<Box<dyn Method>>;

pub(super) enum Build {
    Plain(fn(&Settings) -> Box<dyn Method>),
    Spectral(fn(&Settings) -> SpectralStage),
    Metric(fn(&Settings) -> MetricStage),
    Composite(Compose),
}

impl Declaration {
    fn new<D: Declared>(name: &'static str, supervised: bool, build: Build) -> Self {
        let unwrapped =
            |paragraph: &str| paragraph.split_whitespace().collect::<Vec<_>>().join(" ");
        let help = D::HELP.split("\n\n").map(unwrapped).collect();
        Self { name, inner: &[], parameters: D::parameters(), supervised, help, build }
    }

    fn supervised(self) -> Self {
        Self { supervised: true, ..self }
    }

    fn with<D: Declared>(self) -> Self {
        self.with_if::<D>(true)
    }

    fn with_if<D: Declared>(mut self, wanted: bool) -> Self {
        self.parameters.extend(D::parameters().into_iter().filter(|_| wanted));
        self
    }

    /// The stage, ready to fit.
    pub(super) fn method(&self, settings: &Settings, inner: &[Recipe]) -> Result<Box<dyn Method>> {
        let method: Box<dyn Method> = match self.build {
            Build::Plain(build) => build(settings),
            Build::Spectral(build) => Box::new(build(settings)),
            Build::Metric(build) => Box::new(build(settings)),
            Build::Composite(build) => build(settings, inner)?,
        };
        if self.parameters.iter().any(|parameter| parameter.name == "balance") {
            return Ok(Box::new(Supervised {
                method,
                balance: Balance::from_settings(settings),
                needs_labels: self.supervised,
            }));
        }
        Ok(method)
    }
}

fn plain<M: Declared + Method + 'static>(name: &'static str) -> Declaration {
    Declaration::new::<M>(
        name,
        false,
        Build::Plain(|settings| Box::new(M::from_settings(settings))),
    )
}

fn spectral<M: Declared + Spectral + 'static>(name: &'static str) -> Declaration {
    let build = |settings: &Settings| SpectralStage {
        method: Box::new(M::from_settings(settings)),
        dimension: Dimension::from_settings(settings),
        shrinkage: Shrinkage::from_settings(settings),
        unlabelled: Unlabelled::from_settings(settings),
        exactness: Exactness::from_settings(settings),
    };
    let traits = M::from_settings(&[]).traits();
    let mut declaration = Declaration::new::<M>(name, traits.supervised, Build::Spectral(build));
    declaration.parameters.push(traits.keep.parameter());
    declaration
        .with_if::<Shrinkage>(traits.shrinks)
        .with_if::<Balance>(traits.supervised)
        .with_if::<Unlabelled>(traits.uses_unlabelled())
        .with_if::<Exactness>(traits.searches)
}

fn metric<M: Declared + Metric + 'static>(name: &'static str) -> Declaration {
    let build = |settings: &Settings| MetricStage {
        method: Box::new(M::from_settings(settings)),
        optimiser: Optimiser::from_settings(settings),
        exactness: Exactness::from_settings(settings),
    };
    let supervised = M::from_settings(&[]).needs_labels();
    Declaration::new::<M>(name, supervised, Build::Metric(build))
        .with::<Optimiser>()
        .with::<Balance>()
        .with_if::<Exactness>(supervised)
}

fn composite<D: Declared>(
    name: &'static str,
    inner: &'static [&'static str],
    build: Compose,
) -> Declaration {
    Declaration { inner, ..Declaration::new::<D>(name, true, Build::Composite(build)) }
}

fn alternate(settings: &Settings, inner: &[Recipe]) -> Result<Box<dyn Method>> {
    let (embedding, metric) = (only_spectral(&inner[0])?, only_metric(&inner[1])?);
    Ok(Box::new(Alternate { embedding, metric, rounds: Rounds::from_settings(settings) }))
}

fn two_sided(settings: &Settings, inner: &[Recipe]) -> Result<Box<dyn Method>> {
    Ok(Box::new(TwoSided {
        embedding: only_spectral(&inner[0])?,
        sides: Sides::from_settings(settings),
    }))
}

fn tune(settings: &Settings, inner: &[Recipe]) -> Result<Box<dyn Method>> {
    Ok(Box::new(Tune::from_settings(settings).over(&inner[0].with_declared_ranges())?))
}

fn only_spectral(recipe: &Recipe) -> Result<SpectralStage> {
    let found = recipe.stages[0].spectral().filter(|_| recipe.stages.len() == 1);
    found.ok_or_else(|| {
        Error::Usage(format!("{recipe} is not one graph embedding, such as lda or lsda"))
    })
}

fn only_metric(recipe: &Recipe) -> Result<MetricStage> {
    let found = recipe.stages[0].metric().filter(|_| recipe.stages.len() == 1);
    found.ok_or_else(|| {
        Error::Usage(format!("{recipe} is not one metric learner, such as lmnn or nca"))
    })
}
