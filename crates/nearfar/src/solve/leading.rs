//! A few principal axes of wide data, without forming its scatter.

use faer::{Accum, Mat, Par};
use rand::RngExt;

use super::Space;
use crate::data::Centred;
use crate::error::Result;
use crate::linalg::{self, Iteration};
use crate::scatter::Moments;
use crate::{Context, parallel};

/// Iteration is tried if the dense solver costs as much as this many products.
const USUAL_PRODUCTS: usize = 16;

/// Centred values that are multiplied at once: they stay in cache for the second product.
const BLOCK_VALUES: usize = 1 << 15;

/// The leading axes, as columns, and the space of the coordinates along them. Nothing if the dense
/// solver is quicker, as it is when the variances are nearly equal.
pub(crate) fn leading_axes(
    data: Centred,
    wanted: usize,
    context: &Context,
) -> Result<Option<(Mat<f64>, Space)>> {
    let (rows, columns, width) = (data.rows(), data.columns(), Iteration::width(wanted));
    let side = rows.min(columns) as f64;
    let values = rows as f64 * columns as f64;
    let most_products =
        ((values * side + 4.0 * side.powi(3)) / (6.0 * values * width as f64)) as usize;
    if most_products < USUAL_PRODUCTS
        || data.width != columns
        || data.statistics.variance() < 1e-100
    {
        return Ok(None);
    }
    let mut random = Context::default().random(0);
    let start = Mat::from_fn(columns, width, |_, _| random.random::<f64>() - 0.5);
    let times = |directions: &Mat<f64>| scatter_times(data, directions);
    let iteration = Iteration { wanted, tolerance: 1e-11, most_products, impatient: true };
    let leading = iteration.run(times, times(&start), context)?;
    if !leading.settled {
        return Ok(None);
    }
    let scatter = faer::ColRef::from_slice(&leading.values).as_diagonal()
        * Mat::<f64>::identity(wanted, wanted);
    let origin = vec![0.0; wanted];
    let moments = Moments::from_parts(&[rows], std::slice::from_ref(&origin), &origin, scatter);
    Ok(Some((leading.vectors, Space::from_moments(moments)?)))
}

/// Z'·Z·directions.
fn scatter_times(data: Centred, directions: &Mat<f64>) -> Mat<f64> {
    let (columns, width) = directions.shape();
    parallel::sum(data.rows(), data.rows().div_ceil(8), |part| {
        let mut sum = Mat::zeros(columns, width);
        for rows in parallel::blocks(part, (BLOCK_VALUES / columns).max(24)) {
            let mut weights = Mat::zeros(width, rows.len());
            let block = data.gather(rows, &data.statistics.mean);
            let block = linalg::as_rows(&block, columns).transpose();
            linalg::multiply_into(weights.as_mut(), directions.transpose(), block);
            faer::linalg::matmul::matmul(
                &mut sum,
                Accum::Add,
                block,
                weights.transpose(),
                1.0,
                Par::Seq,
            );
        }
        sum
    })
}
