//! Plots, as SVG.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::prelude::*;

use crate::table::{Table, printable};
use crate::{Error, Result};

const WIDTH: u32 = 640;
const HEIGHT: u32 = 380;
const FONT: &str = "sans-serif";
const LEGEND_LINE: u32 = 19;

/// Okabe and Ito's colours, which stay distinct under colour blindness, and three more.
const COLOURS: [RGBColor; 10] = [
    RGBColor(70, 70, 70),
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(120, 70, 190),
    RGBColor(140, 90, 40),
    RGBColor(150, 170, 30),
];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = std::result::Result<(), Box<dyn std::error::Error>>;

pub(crate) struct Series {
    pub name: String,
    pub points: Vec<(f64, f64)>,
}

/// Lines over a numeric axis.
pub(crate) struct Chart {
    pub x: String,
    pub y: String,
    pub series: Vec<Series>,
    pub logarithmic: bool,
    /// Values below this may run off the plot, so that they do not flatten the rest.
    pub floor: f64,
}

impl Chart {
    pub fn new(x: &str, y: &str, series: Vec<Series>) -> Self {
        Self { x: x.into(), y: y.into(), series, logarithmic: false, floor: f64::NEG_INFINITY }
    }

    pub fn table(&self) -> Table {
        let mut table = Table::new(["series", &self.x, &self.y], 1);
        for series in &self.series {
            series
                .points
                .iter()
                .for_each(|(x, y)| table.push([series.name.clone(), x.to_string(), y.to_string()]));
        }
        table
    }

    pub fn svg(&self) -> Result<String> {
        let place = |x: f64| if self.logarithmic { x.log10() } else { x };
        let points = || self.series.iter().flat_map(|series| &series.points);
        let (xs, ys) = (
            span(points().map(|point| place(point.0))),
            span(points().map(|point| point.1.max(self.floor))),
        );
        let whole = self.logarithmic || points().all(|point| point.0.fract() == 0.0);
        let tick = |&x: &f64| match whole {
            true if (x - x.round()).abs() > 1e-6 => String::new(),
            _ => trimmed(if self.logarithmic { 10f64.powf(x) } else { x }),
        };
        draw(self.series.iter().map(|series| series.name.as_str()), |area| {
            let mut chart = frame(area, xs, ys.clone(), (&self.x, &self.y), &tick)?;
            for (number, series) in self.series.iter().enumerate() {
                let points: Vec<(f64, f64)> =
                    series.points.iter().map(|&(x, y)| (place(x), y)).collect();
                for piece in above(&points, ys.start) {
                    chart.draw_series(LineSeries::new(piece, colour(number).stroke_width(2)))?;
                }
                let marked = points
                    .iter()
                    .step_by(points.len() / 20 + 1)
                    .filter(|point| point.1 >= ys.start);
                marked
                    .into_iter()
                    .try_for_each(|point| mark(area, chart.backend_coord(point), number))?;
            }
            Ok(())
        })
    }
}

/// Points by class, and lines through the origin. With `equal`, both axes have the same scale.
pub(crate) fn scatter(
    classes: &[Series],
    lines: &[Series],
    axes: (&str, &str),
    equal: bool,
) -> Result<String> {
    let points = || classes.iter().flat_map(|series| &series.points);
    let (mut xs, mut ys) =
        (span(points().map(|point| point.0)), span(points().map(|point| point.1)));
    if equal {
        // The plot's own size in pixels, without its margins and labels.
        let (across, down) = (f64::from(WIDTH) - 84.0, f64::from(HEIGHT) - 68.0);
        let unit = ((xs.end - xs.start) / across).max((ys.end - ys.start) / down);
        let around = |range: Range<f64>, pixels: f64| {
            (range.start + range.end - unit * pixels) / 2.0
                ..(range.start + range.end + unit * pixels) / 2.0
        };
        (xs, ys) = (around(xs, across), around(ys, down));
    }
    let centre = ((xs.start + xs.end) / 2.0, (ys.start + ys.end) / 2.0);
    draw(classes.iter().chain(lines).map(|series| series.name.as_str()), |area| {
        let mut chart = frame(area, xs.clone(), ys.clone(), axes, &|&x| trimmed(x))?;
        for (number, class) in classes.iter().enumerate() {
            class
                .points
                .iter()
                .try_for_each(|point| mark(area, chart.backend_coord(point), number))?;
        }
        for (number, line) in (classes.len()..).zip(lines) {
            let (dx, dy) = line.points[0];
            let reach = ((xs.end - centre.0) / dx.abs()).min((ys.end - centre.1) / dy.abs());
            let ends = [-reach, reach].map(|step| (centre.0 + step * dx, centre.1 + step * dy));
            chart.draw_series(LineSeries::new(ends, colour(number).stroke_width(3)))?;
        }
        Ok(())
    })
}

/// How often each class (a row) was taken for each other (a column).
pub(super) fn confusions(
    classes: &[&str],
    count: impl Fn(usize, usize) -> usize,
) -> Result<String> {
    let (side, margin) = (classes.len() as i32, 110);
    let cell = (400 / side).min(40);
    let cells = || (0..side).flat_map(|row| (0..side).map(move |column| (row, column)));
    let most =
        cells().map(|(row, column)| count(row as usize, column as usize)).max().unwrap_or(1).max(1);
    canvas((margin + side * cell + 10) as u32, |area| {
        let font = (FONT, 15).into_font().color(&BLACK);
        let anchored = |horizontal| {
            font.pos(plotters::style::text_anchor::Pos::new(
                horizontal,
                plotters::style::text_anchor::VPos::Center,
            ))
        };
        use plotters::style::text_anchor::HPos;
        for (place, name) in (0..).zip(classes) {
            let middle = margin + place * cell + cell / 2;
            area.draw_text(&shortened(name, 14), &anchored(HPos::Right), (margin - 6, middle))?;
            area.draw_text(
                &shortened(name, 14),
                &anchored(HPos::Left).transform(FontTransform::Rotate270),
                (middle, margin - 6),
            )?;
        }
        for (row, column) in cells() {
            let (times, corner) = (
                count(row as usize, column as usize),
                (margin + column * cell, margin + row * cell),
            );
            let shade = if times == 0 {
                BLACK.mix(0.04)
            } else {
                COLOURS[2].mix(0.15 + 0.7 * times as f64 / most as f64)
            };
            area.draw(&Rectangle::new(
                [corner, (corner.0 + cell - 1, corner.1 + cell - 1)],
                shade.filled(),
            ))?;
            if times > 0 {
                area.draw_text(
                    &times.to_string(),
                    &anchored(HPos::Center),
                    (corner.0 + cell / 2, corner.1 + cell / 2),
                )?;
            }
        }
        Ok(())
    })
}

fn canvas(height: u32, paint: impl FnOnce(&Area) -> Drawn) -> Result<String> {
    let mut svg = String::new();
    {
        let area = SVGBackend::with_string(&mut svg, (WIDTH, height)).into_drawing_area();
        area.fill(&WHITE).map_err(Error::failed)?;
        paint(&area).map_err(Error::failed)?;
        area.present().map_err(Error::failed)?;
    }
    Ok(svg)
}

/// A plot with its legend beneath, where it hides nothing.
fn draw<'a>(
    names: impl Iterator<Item = &'a str>,
    plot: impl FnOnce(&Area) -> Drawn,
) -> Result<String> {
    let names: Vec<String> = names.map(|name| shortened(name, 88)).collect();
    let longest = names.iter().map(|name| name.chars().count()).max().unwrap_or(0) as u32;
    let columns = ((WIDTH - 30) / (longest * 7 + 50)).max(1);
    canvas(HEIGHT + (names.len() as u32).div_ceil(columns) * LEGEND_LINE + 6, |area| {
        plot(&area.split_vertically(HEIGHT).0)?;
        for (number, name) in (0..).zip(&names) {
            let (x, y) = (
                30 + number % columns * ((WIDTH - 30) / columns),
                HEIGHT + number / columns * LEGEND_LINE + 8,
            );
            mark(area, (x as i32, y as i32), number as usize)?;
            area.draw_text(
                name,
                &(FONT, 16).into_font().color(&BLACK),
                (x as i32 + 11, y as i32 - 5),
            )?;
        }
        Ok(())
    })
}

type Plot<'a, 'b> = ChartContext<
    'a,
    SVGBackend<'b>,
    Cartesian2d<plotters::coord::types::RangedCoordf64, plotters::coord::types::RangedCoordf64>,
>;

fn frame<'a, 'b>(
    area: &'a Area<'b>,
    xs: Range<f64>,
    ys: Range<f64>,
    (x, y): (&str, &str),
    tick: &dyn Fn(&f64) -> String,
) -> std::result::Result<Plot<'a, 'b>, Box<dyn std::error::Error>> {
    let mut chart = ChartBuilder::on(area)
        .margin(12)
        .x_label_area_size(44)
        .y_label_area_size(60)
        .build_cartesian_2d(xs, ys)?;
    chart
        .configure_mesh()
        .max_light_lines(0)
        .bold_line_style(BLACK.mix(0.08))
        .x_label_formatter(tick)
        .y_label_formatter(&|&y| trimmed(y))
        .y_labels(8)
        .label_style((FONT, 16))
        .x_desc(printable(x))
        .y_desc(printable(y))
        .draw()?;
    Ok(chart)
}

fn colour(number: usize) -> RGBColor {
    COLOURS[number % COLOURS.len()]
}

/// Shapes differ too, for print in grey.
fn mark(area: &Area, (x, y): (i32, i32), number: usize) -> Drawn {
    let style = colour(number).filled();
    match (number + number / COLOURS.len()) % 4 {
        0 => area.draw(&Circle::new((x, y), 3, style))?,
        1 => area.draw(&Rectangle::new([(x - 3, y - 3), (x + 3, y + 3)], style))?,
        2 => area.draw(&TriangleMarker::new((x, y), 5, style))?,
        _ => area.draw(&Polygon::new([(x - 4, y), (x, y - 4), (x + 4, y), (x, y + 4)], style))?,
    }
    Ok(())
}

/// The range of some values, with a little room around it.
fn span(values: impl Iterator<Item = f64>) -> Range<f64> {
    let (low, high) =
        values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)));
    let room = if high - low > 1e-9 * high.abs() {
        0.04 * (high - low)
    } else {
        (0.01 * high.abs()).max(0.5)
    };
    if low > high { 0.0..1.0 } else { low - room..high + room }
}

/// The pieces of a line that lie above a floor, cut where they cross it.
fn above(points: &[(f64, f64)], floor: f64) -> Vec<Vec<(f64, f64)>> {
    let mut pieces = vec![Vec::new()];
    for (place, &(x, y)) in points.iter().enumerate() {
        let (last_x, last_y) = points[place.saturating_sub(1)];
        if (y < floor) != (last_y < floor) {
            pieces.extend((y >= floor).then(Vec::new));
            let crossing = last_x + (x - last_x) * (floor - last_y) / (y - last_y);
            pieces.last_mut().into_iter().for_each(|piece| piece.push((crossing, floor)));
        }
        pieces.last_mut().into_iter().filter(|_| y >= floor).for_each(|piece| piece.push((x, y)));
    }
    pieces
}

fn trimmed(value: f64) -> String {
    let text = crate::table::rounded(if value.abs() < 1e-12 { 0.0 } else { value });
    if text.contains('.') && !text.contains('e') {
        text.trim_end_matches('0').trim_end_matches('.').into()
    } else {
        text
    }
}

/// The end of a long name, where recipes and paths differ.
pub(super) fn shortened(name: &str, length: usize) -> String {
    let name: Vec<char> = printable(name).chars().collect();
    if name.len() <= length {
        name.iter().collect()
    } else {
        ['…'].iter().chain(&name[name.len() + 1 - length..]).collect()
    }
}
