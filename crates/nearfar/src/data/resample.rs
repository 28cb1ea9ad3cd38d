use super::ImageShape;

/// Resizes grey pictures: by area averaging along a side that shrinks, linearly along one that grows.
pub struct Resampler {
    from: ImageShape,
    to: ImageShape,
    across: Vec<Taps>,
    down: Vec<Taps>,
}

/// The source positions that make one output position, with their weights.
type Taps = Vec<(usize, f64)>;

impl Resampler {
    /// Prepares to turn pictures of shape `from` into shape `to`. Neither may be empty.
    pub fn new(from: ImageShape, to: ImageShape) -> Self {
        Self { from, to, across: taps(from.width, to.width), down: taps(from.height, to.height) }
    }

    /// Resizes one picture. Both slices follow their shape's pixel order.
    pub fn apply<T: Copy + Into<f64>>(&self, picture: &[T], resized: &mut [f64]) {
        let mut line = vec![0.0; self.from.width];
        for (y, rows) in self.down.iter().enumerate() {
            line.fill(0.0);
            for &(row, weight) in rows {
                for (x, sum) in line.iter_mut().enumerate() {
                    *sum += weight * picture[self.from.position(x, row)].into();
                }
            }
            for (x, columns) in self.across.iter().enumerate() {
                resized[self.to.position(x, y)] =
                    columns.iter().map(|&(column, weight)| weight * line[column]).sum();
            }
        }
    }
}

fn taps(from: usize, to: usize) -> Vec<Taps> {
    let step = from as f64 / to as f64;
    let area = |output: usize| {
        let (start, end) = (output as f64 * step, (output + 1) as f64 * step);
        let overlap = |input: usize| end.min(input as f64 + 1.0) - start.max(input as f64);
        (start as usize..from.min(end.ceil() as usize)).map(|i| (i, overlap(i) / step)).collect()
    };
    let linear = |output: usize| {
        let centre = ((output as f64 + 0.5) * step - 0.5).clamp(0.0, (from - 1) as f64);
        let (left, share) = (centre as usize, centre.fract());
        vec![(left, 1.0 - share), ((left + 1).min(from - 1), share)]
    };
    (0..to).map(|output| if to <= from { area(output) } else { linear(output) }).collect()
}
