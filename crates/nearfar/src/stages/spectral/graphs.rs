use super::prelude::*;
use crate::Error;
use crate::graph::Graph;
use crate::stages::choice;

choice! {
    pub enum Form { Ratio = "ratio", Difference = "difference" }
}

parameters! {
    /// A method of your own: the pairs of your intrinsic graph come together, and those of your
    /// penalty graph move apart.
    ///
    /// The graphs come from a function that is given in Rust or Python. Each is averaged with its
    /// transpose.
    pub struct Graphs {
        /// Whether the penalty graph's scatter is divided by the intrinsic graph's, or reduced by it.
        form: Form = Form::Ratio;
    }
}

impl Spectral for Graphs {
    fn problem(&self, data: &Frame) -> Result<Problem> {
        let absent = || {
            Error::Data(
                "it needs a function that makes the graphs, which only Rust and Python can give"
                    .into(),
            )
        };
        let made = data.hints.graphs.as_ref().ok_or_else(absent)?(data.samples, data.labels()?)?;
        let edges = |links| scatter::edges(data, &Graph::new(data.rows(), links)?.averaged());
        let (intrinsic, penalty) = (edges(made.intrinsic)?, edges(made.penalty)?);
        Ok(match self.form {
            Form::Ratio => Problem::ratio(penalty, intrinsic, Scaling::Cost),
            Form::Difference => Problem::Difference(penalty - intrinsic),
        })
    }

    fn traits(&self) -> Traits {
        Traits { searches: false, in_pieces: false, ..Traits::RATIO }
    }
}
