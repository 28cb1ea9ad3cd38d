//! Damages valid files at random. For a longer or another search, set `PROPTEST_CASES` and
//! `PROPTEST_RNG_SEED`.

use nearfar_io::{ReadOptions, read};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::{Scratch, rows};
use crate::{arrays, files, tables};

/// What a reader says when it has caught a panic.
const PANIC: &str = "its decoder gave up";

/// Replaces some bytes at a place with others.
#[derive(Debug, Clone)]
struct Edit {
    place: Index,
    removed: usize,
    inserted: Vec<u8>,
}

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    let byte =
        prop_oneof![any::<u8>(), 0..20_u8, select(&b"\xff\x7f\n\r\t ,;:.-'\"{}#%\\019e"[..])];
    // Most edits keep the length, so that the rest of a binary file stays in place.
    let edit = (any::<Index>(), vec(byte, 0..4), prop::option::weighted(0.3, 0..9_usize)).prop_map(
        |(place, inserted, removed)| Edit {
            place,
            removed: removed.unwrap_or(inserted.len()),
            inserted,
        },
    );
    vec(edit, 1..5)
}

/// Any damage must give sound samples or an error. `may_panic` allows for a library's panics,
/// which must still end as errors.
fn survives(originals: &[Vec<u8>], may_panic: bool) {
    let mut config = Config { failure_persistence: None, ..Config::default() };
    config.cases = config.cases.max(2000);
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    let scratch = Scratch::new();
    let cases = (0..originals.len(), edits(), any::<bool>());
    let outcome = TestRunner::new(config).run(&cases, |(original, edits, drop_missing)| {
        let mut file = originals[original].clone();
        for Edit { place, removed, inserted } in edits {
            let start = place.index(file.len() + 1);
            file.splice(start..file.len().min(start + removed), inserted);
        }
        let path = scratch.file("input", &file);
        let result = read(&path, &ReadOptions { drop_missing, ..Default::default() });
        std::fs::remove_file(path).unwrap();
        match result {
            Ok(loaded) => {
                let count = loaded.samples.rows();
                prop_assert!(rows(&loaded).concat().iter().all(|value| value.is_finite()));
                prop_assert_eq!(loaded.layout.features, loaded.samples.columns());
                prop_assert_eq!(loaded.names.len(), count);
                prop_assert_eq!(loaded.labels.map_or(count, |labels| labels.len()), count);
                prop_assert!(!loaded.description.contains('\n'));
            }
            Err(error) => {
                prop_assert!(
                    may_panic || !error.to_string().contains(PANIC),
                    "{}",
                    file.escape_ascii()
                );
            }
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn damaged_arrays() {
    let mut originals = [arrays::labelled_files(), arrays::unlabelled_files()].concat();
    originals.retain(|file| !file.starts_with(b"MATLAB 7.3"));
    survives(&originals, false);
}

#[test]
fn damaged_text() {
    let texts = [
        tables::ARFF,
        "# note\n+1 1:0.5 3:-2e1\n-1 qid:2 2:7 # note\n2\n",
        "Title\n\n,a,b,label\n0,1.5,2,\"x, y\"\n1,NA,007,z\n2,1234567.25,-4,z\n3,1,2,Total\n",
        "id;a;b\n1;1,5;1.000,25\n2;2,5;3\n",
        " 1  0.5 true\n 2  1.5 false\n 1  2.5 true\n 2  3.5 false\n",
    ];
    survives(&texts.map(Vec::from), false);
}

#[test]
fn damaged_files_that_libraries_decode() {
    use image::ImageFormat::{Bmp, Gif, Jpeg, Png, Tiff, WebP};
    let picture = image::RgbImage::from_fn(4, 3, |x, y| [x as u8 * 60, y as u8 * 90, 7].into());
    let mut originals =
        [Bmp, Gif, Jpeg, Png, Tiff, WebP].map(|f| files::encoded(picture.clone(), f)).to_vec();
    let workbook = files::xlsx(&[("S", "A1=x B1=label A2=1.5 B2=a")]);
    originals.extend([
        files::pgm(2, 1, &[1, 2]),
        files::mat73(),
        files::parquet_with_lists(),
        workbook,
    ]);
    survives(&originals, true);
}
