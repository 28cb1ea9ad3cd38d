//! The distance scan: single-precision lower bounds, a tile of queries by gallery rows at a time.
//!
//! A pair can be within a squared distance t only if q·g - |g|²/2 ≥ |q|²/2 - t/2. The dot product
//! is summed in stages. After each, the product of the two remaining norms bounds what is still to
//! come, and a tile in which no pair can pass is dropped.

use pulp::{Arch, Simd, WithSimd, bytemuck};

/// Queries in a tile. With two vectors of gallery rows, its sums fill twelve registers.
const QUERIES: usize = 6;

/// Gallery rows in a panel.
pub(crate) fn panel_width(arch: Arch) -> usize {
    struct Width;
    impl WithSimd for Width {
        type Output = usize;
        fn with_simd<S: Simd>(self, _: S) -> usize {
            2 * S::F32_LANES
        }
    }
    arch.dispatch(Width)
}

/// Receives the pairs that the screen could not rule out.
pub(crate) trait Sink {
    /// The query's current |q|²/2 - t/2. It may only rise.
    fn limit(&self, query: usize) -> f32;

    /// `position` counts from the start of the panels, and may be padding. `score` is the bound on
    /// q·g - |g|²/2.
    fn offer(&mut self, query: usize, position: usize, score: f32);
}

/// Screens some queries against consecutive panels of a gallery.
///
/// A sketch is half its squared norm, then for each stage its coordinates and the norm of the
/// rest. Queries hold one sketch after another; a panel interleaves those of its rows.
pub(crate) struct Screen<'a, K> {
    pub panels: &'a [f32],
    pub queries: &'a [f32],
    /// The queries to screen.
    pub active: &'a [usize],
    /// Where in a sketch each stage's norm of the rest is. The last ends the sketch.
    pub checkpoints: &'a [usize],
    pub sink: &'a mut K,
}

impl<K: Sink> WithSimd for Screen<'_, K> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(mut self, simd: S) {
        let (groups, rest) = self.active.as_chunks::<QUERIES>();
        for group in groups {
            self.scan(simd, *group);
        }
        let (pairs, single) = rest.as_chunks::<2>();
        for pair in pairs {
            self.scan(simd, *pair);
        }
        if let &[query] = single {
            self.scan(simd, [query]);
        }
    }
}

impl<K: Sink> Screen<'_, K> {
    #[inline(always)]
    fn scan<S: Simd, const N: usize>(&mut self, simd: S, group: [usize; N]) {
        let length = self.checkpoints[self.checkpoints.len() - 1] + 1;
        let sketches = group.map(|query| &self.queries[query * length..][..length]);
        let mut limits = group.map(|query| self.sink.limit(query));
        let (vectors, _) = S::as_simd_f32s(self.panels);

        for (number, panel) in vectors.as_chunks::<2>().0.chunks_exact(length).enumerate() {
            let Some(scores) = tile(simd, sketches, &limits, panel, self.checkpoints) else {
                continue;
            };
            for ((&query, limit), scores) in group.iter().zip(&mut limits).zip(&scores) {
                let scores: &[f32] = bytemuck::cast_slice(scores);
                let mut passed = 0u32;
                for (lane, &score) in scores.iter().enumerate() {
                    passed |= u32::from(score >= *limit) << lane;
                }
                while passed != 0 {
                    let lane = passed.trailing_zeros() as usize;
                    self.sink.offer(query, number * scores.len() + lane, scores[lane]);
                    *limit = self.sink.limit(query);
                    passed &= passed - 1;
                }
            }
        }
    }
}

/// Each pair's score, or nothing if none reaches its query's limit.
#[inline(always)]
fn tile<S: Simd, const N: usize>(
    simd: S,
    sketches: [&[f32]; N],
    limits: &[f32; N],
    panel: &[[S::f32s; 2]],
    checkpoints: &[usize],
) -> Option<[[S::f32s; 2]; N]> {
    let mut sums = [[simd.neg_f32s(panel[0][0]), simd.neg_f32s(panel[0][1])]; N];
    let mut start = 1;
    for &end in checkpoints {
        let stage = &panel[start..end];
        let mut coordinates = sketches;
        for query in 0..N {
            coordinates[query] = &sketches[query][start..][..stage.len()];
        }
        for slot in 0..stage.len() {
            for query in 0..N {
                let value = simd.splat_f32s(coordinates[query][slot]);
                for half in 0..2 {
                    sums[query][half] =
                        simd.mul_add_e_f32s(value, stage[slot][half], sums[query][half]);
                }
            }
        }
        let mut best = simd.splat_f32s(-1.0);
        for query in 0..N {
            let [left, right] = with_rest(simd, sums[query], sketches[query][end], panel[end]);
            best = simd.max_f32s(
                best,
                simd.sub_f32s(simd.max_f32s(left, right), simd.splat_f32s(limits[query])),
            );
        }
        if simd.reduce_max_f32s(best) < 0.0 {
            return None;
        }
        start = end + 1;
    }
    for query in 0..N {
        sums[query] = with_rest(simd, sums[query], sketches[query][start - 1], panel[start - 1]);
    }
    Some(sums)
}

#[inline(always)]
fn with_rest<S: Simd>(simd: S, sums: [S::f32s; 2], rest: f32, rests: [S::f32s; 2]) -> [S::f32s; 2] {
    let rest = simd.splat_f32s(rest);
    [simd.mul_add_e_f32s(rest, rests[0], sums[0]), simd.mul_add_e_f32s(rest, rests[1], sums[1])]
}
