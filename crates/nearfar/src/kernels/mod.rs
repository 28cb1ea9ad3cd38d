//! Vector code. The instruction set is chosen at run time.

mod prefix;
mod rows;
mod screen;
mod sturm;
mod sweep;
mod transpose;

use std::sync::LazyLock;

pub(crate) use prefix::{PREFIX_LANES, PrefixScan};
use pulp::Arch;
pub(crate) use rows::{
    LANES, add_rows, add_scaled, dot, exp_negative, fetch, least, narrow, squared_distance,
    squared_distances, sum, widen,
};
pub(crate) use screen::{
    COORDINATES, NORM, Screen, Sink, TILE_QUERIES, UNIT, WIDEST_PANEL, packs_pairs, panel_width,
};
pub(crate) use sturm::{STURM_LANES, count_below};
pub(crate) use sweep::{SWEEP_COLUMNS, Sweep};
pub(crate) use transpose::transpose_on;
pub use transpose::{TURNED_RUNS, transpose};

static ARCH: LazyLock<Arch> = LazyLock::new(|| {
    let wanted = std::env::var("NEARFAR_SIMD").unwrap_or_default();
    let supported = supported();
    *supported.iter().find(|arch| name(**arch) == wanted).unwrap_or(&supported[0])
});

/// The best instruction set of this processor, or the one that `NEARFAR_SIMD` names.
#[inline]
pub(crate) fn arch() -> Arch {
    *ARCH
}

/// The vector instructions in use: `avx512`, `avx2`, `neon` or `portable`.
pub fn instruction_set() -> &'static str {
    name(arch())
}

/// Every instruction set that this processor runs, best first.
pub(crate) fn supported() -> Vec<Arch> {
    let mut all = vec![Arch::new()];
    #[cfg(target_arch = "x86_64")]
    all.extend(pulp::x86::V3::try_new().map(Arch::V3));
    all.push(Arch::Scalar);
    all.dedup_by_key(|arch| name(*arch));
    all
}

fn name(arch: Arch) -> &'static str {
    match arch {
        #[cfg(target_arch = "x86_64")]
        Arch::V4(_) => "avx512",
        #[cfg(target_arch = "x86_64")]
        Arch::V3(_) => "avx2",
        #[cfg(target_arch = "aarch64")]
        Arch::Neon(_) => "neon",
        _ => "portable",
    }
}

/// The bound makes a closure `FnOnce` from the start. Any other is called through a shim, which is
/// not always inlined and then misses the instruction set.
#[inline(always)]
pub(crate) fn dispatch<R>(work: impl FnOnce() -> R) -> R {
    arch().dispatch(work)
}

/// Compiles plain loops once for each instruction set. What they call must be inlined.
macro_rules! vectorized {
    ($body:expr) => {
        $crate::kernels::dispatch(
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use vectorized;
