//! The model file: released ones keep opening, and no header can cause a panic.

use std::path::PathBuf;

use nearfar::{Context, Model, Samples};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

/// Between them, these hold every kind of map, a gallery and a threshold.
const RELEASED: [&str; 4] = ["linear", "filters", "patterns", "nonlinear"];

fn folder() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("tests/version-1")
}

fn released(name: &str) -> Model {
    nearfar_io::load_model(&folder().join(format!("{name}.nearfar"))).unwrap()
}

fn probes() -> Samples<'static> {
    let pixel = |at: usize| ((at * at + 7 * at) % 17) as f64;
    Samples::new((0..5 * 64).map(pixel).collect::<Vec<_>>(), 64).unwrap()
}

#[test]
fn version_1_models_answer_as_they_did() {
    let answers: Value =
        serde_json::from_slice(&std::fs::read(folder().join("answers.json")).unwrap()).unwrap();
    for name in RELEASED {
        let model = released(name);
        assert_eq!(
            json!(model.threshold().map(|threshold| threshold as f32)),
            json!(answers[name]["threshold"].as_f64().map(|t| t as f32))
        );
        for (probe, found) in
            model.predict(&probes(), 1, &Context::default()).unwrap().iter().enumerate()
        {
            assert_eq!(found.label, answers[name]["labels"][probe].as_str());
            let distance = answers[name]["distances"][probe].as_f64().unwrap();
            assert!((found.matches[0].distance / distance - 1.0).abs() < 1e-9, "{name}");
        }
    }
}

/// Replaces the value that `path` leads to, taking each step modulo the choices that there are.
fn replace(value: &mut Value, path: &[usize], new: Value) {
    let mut children: Vec<&mut Value> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    match (path.split_first(), children.len()) {
        (Some((step, rest)), count @ 1..) => replace(children[step % count], rest, new),
        _ => *value = new,
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 6000, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]

    /// The checksum stops accidents, so this goes behind it.
    #[test]
    fn an_altered_model_works_or_is_refused(
        name in prop::sample::select(RELEASED.to_vec()),
        part in prop::sample::select(vec!["maps", "maps", "maps", "input", "labels", "strangers"]),
        path in prop::collection::vec(0..60usize, 0..7),
        new in prop::sample::select(vec![json!(0), json!(1), json!(3), json!(255), json!(u64::MAX), json!(-1.5), json!(1e300), json!(true), json!([]), json!(null)]),
        cut in 0..40usize,
    ) {
        let model = released(name);
        let mut header = json!(model.header());
        replace(&mut header[part], &path, new);
        let arrays = model.arrays().into_iter().enumerate().map(|(number, (name, array))| {
            (name, array.slice(0..array.rows() - usize::from(number == cut)).into_owned())
        });
        if let Ok(Ok(model)) = serde_json::from_value(header).map(|header| Model::assemble(header, arrays.collect()))
            && let Ok(found) = model.predict(&probes(), 1, &Context::default())
        {
            prop_assert!(found.iter().all(|probe| probe.matches[0].distance.is_finite()));
        }
    }

    #[test]
    fn a_damaged_model_is_refused_or_unchanged(place in any::<usize>(), byte in any::<u8>(), truncate in any::<bool>()) {
        let whole = std::fs::read(folder().join("linear.nearfar")).unwrap();
        let (mut bytes, place) = (whole.clone(), place % whole.len());
        if truncate { bytes.truncate(place) } else { bytes[place] = byte }
        if let Ok(model) = nearfar_io::model_from_bytes(&bytes) {
            prop_assert_eq!(nearfar_io::model_to_bytes(&model), nearfar_io::model_to_bytes(&released("linear")));
        }
    }
}
