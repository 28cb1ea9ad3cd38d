//! Sums of outer products, a block of rows at a time.

use faer::Mat;
use faer::traits::RealField;

use super::Scatter;
use crate::data::Centred;
use crate::error::Result;
use crate::{Context, linalg, parallel};

/// Rows that are multiplied at once.
const BLOCK_ROWS: usize = 128;

/// Rows that are summed in one precision before the sum is widened to f64.
const LARGEST_PART: usize = 8192;

/// Σ v·v' over the vectors that `fill(row, v)` writes, one for each sample.
pub(super) fn squares<T: RealField + Copy + Into<f64>>(
    data: Centred,
    context: &Context,
    fill: impl Fn(usize, &mut [T]) + Sync,
) -> Result<Scatter> {
    sum(data, context, &fill, None)
}

/// Σ z·v' over the centred samples z and the vectors that `fill(row, v)` adds up from zero.
/// The sum must be symmetric.
pub(super) fn products(
    data: Centred,
    context: &Context,
    fill: impl Fn(usize, &mut [f64]) + Sync,
) -> Result<Scatter> {
    sum(data, context, &|row, into| data.read(row, into), Some(&fill))
}

type Fill<'a, T> = &'a (dyn Fn(usize, &mut [T]) + Sync);

fn sum<T: RealField + Copy + Into<f64>>(
    data: Centred,
    context: &Context,
    left: Fill<T>,
    right: Option<Fill<T>>,
) -> Result<Scatter> {
    let (columns, width) = (data.columns(), data.width);
    let task = context.task("summing scatters", data.summed);
    let block_rows = (BLOCK_ROWS * width / columns).clamp(1, data.summed);
    let grain = data
        .rows()
        .div_ceil(8)
        .max((2 * width).min(data.summed.div_ceil(2)))
        .max(block_rows)
        .min(LARGEST_PART.max(2 * width));
    let lower = parallel::sum(data.summed, grain, |part| {
        let mut sum = Mat::<T>::zeros(width, width);
        let (mut lefts, mut rights) = (Vec::new(), Vec::new());
        for rows in parallel::blocks(part, block_rows) {
            let write = |block: &mut Vec<T>, fill: Fill<T>| {
                block.resize(rows.len() * columns, T::zero_impl());
                rows.clone()
                    .zip(block.chunks_exact_mut(columns))
                    .for_each(|(row, into)| fill(row, into));
            };
            write(&mut lefts, left);
            if let Some(right) = right {
                rights.clear();
                write(&mut rights, right);
            }
            let others = if right.is_some() { &rights } else { &lefts };
            linalg::add_lower(
                sum.as_mut(),
                linalg::as_rows(&lefts, width),
                linalg::as_rows(others, width),
            );
            task.advance(rows.len())?;
        }
        Ok(faer::zip!(&sum).map(|faer::unzip!(value)| (*value).into()))
    });
    lower.map(linalg::mirrored)
}
