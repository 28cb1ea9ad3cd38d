use super::MetricStage;
use super::stage::DOUBT;
use crate::error::Result;
use crate::linalg;
use crate::maps::{self, Linear, Map};
use crate::stages::spectral::SpectralStage;
use crate::stages::{Fitted, Method, Training, clearly_better, parameters};
use crate::{Context, Error, Value};

/// Unless the metric stage is given a regularisation, later rounds take this many times its usual one.
const SMALL_STEP: f64 = 3.0;

/// A round whose metric M is this close to a sphere, as ‖M/m - I‖/√p, is the last.
const SETTLED: f64 = 0.05;

parameters! {
    /// Alternates a graph embedding with a metric learner (Chen, Shi and Lien, 2010), as in
    /// `alternate(lsda,lmnn)`.
    ///
    /// The graphs are built once. Each round solves the embedding under the metric so far, then
    /// takes a regularised step of the metric inside it, with targets chosen afresh.
    pub struct Rounds {
        /// Rounds to run. auto takes the number, up to 4, that does best on held-out training rows.
        rounds: Option<usize> = None, in 1..=100;
    }
}

const MOST_ROUNDS: usize = 4;

pub(crate) struct Alternate {
    pub embedding: SpectralStage,
    pub metric: MetricStage,
    pub rounds: Rounds,
}

impl Alternate {
    /// The whole map after each round.
    fn run(&self, data: &Training, rounds: usize, context: &Context) -> Result<Vec<Fitted>> {
        let mut results: Vec<Fitted> = Vec::new();
        while results.len() < rounds {
            let embedding = match results.last() {
                None => linear(&self.embedding.fit(data, context)?)?.clone(),
                Some(so_far) => {
                    let mapped =
                        data.with_samples(maps::apply(&so_far.maps, &data.samples, context)?);
                    let next = self.embedding.fit_with_graphs(&mapped, data, context)?;
                    // An orthonormal basis keeps the metric just learned; unit lengths would discard it.
                    let basis = linalg::orthonormal(linear(&next)?.directions());
                    linear(so_far)?
                        .then(&Linear::new(mapped.statistics().mean.clone(), basis.as_ref()))
                }
            };
            let embedded = maps::apply(&[embedding.clone().into()], &data.samples, context)?;
            let mut embedded = data.with_samples(embedded);
            embedded.flattered = true;
            let step_size = self.metric.method.regularizations(&embedded).usual
                * if results.is_empty() { 1.0 } else { SMALL_STEP };
            let step = self.metric.fit_with(
                self.metric.optimiser.regularization.or(Some(step_size)),
                &embedded,
                context,
            )?;
            let mut whole = embedding.then(linear(&step)?);
            whole.orient();
            let settled = distance_from_sphere(linear(&step)?) < SETTLED;
            results.push(Fitted {
                losses: step.losses,
                iterations: step.iterations,
                ..Fitted::of(whole)
            });
            if settled {
                break;
            }
        }
        Ok(results)
    }

    fn validate(&self, data: &Training, context: &Context) -> Result<usize> {
        let Some(split) = data.folds(4, context)?.into_iter().next() else { return Ok(1) };
        let mut best = (1, Vec::new());
        for (round, fitted) in
            (1..).zip(self.run(&data.select(&split.train), MOST_ROUNDS, context)?)
        {
            let embedded = maps::apply(&fitted.maps, &data.samples, context)?;
            let hits = data.hits(&split, &embedded, self.metric.method.voters(), context)?;
            if round == 1 || clearly_better(&hits, &best.1, DOUBT) {
                best = (round, hits);
            }
        }
        Ok(best.0)
    }
}

impl Method for Alternate {
    fn fit(&self, data: &Training, context: &Context) -> Result<Fitted> {
        let data = data.labelled()?;
        let rounds = self.rounds.rounds.map_or_else(|| self.validate(data, context), Ok)?;
        let mut results = self.run(data, rounds, context)?;
        let chosen = vec![("rounds", Value::from(results.len()))];
        Ok(Fitted { chosen, ..results.pop().unwrap_or_default() })
    }

    fn n_components(&self) -> Option<usize> {
        self.metric.n_components().or(self.embedding.n_components())
    }
}

fn linear(fitted: &Fitted) -> Result<&Linear> {
    fitted
        .maps
        .first()
        .and_then(Map::as_linear)
        .ok_or_else(|| Error::Usage("both stages must be linear".into()))
}

fn distance_from_sphere(map: &Linear) -> f64 {
    let metric = linalg::gram(map.directions());
    (metric.nrows() as f64 * metric.squared_norm_l2() / linalg::trace(&metric).powi(2) - 1.0)
        .max(0.0)
        .sqrt()
}
