use faer::{Mat, MatRef};
use serde::{Deserialize, Serialize};

use super::{Transform, arrays, floats, vector};
use crate::error::Result;
use crate::linalg::{self, as_rows, as_rows_mut};
use crate::{ImageShape, Samples};

/// Maps a centred picture X to left'·X·right, a smaller picture.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Bilinear {
    shape: ImageShape,
    /// Whether the output runs down each column in turn.
    column_major: bool,
    #[serde(skip)]
    mean: Samples<'static>,
    /// A row for each row of the picture.
    #[serde(skip)]
    left: Samples<'static>,
    /// A row for each column of the picture.
    #[serde(skip)]
    right: Samples<'static>,
}

impl Bilinear {
    pub fn new(
        shape: ImageShape,
        mean: &[f64],
        [left, right]: [&Mat<f64>; 2],
        column_major: bool,
    ) -> Self {
        let [left, right] = [left, right].map(|side| Samples::from_matrix(side.as_ref()));
        Self { shape, column_major, mean: vector(mean.to_vec()), left, right }
    }

    fn output(&self) -> ImageShape {
        ImageShape {
            width: self.right.columns(),
            height: self.left.columns(),
            column_major: self.column_major,
        }
    }
}

impl Transform for Bilinear {
    fn widths(&self) -> Option<(usize, usize)> {
        let spans = |side: &Samples, length| side.rows() == length && !floats(side).is_empty();
        let fits = spans(&self.left, self.shape.height) && spans(&self.right, self.shape.width);
        (fits && floats(&self.mean).len() == self.shape.pixels())
            .then_some((self.shape.pixels(), self.output().pixels()))
    }

    fn apply(&self, block: &Samples, into: &mut [f64]) -> Result<()> {
        let (ImageShape { width, height, column_major }, output) = (self.shape, self.output());
        let [left, right]: [MatRef<f64>; 2] =
            [&self.left, &self.right].map(|side| as_rows(floats(side), side.columns()));
        let (pictures, mut narrowed) =
            (super::centred(block, floats(&self.mean)), Mat::zeros(height, output.width));
        for (picture, into) in
            pictures.chunks_exact(width * height).zip(into.chunks_exact_mut(output.pixels()))
        {
            let picture = if column_major {
                as_rows(picture, height).transpose()
            } else {
                as_rows(picture, width)
            };
            let into = if self.column_major {
                as_rows_mut(into, output.height).transpose_mut()
            } else {
                as_rows_mut(into, output.width)
            };
            linalg::multiply_into(narrowed.as_mut(), picture, right);
            linalg::multiply_into(into, left.transpose(), narrowed.as_ref());
        }
        Ok(())
    }

    arrays!(mean, left, right);
}
