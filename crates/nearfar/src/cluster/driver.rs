//! What the coordinating machine does. It holds the labels and the neighbour lists, and no rows
//! but a tally's small sample.

use std::ops::Range;

use super::pieces::Members;
use super::task::{Block, Matrix, Outcome, Projection, Work, unexpected};
use super::{Partial, Task};
use crate::error::{Error, Result, ensure};
use crate::graph::Graph;
use crate::maps::Linear;
use crate::neighbors::{Among, Want, border};
use crate::recipe::Stage;
use crate::solve::{Gain, Problem, Space};
use crate::stages::spectral::{SpectralStage, check_count};
use crate::stages::{Fitted, Training};
use crate::stream::View;
use crate::{Context, Labels, Model, Neighbors, Recipe, Tally, parallel};

/// A piece owns this share of a block's rows, since the rows that it links to come with it.
const PIECES_IN_A_BLOCK: usize = 8;

/// A task with the rows that it needs.
pub struct Job {
    /// The rows, counted from 0, in the order in which [`Task::run`] takes them.
    pub rows: Vec<usize>,
    /// The task.
    pub task: Task,
}

/// Machines that hold a set's rows between them.
pub trait Cluster: Sync {
    /// How many rows each consecutive block has. One machine can hold two blocks.
    fn blocks(&self) -> &[usize];

    /// Runs every job, and gives for each group its results [merged](Partial::merge).
    fn run(&self, groups: Vec<Vec<Job>>) -> Result<Vec<Partial>>;
}

pub(super) struct Driver<'a> {
    pub cluster: &'a dyn Cluster,
    pub labels: Option<&'a Labels>,
    pub context: &'a Context,
}

/// The exact `k` nearest of a cluster's first `gallery_blocks` blocks to each row of its others.
pub fn neighbors(cluster: &dyn Cluster, gallery_blocks: usize, k: usize) -> Result<Neighbors> {
    let driver = Driver { cluster, labels: None, context: &Context::default() };
    let rows: usize = cluster.blocks().iter().take(gallery_blocks).sum();
    ensure!(
        (1..=rows).contains(&k),
        Usage,
        "k is {k}, but must be from 1 to the gallery's {rows} rows"
    );
    let (gallery, queries): (Vec<_>, Vec<_>) =
        driver.blocks().into_iter().partition(|block| block.start < rows);
    driver.search_blocks(&gallery, &queries, None, None, &|_| Want::nearest(k))
}

impl Recipe {
    /// Learns a model, without a gallery, from rows on a cluster. Every row needs a label, or none.
    pub fn fit_cluster(
        &self,
        cluster: &dyn Cluster,
        labels: Option<&Labels>,
        context: &Context,
    ) -> Result<Model> {
        ensure!(!self.is_sweep(), Usage, "a cluster fits one recipe, without ranges");
        for stage in self.stages() {
            let spread = stage.spectral().is_some_and(|stage| stage.method.traits().in_pieces)
                || stage.declaration.name == "lmnn";
            ensure!(
                spread || View::fits(stage),
                Usage,
                "{} cannot be fitted on a cluster",
                stage.declaration.name
            );
            let heat =
                stage.argument("weights").is_some_and(|values| values[0].to_string() == "heat");
            let given =
                |name| stage.argument(name).is_some_and(|values| values[0] != crate::Value::Auto);
            ensure!(
                !given("radius") && (!heat || given("width")),
                Usage,
                "on a cluster, {stage} takes no radius, and heat needs its width"
            );
        }
        let (driver, rows) =
            (Driver { cluster, labels, context }, cluster.blocks().iter().sum::<usize>());
        ensure!(rows > 0, Data, "there are no rows to learn from");
        ensure!(
            labels.is_none_or(|l| l.rows() == rows && l.is_complete()),
            Data,
            "each of the {rows} rows needs one label"
        );
        self.fit_views(&driver.tally()?, context, &|stage, view| driver.fit(stage, view))
    }
}

impl Driver<'_> {
    pub fn rows(&self) -> usize {
        self.cluster.blocks().iter().sum()
    }

    fn blocks(&self) -> Vec<Range<usize>> {
        let ranges = self
            .cluster
            .blocks()
            .iter()
            .scan(0, |end, rows| Some(std::mem::replace(end, *end + rows)..*end));
        ranges.filter(|block| !block.is_empty()).collect()
    }

    pub fn piece_rows(&self) -> usize {
        self.cluster.blocks().iter().max().map_or(1, |rows| rows.div_ceil(PIECES_IN_A_BLOCK))
    }

    pub fn run(&self, groups: Vec<Vec<Job>>) -> Result<Vec<Partial>> {
        self.context.check()?;
        self.cluster.run(groups)
    }

    pub fn run_one(&self, jobs: impl Iterator<Item = Job>) -> Result<Partial> {
        self.run(vec![jobs.collect()])?.pop().ok_or_else(unexpected)
    }

    fn tally(&self) -> Result<Tally> {
        let job = |rows: Range<usize>| {
            let labels = rows
                .clone()
                .map(|row| self.labels.and_then(|labels| labels.name(row)).map(String::from));
            Job {
                task: Task { projection: None, work: Work::Tally(labels.collect()) },
                rows: rows.collect(),
            }
        };
        if let Outcome::Tally(tally) = self.run_one(self.blocks().into_iter().map(job))?.0 {
            Ok(*tally)
        } else {
            Err(unexpected())
        }
    }

    /// Each row's neighbours in the whole set, after a map.
    pub fn search(
        &self,
        map: Option<&Linear>,
        among: Among,
        want: &dyn Fn(usize) -> Want,
    ) -> Result<Neighbors> {
        match (among, self.labels) {
            (Among::Border, Some(labels)) => {
                border(labels, want(0).most, false, &|want| self.search(map, Among::Rivals, want))
            }
            _ => self.search_blocks(&self.blocks(), &self.blocks(), map, Some(among), want),
        }
    }

    fn search_blocks(
        &self,
        gallery: &[Range<usize>],
        queries: &[Range<usize>],
        map: Option<&Linear>,
        among: Option<Among>,
        want: &dyn Fn(usize) -> Want,
    ) -> Result<Neighbors> {
        let block = |rows: &Range<usize>| Block {
            first: rows.start,
            rows: rows.len(),
            classes: self.labels.map_or(Vec::new(), |labels| labels.codes()[rows.clone()].to_vec()),
        };
        let job = |gallery: &Range<usize>, queries: &Range<usize>| {
            let work = Work::Search {
                among,
                gallery: block(gallery),
                queries: block(queries),
                wants: queries.clone().map(want).collect(),
            };
            Job {
                rows: gallery.clone().chain(queries.clone()).collect(),
                task: Task { projection: map.map(Projection::of), work },
            }
        };
        let group = |queries| gallery.iter().map(|gallery| job(gallery, queries)).collect();
        let lists = self.run(queries.iter().map(group).collect())?.into_iter().map(Partial::lists);
        Ok(Neighbors::concatenated(lists.collect::<Result<Vec<_>>>()?))
    }

    fn fit(&self, stage: &Stage, view: &View) -> Result<Fitted> {
        match (stage.spectral(), stage.metric()) {
            (Some(spectral), _) => self.graph_method(stage, &spectral, view),
            (_, Some(metric)) => self.lmnn(stage, &metric, view),
            _ => Err(Error::Usage("it cannot be fitted on a cluster".into())),
        }
    }

    fn graph_method(&self, stage: &Stage, spectral: &SpectralStage, view: &View) -> Result<Fitted> {
        check_count(spectral.dimension.n_components, view.features())?;
        // A trial on the tally's sample shows which lists the method reads, and its problem's form.
        let sample = view.sample()?;
        let trial = Training::new(&sample)?;
        let form = spectral.method.problem(&trial.frame(self.context)?)?;
        let (map, mut wanted) = (view.linear(), trial.neighbors.requests());
        // A piece of whole classes finds its own kin.
        wanted.retain(|&(among, _)| among != Among::Kin || !spectral.method.traits().by_class);
        let search =
            |(among, k)| Ok((among, self.search(map.as_ref(), among, &|_| Want::nearest(k))?));
        let lists: Vec<(Among, Neighbors)> =
            wanted.into_iter().map(search).collect::<Result<_>>()?;
        let links: Vec<Graph> = lists
            .iter()
            .map(|(_, lists)| Graph::of_neighbors(lists, usize::MAX).symmetrized())
            .collect();

        let (mean, moments) = view.moments(false);
        let origin = map.as_ref().map_or(mean.clone(), |map| {
            mean.iter().zip(map.offset()).map(|(mean, offset)| mean - offset).collect()
        });
        let job = |own: Vec<usize>| {
            let members = Members::new(
                &own,
                own.iter()
                    .flat_map(|&row| links.iter().flat_map(move |graph| graph.links(row)))
                    .map(|link| link.0),
            );
            let (piece, total) =
                (members.piece(own.len(), self.labels, &lists), Matrix::of(moments.total.as_ref()));
            let work = Work::Problem {
                piece,
                stage: stage.to_string(),
                rows: self.rows(),
                mean: origin.clone(),
                total,
            };
            Job {
                rows: members.rows,
                task: Task { projection: map.as_ref().map(Projection::of), work },
            }
        };
        let mut sums = self
            .run_one(self.pieces(spectral.method.traits().by_class).into_iter().map(job))?
            .sums()?
            .into_iter();
        let mut next = || sums.next().ok_or_else(unexpected);
        let problem = match form {
            Problem::Difference(_) => Problem::Difference(next()?),
            Problem::Ratio { scaling, .. } => {
                Problem::Ratio { gain: Gain::Full(next()?), cost: next()?, scaling }
            }
        };
        spectral.fit_moments(problem, &Space::from_moments(moments)?, &mean, &sample, self.context)
    }

    /// The rows that each piece owns: whole classes if the method weighs all of a class's pairs.
    pub fn pieces(&self, by_class: bool) -> Vec<Vec<usize>> {
        let Some(labels) = self.labels.filter(|_| by_class) else {
            return parallel::blocks(0..self.rows(), self.piece_rows())
                .map(Range::collect)
                .collect();
        };
        let mut pieces: Vec<Vec<usize>> = Vec::new();
        for members in labels.members() {
            match pieces.last_mut().filter(|piece| piece.len() + members.len() <= self.piece_rows())
            {
                Some(piece) => piece.extend(members),
                None => pieces.push(members.clone()),
            }
        }
        pieces
    }
}
