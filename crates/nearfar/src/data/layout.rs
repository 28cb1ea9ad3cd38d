use serde::{Deserialize, Serialize};

use crate::error::{Result, ensure};

/// What the values of a sample mean. A model remembers it, so that probes are read alike.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// The number of values in a sample.
    pub features: usize,
    /// A name for each value, if the samples came from a table with a header.
    pub columns: Option<Vec<String>>,
    /// The shape of a sample, if it is a grey picture.
    pub image: Option<ImageShape>,
}

impl Layout {
    pub(crate) fn check(&self) -> Result<()> {
        let features = self.features;
        if let Some(names) = self.columns.as_ref().map(Vec::len) {
            ensure!(names == features, Data, "there are {names} names for {features} columns");
        }
        if let Some(image) = self.image {
            let pixels = image.pixels();
            ensure!(
                pixels == features,
                Data,
                "a {image} picture has {pixels} pixels, but each sample has {features} values"
            );
        }
        Ok(())
    }
}

/// The size of a grey picture, and the order of its pixels in a sample.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImageShape {
    /// Pixels across.
    pub width: usize,
    /// Pixels down.
    pub height: usize,
    /// Whether pixels run down each column in turn, as in MATLAB, and not along each row.
    pub column_major: bool,
}

impl ImageShape {
    /// A picture whose pixels run along each row in turn.
    pub fn new(width: usize, height: usize) -> Self {
        Self { width, height, column_major: false }
    }

    /// The number of pixels.
    pub fn pixels(&self) -> usize {
        self.width.saturating_mul(self.height)
    }

    /// Where a sample holds the pixel `x` from the left and `y` from the top.
    pub fn position(&self, x: usize, y: usize) -> usize {
        if self.column_major { x * self.height + y } else { y * self.width + x }
    }
}

impl std::fmt::Display for ImageShape {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}
