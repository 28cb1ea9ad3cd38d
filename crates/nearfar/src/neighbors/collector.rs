use std::collections::BinaryHeap;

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
}

/// The best rows that one query has met so far.
pub(super) struct Collector {
    want: Want,
    /// Squared distances as bits, which order as the numbers do, with their rows.
    farthest_first: BinaryHeap<(u64, u32)>,
    /// No row beyond this squared distance can enter.
    pub threshold: f64,
}

impl Collector {
    pub fn new(want: Want) -> Self {
        let farthest_first = BinaryHeap::with_capacity(want.least.min(256) + 1);
        let mut collector = Self { want, farthest_first, threshold: 0.0 };
        collector.tighten();
        collector
    }

    pub fn offer(&mut self, row: usize, squared_distance: f64) {
        if squared_distance > self.threshold {
            return;
        }
        let entry = (squared_distance.to_bits(), row as u32);
        if self.farthest_first.len() < self.want.most {
            self.farthest_first.push(entry);
        } else if let Some(mut farthest) =
            self.farthest_first.peek_mut().filter(|last| entry < **last)
        {
            *farthest = entry;
        }
        self.tighten();
    }

    /// The rows with their squared distances, nearest first.
    pub fn finish(self) -> impl Iterator<Item = (usize, f64)> {
        let mut found = self.farthest_first.into_vec();
        found.sort_unstable();
        found.into_iter().map(|(bits, row)| (row as usize, f64::from_bits(bits)))
    }

    fn farthest(&self) -> f64 {
        self.farthest_first.peek().map_or(-1.0, |&(bits, _)| f64::from_bits(bits))
    }

    fn tighten(&mut self) {
        let Want { least, most, squared_radius } = self.want;
        let count = self.farthest_first.len();
        if count > most || (count > least && self.farthest() > squared_radius) {
            self.farthest_first.pop();
        }
        self.threshold = match self.farthest_first.len() {
            count if count == most => self.farthest(),
            count if count < least => f64::INFINITY,
            _ => self.farthest().max(squared_radius),
        };
    }
}
