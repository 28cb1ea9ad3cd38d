//! What a worker does.

use faer::Mat;
use serde::{Deserialize, Serialize};

use super::pieces::Piece;
use crate::error::{Error, Result};
use crate::linalg::as_rows;
use crate::maps::{self, Linear};
use crate::neighbors::{Among, Search, Want};
use crate::{Context, Dataset, Labels, Neighbors, Samples, Tally};

/// Work for one machine, on the rows that its [`Job`](super::Job) names.
#[derive(Clone, Serialize, Deserialize)]
pub struct Task {
    /// Applied to the rows first.
    pub(super) projection: Option<Projection>,
    pub(super) work: Work,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Work {
    /// Each row's label.
    Tally(Vec<Option<String>>),
    /// The rows are a gallery and then queries, each with its rows' numbers in the whole set.
    Search { among: Option<Among>, gallery: Block, queries: Block, wants: Vec<Want> },
    /// The piece's share of a spectral stage's problem.
    Problem { piece: Piece, stage: String, rows: usize, mean: Vec<f64>, total: Matrix },
    /// The squared distance from each of the piece's own rows to the farthest in its list.
    Reaches(Piece),
    /// The piece's share of LMNN's loss and gradient.
    Hinge { piece: Piece, candidates: Vec<Vec<u32>>, push: f64, map: Matrix },
}

/// Consecutive rows of the whole set.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Block {
    pub first: usize,
    pub rows: usize,
    pub classes: Vec<u32>,
}

/// What a [`Task`] gives.
#[derive(Serialize, Deserialize)]
pub struct Partial(pub(super) Outcome);

#[derive(Serialize, Deserialize)]
pub(super) enum Outcome {
    Tally(Box<Tally>),
    Lists(Neighbors, Vec<Want>),
    /// Matrices that add up.
    Sums(Vec<Matrix>),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Matrix {
    columns: usize,
    values: Vec<f64>,
}

impl Matrix {
    pub fn of(matrix: faer::MatRef<f64>) -> Self {
        Self { columns: matrix.ncols(), values: Samples::from_matrix(matrix).to_f64().into_owned() }
    }

    pub fn get(&self) -> Mat<f64> {
        as_rows(&self.values, self.columns).to_owned()
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Projection {
    mean: Vec<f64>,
    directions: Matrix,
}

impl Projection {
    /// The map without its offset, which no distance or scatter sees.
    pub fn of(linear: &Linear) -> Self {
        Self { mean: linear.mean().to_vec(), directions: Matrix::of(linear.directions()) }
    }

    pub fn linear(&self) -> Linear {
        Linear::new(self.mean.clone(), self.directions.get().as_ref())
    }
}

impl Task {
    /// Does the work on the rows that the job named, in its order.
    pub fn run(&self, samples: &Samples, context: &Context) -> Result<Partial> {
        samples.check_values()?;
        let samples = match &self.projection {
            Some(projection) => maps::apply(&[projection.linear().into()], samples, context)?,
            None => samples.view(),
        };
        Ok(Partial(match &self.work {
            Work::Tally(labels) => {
                let data =
                    Dataset::new(samples, Labels::partial(labels.iter().map(Option::as_ref)))?;
                Outcome::Tally(Box::new(Tally::of(&data, context)?))
            }
            Work::Search { among, gallery, queries, wants } => {
                let allowed = |query: usize, row: usize| match among {
                    None => true,
                    Some(_) if queries.first + query == gallery.first + row => false,
                    Some(Among::All) => true,
                    Some(place) => {
                        (queries.classes[query] == gallery.classes[row]) == (*place == Among::Kin)
                    }
                };
                let (rows, probes) =
                    (samples.slice(0..gallery.rows), samples.slice(gallery.rows..samples.rows()));
                let found = Search::new(&rows, &probes, &|query| wants[query])
                    .only(&allowed)
                    .run(context)?;
                let renumbered = |query| {
                    found.list(query).map(|(row, distance)| (gallery.first + row, distance))
                };
                Outcome::Lists(Neighbors::from_fn(queries.rows, renumbered), wants.clone())
            }
            Work::Problem { piece, stage, rows, mean, total } => {
                Outcome::Sums(piece.problem(samples, stage, (*rows, mean, total.get()), context)?)
            }
            Work::Reaches(piece) => {
                Outcome::Sums(vec![Matrix { columns: 1, values: piece.reaches(&samples) }])
            }
            Work::Hinge { piece, candidates, push, map } => {
                Outcome::Sums(piece.hinge(&samples, candidates, *push, &map.get()))
            }
        }))
    }
}

impl Partial {
    /// The result of two tasks of one group together.
    pub fn merge(self, other: Self) -> Result<Self> {
        Ok(Self(match (self.0, other.0) {
            (Outcome::Tally(mut tally), Outcome::Tally(other)) => {
                tally.merge(*other).map(|()| Outcome::Tally(tally))?
            }
            (Outcome::Lists(lists, wants), Outcome::Lists(other, _)) => {
                Outcome::Lists(lists.best_with(&other, &wants), wants)
            }
            (Outcome::Sums(sums), Outcome::Sums(other)) => Outcome::Sums(
                sums.iter()
                    .zip(&other)
                    .map(|(a, b)| Matrix::of((a.get() + b.get()).as_ref()))
                    .collect(),
            ),
            _ => return Err(unexpected()),
        }))
    }

    pub(super) fn lists(self) -> Result<Neighbors> {
        if let Outcome::Lists(lists, _) = self.0 { Ok(lists) } else { Err(unexpected()) }
    }

    pub(super) fn sums(self) -> Result<Vec<Mat<f64>>> {
        if let Outcome::Sums(sums) = self.0 {
            Ok(sums.iter().map(Matrix::get).collect())
        } else {
            Err(unexpected())
        }
    }
}

pub(super) fn unexpected() -> Error {
    Error::Data("the cluster returned the result of another task".into())
}
