//! The distance scan: lower bounds in low precision, a tile of queries by gallery rows at a time.
//!
//! A pair can be within a squared distance t only if q·g - |g|²/2 ≥ |q|²/2 - t/2. The dot product
//! is summed in stages. After each, the product of the two remaining norms bounds what is still to
//! come, and a tile in which no pair can pass is dropped.
//!
//! A sketch is a row of 32-bit words: half its squared norm, the unit of its coordinates, then for
//! each stage its coordinates and the norm of the rest.

use pulp::{Arch, Simd, WithSimd, bytemuck};

/// Queries in a tile. With two vectors of gallery rows, its sums fill half the registers.
pub(crate) const TILE_QUERIES: usize = 4;

/// Where in a sketch its half squared norm, its unit and its first coordinates are.
pub(crate) const NORM: usize = 0;
pub(crate) const UNIT: usize = 1;
pub(crate) const COORDINATES: usize = 2;

pub(crate) const WIDEST_PANEL: usize = 32;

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

/// Whether a word holds two 16-bit coordinates, and not one f32. x86 multiplies those in one step.
pub(crate) fn packs_pairs(arch: Arch) -> bool {
    cfg!(target_arch = "x86_64") && !matches!(arch, Arch::Scalar)
}

/// How an instruction set multiplies words of coordinates. Sums start as zero bits.
trait Words: Simd {
    #[inline(always)]
    fn add_products(self, a: Self::f32s, b: Self::f32s, sums: Self::f32s) -> Self::f32s {
        self.mul_add_e_f32s(a, b, sums)
    }

    #[inline(always)]
    fn as_floats(self, sums: Self::f32s) -> Self::f32s {
        sums
    }
}

impl Words for pulp::Scalar {}

#[cfg(target_arch = "aarch64")]
impl Words for pulp::aarch64::Neon {}

#[cfg(target_arch = "x86_64")]
macro_rules! in_pairs {
    ($simd:ty, $multiply:ident, $convert:ident) => {
        impl Words for $simd {
            #[inline(always)]
            fn add_products(self, a: Self::f32s, b: Self::f32s, sums: Self::f32s) -> Self::f32s {
                let products = self.$multiply(bytemuck::cast(a), bytemuck::cast(b));
                bytemuck::cast(self.add_i32s(bytemuck::cast(sums), products))
            }

            #[inline(always)]
            fn as_floats(self, sums: Self::f32s) -> Self::f32s {
                self.$convert(bytemuck::cast(sums))
            }
        }
    };
}
#[cfg(target_arch = "x86_64")]
in_pairs!(pulp::x86::V3, multiply_wrapping_add_adjacent_i16x16, convert_i32x8_to_f32x8);
#[cfg(target_arch = "x86_64")]
in_pairs!(pulp::x86::V4, multiply_wrapping_add_adjacent_i16x32, convert_i32x16_to_f32x16);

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
/// Queries hold one sketch after another; a panel interleaves those of its rows.
pub(crate) struct Screen<'a, K> {
    pub panels: &'a [f32],
    pub queries: &'a [f32],
    /// The queries to screen.
    pub active: &'a [usize],
    /// Where in a sketch each stage's norm of the rest is. The last ends the sketch.
    pub checkpoints: &'a [usize],
    pub sink: &'a mut K,
}

impl<K: Sink> Screen<'_, K> {
    pub fn run(self, arch: Arch) {
        match arch {
            #[cfg(target_arch = "x86_64")]
            Arch::V4(simd) => self.run_on(simd),
            #[cfg(target_arch = "x86_64")]
            Arch::V3(simd) => self.run_on(simd),
            #[cfg(target_arch = "aarch64")]
            Arch::Neon(simd) => self.run_on(simd),
            _ => self.run_on(pulp::Scalar),
        }
    }

    fn run_on<S: Words>(self, simd: S) {
        struct On<'a, S, K>(S, Screen<'a, K>);
        impl<S: Words, K: Sink> WithSimd for On<'_, S, K> {
            type Output = ();

            #[inline(always)]
            fn with_simd<Same: Simd>(self, _: Same) {
                self.1.scan_all(self.0);
            }
        }
        simd.vectorize(On(simd, self));
    }

    #[inline(always)]
    fn scan_all<S: Words>(mut self, simd: S) {
        let (groups, rest) = self.active.as_chunks::<TILE_QUERIES>();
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

    #[inline(always)]
    fn scan<S: Words, const N: usize>(&mut self, simd: S, group: [usize; N]) {
        let length = self.checkpoints[self.checkpoints.len() - 1] + 1;
        let (mut sketches, mut limits) = ([self.queries; N], [0.0; N]);
        for place in 0..N {
            sketches[place] = &self.queries[group[place] * length..][..length];
            limits[place] = self.sink.limit(group[place]);
        }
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
                    if scores[lane] >= *limit {
                        self.sink.offer(query, number * scores.len() + lane, scores[lane]);
                        *limit = self.sink.limit(query);
                    }
                    passed &= passed - 1;
                }
            }
        }
    }
}

/// Each pair's score, or nothing if none reaches its query's limit.
#[inline(always)]
fn tile<S: Words, const N: usize>(
    simd: S,
    sketches: [&[f32]; N],
    limits: &[f32; N],
    panel: &[[S::f32s; 2]],
    checkpoints: &[usize],
) -> Option<[[S::f32s; 2]; N]> {
    let mut sums = [[simd.splat_f32s(0.0); 2]; N];
    let mut start = COORDINATES;
    for &end in checkpoints {
        let stage = &panel[start..end];
        let mut coordinates = sketches;
        for query in 0..N {
            coordinates[query] = &sketches[query][start..][..stage.len()];
        }
        for slot in 0..stage.len() {
            for query in 0..N {
                let word = simd.splat_f32s(coordinates[query][slot]);
                for half in 0..2 {
                    sums[query][half] =
                        simd.add_products(word, stage[slot][half], sums[query][half]);
                }
            }
        }
        let mut best = simd.splat_f32s(-1.0);
        for query in 0..N {
            let [left, right] = scores(simd, sums[query], sketches[query], panel, end);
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
        sums[query] = scores(simd, sums[query], sketches[query], panel, start - 1);
    }
    Some(sums)
}

/// The bounds on q·g - |g|²/2, from the products up to the norm of the rest at `checkpoint`.
#[inline(always)]
fn scores<S: Words>(
    simd: S,
    mut sums: [S::f32s; 2],
    sketch: &[f32],
    panel: &[[S::f32s; 2]],
    checkpoint: usize,
) -> [S::f32s; 2] {
    let (unit, rest) = (simd.splat_f32s(sketch[UNIT]), simd.splat_f32s(sketch[checkpoint]));
    for (half, sum) in sums.iter_mut().enumerate() {
        let products = simd.mul_f32s(simd.as_floats(*sum), panel[UNIT][half]);
        let others =
            simd.mul_add_e_f32s(rest, panel[checkpoint][half], simd.neg_f32s(panel[NORM][half]));
        *sum = simd.mul_add_e_f32s(unit, products, others);
    }
    sums
}
