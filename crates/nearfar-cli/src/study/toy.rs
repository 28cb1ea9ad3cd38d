//! Gaussian clusters in the plane, and the first axis that each recipe finds in them.

use nearfar::{Context, Dataset, Labels, Recipe, Samples};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use serde::Deserialize;
use serde_json::json;

use super::Finding;
use crate::report::{Chart, Part, Section, Series, scatter};
use crate::table::Table;
use crate::{Error, Result};

/// Angles are medians over this many draws of the clusters.
const DRAWS: u64 = 21;

const ANGLE: &str = "degrees from the horizontal";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Toy {
    pub name: String,
    title: String,
    about: String,
    /// A class for each centre, with this many samples and these deviations across and up.
    centres: Vec<[f64; 2]>,
    samples: u16,
    deviation: [f64; 2],
    recipes: Vec<String>,
    /// Other vertical deviations to draw the angles against.
    #[serde(default)]
    vertical_deviations: Vec<f64>,
    /// A recipe with one range, to draw the angle against.
    sweep: Option<String>,
}

impl Toy {
    pub fn run(&self, context: &Context) -> Result<Finding> {
        let recipes: Vec<Recipe> =
            self.recipes.iter().map(|text| text.parse()).collect::<Result<_, _>>()?;
        let (data, mut table) =
            (self.draw(self.deviation[1], context.seed())?, Table::new(["recipe", ANGLE], 1));
        let (mut results, mut axes) = (Vec::new(), Vec::new());
        for recipe in &recipes {
            let angle = self.angle(recipe, self.deviation[1], context)?;
            table.push([recipe.to_string(), format!("{angle:.1}")]);
            results.push(json!({ "recipe": recipe.text(), "angle": angle }));
            axes.push(Series {
                name: recipe.to_string(),
                points: vec![first_axis(recipe, &data, context)?],
            });
        }

        let class = |(number, rows): (usize, &Vec<usize>)| Series {
            name: format!("class {}", number + 1),
            points: rows
                .iter()
                .map(|&row| data.samples().row(row))
                .map(|point| (point[0], point[1]))
                .collect(),
        };
        let classes: Vec<Series> =
            data.labels().into_iter().flat_map(Labels::members).enumerate().map(class).collect();
        let mut parts = vec![
            Part::table(
                "angles",
                format!("The first axis of each recipe: the median of {DRAWS} draws."),
                table.clone(),
            ),
            Part::figure(
                "axes",
                "One draw, with each recipe's first axis.",
                scatter(&classes, &axes, ("x", "y"), true)?,
            ),
        ];
        parts.extend(self.against_deviation(&recipes, context)?);
        parts.extend(
            self.sweep
                .as_ref()
                .map(|sweep| self.against_parameter(&sweep.parse()?, context))
                .transpose()?,
        );
        let section = Section {
            name: self.name.clone(),
            title: self.title.clone(),
            paragraphs: vec![self.about.clone()],
            parts,
        };
        Ok(Finding { name: self.name.clone(), missing: None, results, table, section })
    }

    fn against_deviation(&self, recipes: &[Recipe], context: &Context) -> Result<Option<Part>> {
        let line = |recipe: &Recipe| {
            let points = self
                .vertical_deviations
                .iter()
                .map(|&up| Ok((up, self.angle(recipe, up, context)?)));
            Ok(Series { name: recipe.to_string(), points: points.collect::<Result<_>>()? })
        };
        let chart = Chart::new(
            "vertical deviation",
            ANGLE,
            recipes.iter().map(line).collect::<Result<_>>()?,
        );
        (!self.vertical_deviations.is_empty())
            .then(|| {
                Part::chart("deviation", "The first axis against the vertical deviation.", &chart)
            })
            .transpose()
    }

    fn against_parameter(&self, sweep: &Recipe, context: &Context) -> Result<Part> {
        let (mut points, mut parameter) = (Vec::new(), "");
        for variant in sweep.variants() {
            let [nearfar::Varied { value: nearfar::Value::Number(value), parameter: name, .. }] =
                variant.varied[..]
            else {
                return Err(Error::failed(format!(
                    "toy {}: the sweep must vary one number",
                    self.name
                )));
            };
            parameter = name;
            points.push((value, self.angle(&variant.recipe, self.deviation[1], context)?));
        }
        let chart = Chart::new(parameter, ANGLE, vec![Series { name: sweep.to_string(), points }]);
        Part::chart("sweep", format!("The first axis against {parameter}."), &chart)
    }

    /// The median angle, from 0 to 90 degrees.
    fn angle(&self, recipe: &Recipe, vertical_deviation: f64, context: &Context) -> Result<f64> {
        let angle = |draw: u64| {
            let (x, y) = first_axis(
                recipe,
                &self.draw(vertical_deviation, context.seed().wrapping_add(draw))?,
                context,
            )?;
            Ok(y.abs().atan2(x.abs()).to_degrees())
        };
        let mut angles: Vec<f64> = (0..DRAWS).map(angle).collect::<Result<_>>()?;
        angles.sort_by(f64::total_cmp);
        Ok(angles[angles.len() / 2])
    }

    fn draw(&self, vertical_deviation: f64, seed: u64) -> Result<Dataset<'static>> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let classes = || {
            (0..self.centres.len())
                .flat_map(|class| std::iter::repeat_n(class, self.samples.into()))
        };
        let deviation = [self.deviation[0], vertical_deviation];
        let mut coordinate = |class: usize, axis: usize| {
            self.centres[class][axis]
                + deviation[axis] * random.sample::<f64, _>(rand_distr::StandardNormal)
        };
        let values: Vec<f64> =
            classes().flat_map(|class| [coordinate(class, 0), coordinate(class, 1)]).collect();
        Ok(Dataset::new(Samples::new(values, 2)?, Labels::new(classes()))?)
    }
}

fn first_axis(recipe: &Recipe, data: &Dataset, context: &Context) -> Result<(f64, f64)> {
    let axis = recipe.fit(data, context)?.linear()?.components().row(0);
    Ok((axis[0], axis[1]))
}
