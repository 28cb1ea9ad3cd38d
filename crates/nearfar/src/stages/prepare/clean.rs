use crate::Context;
use crate::error::Result;
use crate::neighbors::Among;
use crate::stages::{Fitted, Method, Training, parameters};

parameters! {
    /// Leaves out of the later stages and the gallery, and lists, the samples whose neighbours all
    /// contradict their label.
    ///
    /// A class that would lose half of its samples or more is kept whole: it is hard, not mislabelled.
    pub struct Clean {
        /// Neighbours that must all be of other classes.
        k: usize = 5, in 1.., search [3, 5, 10];
    }
}

impl Method for Clean {
    fn fit(&self, data: &Training, context: &Context) -> Result<Fitted> {
        // A mirrored copy would vouch for its original.
        let (samples, labels) = data.gallery()?;
        let want = |_| crate::neighbors::Want::nearest(self.k);
        let found = crate::neighbors::among_at_scale(&samples, None, Among::All, &want, context)?;
        found.note_recall(context);
        let contradicted = |row: &usize| {
            found.list(*row).all(|(other, _)| labels.class(other) != labels.class(*row))
        };

        let (origins, mut fitted) = (&data.labelled()?.origins, Fitted::default());
        for members in labels.members() {
            let suspects: Vec<usize> = members.iter().copied().filter(contradicted).collect();
            if 2 * suspects.len() < members.len() {
                fitted.left_out.extend(suspects.iter().map(|&row| origins[row]));
            }
        }
        fitted.left_out.sort_unstable();
        fitted.notes.push(format!(
            "left out {} of {} samples",
            fitted.left_out.len(),
            samples.rows()
        ));
        Ok(fitted)
    }
}
