use super::Model;
use crate::error::{Result, ensure};
use crate::{Context, Samples};

/// A class of the gallery, and its member nearest to a probe.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Match {
    /// The class, as a position in the gallery's label names.
    pub class: usize,
    /// The member's row in the gallery.
    pub row: usize,
    /// The Euclidean distance to it in the learned space.
    pub distance: f64,
}

/// What a model makes of one probe.
#[derive(Debug, Clone, PartialEq)]
pub struct Prediction<'a> {
    /// The class's name, or nothing for a stranger.
    pub label: Option<&'a str>,
    /// The class voted for, even for a stranger, then any runners-up by their nearest member.
    pub matches: Vec<Match>,
}

/// How two samples compare.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub struct Verification {
    /// The Euclidean distance between them in the learned space.
    pub distance: f64,
    /// The largest distance that counts as one class, if the model has a false-accept rate.
    pub threshold: Option<f64>,
    /// Whether they are within that distance.
    pub same: Option<bool>,
}

impl Model {
    /// Names each probe by a vote of its `k` nearest gallery samples. A tie goes to the class with
    /// the nearest member.
    pub fn predict(
        &self,
        probes: &Samples,
        k: usize,
        context: &Context,
    ) -> Result<Vec<Prediction<'_>>> {
        self.rank(probes, k, 1, context)
    }

    /// As [`predict`](Self::predict), with up to `top` classes for each probe.
    pub fn rank(
        &self,
        probes: &Samples,
        k: usize,
        top: usize,
        context: &Context,
    ) -> Result<Vec<Prediction<'_>>> {
        self.rank_embedded(&self.embed(probes, context)?, k, top, context)
    }

    /// As [`rank`](Self::rank), for probes that are already in the learned space.
    pub fn rank_embedded(
        &self,
        embedded: &Samples,
        k: usize,
        top: usize,
        context: &Context,
    ) -> Result<Vec<Prediction<'_>>> {
        let (ours, theirs) = (self.dimension(), embedded.columns());
        ensure!(
            ours == theirs,
            Data,
            "the model has {ours} dimensions, but the rows have {theirs}"
        );
        embedded.check_values()?;
        ensure!(k > 0 && top > 0, Usage, "k and top must be at least 1");
        let (gallery, threshold) =
            (self.required_gallery()?, self.threshold().unwrap_or(f64::INFINITY));
        let prediction = |matches: Vec<Match>| {
            let accepted = matches.first().filter(|best| best.distance <= threshold);
            Prediction {
                label: accepted.map(|best| gallery.labels().names()[best.class].as_str()),
                matches,
            }
        };
        Ok(gallery.rank(embedded, k, top, context)?.into_iter().map(prediction).collect())
    }

    /// Compares each row of `first` with the same row of `second`.
    pub fn verify(
        &self,
        first: &Samples,
        second: &Samples,
        context: &Context,
    ) -> Result<Vec<Verification>> {
        let (ours, theirs) = (first.rows(), second.rows());
        ensure!(ours == theirs, Data, "{ours} sample(s) cannot be paired with {theirs}");
        let (first, second) = (self.embed(first, context)?, self.embed(second, context)?);
        let threshold = self.header.strangers.as_ref().map(|strangers| strangers.for_pair());
        let compare = |row| {
            let distance = first.squared_distance(row, &second.row(row)).sqrt();
            Verification {
                distance,
                threshold,
                same: threshold.map(|threshold| distance <= threshold),
            }
        };
        Ok((0..ours).map(compare).collect())
    }

    /// The share of strangers that the model was told it may accept.
    pub fn false_accept(&self) -> Option<f64> {
        self.header.strangers.as_ref().map(|strangers| strangers.rate())
    }

    /// The distance beyond which a probe is a stranger. It tightens as the gallery grows.
    pub fn threshold(&self) -> Option<f64> {
        Some(self.header.strangers.as_ref()?.for_labels(self.gallery.as_ref()?.labels()))
    }
}
