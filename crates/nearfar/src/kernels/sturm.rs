use super::vectorized;

/// Shifts that are counted at once, to hide the latency of division.
pub(crate) const STURM_LANES: usize = 16;

/// How many eigenvalues of a tridiagonal matrix lie below each shift (Sturm's sequence).
///
/// `couplings[i]` is the square of the entry that links rows `i - 1` and `i`. It must be positive,
/// so that a zero pivot gives an infinity, which the next row recovers from, and never a NaN.
pub(crate) fn count_below(
    diagonal: &[f64],
    couplings: &[f64],
    shifts: &[f64; STURM_LANES],
) -> [f64; STURM_LANES] {
    vectorized!({
        let mut pivots = [f64::INFINITY; STURM_LANES];
        let mut counts = [0.0; STURM_LANES];
        for (entry, coupling) in diagonal.iter().zip(couplings) {
            for lane in 0..STURM_LANES {
                pivots[lane] = entry - shifts[lane] - coupling / pivots[lane];
                counts[lane] += if pivots[lane] < 0.0 { 1.0 } else { 0.0 };
            }
        }
        counts
    })
}
