use std::{fs, io};

use nearfar::Samples;
use nearfar_io::{read, spreadsheet_text, write_arrays, write_atomically, write_samples};

use crate::support::*;

#[test]
fn written_samples_read_back() {
    let scratch = Scratch::new();
    let doubles = Samples::new(vec![0.1, -1e-300, 1e300, 1.0 / 3.0, 5.0, 6.0], 2).unwrap();
    let singles = Samples::new(vec![0.5_f32, 1.5, 2.5], 1).unwrap();
    let bytes = Samples::new(vec![0_u8, 255, 7, 8, 9, 10], 2).unwrap();
    let label_sets = [
        ["=1+1", "<b>", "50%_a"],
        ["'=1", "a,\"b\"\n😀", ""],
        ["-1", "2.5", ""],
        ["007", "7", "@x"],
    ];
    for extension in ["npy", "CSV", "mat", "parquet"] {
        let path = scratch.root().join("out").with_extension(extension);
        for samples in [&doubles, &singles, &bytes] {
            let labels = label_sets
                .map(|set| Some(set.map(|l| (!l.is_empty()).then(|| l.to_owned())).to_vec()));
            for labels in labels.into_iter().chain([None]) {
                write_samples(&path, samples, labels.as_deref()).unwrap();
                let back = read(&path, &Default::default()).unwrap();
                assert_eq!(rows(&back), [0, 1, 2].map(|row| samples.row(row)), "{extension}");
                assert_eq!(back.labels, labels.filter(|_| extension != "npy"), "{extension}");
            }
        }
    }
    assert_refused(write_samples(&scratch.root().join("out.txt"), &bytes, None), "must end in");
}

#[test]
fn a_large_parquet_file_has_several_row_groups() {
    let scratch = Scratch::new();
    let path = scratch.root().join("out.parquet");
    let samples =
        Samples::new((0..9_000_000).map(|n| n as f32 + 0.5).collect::<Vec<_>>(), 10).unwrap();
    write_samples(&path, &samples, None).unwrap();
    assert!(read(&path, &label_column("none")).unwrap().samples == samples);
}

#[test]
fn written_arrays_read_back_by_name() {
    let scratch = Scratch::new();
    let mean = Samples::new(vec![0.5_f32, 1.5], 2).unwrap();
    let components = Samples::new(vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0], 2).unwrap();
    let arrays = [("mean", &mean), ("components", &components)];
    for name in ["model.npz", "model.mat"] {
        let path = scratch.root().join(name);
        write_arrays(&path, &arrays).unwrap();
        for (name, array) in arrays {
            assert_eq!(&read(&path, &variable(name)).unwrap().samples, array);
        }
    }
}

#[test]
fn formulas_are_guarded_and_numbers_are_not() {
    for text in ["=1+1", "+a", "-1+1", "@sum", "-inf", "'=1"] {
        assert_eq!(spreadsheet_text(text), format!("'{text}"));
    }
    for text in ["-1", "+2.5e3", "fig", "'tis", "<b>", ""] {
        assert_eq!(spreadsheet_text(text), text);
    }
}

#[test]
fn a_failed_write_leaves_the_earlier_file_and_nothing_else() {
    let scratch = Scratch::new();
    let path = scratch.file("model", "earlier");
    let result = write_atomically(&path, |out| {
        out.write_all(&vec![0; 1 << 20])?;
        assert_eq!(fs::read(&path)?, b"earlier");
        Err(io::ErrorKind::StorageFull.into())
    });
    assert_refused(result, "model: cannot write it");
    assert_eq!(fs::read(&path).unwrap(), b"earlier");
    assert_eq!(scratch.root().read_dir().unwrap().count(), 1);
    assert_refused(
        write_atomically(&scratch.root().join("no/model"), |_| Ok(())),
        "folder does not exist",
    );
}

#[cfg(unix)]
#[test]
fn writing_keeps_permissions_and_links() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let scratch = Scratch::new();
    let mode = |path: &std::path::Path| path.metadata().unwrap().permissions().mode() & 0o777;
    let (earlier, new, link) =
        (scratch.file("a", ""), scratch.root().join("b"), scratch.root().join("c"));
    write_atomically(&new, |_| Ok(())).unwrap();
    assert_eq!(mode(&new), mode(&earlier));

    fs::set_permissions(&earlier, fs::Permissions::from_mode(0o640)).unwrap();
    symlink(&earlier, &link).unwrap();
    write_atomically(&link, |out| out.write_all(b"later")).unwrap();
    assert_eq!((fs::read(&earlier).unwrap(), mode(&earlier)), (b"later".into(), 0o640));
    assert!(link.is_symlink());
}
