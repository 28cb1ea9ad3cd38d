use crate::files::{self, MAT5, npy};
use crate::support::*;

#[test]
fn small_files_that_declare_too_much_are_refused() {
    for file in [
        files::idx(&[u32::MAX; 3], &[]),
        npy("<f8", 'C', "100000, 100000", &[]),
        npy("<U99999999", 'C', "1,", &[]),
        files::mat4("X", 0, [1 << 20, 1 << 20], &[]),
        files::mat4("X", 2, [1, 3], &[1e5, 1e5, 0.0]),
        MAT5.file(&[MAT5.doubles("X", &[1 << 20, 1 << 20], &[])]),
        MAT5.file(&[MAT5.sparse("X", [1 << 30, 1], &[], &[0, 0], &[])]),
        MAT5.file(&[MAT5.matrix("X", 1, &[1 << 30, 1], &[])]),
        "1 4000000000:1\n".into(),
        "1 1000000:1\n".repeat(1000).into(),
        files::pgm(60_000, 60_000, &[]),
        files::gzip(&vec![b'1'; 80 << 20]),
        ",".repeat(2 << 20).into(),
    ] {
        assert_file_refused(file, "which is the limit");
    }
}

#[test]
fn a_size_that_the_file_does_not_back_costs_no_memory() {
    assert_file_refused(npy("<f8", 'C', "40000, 40000", &[0; 64]), "ends too early");
    assert_file_refused(b"\x93NUMPY\x02\0\xff\xff\xff\xff", "header declares");
    assert_file_refused(files::xlsx(&[("S", "A1=1 B1=2 XFD1048576=x")]), "row 1048576");
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let cell = (0..3000).fold(Vec::new(), |inner, _| MAT5.matrix("c", 1, &[1, 1], &inner));
    assert_file_refused(MAT5.file(&[cell]), "a cell array");
    assert_file_refused(npy("<f8", 'C', &"(".repeat(5000), &[]), "records");

    let scratch = Scratch::new();
    scratch.file(&format!("{}1.pgm", "a/".repeat(20)), files::pgm(1, 1, &[0]));
    assert_refused(nearfar_io::read(scratch.root(), &Default::default()), "levels of folders");
}

#[test]
#[ignore = "needs the memory cap of `refusals_hold_under_a_memory_cap`"]
fn what_memory_cannot_hold_is_refused() {
    assert_file_refused("1 1000000:1\n".repeat(500), "not enough memory");
}

#[cfg(target_os = "linux")]
#[test]
fn refusals_hold_under_a_memory_cap() {
    let others = "limits:: --include-ignored --test-threads 1 --skip under_a_memory_cap";
    let run = std::process::Command::new("sh")
        .args(["-c", &format!("ulimit -v 1000000 && exec \"$0\" {others}")])
        .arg(std::env::current_exe().unwrap())
        // Each thread reserves address space, which counts against the cap.
        .env("RAYON_NUM_THREADS", "1")
        .output()
        .unwrap();
    let report = String::from_utf8_lossy(&run.stdout);
    assert!(run.status.success() && report.contains("4 passed"), "{report}");
}
