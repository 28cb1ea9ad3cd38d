use crate::Samples;

/// Which rows a query wants: all within a radius, but no fewer than `least` nor more than `most`.
#[derive(Debug, Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(crate) struct Want {
    pub least: usize,
    pub most: usize,
    pub squared_radius: f64,
}

impl Want {
    pub fn nearest(k: usize) -> Self {
        Self { least: k, most: k, squared_radius: 0.0 }
    }

    pub fn within(squared_radius: f64, most: usize) -> Self {
        Self { least: 0, most, squared_radius }
    }

    /// Leaves only the wanted entries, nearest first.
    pub(super) fn select(self, entries: &mut Vec<Entry>) {
        if entries.len() > self.most.saturating_add(16) {
            entries.select_nth_unstable(self.most);
            entries.truncate(self.most);
        }
        entries.sort_unstable();
        let within = entries.partition_point(|entry| entry.get().1 <= self.squared_radius);
        entries.truncate(within.max(self.least).min(self.most));
    }

    /// The squared distance beyond which no row can join these selected entries.
    pub(super) fn threshold(self, selected: &[Entry]) -> f64 {
        let farthest = selected.last().map_or(-1.0, |entry| entry.get().1);
        match selected.len() {
            count if count == self.most => farthest,
            count if count < self.least => f64::INFINITY,
            _ => farthest.max(self.squared_radius),
        }
    }
}

/// A squared distance's bits, which order as the numbers do, above its gallery row.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Entry(u128);

impl Entry {
    pub fn new((row, squared_distance): (usize, f64)) -> Self {
        Self(u128::from(squared_distance.to_bits()) << 64 | row as u128)
    }

    /// Some gallery rows at their exact distances from a point.
    pub fn measure(gallery: &Samples, rows: &[u32], point: &[f64]) -> impl Iterator<Item = Self> {
        let mut distances = vec![0.0; rows.len()];
        gallery.squared_distances(rows, point, &mut distances);
        rows.iter().map(|&row| row as usize).zip(distances).map(Self::new)
    }

    pub fn get(self) -> (usize, f64) {
        (self.0 as u64 as usize, f64::from_bits((self.0 >> 64) as u64))
    }
}
