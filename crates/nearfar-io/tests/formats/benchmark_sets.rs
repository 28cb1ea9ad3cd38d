//! Real files, which may not be redistributed. `NEARFAR_DATA` names the folder of benchmark sets,
//! and the samples of formats are in `formats` beside it.

use std::io::Write;
use std::path::{Path, PathBuf};

use nearfar_io::{Loaded, read, read_splits};

use crate::support::*;

fn data() -> Option<PathBuf> {
    let folder = std::env::var_os("NEARFAR_DATA").map(PathBuf::from);
    if folder.is_none() {
        // Unlike eprintln!, this is not captured.
        std::io::stderr().write_all(b"SKIPPED a test on real files: set NEARFAR_DATA\n").unwrap();
    }
    folder
}

fn open(path: impl AsRef<Path>) -> Loaded {
    read(path.as_ref(), &Default::default()).unwrap()
}

#[test]
fn real_sets_have_their_published_sizes() {
    let Some(data) = data() else { return };
    for (name, sizes) in [
        ("orl", (400, 92 * 112, 40)),
        ("yale", (165, 320 * 243, 15)),
        ("YaleB_32x32.mat", (2414, 1024, 38)),
        ("Isolet.mat", (1560, 617, 26)),
        ("amazon_googlenet.mat", (958, 1024, 10)),
        ("letter-recognition.data", (20_000, 16, 26)),
        ("../formats/mat_real/ORL_32x32_v73.mat", (400, 1024, 40)),
        ("../formats/arff/weka_glass.arff", (214, 9, 6)),
        ("../formats/libsvm/heart_scale", (270, 13, 2)),
        ("../formats/uci/wine.data", (178, 13, 3)),
        ("../formats/csv/sklearn_wine_data.csv", (178, 13, 3)),
    ] {
        let set = open(data.join(name));
        let classes = labels(&set).into_iter().collect::<std::collections::HashSet<_>>().len();
        assert_eq!((set.samples.rows(), set.samples.columns(), classes), sizes, "{name}");
    }
    let splits = read_splits(&data.join("splits/ORL/2Train")).unwrap();
    assert_eq!(
        splits.iter().map(|(train, test)| (train.len(), test.len())).collect::<Vec<_>>(),
        [(80, 320); 50]
    );
}

#[test]
fn every_version_of_matlab_gives_the_same_values() {
    let Some(data) = data() else { return };
    let file =
        |name: String| rows(&open(data.join(format!("../formats/mat_scipy/test{name}.mat"))));
    let matrix = [[1.0, 2.0, 3.0, 4.0, 5.0], [2.0, 0.0, 0.0, 0.0, 0.0], [3.0, 0.0, 0.0, 0.0, 0.0]];
    let angles: Vec<f64> =
        (0..9).map(|step| f64::from(step) * std::f64::consts::FRAC_PI_4).collect();
    for version in ["4.2c_SOL2", "6.1_SOL2", "6.5.1_GLNX86", "7.1_GLNX86", "7.4_GLNX86"] {
        assert_eq!(file(format!("matrix_{version}")), matrix);
        assert_eq!(file(format!("sparse_{version}")), matrix);
        assert_eq!(file(format!("double_{version}")).concat(), angles);
    }
    assert_eq!(file("hdf5_7.4_GLNX86".into()).concat(), angles);
}

#[test]
fn rotated_photos_come_out_alike() {
    let Some(data) = data() else { return };
    let photo = |number| {
        open(data.join(format!("../formats/images/exif_Portrait_{number}.jpg"))).samples.row(0)
    };
    let upright = photo(1);
    for orientation in [3, 5, 6, 8] {
        let difference: f64 =
            photo(orientation).iter().zip(&upright).map(|(a, b)| (a - b).abs()).sum();
        // Each photo has its own number printed on it.
        assert!(difference / (upright.len() as f64) < 3.0, "orientation {orientation}");
    }
}
