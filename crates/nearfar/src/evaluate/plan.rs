use super::Protocol;
use crate::Labels;
use crate::error::{Result, ensure};

const DEFAULT_SPLITS: usize = 10;
const DEFAULT_FOLDS: usize = 5;

/// The options about splits that the command, Python and study files share.
#[derive(Debug, Clone, Default)]
pub struct Plan {
    /// Training samples of each class, one protocol for each; half the smallest class by default.
    pub train_per_class: Vec<usize>,
    /// How many random splits; 10 by default.
    pub splits: Option<usize>,
    /// Train on each class's first samples.
    pub first: bool,
    /// Cross-validate with this many folds.
    pub folds: Option<usize>,
    /// Test on this many classes that the fit does not see.
    pub unseen_classes: Option<usize>,
}

impl Plan {
    /// The protocols that the options ask for: 5 stratified folds if none is set.
    pub fn protocols(&self, labels: &Labels) -> Result<Vec<Protocol>> {
        let (sizes, splits) = (&self.train_per_class, self.splits.unwrap_or(DEFAULT_SPLITS));
        let per_class = !sizes.is_empty()
            || self.splits.is_some()
            || self.first
            || self.unseen_classes.is_some();
        if !per_class {
            let testable: usize =
                labels.members().iter().map(Vec::len).filter(|&size| size > 1).sum();
            ensure!(
                testable > 0,
                Data,
                "no class has two samples, so none can be both learned and tested"
            );
            return Ok(vec![Protocol::Folds(self.folds.unwrap_or(DEFAULT_FOLDS.min(testable)))]);
        }
        ensure!(
            self.folds.is_none(),
            Usage,
            "folds cannot be combined with another option about splits"
        );
        ensure!(
            !(self.first && self.unseen_classes.is_some()),
            Usage,
            "first cannot be combined with unseen classes"
        );

        let half =
            labels.members().iter().map(Vec::len).filter(|&size| size > 1).min().unwrap_or(2) / 2;
        let protocol = |size: Option<usize>| match self.unseen_classes {
            Some(classes) => Protocol::UnseenClasses { classes, enrolled_per_class: size, splits },
            None if self.first => Protocol::First(size.unwrap_or(half)),
            None => Protocol::Random { train_per_class: size.unwrap_or(half), splits },
        };
        Ok(if sizes.is_empty() {
            vec![protocol(None)]
        } else {
            sizes.iter().map(|&size| protocol(Some(size))).collect()
        })
    }
}
