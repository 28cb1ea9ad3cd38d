//! Turns an image file into upright grey pixels.

use std::fs::File;
use std::io::{BufRead, BufReader, Cursor, Seek};
use std::path::{Path, PathBuf};

use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};
use nearfar::ImageShape;

use crate::error::{Error, Result, intact};
use crate::{input, limits};

/// The weights of red, green and blue in ITU-R BT.601, out of 65536. Pillow, OpenCV and MATLAB
/// use them; the `image` crate's own conversion uses others.
const LUMA: [u32; 3] = [19595, 38470, 7471];

/// A photo whose header has been read.
pub struct Photo {
    pub path: PathBuf,
    /// Its size once upright.
    pub shape: ImageShape,
    /// Whether it has more than 8 bits a channel.
    pub deep: bool,
    orientation: Orientation,
    /// The file, if it cannot be read again from its path.
    bytes: Option<Vec<u8>>,
}

/// Grey pixels from 0 to 255, row after row.
pub enum Grey {
    Bytes(Vec<u8>),
    Fine(Vec<f32>),
}

/// Whether a file is a photo, or is named as one and so must not be passed over.
pub fn is_photo(path: &Path, head: &[u8]) -> bool {
    let is_text = ["csv", "tsv", "txt", "data"].contains(&input::extension(path).as_str());
    let by_content = match image::guess_format(head) {
        // These signatures are two letters, with which a table may begin too: "BMI", "P1".
        Ok(ImageFormat::Bmp) => head.get(6..10) == Some(&[0; 4]),
        Ok(ImageFormat::Pnm) => !is_text && head.get(2).is_some_and(u8::is_ascii_whitespace),
        Ok(format) => format.reading_enabled(),
        Err(_) => false,
    };
    by_content || has_photo_extension(path)
}

pub fn has_photo_extension(path: &Path) -> bool {
    ImageFormat::from_path(path).is_ok_and(|format| format.reading_enabled())
}

impl Photo {
    /// Reads the header of a file, if it is a photo.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        let mut file = BufReader::with_capacity(input::HEAD_BYTES as usize, File::open(path)?);
        is_photo(path, file.fill_buf()?).then(|| Self::from_header(path, file)).transpose()
    }

    pub fn in_memory(path: &Path, bytes: Vec<u8>) -> Result<Self> {
        let photo = Self::from_header(path, Cursor::new(&bytes[..]))?;
        Ok(Self { bytes: Some(bytes), ..photo })
    }

    fn from_header(path: &Path, file: impl BufRead + Seek) -> Result<Self> {
        use Orientation::{Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};

        let mut decoder = decoder(file)?;
        let (width, height) = decoder.dimensions();
        let (width, height) = (width as usize, height as usize);
        intact!(limits::PIXELS.check_shape(&[width, height])? > 0, "the photo has no pixels");
        let orientation = decoder.orientation().map_err(unreadable)?;
        let shape = match orientation {
            Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH => ImageShape::new(height, width),
            _ => ImageShape::new(width, height),
        };
        let deep = decoder.color_type().bytes_per_pixel() > decoder.color_type().channel_count();
        Ok(Self { path: path.to_owned(), shape, deep, orientation, bytes: None })
    }

    pub fn decode(&self) -> Result<Grey> {
        let bytes = self.bytes.clone().map_or_else(|| std::fs::read(&self.path), Ok)?;
        intact!(!is_cut_jpeg(&bytes), "it ends too early");
        let decoder = decoder(Cursor::new(&bytes[..]))?;
        let mut image = DynamicImage::from_decoder(decoder).map_err(unreadable)?;
        image.apply_orientation(self.orientation);
        let shape = ImageShape::new(image.width() as usize, image.height() as usize);
        intact!(shape == self.shape, "it changed while it was read");
        Ok(match image {
            DynamicImage::ImageLuma8(grey) => Grey::Bytes(grey.into_raw()),
            DynamicImage::ImageLumaA8(grey) => Grey::Bytes(grey.pixels().map(|p| p[0]).collect()),
            DynamicImage::ImageRgb8(colour) => Grey::Bytes(grey_bytes::<3>(&colour)),
            DynamicImage::ImageRgba8(colour) => Grey::Bytes(grey_bytes::<4>(&colour)),
            deep => Grey::Fine(deep.into_rgb16().pixels().map(|p| fine_grey(p.0)).collect()),
        })
    }
}

/// Whether a JPEG file lacks its end. The decoder would fill the rest with grey, and say nothing.
fn is_cut_jpeg(file: &[u8]) -> bool {
    const START_OF_SCAN: u8 = 0xda;
    let Some(mut rest) = file.strip_prefix(b"\xff\xd8") else { return false };
    // The segments in front are stepped over, since one may hold a thumbnail with its own end.
    while let &[0xff, marker @ 0xc0..=0xfe, high, low, ..] = rest
        && marker != START_OF_SCAN
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    memchr::memmem::find(rest, b"\xff\xd9").is_none()
}

/// Any source of bytes, so that the decoders are compiled once.
trait Source: BufRead + Seek {}
impl<T: BufRead + Seek> Source for T {}

fn decoder<'a>(file: impl Source + 'a) -> Result<impl ImageDecoder + 'a> {
    let file: Box<dyn Source + 'a> = Box::new(file);
    ImageReader::new(file).with_guessed_format()?.into_decoder().map_err(unreadable)
}

fn unreadable(error: ImageError) -> Error {
    Error::because(format!("the photo cannot be read ({error}). Remove it, or save it again."))
}

fn weighted([red, green, blue]: [u32; 3]) -> u32 {
    LUMA[0] * red + LUMA[1] * green + LUMA[2] * blue
}

fn grey_bytes<const CHANNELS: usize>(colour: &[u8]) -> Vec<u8> {
    let grey =
        |p: &[u8; CHANNELS]| (weighted([p[0].into(), p[1].into(), p[2].into()]) + 0x8000) >> 16;
    let mut bytes = vec![0; colour.len() / CHANNELS];
    let pixels = bytes.iter_mut().zip(colour.as_chunks().0);
    pulp::Arch::new().dispatch(
        #[inline(always)]
        || pixels.for_each(|(byte, pixel)| *byte = grey(pixel) as u8),
    );
    bytes
}

fn fine_grey(colour: [u16; 3]) -> f32 {
    // 257 takes 65535 to 255.
    (f64::from(weighted(colour.map(u32::from))) / (65536.0 * 257.0)) as f32
}
