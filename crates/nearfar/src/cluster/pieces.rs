//! Some rows, together with the others that their links reach. Sums over pieces' own rows add up
//! to sums over all rows.

use std::collections::HashMap;

use faer::Mat;
use serde::{Deserialize, Serialize};

use super::task::Matrix;
use crate::data::{Centred, ColumnStatistics};
use crate::error::{Error, Result};
use crate::graph::NeighborCache;
use crate::neighbors::Among;
use crate::scatter::{Frame, Moments};
use crate::solve::{Candidates, Gain, Objective, Problem};
use crate::stages::metric::Hinge;
use crate::{Context, Labels, Neighbors, Recipe, Samples};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Piece {
    /// The piece's own rows come first.
    own: usize,
    /// Each row's class, if there are labels.
    classes: Option<Vec<u32>>,
    /// Neighbour lists, cut down to the rows of the piece.
    lists: Vec<(Among, Neighbors)>,
}

/// The rows of a piece, and their places in it.
pub(super) struct Members {
    pub rows: Vec<usize>,
    places: HashMap<usize, usize>,
}

impl Members {
    pub fn new(own: &[usize], reached: impl Iterator<Item = usize>) -> Self {
        let (mut rows, mut places) = (Vec::new(), HashMap::new());
        for row in own.iter().copied().chain(reached) {
            places.entry(row).or_insert_with(|| {
                rows.push(row);
                rows.len() - 1
            });
        }
        Self { rows, places }
    }

    pub fn place(&self, row: usize) -> Option<usize> {
        self.places.get(&row).copied()
    }

    pub fn piece(
        &self,
        own: usize,
        labels: Option<&Labels>,
        lists: &[(Among, Neighbors)],
    ) -> Piece {
        let inside = |lists: &Neighbors| {
            let list = |place: usize| {
                lists
                    .list(self.rows[place])
                    .filter_map(|(row, distance)| Some((self.place(row)?, distance)))
            };
            Neighbors::from_fn(self.rows.len(), list)
        };
        let classes =
            labels.map(|labels| self.rows.iter().map(|&row| labels.codes()[row]).collect());
        Piece {
            own,
            classes,
            lists: lists.iter().map(|(among, lists)| (*among, inside(lists))).collect(),
        }
    }
}

impl Piece {
    /// This piece's share of the stage's matrices, given the size, mean and total scatter of all rows.
    pub fn problem(
        &self,
        samples: Samples,
        stage: &str,
        (rows, mean, total): (usize, &[f64], Mat<f64>),
        context: &Context,
    ) -> Result<Vec<Matrix>> {
        let stage = stage.parse::<Recipe>()?.stages()[0]
            .spectral()
            .ok_or_else(|| Error::Usage(format!("{stage} states no problem")))?;
        let statistics = ColumnStatistics { mean: mean.to_vec(), deviation: Vec::new() };
        let centred = Centred { summed: self.own, ..Centred::new(&samples, &statistics) };
        // The problem is linear in the total scatter, so each piece takes its rows' share of that.
        let (total, none) = (self.own as f64 / rows as f64 * total, Mat::zeros(0, 0));
        let moments = Moments {
            rows,
            classes: 0,
            total,
            within: none.clone(),
            between_factor: none,
            noise: 0.0,
        };
        let (labels, cache) =
            (self.classes.as_ref().map(Labels::new), NeighborCache::of(&self.lists, context));
        let (hints, labels) = (&Default::default(), labels.as_ref());
        let frame = Frame {
            samples: &samples,
            compact: centred,
            labels,
            hints,
            cache: &cache,
            centred,
            moments: &moments,
            context,
        };
        Ok(match stage.method.problem(&frame)? {
            Problem::Difference(matrix) => vec![Matrix::of(matrix.as_ref())],
            Problem::Ratio { gain: Gain::Full(gain) | Gain::Factor(gain), cost, .. } => {
                vec![Matrix::of(gain.as_ref()), Matrix::of(cost.as_ref())]
            }
        })
    }

    pub fn reaches(&self, embedded: &Samples) -> Vec<f64> {
        Hinge::reaches(&self.lists[0].1.first_queries(self.own), embedded)
    }

    /// The summed loss, as a matrix of one value, and its gradient.
    pub fn hinge(
        &self,
        points: &Samples,
        candidates: &[Vec<u32>],
        push: f64,
        map: &Mat<f64>,
    ) -> Vec<Matrix> {
        let (labels, points) = (Labels::new([0; 0]), points.view().into_f64());
        let targets = &self.lists[0].1;
        let targets = Neighbors::from_fn(points.rows(), |row| {
            targets.list(row).filter(move |_| row < self.own)
        });
        let mut lists = candidates.to_vec();
        lists.resize(points.rows(), Vec::new());
        let objective =
            Objective { points: &points, loss: &Hinge { targets, labels: &labels, push } };
        let (loss, gradient) = objective.sums(map, &Candidates { lists, truncated: false });
        vec![Matrix::of(Mat::full(1, 1, loss).as_ref()), Matrix::of(gradient.as_ref())]
    }
}
