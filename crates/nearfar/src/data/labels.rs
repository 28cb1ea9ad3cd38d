use std::cmp::Ordering;

use foldhash::HashMap;

/// Marks a sample that has no label.
const UNLABELLED: u32 = u32::MAX;

/// The class of each sample. Classes are numbered in the natural order of their names.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Labels {
    codes: Vec<u32>,
    names: Vec<String>,
    members: Vec<Vec<usize>>,
}

impl Labels {
    /// Labels from anything that prints, such as text or integers.
    pub fn new<T: ToString>(labels: impl IntoIterator<Item = T>) -> Self {
        Self::partial(labels.into_iter().map(Some))
    }

    /// Labels of which some may be missing.
    pub fn partial<T: ToString>(labels: impl IntoIterator<Item = Option<T>>) -> Self {
        let mut seen = HashMap::default();
        let mut code = |label: T| {
            let next = seen.len();
            *seen.entry(label.to_string()).or_insert(next)
        };
        let codes: Vec<_> = labels.into_iter().map(|label| label.map(&mut code)).collect();
        let mut names = vec![String::new(); seen.len()];
        seen.into_iter().for_each(|(name, code)| names[code] = name);
        Self::from_codes(codes, &names)
    }

    /// Labels given as positions in `names`, which must be distinct. Unused names are dropped.
    ///
    /// # Panics
    /// If a position is beyond `names`.
    pub fn from_codes(codes: impl IntoIterator<Item = Option<usize>>, names: &[String]) -> Self {
        let mut classes: Vec<_> = names.iter().map(|name| (name, Vec::new())).collect();
        let mut rows = 0;
        for code in codes {
            if let Some(code) = code {
                classes[code].1.push(rows);
            }
            rows += 1;
        }
        classes.retain(|(_, members)| !members.is_empty());
        classes.sort_by(|a, b| natural_order(a.0, b.0));
        let mut codes = vec![UNLABELLED; rows];
        for (class, (_, members)) in classes.iter().enumerate() {
            members.iter().for_each(|&row| codes[row] = class as u32);
        }
        let (names, members) = classes.into_iter().map(|(name, rows)| (name.clone(), rows)).unzip();
        Self { codes, names, members }
    }

    /// The number of samples, labelled or not.
    pub fn rows(&self) -> usize {
        self.codes.len()
    }

    /// The name of each class.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The rows of each class, in ascending order.
    pub fn members(&self) -> &[Vec<usize>] {
        &self.members
    }

    /// A sample's class, as a position in [`names`](Self::names).
    pub fn class(&self, row: usize) -> Option<usize> {
        (self.codes[row] != UNLABELLED).then_some(self.codes[row] as usize)
    }

    /// A sample's label.
    pub fn name(&self, row: usize) -> Option<&str> {
        self.class(row).map(|class| self.names[class].as_str())
    }

    /// The class with this name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.names.binary_search_by(|candidate| natural_order(candidate, name)).ok()
    }

    /// The labels of the given rows, in the given order.
    pub fn select(&self, rows: &[usize]) -> Self {
        Self::from_codes(rows.iter().map(|&row| self.class(row)), &self.names)
    }

    /// The rows that have a label.
    pub fn labelled_rows(&self) -> Vec<usize> {
        (0..self.rows()).filter(|&row| self.class(row).is_some()).collect()
    }

    /// These labels followed by `other`'s. Equal names are one class.
    pub(crate) fn stacked(&self, other: &Self) -> Self {
        Self::partial([self, other].into_iter().flat_map(|l| (0..l.rows()).map(|row| l.name(row))))
    }

    pub(crate) fn is_complete(&self) -> bool {
        !self.codes.contains(&UNLABELLED)
    }

    pub(crate) fn classes(&self) -> usize {
        self.names.len()
    }

    pub(crate) fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// The rows of a labelled sample's class, its own among them.
    pub(crate) fn kin(&self, row: usize) -> &[usize] {
        &self.members[self.codes[row] as usize]
    }

    /// The ordered pairs within classes.
    pub(crate) fn kin_pairs(&self) -> usize {
        self.members.iter().map(|rows| rows.len() * rows.len()).sum()
    }

    pub(crate) fn largest_class(&self) -> usize {
        self.members.iter().map(Vec::len).max().unwrap_or(0)
    }
}

/// `2` before `10`. Natural order alone ignores spaces, so bytes settle its ties.
fn natural_order(a: &str, b: &str) -> Ordering {
    natord::compare(a, b).then_with(|| a.cmp(b))
}
