use super::order::Bounds;
use super::sketch::{PASS_ALL, Sketcher};
use crate::kernels::{self, NORM, Screen, Sink, TURNED_RUNS};

/// The half squared norm of a panel's spare rows: so far away that they seldom reach the sink.
const PADDING: f32 = -PASS_ALL / 4.0;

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
    /// `sketch` writes some rows' sketches. It is given a few at a time, which stay in cache.
    pub fn new(rows: &[usize], sketcher: &Sketcher, sketch: impl Fn(&[usize], &mut [f32])) -> Self {
        let (length, width) = (sketcher.length(), kernels::panel_width(sketcher.arch));
        let mut panels = Vec::with_capacity(rows.len().next_multiple_of(width) * length);
        let (mut leads, mut largest_norm) = (Vec::with_capacity(rows.len()), 0.0_f32);
        let (mut sketches, mut is_sound) = (vec![0.0; TURNED_RUNS * length], true);
        let step = TURNED_RUNS.min(width);
        for (first, rows) in (0..).step_by(step).zip(rows.chunks(step)) {
            let (own, padding) = sketches.split_at_mut(rows.len() * length);
            sketch(rows, own);
            for sketch in own.chunks_exact(length) {
                leads.push(sketcher.lead(sketch));
                largest_norm = largest_norm.max(sketch[NORM]);
                is_sound &= sketch[NORM] > PASS_ALL;
            }
            padding.chunks_exact_mut(length).for_each(|sketch| sketch[NORM] = PADDING);

            let (start, lane) = (first / width * width * length, first % width);
            if lane == 0 {
                panels.resize(start + width * length, 0.0);
                panels[start + NORM * width..][..width].fill(PADDING);
            }
            let sketches = std::array::from_fn(|row| &sketches[row * length..][..length]);
            kernels::transpose_on(sketcher.arch, sketches, &mut panels[start + lane..], width);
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
