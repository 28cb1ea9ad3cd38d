use crate::error::{Result, ensure};
use crate::{Labels, Neighbors, Samples};

/// Weighted, directed links between samples, stored row by row.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Graph {
    starts: Vec<usize>,
    /// Ascending within a row.
    targets: Vec<u32>,
    weights: Vec<f64>,
}

impl Graph {
    /// A graph on `rows` samples from (from, to, weight) triples. Repeated links add up.
    pub fn new(rows: usize, links: impl IntoIterator<Item = (usize, usize, f64)>) -> Result<Self> {
        let mut lists = vec![Vec::new(); rows];
        for (from, to, weight) in links {
            ensure!(
                from < rows && to < rows,
                Data,
                "the link ({from}, {to}) is outside the {rows} samples"
            );
            ensure!(weight.is_finite(), Data, "the link ({from}, {to}) has the weight {weight}");
            lists[from].push((to, weight));
        }
        Ok(Self::from_fn(rows, |row| std::mem::take(&mut lists[row])))
    }

    /// The number of samples.
    pub fn rows(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn from_fn<L>(rows: usize, mut links: impl FnMut(usize) -> L) -> Self
    where
        L: IntoIterator<Item = (usize, f64)>,
    {
        let mut graph = Self { starts: vec![0], targets: Vec::new(), weights: Vec::new() };
        let mut list = Vec::new();
        for row in 0..rows {
            list.clear();
            list.extend(links(row));
            list.sort_by_key(|(target, _)| *target);
            for repeats in list.chunk_by(|a, b| a.0 == b.0) {
                graph.targets.push(repeats[0].0 as u32);
                graph.weights.push(repeats.iter().map(|(_, weight)| weight).sum());
            }
            graph.starts.push(graph.targets.len());
        }
        graph
    }

    /// Links each sample to the first `k` of its neighbours, with weight 1.
    pub fn of_neighbors(found: &Neighbors, k: usize) -> Self {
        Self::from_fn(found.queries(), |row| found.list(row).take(k).map(|(other, _)| (other, 1.0)))
    }

    pub fn links(&self, row: usize) -> impl ExactSizeIterator<Item = (usize, f64)> + '_ {
        let range = self.starts[row]..self.starts[row + 1];
        self.targets[range.clone()]
            .iter()
            .map(|&to| to as usize)
            .zip(self.weights[range].iter().copied())
    }

    pub fn degrees(&self) -> Vec<f64> {
        (0..self.rows()).map(|row| self.links(row).map(|(_, weight)| weight).sum()).collect()
    }

    /// Links two samples if either links to the other.
    pub fn symmetrized(&self) -> Self {
        self.with_reverse().reweighted(|_, _, _| Some(1.0))
    }

    /// Links two samples if each links to the other. The weights must be 1.
    pub fn mutual(&self) -> Self {
        self.with_reverse().reweighted(|_, _, weight| (weight > 1.0).then_some(1.0))
    }

    /// The mean of the graph and its transpose.
    pub fn averaged(&self) -> Self {
        self.with_reverse().reweighted(|_, _, weight| Some(weight / 2.0))
    }

    /// The links within classes, and those between classes.
    pub fn split_by_class(&self, labels: &Labels) -> (Self, Self) {
        let part = |same| {
            self.reweighted(|i, j, w| ((labels.class(i) == labels.class(j)) == same).then_some(w))
        };
        (part(true), part(false))
    }

    /// Weights each link by exp(-d²/width). The width defaults to the mean of d² over the links.
    pub fn heat(&self, samples: &Samples, width: Option<f64>) -> Self {
        let lengths = Self::from_fn(self.rows(), |row| {
            let point = samples.row(row);
            self.links(row).map(move |(other, _)| (other, samples.squared_distance(other, &point)))
        });
        let mean = lengths.weights.iter().sum::<f64>() / lengths.weights.len() as f64;
        let width = width.unwrap_or(mean).max(f64::MIN_POSITIVE);
        lengths.reweighted(|_, _, length| Some((-length / width).exp()))
    }

    /// Gives each link the weight `change(from, to, weight)`, or drops it.
    pub fn reweighted(&self, change: impl Fn(usize, usize, f64) -> Option<f64>) -> Self {
        let change = &change;
        Self::from_fn(self.rows(), |row| {
            self.links(row).filter_map(move |(to, weight)| Some((to, change(row, to, weight)?)))
        })
    }

    pub fn transposed(&self) -> Self {
        let mut starts = vec![0; self.starts.len()];
        self.targets.iter().for_each(|&to| starts[to as usize + 1] += 1);
        (1..starts.len()).for_each(|row| starts[row] += starts[row - 1]);
        let (mut next, mut targets, mut weights) =
            (starts.clone(), self.targets.clone(), self.weights.clone());
        for row in 0..self.rows() {
            for (to, weight) in self.links(row) {
                (targets[next[to]], weights[next[to]]) = (row as u32, weight);
                next[to] += 1;
            }
        }
        Self { starts, targets, weights }
    }

    /// The sum of the graph and its transpose.
    fn with_reverse(&self) -> Self {
        let reverse = self.transposed();
        Self::from_fn(self.rows(), |row| self.links(row).chain(reverse.links(row)))
    }
}
