use nearfar::{ImageShape, Values};
use nearfar_io::{ReadOptions, read, read_splits};

use crate::files::{self, MAT5, Mat5, doubles, npy};
use crate::support::*;

const ROWS: [[f64; 3]; 2] = [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]];
const BY_ROW: [f64; 6] = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0];
const BY_COLUMN: [f64; 6] = [1.0, 4.0, 2.0, 5.0, 3.0, 6.0];

/// Files that all hold `ROWS`, with the labels `a` and `bé`.
pub fn labelled_files() -> Vec<Vec<u8>> {
    let characters = [b'a', b'b', b' ', 0xe9].map(f64::from);
    let entries = [[1, 2, 1, 2, 1, 2, 2], [1, 1, 2, 2, 3, 3, 3], [1, 4, 2, 5, 3, 6, 0]].concat();
    let entries: Vec<f64> = entries.into_iter().map(f64::from).collect();
    let texts: Vec<u8> = "a\0bé".chars().flat_map(|c| u32::from(c).to_le_bytes()).collect();
    let mut all = vec![
        [files::mat4("X", 0, [2, 3], &BY_COLUMN), files::mat4("Y", 1, [2, 2], &characters)]
            .concat(),
        [files::mat4("X", 2, [7, 3], &entries), files::mat4("Y", 1, [2, 2], &characters)].concat(),
        files::mat73(),
        files::zip(&[
            ("y.npy", &npy("<U2", 'C', "2,", &texts)),
            ("X.npy", &npy("<f8", 'C', "2, 3", &doubles(&BY_ROW))),
        ]),
        "a 1:1 2:2 3:3 # note\n\nbé qid:4 3:6 1:4 2:5e0\n".into(),
    ];
    for mat in [MAT5, Mat5 { big_endian: true }] {
        let (fea, gnd) = (mat.doubles("fea", &[2, 3], &BY_COLUMN), mat.cells("gnd", &["a", "bé"]));
        let sparse = mat.sparse("fea", [2, 3], &[0, 1, 0, 1, 0, 1], &[0, 2, 4, 6], &BY_COLUMN);
        all.extend([
            mat.file(&[mat.compressed(&fea), mat.compressed(&gnd)]),
            mat.file(&[mat.matrix("settings", 2, &[1, 1], &[7; 16]), fea, gnd.clone()]),
            mat.file(&[sparse, mat.characters("labels", 2, "ab é")]),
            mat.file(&[mat.bytes("in_columns", &[3, 2], &[1, 2, 3, 4, 5, 6]), gnd]),
        ]);
    }
    all
}

#[test]
fn every_array_format_gives_the_same_samples_and_labels() {
    for file in labelled_files().into_iter().flat_map(|file| [files::gzip(&file), file]) {
        let loaded = load(file);
        assert_eq!(rows(&loaded), ROWS, "{}", loaded.description);
        assert_eq!(labels(&loaded), ["a", "bé"], "{}", loaded.description);
    }
}

/// Files that all hold `ROWS`, and no labels.
pub fn unlabelled_files() -> Vec<Vec<u8>> {
    let bytes = |shape, values: &[u8]| npy("|u1", 'C', shape, values);
    vec![
        files::idx(&[2, 3], &[1, 2, 3, 4, 5, 6]),
        npy("<f8", 'F', "2L, 3L", &doubles(&BY_COLUMN)),
        npy(">i2", 'C', "2, 3", &[0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6]),
        npy(">f2", 'C', "2, 3", &[0x3c, 0, 0x40, 0, 0x42, 0, 0x44, 0, 0x45, 0, 0x46, 0]),
        files::zip(&[
            ("format.npy", &npy("|S3", 'C', "", b"csr")),
            ("shape.npy", &bytes("2,", &[2, 3])),
            ("indptr.npy", &bytes("3,", &[0, 3, 6])),
            ("indices.npy", &bytes("6,", &[2, 1, 0, 0, 1, 2])),
            ("data.npy", &bytes("6,", &[3, 2, 1, 4, 5, 6])),
        ]),
    ]
}

#[test]
fn a_lone_array_takes_its_labels_from_a_file_or_a_column() {
    let scratch = Scratch::new();
    let file = scratch.file("labels", files::idx(&[2], &[9, 0]));
    let options = ReadOptions { labels: Some(file), ..Default::default() };
    for file in unlabelled_files() {
        assert_eq!(load(&file).labels, None);
        let loaded = read_with(&file, &options).unwrap();
        assert_eq!(rows(&loaded), ROWS, "{}", loaded.description);
        assert_eq!(labels(&loaded), ["9", "0"]);

        let split = read_with(&file, &label_column("3")).unwrap();
        assert_eq!(rows(&split), [[1.0, 2.0], [4.0, 5.0]]);
        assert_eq!(labels(&split), ["3", "6"]);
    }
}

#[test]
fn bytes_and_single_precision_keep_their_type() {
    let bytes = load(MAT5.file(&[MAT5.bytes("fea", &[2, 2], &[1, 3, 2, 4])]));
    assert_eq!(bytes.samples.values(), &Values::from(vec![1_u8, 2, 3, 4]));
    let single = load(npy("<f4", 'C', "1, 1", &0.1_f32.to_le_bytes()));
    assert_eq!(single.samples.values(), &Values::from(vec![0.1_f32]));
}

#[test]
fn a_stack_of_pictures_keeps_its_shape_and_follows_the_model() {
    let numpy = load(npy("|u1", 'C', "1, 2, 3", &[1, 2, 3, 4, 5, 6]));
    assert_eq!(numpy.layout.image, Some(ImageShape::new(3, 2)));
    assert_eq!(rows(&load(npy("|u1", 'F', "1, 2, 3", &[1, 4, 2, 5, 3, 6]))), [BY_ROW]);

    let stack = MAT5.file(&[MAT5.doubles("faces", &[2, 3, 1, 2], &[BY_COLUMN; 2].concat())]);
    assert_eq!(
        load(&stack).layout.image,
        Some(ImageShape { width: 3, height: 2, column_major: true })
    );
    assert_eq!(rows(&load(&stack)), [BY_COLUMN; 2]);
    assert_eq!(rows(&read_with(&stack, &probes_for(&numpy)).unwrap()), [BY_ROW; 2]);
}

#[test]
fn rows_that_are_pictures_keep_their_pixel_order() {
    let file = MAT5.file(&[MAT5.doubles("fea", &[1, 6], &BY_COLUMN)]);
    let shaped =
        |shape| read_with(&file, &ReadOptions { image_shape: Some(shape), ..Default::default() });
    let pictures = shaped((3, 2)).unwrap();
    assert_eq!(rows(&pictures), [BY_COLUMN]);
    assert_eq!(pictures.layout.image, Some(ImageShape { width: 3, height: 2, column_major: true }));
    assert_refused(shaped((2, 2)), "needs 4 values in a sample, and there are 6");

    let photo = read_with(files::pgm(3, 2, &[1, 2, 3, 4, 5, 6]), &probes_for(&pictures)).unwrap();
    assert_eq!(rows(&photo), [BY_COLUMN]);
}

#[test]
fn a_choice_of_variables_is_left_to_the_user() {
    let matrix = |name| MAT5.doubles(name, &[2, 3], &BY_COLUMN);
    let file = MAT5.file(&[matrix("train"), matrix("test"), MAT5.matrix("s", 2, &[1, 1], &[])]);
    assert_file_refused(&file, "--variable. The file holds \"train\" (2x3), \"test\" (2x3)");
    assert_eq!(rows(&read_with(&file, &variable("TEST")).unwrap()), ROWS);
    assert_refused(read_with(&file, &variable("s")), "\"s\" (a struct) is not");
    let uneven = MAT5.file(&[matrix("fea"), MAT5.bytes("gnd", &[4, 1], &[1, 1, 2, 2])]);
    assert_file_refused(uneven, "has 4 labels");
}

#[test]
fn unusable_arrays_are_refused_with_their_cause() {
    assert_file_refused(npy("<f8", 'C', "1, 2", &doubles(&[1.0, f64::NAN])), "sample 1, feature 2");
    assert_file_refused(npy("<f8", 'C', "2, 2", &doubles(&[1.0])), "ends too early");
    assert_file_refused(npy("<f8", 'C', "0, 2", &[]), "is empty");
    assert_file_refused(npy("|O", 'C', "2,", &[]), "pickled");
    let cut = MAT5
        .file(&[MAT5.doubles("fea", &[2, 3], &BY_COLUMN), MAT5.matrix("s", 2, &[1, 1], &[0; 32])]);
    assert_file_refused(&cut[..cut.len() - 16], "ends too early");
    let outside = MAT5.sparse("fea", [2, 1], &[2], &[0, 1], &[1.0]);
    assert_file_refused(MAT5.file(&[outside]), "outside its matrix");
    let misnamed = Scratch::new();
    let misnamed = misnamed.file("page.mat", "<html>Not found</html>");
    assert_refused(read(&misnamed, &Default::default()), "does not begin as a .mat file");
}

#[test]
fn libsvm_probes_follow_the_model() {
    let from_one = load("+1 1:1 3:3\n-1.0 2:2\n");
    assert_eq!(labels(&from_one), ["1", "-1"]);
    assert_eq!(rows(&read_with("1:7\n", &probes_for(&from_one)).unwrap()), [[7.0, 0.0, 0.0]]);
    assert_refused(read_with("1 4:7\n", &probes_for(&from_one)), "the model takes 3");
    let from_zero = load("1 0:1 2:3\n");
    assert_eq!(rows(&read_with("1 1:7\n", &probes_for(&from_zero)).unwrap()), [[0.0, 7.0, 0.0]]);
    assert_file_refused("1 1:1\n1,2 1:1\n", "line 2: \"1,2\" is several labels");
    assert_file_refused("1 1:1 1:2\n", "index 1 appears twice");
}

#[test]
fn stored_splits_come_in_natural_order_counted_from_zero() {
    let split = |train: u8, test: u8| {
        MAT5.file(&[
            MAT5.bytes("trainIdx", &[1, 1], &[train]),
            MAT5.bytes("testIdx", &[1, 1], &[test]),
        ])
    };
    let scratch = Scratch::new();
    scratch.file("README", "splits");
    assert_refused(read_splits(scratch.root()), "no .mat files");
    scratch.file("10.mat", split(3, 1));
    scratch.file("2.mat", split(1, 2));
    assert_eq!(read_splits(scratch.root()).unwrap(), [(vec![0], vec![1]), (vec![2], vec![0])]);
    scratch.file("3.mat", split(0, 1));
    assert_refused(read_splits(scratch.root()), "3.mat: trainIdx holds 0");
    scratch.file("3.mat", split(2, 2));
    assert_refused(read_splits(scratch.root()), "row 2 is in both");
}
