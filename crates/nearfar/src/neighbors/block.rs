use super::order::Bounds;
use super::sketch::{PASS_ALL, Sketcher};
use crate::kernels::{self, NORM, Screen, Sink};

/// The sketches of some gallery rows, packed for the scan.
pub(super) struct Block {
    pub rows: Vec<usize>,
    panels: Vec<f32>,
    pub bounds: Bounds,
    /// The largest half squared norm among the rows.
    pub largest_norm: f32,
    /// Whether every row was near enough to the centre to be sketched.
    pub is_sound: bool,
}

impl Block {
    /// `sketch` is asked for a panel's rows at a time, so that their sketches stay in cache.
    pub fn new(rows: &[usize], sketcher: &Sketcher, sketch: impl Fn(&[usize]) -> Vec<f32>) -> Self {
        let (length, width) = (sketcher.length(), kernels::panel_width(sketcher.arch));
        let mut panels = Vec::with_capacity(rows.len().next_multiple_of(width) * length);
        let (mut leads, mut largest_norm) = (Vec::with_capacity(rows.len()), 0.0_f32);
        let mut is_sound = true;
        for sketches in rows.chunks(width).map(sketch) {
            let start = panels.len();
            panels.resize(start + width * length, 0.0);
            let panel = &mut panels[start..];
            // Padding is so far away that it seldom reaches the sink.
            panel[NORM * width..][..width].fill(-PASS_ALL / 4.0);
            interleave(&sketches, length, panel, width);
            for sketch in sketches.chunks_exact(length) {
                leads.push(sketcher.lead(sketch));
                largest_norm = largest_norm.max(sketch[NORM]);
                is_sound &= sketch[NORM] > PASS_ALL;
            }
        }
        Self {
            rows: rows.to_vec(),
            panels,
            bounds: Bounds::of(leads.iter()),
            largest_norm,
            is_sound,
        }
    }

    /// Offers `sink` the pairs of an active query and a row that the sketches cannot rule out.
    pub fn screen(
        &self,
        sketcher: &Sketcher,
        queries: &[f32],
        active: &[usize],
        sink: &mut impl Sink,
    ) {
        self.screen_first(self.rows.len(), sketcher, queries, active, sink);
    }

    /// The same, for the panels that hold the first `rows`.
    pub fn screen_first(
        &self,
        rows: usize,
        sketcher: &Sketcher,
        queries: &[f32],
        active: &[usize],
        sink: &mut impl Sink,
    ) {
        let rows = rows.min(self.rows.len()).next_multiple_of(kernels::panel_width(sketcher.arch));
        let (panels, checkpoints) =
            (&self.panels[..rows * sketcher.length()], &sketcher.checkpoints);
        Screen { panels, queries, active, checkpoints, sink }.run(sketcher.arch);
    }
}

/// Writes sketches as the columns of a panel, a stretch that stays in cache at a time.
fn interleave(sketches: &[f32], length: usize, panel: &mut [f32], width: usize) {
    const STRETCH: usize = 128;
    for (number, stretch) in panel.chunks_mut(STRETCH * width).enumerate() {
        for (lane, sketch) in sketches.chunks_exact(length).enumerate().take(width) {
            let slots = stretch.chunks_exact_mut(width);
            slots.zip(&sketch[number * STRETCH..]).for_each(|(slot, &word)| slot[lane] = word);
        }
    }
}
