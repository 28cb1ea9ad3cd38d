use rayon::prelude::*;

use super::{Index, Neighbors, Want, approximate, border, exhaustive, slabs};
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
    /// The other classes, but only as one of the k shortest pairs that its own class has with them.
    Border,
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
    /// Each row's class, if what is allowed is the other classes.
    pub(super) rivals_of: Option<&'a [u32]>,
}

impl<'a> Search<'a> {
    pub fn new(gallery: &'a Samples<'a>, queries: &'a Samples<'a>, want: Wants<'a>) -> Self {
        Self { gallery, queries, want, allowed: None, rivals_of: None }
    }

    /// Makes each query pass over the gallery rows that are not allowed for it.
    pub fn only(self, allowed: Allowed<'a>) -> Self {
        Self { allowed: Some(allowed), ..self }
    }

    pub fn run(&self, context: &Context) -> Result<Neighbors> {
        if let Some(found) = slabs::search(self) {
            return Ok(found);
        }
        self.run_with(Index::if_worthwhile(self.gallery, self.queries.rows()).as_ref(), context)
    }

    /// `index` must have been made from this gallery.
    pub fn run_with(&self, index: Option<&Index>, context: &Context) -> Result<Neighbors> {
        match index {
            Some(index) => index.search(self, context),
            None => Ok(exhaustive::search(self)),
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

    /// Puts the gallery rows that a query may not have infinitely far away.
    pub(super) fn rule_out(&self, query: usize, distances: &mut [f64]) {
        let Some(allowed) = self.allowed else { return };
        let barred = distances.iter_mut().enumerate().filter(|(row, _)| !allowed(query, *row));
        barred.for_each(|(_, distance)| *distance = f64::INFINITY);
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
        (Among::Border, Some(labels)) => {
            border(labels, want(0).most, context.approximates(samples.rows()), &|want| {
                among_at_scale(samples, Some(labels), Among::Rivals, want, context)
            })
        }
        (Among::Rivals, Some(labels)) => {
            let classes = labels.codes();
            let differ = |query: usize, row: usize| classes[query] != classes[row];
            run(Search { rivals_of: Some(classes), ..search.only(&differ) })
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
    use crate::data::{Centred, ColumnStatistics};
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
            |query| Want::nearest([0, 1, 2, 5, 8, 9, 70, 600][query % 8]),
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
                let statistics = ColumnStatistics::of(&gallery);
                for arch in kernels::supported() {
                    let index = Index::new(Centred::new(&gallery, &statistics), 1 << 20, arch);
                    for want in &wants {
                        let search = Search::new(&gallery, &queries, want);
                        let screened = index.search(&search, &Context::default()).unwrap();
                        assert!(
                            screened == exhaustive::search(&search),
                            "{rows}x{columns}, {step} {shift} {scale}"
                        );
                    }
                }
            }
        }
    }

    #[test]
    fn slabs_lose_no_neighbour() {
        let want = |query: usize| match query % 2 {
            0 => Want::nearest(query % 7),
            _ => Want { least: query % 3, most: 30, squared_radius: 100.0 * query as f64 },
        };
        for (decay, step, shift, scale) in [
            (1.0, 1e-9, 0.0, 1.0),
            (0.998, 0.25, 0.0, 1.0),
            (0.9995, 1e-4, 1e8, 1.0),
            (1.0, 1e-9, 0.0, 1e-40),
            (1.0, 1e-9, 0.0, 1e30),
        ] {
            let gallery = cloud(70, 5003, decay, step, shift, scale);
            let queries =
                cloud(15, 5003, decay, step, shift, scale).stacked(&gallery.slice(0..9)).unwrap();
            let search = Search::new(&gallery, &queries, &want).only(&|query, row| query != row);
            assert!(slabs::search(&search) == Some(exhaustive::search(&search)), "{decay} {scale}");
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
