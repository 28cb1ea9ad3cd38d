//! Times calls of the Rust library, for `benchmarks/interfaces.py`.
//!
//!     time FILE CALL...
//!
//! A call is `read`, `fit:RECIPE`, `evaluate:RECIPE`, or one on the last model that was fitted:
//! `transform`, `predict`, `predict one`, `verify`, `enroll` or `export`. Each prints its best time in
//! seconds.

use std::error::Error;
use std::time::Instant;

use nearfar::{Context, Dataset, EvaluateOptions, FitOptions, Labels, Plan, Recipe};

type Outcome<T> = Result<T, Box<dyn Error>>;

fn timed<T, E: Error + 'static>(mut call: impl FnMut() -> Result<T, E>) -> Outcome<T> {
    let (first, mut best) = (Instant::now(), f64::MAX);
    loop {
        let start = Instant::now();
        let result = call()?;
        best = best.min(start.elapsed().as_secs_f64());
        if first.elapsed().as_secs_f64() > 0.15 {
            println!("{best}");
            return Ok(result);
        }
    }
}

fn main() -> Outcome<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (path, calls) = arguments.split_first().ok_or("give a file, then the calls to time")?;
    let read = || nearfar_io::read(path.as_ref(), &Default::default());
    let loaded = read()?;
    let labels = Labels::partial(loaded.labels.ok_or("the file has no labels")?);
    let data = Dataset::new(loaded.samples, labels)?.with_layout(loaded.layout)?;
    let (samples, context, mut model) = (data.samples(), &Context::default(), None);
    let (one, new) = (&samples.slice(0..1), &Labels::new(["new"]));
    let exported = tempfile::Builder::new().suffix(".onnx").tempfile()?;

    // A program that makes many small calls enters the pool once.
    rayon::scope(|_| {
        let mut run = |call: &str| -> Outcome<()> {
            match (call.split_once(':').unwrap_or((call, "")), &mut model) {
                (("read", _), _) => drop(timed(read)?),
                (("fit", recipe), _) => {
                    let recipe: Recipe = recipe.parse()?;
                    model = Some(timed(|| recipe.fit_with(&data, FitOptions::default(), context))?);
                }
                (("evaluate", recipe), _) => {
                    let recipes = [recipe.parse()?];
                    let protocols = Plan { folds: Some(5), ..Plan::default() }
                        .protocols(data.labels().ok_or("no labels")?)?;
                    timed(|| {
                        nearfar::evaluate(
                            &data,
                            &recipes,
                            &protocols,
                            &EvaluateOptions::default(),
                            context,
                        )
                    })?;
                }
                (("transform", _), Some(model)) => {
                    drop(timed(|| model.transform(samples, context))?)
                }
                (("predict", _), Some(model)) => {
                    drop(timed(|| model.predict(samples, 1, context))?)
                }
                (("predict one", _), Some(model)) => {
                    drop(timed(|| model.predict(one, 1, context))?)
                }
                (("verify", _), Some(model)) => drop(timed(|| model.verify(one, one, context))?),
                (("enroll", _), Some(model)) => timed(|| model.enroll(one, new, context))?,
                (("export", _), Some(model)) => {
                    timed(|| nearfar_io::export(model, exported.path()))?
                }
                _ => return Err(format!("{call} is no call, or needs a fit before it").into()),
            }
            Ok(())
        };
        calls.iter().try_for_each(|call| run(call).map_err(|error| error.to_string()))
    })?;
    Ok(())
}
