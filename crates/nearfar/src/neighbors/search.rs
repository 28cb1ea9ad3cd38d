use rayon::prelude::*;

use super::collector::{Collector, Want};
use super::{Index, Neighbors, approximate};
use crate::error::Result;
use crate::{Context, Labels, Samples};

/// A smaller set is searched exactly even when it need not be: that is quicker.
const FEWEST_TO_APPROXIMATE: usize = 5000;

/// Where a sample looks for its neighbours. It is never its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Among {
    All,
    /// Its own class.
    Kin,
    /// The other classes.
    Rivals,
}

/// What each query wants, by its row.
type Wants<'a> = &'a (dyn Fn(usize) -> Want + Sync);

/// Whether a query may have a gallery row as a neighbour.
type Allowed<'a> = &'a (dyn Fn(usize, usize) -> bool + Sync);

/// Queries to look up in a gallery of the same width.
pub(crate) struct Search<'a> {
    pub(super) gallery: &'a Samples<'a>,
    pub(super) queries: &'a Samples<'a>,
    pub(super) want: Wants<'a>,
    allowed: Option<Allowed<'a>>,
}

impl<'a> Search<'a> {
    pub fn new(gallery: &'a Samples<'a>, queries: &'a Samples<'a>, want: Wants<'a>) -> Self {
        Self { gallery, queries, want, allowed: None }
    }

    /// Makes each query pass over the gallery rows that are not allowed for it.
    pub fn only(self, allowed: Allowed<'a>) -> Self {
        Self { allowed: Some(allowed), ..self }
    }

    pub fn run(&self, context: &Context) -> Result<Neighbors> {
        self.run_with(Index::if_worthwhile(self.gallery, self.queries.rows()).as_ref(), context)
    }

    /// `index` must have been made from this gallery.
    pub fn run_with(&self, index: Option<&Index>, context: &Context) -> Result<Neighbors> {
        match index {
            Some(index) => index.search(self, context),
            None => Ok(self.measure_every_pair()),
        }
    }

    /// The exact answers for some of the queries.
    pub(super) fn of_rows(
        &self,
        rows: &[usize],
        index: &Index,
        context: &Context,
    ) -> Result<Neighbors> {
        let (queries, want) = (self.queries.select(rows), |query: usize| (self.want)(rows[query]));
        index.search(
            &Search::new(self.gallery, &queries, &want)
                .only(&|query, row| self.allows(rows[query], row)),
            context,
        )
    }

    pub(super) fn allows(&self, query: usize, row: usize) -> bool {
        self.allowed.is_none_or(|allowed| allowed(query, row))
    }

    fn measure_every_pair(&self) -> Neighbors {
        let list = |query| {
            let point = self.queries.row(query);
            let mut collector = Collector::new((self.want)(query));
            for row in (0..self.gallery.rows()).filter(|&row| self.allows(query, row)) {
                collector.offer(row, self.gallery.squared_distance(row, &point));
            }
            collector
        };
        let grain = (1 << 18) / (self.gallery.rows() * (self.gallery.columns() + 30) + 1) + 1;
        let collectors: Vec<_> =
            (0..self.queries.rows()).into_par_iter().with_min_len(grain).map(list).collect();
        let mut found = Neighbors::new();
        collectors.into_iter().for_each(|collector| found.push(collector.finish()));
        found
    }
}

/// Each sample's neighbours in its own set. Kin and rivals need every sample labelled.
pub(crate) fn among(
    samples: &Samples,
    labels: Option<&Labels>,
    among: Among,
    want: Wants,
    context: &Context,
) -> Result<Neighbors> {
    among_at_scale(samples, labels, among, want, &context.with_exactness(Some(true)))
}

/// As [`among`], but approximate where the context says so.
pub(crate) fn among_at_scale(
    samples: &Samples,
    labels: Option<&Labels>,
    among: Among,
    want: Wants,
    context: &Context,
) -> Result<Neighbors> {
    let search = Search::new(samples, samples, want);
    let run = |search: Search| {
        let roughly =
            context.approximates(samples.rows()) && samples.rows() >= FEWEST_TO_APPROXIMATE;
        let found = if roughly { approximate::search(&search, labels, context)? } else { None };
        found.map_or_else(|| search.run(context), Ok)
    };
    match (among, labels) {
        (Among::Kin, Some(labels)) => among_kin(samples, labels, want, context),
        (Among::Rivals, Some(labels)) => {
            let classes = labels.codes();
            run(search.only(&|query, row| classes[query] != classes[row]))
        }
        _ => run(search.only(&|query, row| query != row)),
    }
}

fn among_kin(
    samples: &Samples,
    labels: &Labels,
    want: Wants,
    context: &Context,
) -> Result<Neighbors> {
    let (task, quiet) = (context.task("finding kin", samples.rows()), context.quiet());
    let classes = labels.members().par_iter().map(|members| {
        let found = among_at_scale(
            &samples.select(members),
            None,
            Among::All,
            &|row| want(members[row]),
            &quiet,
        )?;
        task.advance(members.len()).map(|()| (&members[..], found))
    });
    let classes: Vec<_> = classes.collect::<Result<_>>()?;
    let mut found = Neighbors::merged(&classes, |class, row| labels.members()[class][row]);
    found.recall = classes.iter().filter_map(|(_, lists)| lists.recall).reduce(f64::min);
    Ok(found)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::kernels;

    /// Rows whose columns fade by `decay`, on a grid of `step` so that distances tie.
    fn cloud(
        rows: usize,
        columns: usize,
        decay: f64,
        step: f64,
        shift: f64,
        scale: f64,
    ) -> Samples<'static> {
        let mut random = Context::new(rows as u64).random(columns as u64);
        let value = |i: usize| {
            let plain = random.random::<f64>() * decay.powi((i % columns) as i32);
            (plain / step).round() * step * scale + shift
        };
        Samples::computed((0..rows * columns).map(value).collect::<Vec<_>>(), columns)
    }

    #[test]
    fn the_screen_loses_no_neighbour_on_any_instruction_set() {
        let shapes = [
            (50, 1, 1.0),
            (300, 7, 1.0),
            (1500, 3, 1.0),
            (1100, 40, 0.8),
            (900, 200, 0.9),
            (800, 150, 1.0),
        ];
        let units = [
            (1e-9, 0.0, 1.0),
            (0.25, 0.0, 1.0),
            (1e-4, 1e8, 1.0),
            (1e-9, 0.0, 1e-40),
            (1e-9, 0.0, 1e40),
        ];
        let wants: [fn(usize) -> Want; 2] = [
            |query| Want::nearest(query % 7),
            |query| Want {
                least: query % 3,
                most: 30,
                squared_radius: 0.0625 * (query % 5) as f64,
            },
        ];
        for (rows, columns, decay) in shapes {
            for (step, shift, scale) in units {
                let gallery = cloud(rows, columns, decay, step, shift, scale);
                let strays = cloud(3, columns, 1.0, step, shift, scale * 1e15);
                let queries = cloud(100, columns, decay, step, shift, scale)
                    .stacked(&gallery.slice(0..9))
                    .unwrap()
                    .stacked(&strays)
                    .unwrap();
                for arch in kernels::supported() {
                    let index = Index::new(&gallery, 1 << 20, arch);
                    for want in &wants {
                        let search = Search::new(&gallery, &queries, want);
                        let screened = index.search(&search, &Context::default()).unwrap();
                        assert!(
                            screened == search.measure_every_pair(),
                            "{rows}x{columns}, {step} {shift} {scale}"
                        );
                    }
                }
            }
        }
    }

    #[test]
    fn kin_and_rivals_agree_with_sorting() {
        let samples = cloud(400, 5, 1.0, 0.25, 0.0, 1.0);
        let labels = Labels::new((0..400).map(|row| if row == 9 { 7 } else { row % 3 }));
        for place in [Among::All, Among::Kin, Among::Rivals] {
            let found =
                among(&samples, Some(&labels), place, &|_| Want::nearest(4), &Context::default())
                    .unwrap();
            for row in 0..400 {
                let same = |other| labels.class(other) == labels.class(row);
                let allowed = |&other: &usize| {
                    other != row && (place == Among::All || same(other) == (place == Among::Kin))
                };
                let mut sorted: Vec<usize> = (0..400).filter(allowed).collect();
                sorted.sort_by_key(|&other| {
                    samples.squared_distance(other, &samples.row(row)).to_bits()
                });
                sorted.truncate(4);
                assert_eq!(found.list(row).map(|(other, _)| other).collect::<Vec<_>>(), sorted);
            }
        }
    }
}
