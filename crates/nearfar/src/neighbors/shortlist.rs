use super::block::Block;
use super::sketch::PASS_ALL;
use crate::kernels::Sink;

/// Keeps for each query the rows whose sketches are nearest to its own, without measuring any.
pub(super) struct Shortlists<'a, F> {
    length: usize,
    /// Whether a query may have a row.
    allows: F,
    /// Up to twice `length` scores with their rows, and the score that it takes to join them.
    lists: Vec<(Vec<(f32, u32)>, f32)>,
    /// The rows of the block being screened.
    rows: &'a [usize],
}

impl<'a, F: Fn(usize, usize) -> bool> Shortlists<'a, F> {
    pub fn new(queries: usize, length: usize, allows: F) -> Self {
        Self { length, allows, lists: vec![(Vec::new(), PASS_ALL / 8.0); queries], rows: &[] }
    }

    pub fn enter(&mut self, block: &'a Block) {
        self.rows = &block.rows;
    }

    /// Each query's scores with their rows, in no order, and a score that none of them is below.
    pub fn finish(mut self) -> Vec<(Vec<(f32, u32)>, f32)> {
        for (list, limit) in &mut self.lists {
            *limit = keep_best(list, self.length).unwrap_or(*limit);
        }
        self.lists
    }
}

/// Returns the lowest score that was kept, if any had to go.
fn keep_best(list: &mut Vec<(f32, u32)>, length: usize) -> Option<f32> {
    (list.len() > length).then(|| {
        list.select_nth_unstable_by(length - 1, |a, b| b.0.total_cmp(&a.0));
        list.truncate(length);
        list[length - 1].0
    })
}

impl<F: Fn(usize, usize) -> bool> Sink for Shortlists<'_, F> {
    #[inline(always)]
    fn limit(&self, query: usize) -> f32 {
        self.lists[query].1
    }

    #[inline(never)]
    fn offer(&mut self, query: usize, position: usize, score: f32) {
        if let Some(&row) = self.rows.get(position).filter(|&&row| (self.allows)(query, row)) {
            let (list, limit) = &mut self.lists[query];
            list.push((score, row as u32));
            if list.len() / 2 == self.length {
                *limit = keep_best(list, self.length).unwrap_or(*limit);
            }
        }
    }
}
