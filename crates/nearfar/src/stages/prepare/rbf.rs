use faer::Mat;

use crate::error::{Result, ensure};
use crate::linalg::{self, Pivoted};
use crate::maps::{self, Kernel, Linear};
use crate::stages::{Fitted, Method, POSITIVE, Training, parameters};
use crate::{Context, Samples, Value};

/// A landmark that the others explain to within this share of its similarity to itself adds nothing.
const REDUNDANT: f64 = 1e-10;

parameters! {
    /// Gaussian kernel features by Nyström's method. In front of a method, as in `rbf+lda`, it makes
    /// that method's kernel form.
    ///
    /// With every row as a landmark, that is the exact kernel method. Columns in unlike units need
    /// `standardize` first.
    pub struct Rbf {
        /// Training rows, drawn at random, that a sample is compared with.
        landmarks: usize = 2000, in 2..=20000;
        /// The kernel is exp(-d²/width). auto is scale times the mean squared distance between samples.
        width: Option<f64> = None, in POSITIVE;
        /// The automatic width, as a share of that mean.
        scale: f64 = 0.5, in POSITIVE, search [0.15, 0.5, 2.0];
    }
}

impl Method for Rbf {
    fn fit(&self, data: &Training, context: &Context) -> Result<Fitted> {
        let (statistics, columns) = (data.statistics(), data.samples.columns());
        ensure!(
            statistics.variance() > 0.0,
            Data,
            "all samples are the same, so there is nothing to learn from"
        );
        let width = self.width.unwrap_or(self.scale * 2.0 * statistics.variance());
        let kernel = |rows: &[usize]| {
            let landmarks = data.centred().gather(rows.iter().copied(), &statistics.mean);
            Kernel::new(width, &statistics.mean, Samples::computed(landmarks, columns))
        };
        let mut rows = data.shuffled(context);
        rows.truncate(self.landmarks);
        let landmarks = data.samples.select(&rows).into_f64();
        let similarities = maps::apply(&[kernel(&rows).into()], &landmarks, context)?;

        // With K = L·L' among the landmarks, L⁻¹·k(x) has the kernel as its inner product.
        let similarities = linalg::as_rows(&similarities.to_f64(), rows.len()).to_owned();
        let pivoted = Pivoted::new(&similarities, &vec![REDUNDANT; rows.len()]);
        let kept: Vec<usize> = pivoted.pivots.iter().map(|&pivot| rows[pivot]).collect();
        ensure!(!kept.is_empty(), Data, "the width {width:e} is too small for these samples");
        let mut whitening = Mat::identity(kept.len(), kept.len());
        linalg::solve_lower_transposed(pivoted.triangle().as_ref(), whitening.as_mut());

        let maps = vec![
            kernel(&kept).into(),
            Linear::new(vec![0.0; kept.len()], whitening.as_ref()).into(),
        ];
        Ok(Fitted { maps, chosen: vec![("width", Value::Number(width))], ..Fitted::default() })
    }
}
