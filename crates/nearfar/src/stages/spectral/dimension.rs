//! How many directions a stage keeps.

use faer::Mat;

use crate::data::Centred;
use crate::error::{Result, ensure};
use crate::neighbors::votes_by_dimension;
use crate::stages::{Declared, Fitted, Training, VALIDATION_PROBES, parameters};
use crate::{Context, Parameter, Samples, linalg};

/// The dimension where there are no labels to choose one by.
pub(crate) const UNLABELLED_DIMENSION: usize = 16;

parameters! {
    pub struct Dimension {
        /// Dimensions to keep. auto takes the fewest, from one less than the classes up, with the
        /// best leave-one-out accuracy; 16 without labels.
        n_components: Option<usize> = None, in 1..;
    }
}

/// The directions that a method keeps unless it is told a number.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Keep {
    /// The fewest, from one less than the classes up, with the best leave-one-out accuracy.
    Validated,
    /// One less than the classes, which is also the most that there are.
    Classes,
    All,
}

impl Keep {
    /// `n_components`, with help that says what it defaults to.
    pub fn parameter(self) -> Parameter {
        let general = Dimension::parameters().remove(0);
        let help = match self {
            Self::Validated => general.help,
            Self::Classes => "Dimensions to keep. auto is one less than the classes.",
            Self::All => "Dimensions to keep. auto keeps all in which the data varies.",
        };
        Parameter { help, ..general }
    }

    /// The fewest and the most directions that may be kept.
    pub fn bounds(
        self,
        asked: Option<usize>,
        classes: Option<usize>,
        rank: usize,
    ) -> (usize, usize) {
        let spanned = classes.filter(|&classes| classes > 1).map(|classes| rank.min(classes - 1));
        let most = if self == Self::Classes { spanned.unwrap_or(rank) } else { rank };
        let count = match (asked, self, spanned) {
            (Some(asked), ..) => asked.min(most),
            (None, Self::Validated, Some(least)) => return (least, most),
            (None, Self::Validated, None) => UNLABELLED_DIMENSION.min(most),
            (None, ..) => most,
        };
        (count, count)
    }
}

pub(crate) fn check_components(asked: Option<usize>, data: &Training) -> Result<()> {
    check_count(asked, data.features.max(data.samples.columns()))
}

pub(crate) fn check_count(asked: Option<usize>, columns: usize) -> Result<()> {
    let asked = asked.unwrap_or(0);
    ensure!(
        asked <= columns,
        Data,
        "n_components is {asked}, but the data has only {columns} feature(s)"
    );
    Ok(())
}

/// Records the dimension, and tells the user if it is less than they asked for.
pub(crate) fn note_shortfall(asked: Option<usize>, kept: usize, fitted: &mut Fitted) {
    fitted.chosen.push(("n_components", kept.into()));
    if let Some(asked) = asked.filter(|&asked| asked > kept) {
        fitted
            .notes
            .push(format!("n_components is {asked}, but the data gives only {kept} directions"));
    }
}

/// The fewest leading directions, `least` or more, with the best leave-one-out 1-NN accuracy.
pub(super) fn validated(
    data: &Training,
    centred: Centred,
    directions: &Mat<f64>,
    least: usize,
    context: &Context,
) -> Result<usize> {
    let (labels, rows) = (data.labels()?, data.validation_rows()?);
    let classes: Vec<u32> = rows.iter().map(|&row| labels.codes()[row]).collect();

    let points = centred.gather(rows.iter().copied(), &centred.statistics.mean);
    let embedded =
        linalg::multiply(linalg::as_rows(&points, centred.columns()), directions.as_ref());
    let (embedded, probes) =
        (Samples::from_matrix(embedded.as_ref()), rows.len().min(VALIDATION_PROBES));
    // A row leaves its twins out with it, or they would name it in any dimension.
    let tags: Vec<u32> =
        data.samples.first_twins(&rows).into_iter().map(|first| first as u32).collect();
    let (gallery, probes) =
        ((&embedded, &classes[..]), (&embedded.slice(0..probes), &classes[..probes]));
    let correct = votes_by_dimension(gallery, probes, Some((&tags, &tags)), 1, context)?;
    let best =
        (least..=correct.len()).rev().max_by(|&a, &b| correct[a - 1].total_cmp(&correct[b - 1]));
    Ok(best.unwrap_or(least))
}
