//! Orders points so that those in one block lie close together.

/// Leading coordinates by which points are ordered and blocks are bounded.
pub(super) const LEAD: usize = 8;

pub(super) type Lead = [f32; LEAD];

/// The order of a k-d tree's leaves. Every cut falls on a multiple of `leaf` times a power of two.
pub(super) fn by_locality(points: &[Lead], leaf: usize) -> Vec<usize> {
    let mut entries: Vec<(Lead, u32)> = points.iter().copied().zip(0..).collect();
    split(&mut entries, leaf);
    entries.into_iter().map(|(_, row)| row as usize).collect()
}

fn split(entries: &mut [(Lead, u32)], leaf: usize) {
    if entries.len() <= leaf {
        return;
    }
    let bounds = Bounds::of(entries.iter().step_by(entries.len() / 64 + 1).map(|(point, _)| point));
    let extent = |axis: &usize| bounds.high[*axis] - bounds.low[*axis];
    let axis = (0..LEAD).max_by(|a, b| extent(a).total_cmp(&extent(b))).unwrap_or(0);
    let middle = entries.len().div_ceil(leaf).next_power_of_two() / 2 * leaf;
    entries.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (left, right) = entries.split_at_mut(middle);
    if middle > 2048 {
        rayon::join(|| split(left, leaf), || split(right, leaf));
    } else {
        split(left, leaf);
        split(right, leaf);
    }
}

/// The smallest box that holds some points.
pub(super) struct Bounds {
    low: Lead,
    high: Lead,
}

impl Bounds {
    pub fn of<'a>(points: impl Iterator<Item = &'a Lead>) -> Self {
        let mut bounds = Self { low: [f32::INFINITY; LEAD], high: [f32::NEG_INFINITY; LEAD] };
        for point in points {
            for (axis, &value) in point.iter().enumerate() {
                bounds.low[axis] = bounds.low[axis].min(value);
                bounds.high[axis] = bounds.high[axis].max(value);
            }
        }
        bounds
    }

    /// The squared distance between the two boxes' centres, times four.
    pub fn separation(&self, other: &Self) -> f32 {
        let gap =
            |axis: usize| self.low[axis] + self.high[axis] - other.low[axis] - other.high[axis];
        (0..LEAD).map(|axis| gap(axis) * gap(axis)).sum()
    }

    /// Writes the squared distance from each point to the box. Points are given axis by axis.
    #[inline(always)]
    pub fn squared_distances(&self, axes: &[Vec<f32>; LEAD], into: &mut [f32]) {
        into.fill(0.0);
        for (axis, values) in axes.iter().enumerate() {
            let (low, high) = (self.low[axis], self.high[axis]);
            for (sum, &value) in into.iter_mut().zip(values) {
                let above = if value > low { value } else { low };
                let gap = value - if above < high { above } else { high };
                *sum += gap * gap;
            }
        }
    }
}
