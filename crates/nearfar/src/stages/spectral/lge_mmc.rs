use super::prelude::*;
use crate::stages::choice;

choice! {
    pub enum Form { Margin = "margin", Printed = "printed" }
}

parameters! {
    /// Local graph embedding based on the maximum margin criterion (Wan, Gai and Shao).
    ///
    /// Near rivals move apart, while each sample stays where its kin would rebuild it.
    pub struct LgeMmc {
        /// Kin that rebuild each sample.
        k_within: usize = 5, in 1.., search [2, 5, 10];
        /// Rivals that each sample moves away from.
        k_between: usize = 4, in 1.., search [2, 4, 10];
        /// Weight of the rebuilding error, or of the rivals in the printed form.
        mu: f64 = 6.0, in 0.0.., search [2.0, 6.0, 20.0, 60.0];
        /// margin is our reconstruction, which reaches the paper's figures; printed is its equation 22.
        form: Form = Form::Margin;
    }
}

impl Spectral for LgeMmc {
    fn problem(&self, data: &Frame) -> Result<Problem> {
        let kin = data.neighbors(self.k_within, Among::Kin)?.reconstructing(data.compact.samples);
        let within = scatter::residuals(data, &kin)?;
        let between =
            scatter::edges(data, &data.neighbors(self.k_between, Among::Rivals)?.averaged())?;
        Ok(match self.form {
            Form::Margin => Problem::Difference(between - self.mu * within),
            Form::Printed => Problem::ratio(
                self.mu * between - within,
                data.moments.total.clone(),
                Scaling::Cost,
            ),
        })
    }

    fn traits(&self) -> Traits {
        Traits::DIFFERENCE
    }
}
