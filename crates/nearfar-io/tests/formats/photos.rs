use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder, ImageFormat, RgbImage};
use nearfar::{ImageShape, Values};
use nearfar_io::{Loaded, ReadOptions, Result, read};

use crate::files::{self, pgm};
use crate::support::*;

fn read_folder(scratch: &Scratch) -> Result<Loaded> {
    read(scratch.root(), &ReadOptions::default())
}

#[test]
fn subfolders_are_classes_in_natural_order() {
    let scratch = Scratch::new();
    for (name, level) in [("s10/1.pgm", 4), ("s2/10.pgm", 3), ("s2/2", 2), ("s1/1.PGM", 1)] {
        scratch.file(name, pgm(1, 1, &[level]));
    }
    scratch.file("README", "BMI and P1 are not signatures");
    scratch.file("s1/._1.pgm", "left by macOS");
    let photos = read_folder(&scratch).unwrap();
    assert_eq!(photos.samples.values(), &Values::from(vec![1_u8, 2, 3, 4]));
    assert_eq!(labels(&photos), ["s1", "s2", "s2", "s10"]);
    assert!(photos.names[3].ends_with("1.pgm"));
    assert_says(&photos, "skipped 1 other file (README)");

    scratch.file("s2/cut.pgm", pgm(1, 1, &[]));
    assert_refused(read_folder(&scratch), "cut.pgm: the photo cannot be read");
}

#[test]
fn labels_are_cut_from_file_names() {
    let labels_of = |names: [&str; 3]| {
        let scratch = Scratch::new();
        names.iter().for_each(|name| drop(scratch.file(name, pgm(1, 1, &[0]))));
        read_folder(&scratch)
            .unwrap()
            .labels
            .map(|labels| labels.into_iter().flatten().collect::<Vec<_>>())
    };
    assert_eq!(labels_of(["s1.happy", "s1.sad", "s2.sad"]).unwrap(), ["s1", "s1", "s2"]);
    assert_eq!(
        labels_of(["A_B_01.pgm", "A_B_02.pgm", "A_C_01.pgm"]).unwrap(),
        ["A_B", "A_B", "A_C"]
    );
    assert_eq!(labels_of(["a (1).pgm", "a (2).pgm", "b (1).pgm"]).unwrap(), ["a", "a", "b"]);
    assert_eq!(
        labels_of(["b1_P0E+0.pgm", "b1_P0E-5.pgm", "b2_P0E+0.pgm"]).unwrap(),
        ["b1", "b1", "b2"]
    );
    assert_eq!(labels_of(["cat1.pgm", "cat2.pgm", "dog1.pgm"]).unwrap(), ["cat", "cat", "dog"]);
    assert_eq!(labels_of(["IMG_1.pgm", "IMG_2.pgm", "IMG_3.pgm"]), None);
}

#[test]
fn colour_becomes_grey_as_in_pillow() {
    use ImageFormat::{Bmp, Gif, Png, Tiff, WebP};
    let colours = RgbImage::from_raw(3, 1, vec![255, 0, 0, 0, 255, 0, 0, 0, 255]).unwrap();
    for format in [Bmp, Gif, Png, Tiff, WebP] {
        let photo = load(files::encoded(colours.clone(), format));
        assert_eq!(rows(&photo), [[76.0, 150.0, 29.0]], "{format:?}");
    }
}

#[test]
fn half_a_jpeg_is_refused() {
    let stripes = RgbImage::from_fn(256, 256, |x, y| [(x * y) as u8; 3].into());
    let jpeg = files::encoded(stripes, ImageFormat::Jpeg);
    assert_eq!(load([&jpeg[..], b"trailer"].concat()).samples.columns(), 256 * 256);
    assert_file_refused(&jpeg[..jpeg.len() / 2], "ends too early");
}

#[test]
fn sixteen_bits_share_the_scale_of_eight() {
    let scratch = Scratch::new();
    scratch.file("a.pgm", "P2 3 1 65535 65535 25700 1\n");
    scratch.file("b.pgm", pgm(3, 1, &[255, 100, 0]));
    let expected = vec![255.0_f32, 100.0, 1.0 / 257.0, 255.0, 100.0, 0.0];
    assert_eq!(read_folder(&scratch).unwrap().samples.values(), &Values::from(expected));
}

#[test]
fn a_photo_is_turned_upright() {
    // One EXIF entry: orientation 6, a quarter turn clockwise.
    let exif = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    let mut png = Vec::new();
    let mut encoder = PngEncoder::new(&mut png);
    encoder.set_exif_metadata(exif.into()).unwrap();
    encoder.write_image(&[1, 2, 3, 4, 5, 6], 3, 2, ExtendedColorType::L8).unwrap();
    let photo = load(png);
    assert_eq!(photo.layout.image, Some(ImageShape::new(2, 3)));
    assert_eq!(rows(&photo), [[4.0, 1.0, 5.0, 2.0, 6.0, 3.0]]);
}

#[test]
fn photos_are_brought_to_one_size_but_not_out_of_shape() {
    let scratch = Scratch::new();
    let large = pgm(4, 2, &[0, 10, 50, 50, 20, 30, 50, 50]);
    scratch.file("a/1.pgm", &large);
    scratch.file("a/2.pgm", pgm(2, 1, &[1, 2]));
    scratch.file("b/1.pgm", pgm(2, 1, &[3, 4]));
    let photos = read_folder(&scratch).unwrap();
    assert_eq!(rows(&photos), [[15.0, 50.0], [1.0, 2.0], [3.0, 4.0]]);
    assert_says(&photos, "resized 1 photo to 2x1");

    let (options, tall) = (probes_for(&photos), pgm(1, 2, &[10, 20]));
    assert_eq!(rows(&read_with(large, &options).unwrap()), [[15.0, 50.0]]);
    assert_refused(read_with(&tall, &options), "the picture is 1x2, and the model's are 2x1");
    let stretch = ReadOptions { image_shape: Some((2, 1)), ..options };
    assert_eq!(rows(&read_with(&tall, &stretch).unwrap()), [[15.0, 15.0]]);
    assert_refused(read_with(tall, &probes_for(&load("0.5,1.5\n"))), "not fitted on pictures");
}

#[cfg(unix)]
#[test]
fn a_loop_of_links_is_refused() {
    let scratch = Scratch::new();
    let photo = scratch.file("a/1.pgm", pgm(1, 1, &[0]));
    std::os::unix::fs::symlink(scratch.root(), photo.with_file_name("up")).unwrap();
    assert_refused(read_folder(&scratch), "up: this link leads back");
}
