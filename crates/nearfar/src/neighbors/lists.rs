use super::want::{Entry, Want};

/// A list of gallery rows for each query, nearest first.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Neighbors {
    starts: Vec<usize>,
    rows: Vec<u32>,
    squared_distances: Vec<f64>,
    /// The measured share of the exact neighbours that the lists hold, unless they are exact.
    pub(crate) recall: Option<f64>,
}

impl Neighbors {
    /// The number of queries.
    pub fn queries(&self) -> usize {
        self.starts.len() - 1
    }

    /// The gallery rows found for a query.
    pub fn rows(&self, query: usize) -> &[u32] {
        &self.rows[self.starts[query]..self.starts[query + 1]]
    }

    /// The squared distances to those rows.
    pub fn squared_distances(&self, query: usize) -> &[f64] {
        &self.squared_distances[self.starts[query]..self.starts[query + 1]]
    }

    pub(crate) fn new() -> Self {
        Self { starts: vec![0], rows: Vec::new(), squared_distances: Vec::new(), recall: None }
    }

    pub(super) fn approximate(self, recall: f64) -> Self {
        Self { recall: Some(recall), ..self }
    }

    /// Tells the user if the lists are approximate.
    pub(crate) fn note_recall(&self, context: &crate::Context) {
        if let Some(recall) = self.recall {
            context.note(format!(
                "approximated the neighbours, with a measured recall of {recall:.3}"
            ));
        }
    }

    /// Appends the next query's list of (row, squared distance).
    pub(crate) fn push(&mut self, list: impl IntoIterator<Item = (usize, f64)>) {
        for (row, squared_distance) in list {
            self.rows.push(row as u32);
            self.squared_distances.push(squared_distance);
        }
        self.starts.push(self.rows.len());
    }

    pub(crate) fn list(
        &self,
        query: usize,
    ) -> impl ExactSizeIterator<Item = (usize, f64)> + Clone + '_ {
        let rows = self.rows(query).iter().map(|&row| row as usize);
        rows.zip(self.squared_distances(query).iter().copied())
    }

    /// The squared distance to the last row of a list, or 0 if it is empty.
    pub(crate) fn reach(&self, query: usize) -> f64 {
        self.squared_distances(query).last().copied().unwrap_or(0.0)
    }

    pub(crate) fn from_fn<L: IntoIterator<Item = (usize, f64)>>(
        queries: usize,
        mut list: impl FnMut(usize) -> L,
    ) -> Self {
        let mut lists = Self::new();
        (0..queries).for_each(|query| lists.push(list(query)));
        lists
    }

    /// The lists of each part in turn.
    pub(crate) fn concatenated(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut lists = Self::new();
        for part in parts {
            (0..part.queries()).for_each(|query| lists.push(part.list(query)));
        }
        lists
    }

    /// Joins the results for groups of queries, which together hold each query once.
    /// `renumber(group, row)` gives the gallery row that a group's result stands for.
    pub(crate) fn merged(
        groups: &[(&[usize], Self)],
        renumber: impl Fn(usize, usize) -> usize,
    ) -> Self {
        let mut places = vec![(0, 0); groups.iter().map(|(queries, _)| queries.len()).sum()];
        for (group, (queries, _)) in groups.iter().enumerate() {
            queries.iter().enumerate().for_each(|(place, &query)| places[query] = (group, place));
        }
        let renumber = &renumber;
        Self::from_fn(places.len(), |query| {
            let (group, place) = places[query];
            groups[group].1.list(place).map(move |(row, distance)| (renumber(group, row), distance))
        })
    }

    /// What each query wants most of its two lists, which hold different rows.
    pub(crate) fn best_with(&self, other: &Self, wants: &[Want]) -> Self {
        Self::from_fn(self.queries(), |query| {
            let mut both = self.list(query).chain(other.list(query)).map(Entry::new).collect();
            wants[query].select(&mut both);
            both.into_iter().map(Entry::get)
        })
    }

    /// The entries in all lists.
    pub(crate) fn links(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn first_queries(&self, count: usize) -> Self {
        Self::from_fn(count, |query| self.list(query))
    }

    /// The first `k` of each list.
    pub(crate) fn truncated(&self, k: usize) -> Self {
        Self {
            recall: self.recall,
            ..Self::from_fn(self.queries(), |query| self.list(query).take(k))
        }
    }
}
