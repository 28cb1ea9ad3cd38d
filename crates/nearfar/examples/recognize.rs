//! Compares recipes, fits one, enrolls a new class and names a probe.

use nearfar::{Context, Dataset, EvaluateOptions, Labels, Protocol, Recipe, Samples};

/// The class shows in the first two columns; the other two are louder, and mean nothing.
fn sample(class: usize, number: usize) -> [f64; 4] {
    let noise = |column: usize| ((number * number + 97 * column) as f64).sin();
    let angle = class as f64;
    [angle.cos() + 0.1 * noise(0), angle.sin() + 0.1 * noise(1), 3.0 * noise(2), 3.0 * noise(3)]
}

fn main() -> nearfar::Result<()> {
    let values: Vec<f64> = (0..100).flat_map(|row| sample(row % 4, row)).collect();
    let data = Dataset::new(Samples::new(values, 4)?, Labels::new((0..100).map(|row| row % 4)))?;
    let context = Context::default();

    let recipes: [Recipe; 2] = ["lmmde".parse()?, "lsda+lmnn".parse()?];
    let evaluation = nearfar::evaluate(
        &data,
        &recipes,
        &[Protocol::Folds(5)],
        &EvaluateOptions::default(),
        &context,
    )?;
    for outcome in &evaluation.results {
        println!("{:10} {:.2}", outcome.recipe, outcome.accuracy.unwrap_or(f64::NAN));
    }

    let mut model = recipes[1].fit(&data, &context)?;
    model.enroll(&Samples::new(&sample(5, 100)[..], 4)?, &Labels::new(["new"]), &context)?;
    let found = model.predict(&Samples::new(&sample(5, 101)[..], 4)?, 1, &context)?;
    println!("the probe is {:?}", found[0].label);
    Ok(())
}
