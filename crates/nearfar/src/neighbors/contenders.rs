//! The gallery rows that may yet be among one query's neighbours.
//!
//! Most early contenders are displaced later, so they wait unmeasured, and upper bounds on their
//! distances tighten the threshold. Bounds and thresholds are in the sketches' units.

use super::want::{Entry, Want};
use crate::Samples;

const LANES: usize = 8;

/// A longer list is tightened only when it is settled: keeping its bounds in order costs too much.
const LONGEST_RANKING: usize = 512;

/// Stands for no threshold, and still leaves the padding of a panel out.
const FAR: f32 = 1e25;

pub(super) struct Contenders {
    want: Want,
    /// Turns a squared distance into the sketches' units.
    unit: f64,
    /// No row beyond this squared distance is wanted.
    pub threshold: f32,
    radius: f32,
    /// The smallest upper bounds so far, ascending. The last is that of the `least`-th nearest row.
    ranking: Vec<[f32; LANES]>,
    /// Rows with their lower bounds.
    waiting: Vec<(u32, f32)>,
    measured: Vec<Entry>,
}

impl Contenders {
    pub fn new(want: Want, unit: f64) -> Self {
        let ranked = if want.least <= LONGEST_RANKING { want.least } else { 0 };
        let mut ranking = vec![[FAR; LANES]; ranked.div_ceil(LANES)];
        let spare = ranking.len() * LANES - ranked;
        ranking.as_flattened_mut()[..spare].fill(0.0);
        Self {
            want,
            unit,
            threshold: rounded_up(want.threshold(&[]) * unit),
            radius: rounded_up(want.squared_radius * unit),
            ranking,
            waiting: Vec::new(),
            measured: Vec::new(),
        }
    }

    #[inline(always)]
    pub fn add_bounded(&mut self, row: usize, lower: f32, upper: f32) {
        if self.waiting.is_empty() {
            self.waiting.reserve(8 * self.want.least.min(LONGEST_RANKING) + 16);
        }
        self.waiting.push((row as u32, lower));
        self.rank(upper);
    }

    #[inline(always)]
    pub fn add_measured(&mut self, row: usize, squared_distance: f64) {
        let upper = rounded_up(squared_distance * self.unit);
        if upper <= self.threshold {
            self.measured.push(Entry::new((row, squared_distance)));
            self.rank(upper);
        }
    }

    /// Whether so many have gathered that they should be settled now, to bound the memory.
    pub fn are_crowded(&self) -> bool {
        let room = if self.ranking.is_empty() { 2 } else { 8 };
        self.waiting.len() + self.measured.len() > self.want.most.saturating_mul(room).max(128)
    }

    /// Measures those that are still in the running, and returns the wanted ones, nearest first.
    pub fn settle(&mut self, gallery: &Samples, query: &[f64]) -> &[Entry] {
        let (mut rows, mut count) = (vec![0; self.waiting.len()], 0);
        // Without a branch, which could not be predicted.
        for (row, lower) in self.waiting.drain(..) {
            rows[count] = row;
            count += usize::from(lower <= self.threshold);
        }
        self.measured.extend(Entry::measure(gallery, &rows[..count], query));
        self.want.select(&mut self.measured);
        let exact = rounded_up(self.want.threshold(&self.measured) * self.unit);
        self.threshold = self.threshold.min(exact);
        &self.measured
    }

    /// Inserts an upper bound without a branch: each place takes the median of its own value, the
    /// new one, and the one before it.
    #[inline(always)]
    fn rank(&mut self, upper: f32) {
        let min = |a: f32, b: f32| if a < b { a } else { b };
        let max = |a: f32, b: f32| if a > b { a } else { b };
        let mut before = 0.0;
        for places in &mut self.ranking {
            let old = *places;
            let shifted = [before, old[0], old[1], old[2], old[3], old[4], old[5], old[6]];
            *places = std::array::from_fn(|lane| min(old[lane], max(shifted[lane], upper)));
            before = old[LANES - 1];
        }
        if let Some(last) = self.ranking.last() {
            self.threshold = min(self.threshold, max(last[LANES - 1], self.radius));
        }
    }
}

fn rounded_up(squared_distance: f64) -> f32 {
    (squared_distance as f32 * (1.0 + 4.0 * f32::EPSILON)).min(FAR) + 1e-30
}
