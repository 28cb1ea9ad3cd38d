//! Seeded properties of the parser, the search and the fits.

use nearfar::{Context, Dataset, ImageShape, Labels, Recipe, Resampler, Samples};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Mostly well-formed recipes, with odd values and stray symbols among them.
fn recipe_text() -> impl Strategy<Value = String> {
    let values = [
        "0", "1", "2", "0.5", "1e-9", "1e+9", "1e999", "-1", "nan", "auto", "true", "heat", "1..3",
        "[1,2]", "[", "é",
    ];
    let stage = (
        0..nearfar::stages().len(),
        any::<[usize; 2]>(),
        0..4usize,
        prop::sample::select(values.to_vec()),
    );
    let stage = stage.prop_map(|(stage, [parameter, inner], shape, value)| {
        let stage = &nearfar::stages()[stage];
        let mut parts: Vec<String> =
            stage.inner.iter().zip(["lsda", "lmnn"]).map(|(_, inner)| inner.into()).collect();
        if shape > 0 && !stage.parameters.is_empty() {
            parts.push(format!(
                "{}={value}",
                stage.parameters[parameter % stage.parameters.len()].name
            ));
        }
        format!("{}({}{}", stage.name, parts.join(","), if inner % 20 == 0 { "" } else { ")" })
    });
    prop::collection::vec(stage, 1..3).prop_map(|stages| stages.join(" + "))
}

/// Few distinct values, so that duplicates, ties and constant columns are common.
fn small_table() -> impl Strategy<Value = (Vec<f64>, usize, Vec<Option<u8>>)> {
    (1..14usize, 1..7usize).prop_flat_map(|(rows, columns)| {
        let values = prop::collection::vec(
            prop::sample::select(vec![0.0, 0.0, 1.0, -2.5, 1e6]),
            rows * columns,
        );
        (values, Just(columns), prop::collection::vec(prop::option::weighted(0.95, 0..3u8), rows))
    })
}

proptest! {
    #![proptest_config(seeded(6000))]

    #[test]
    fn any_text_parses_or_is_refused(text in recipe_text(), cut in any::<usize>(), stray in any::<char>()) {
        let mut symbols: Vec<char> = text.chars().collect();
        symbols.insert(cut % symbols.len(), stray);
        match symbols.into_iter().collect::<String>().parse::<Recipe>() {
            Ok(recipe) => for variant in recipe.variants() {
                prop_assert!(!variant.recipe.text().parse::<Recipe>().unwrap().is_sweep());
            },
            Err(error) => prop_assert!(matches!(error, nearfar::Error::Usage(_))),
        }
    }

    #[test]
    fn any_fit_is_finite_or_refused(text in recipe_text(), (values, columns, labels) in small_table()) {
        let data = Dataset::new(Samples::new(values, columns).unwrap(), Labels::partial(labels)).unwrap();
        let data = data.with_image(ImageShape::new(columns, 1)).unwrap();
        let context = Context::default();
        if let Ok(model) = text.parse::<Recipe>().and_then(|recipe| recipe.fit(&data, &context)) {
            let embedded = model.transform(data.samples(), &context).unwrap();
            prop_assert!(embedded.to_f64().iter().all(|value| value.is_finite()));
            prop_assert!(model.summary().eigenvalues.iter().chain(&model.summary().losses).all(|value| value.is_finite()));
            prop_assert!(model.summary().resolved.parse::<Recipe>().is_ok(), "{}", model.summary().resolved);
        }
    }

    #[test]
    fn shrinking_a_picture_keeps_its_mean(width in 1..20usize, height in 1..20usize, less in any::<[usize; 2]>()) {
        let to = ImageShape::new(1 + less[0] % width, 1 + less[1] % height);
        let picture: Vec<f64> = (0..width * height).map(|pixel| (pixel * pixel % 17) as f64).collect();
        let mut shrunk = vec![0.0; to.pixels()];
        Resampler::new(ImageShape::new(width, height), to).apply(&picture, &mut shrunk);
        let mean = |pixels: &[f64]| pixels.iter().sum::<f64>() / pixels.len() as f64;
        prop_assert!((mean(&picture) - mean(&shrunk)).abs() < 1e-9);
    }
}
