//! Grey pictures in a grid, as SVG.

use base64::Engine;
use nearfar::{ImageShape, Resampler};

use super::charts::shortened;
use crate::{Error, Result};

const COLUMNS: usize = 6;
const CELL: usize = 106;

/// Larger pictures are shrunk, to keep the page small.
const LONGEST_SIDE: usize = 128;

const GRID: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" width="{{ width }}" height="{{ height }}" viewBox="0 0 {{ width }} {{ height }}" font-family="sans-serif" font-size="12" text-anchor="middle">
<rect width="100%" height="100%" fill="white"/>
{%- for x, y, png, caption in cells %}
<image x="{{ x + 5 }}" y="{{ y }}" width="96" height="96" href="data:image/png;base64,{{ png|safe }}"/>
<text x="{{ x + 53 }}" y="{{ y + 111 }}">{{ caption }}</text>
{%- endfor %}
</svg>"#;

/// Each picture, stretched from black to white, above its caption.
pub(super) fn grid(shape: ImageShape, pictures: &[(Vec<f64>, String)]) -> Result<String> {
    let cell = |(place, (pixels, caption)): (usize, &(Vec<f64>, String))| {
        Ok((
            place % COLUMNS * CELL,
            place / COLUMNS * (CELL + 16),
            png(shape, pixels)?,
            shortened(caption, 17),
        ))
    };
    let cells: Vec<_> = pictures.iter().enumerate().map(cell).collect::<Result<_>>()?;
    let (width, height) = (COLUMNS * CELL, pictures.len().div_ceil(COLUMNS) * (CELL + 16));
    let values = minijinja::context! { width, height, cells => minijinja::value::Serde(&cells) };
    // The name turns on XML escaping.
    minijinja::Environment::new().render_named_str("grid.xml", GRID, values).map_err(Error::failed)
}

fn png(shape: ImageShape, pixels: &[f64]) -> Result<String> {
    let shrink = shape.width.max(shape.height).div_ceil(LONGEST_SIDE);
    let small = ImageShape::new(shape.width.div_ceil(shrink), shape.height.div_ceil(shrink));
    let mut values = vec![0.0; small.pixels()];
    Resampler::new(shape, small).apply(pixels, &mut values);
    let (low, high) = values
        .iter()
        .fold((f64::MAX, f64::MIN), |(low, high), &value| (low.min(value), high.max(value)));
    let greys: Vec<u8> =
        values.iter().map(|value| (255.0 * (value - low) / (high - low)).round() as u8).collect();

    let mut bytes = Vec::new();
    let encoder = png::Encoder::new(&mut bytes, small.width as u32, small.height as u32);
    encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(&greys))
        .map_err(Error::failed)?;
    Ok(base64::prelude::BASE64_STANDARD.encode(bytes))
}
