//! Reads a recipe.
//!
//! ```text
//! recipe   = stage {"+" stage}
//! stage    = name ["(" [argument {"," argument}] ")"]
//! argument = recipe | name "=" (values | "[" values {"," values} "]")
//! values   = word | number | integer ".." integer
//! ```

use super::sweep::MOST_VARIANTS;
use super::{Recipe, Stage, catalogue};
use crate::error::{Error, Result, ensure};
use crate::{Parameter, Value};

const MOST_BYTES: usize = 10_000;
const MOST_STAGES: usize = 64;
const DEEPEST: usize = 8;

pub(super) fn recipe(text: &str) -> Result<Recipe> {
    ensure!(
        text.len() <= MOST_BYTES,
        Usage,
        "the recipe is longer than the limit of {MOST_BYTES} bytes"
    );
    let mut parser = Parser { text, rest: text, stages: 0 };
    let recipe = parser.recipe(1).and_then(|recipe| {
        ensure!(
            !parser.take(","),
            Usage,
            "a comma ends nothing here. Chain stages with +, and give recipes to compare one by one"
        );
        if !parser.rest.trim().is_empty() {
            return Err(parser.expected("\"+\" or the end"));
        }
        recipe.check_size().map(|()| recipe)
    });
    recipe.map_err(|error| error.within(&format!("recipe {text:?}")))
}

/// Suggests the name that `wrong` is closest to, or else lists the names after `heading`.
pub(super) fn advice<'a>(
    wrong: &str,
    names: impl Iterator<Item = &'a str>,
    heading: &str,
) -> String {
    let (names, wrong): (Vec<&str>, _) = (names.collect(), wrong.to_lowercase());
    let edits = |name: &str| strsim::damerau_levenshtein(&wrong, name);
    let Some(fewest) = names.iter().map(|name| edits(name)).min() else {
        return "It takes none".into();
    };
    let close =
        |name: &&str| edits(name) == fewest && fewest <= (name.len() / 3).max(1) && wrong.len() > 1;
    match names.iter().copied().filter(close).collect::<Vec<_>>()[..] {
        [] => format!("{heading} {}", names.join(", ")),
        ref closest => format!("Did you mean {}?", closest.join(" or ")),
    }
}

struct Parser<'a> {
    text: &'a str,
    rest: &'a str,
    stages: usize,
}

impl<'a> Parser<'a> {
    fn recipe(&mut self, depth: usize) -> Result<Recipe> {
        ensure!(depth <= DEEPEST, Usage, "it is nested deeper than the limit of {DEEPEST}");
        let mut stages = vec![self.stage(depth)?];
        while self.take("+") {
            stages.push(self.stage(depth)?);
        }
        Ok(Recipe::of(stages))
    }

    fn stage(&mut self, depth: usize) -> Result<Stage> {
        self.stages += 1;
        ensure!(
            self.stages <= MOST_STAGES,
            Usage,
            "it has more than the limit of {MOST_STAGES} stages"
        );
        let declaration = catalogue::stage(self.word().ok_or_else(|| self.expected("a stage"))?)?;
        let mut stage = Stage { declaration, inner: Vec::new(), arguments: Vec::new() };
        if self.take("(") {
            while !self.take(")") {
                self.argument(&mut stage, depth)?;
                if !self.take(",") && !self.rest.starts_with(')') {
                    return Err(self.expected("\",\" or \")\""));
                }
            }
        }
        let (name, inner) = (declaration.name, declaration.inner);
        ensure!(
            stage.inner.len() == inner.len(),
            Usage,
            "write {name} as {name}({})",
            inner.join(",").to_uppercase()
        );
        declaration.method(&stage.settings(), &stage.inner).map_err(|error| error.within(name))?;
        Ok(stage)
    }

    fn argument(&mut self, stage: &mut Stage, depth: usize) -> Result<()> {
        let (start, declaration) = (self.rest, stage.declaration);
        let Some(name) = self.word().filter(|_| self.take("=")) else {
            self.rest = start;
            if stage.inner.len() == declaration.inner.len() {
                return Err(self.expected("name=value"));
            }
            stage.inner.push(self.recipe(depth + 1)?);
            return Ok(());
        };
        let Some(parameter) =
            declaration.parameters.iter().find(|known| known.name.eq_ignore_ascii_case(name))
        else {
            let advice =
                advice(name, declaration.parameters.iter().map(|known| known.name), "It takes");
            return Err(Error::Usage(format!(
                "{} has no parameter {name:?}. {advice}",
                declaration.name
            )));
        };
        ensure!(
            stage.argument(parameter.name).is_none(),
            Usage,
            "{} is given {name} twice",
            declaration.name
        );
        let values = self.values(parameter).map_err(|error| error.within(declaration.name))?;
        stage.set(parameter.name, values);
        Ok(())
    }

    fn values(&mut self, parameter: &Parameter) -> Result<Vec<Value>> {
        let listed = self.take("[");
        let mut values = self.value_or_range()?;
        while listed && !self.take("]") {
            if !self.take(",") {
                return Err(self.expected("\",\" or \"]\""));
            }
            values.extend(self.value_or_range()?);
            ensure!(values.len() <= MOST_VARIANTS, Usage, "a list may hold {MOST_VARIANTS} values");
        }
        for value in &values {
            ensure!(
                parameter.accepts(value),
                Usage,
                "{} is {value}, but must be {}",
                parameter.name,
                parameter.domain()
            );
        }
        Ok(values)
    }

    fn value_or_range(&mut self) -> Result<Vec<Value>> {
        let token = self
            .token(|c| !c.is_whitespace() && !",()[]=".contains(c))
            .ok_or_else(|| self.expected("a value"))?;
        if let Some((first, last)) = token.split_once("..") {
            return match (first.parse::<u32>(), last.parse::<u32>()) {
                (Ok(first), Ok(last)) if first <= last && last - first < MOST_VARIANTS as u32 => {
                    Ok((first..=last).map(|value| Value::Number(value.into())).collect())
                }
                _ => Err(Error::Usage(format!(
                    "{token} is not a rising range of at most {MOST_VARIANTS} whole numbers. \
                     Write other values as a list, such as [0.1,0.5]"
                ))),
            };
        }
        let word = token.trim_matches(['"', '\'']).to_lowercase();
        Ok(vec![match word.as_str() {
            "auto" | "none" => Value::Auto,
            "true" | "false" => Value::Flag(word == "true"),
            _ => word.parse().map_or(Value::Word(word), Value::Number),
        }])
    }

    fn word(&mut self) -> Option<&'a str> {
        self.token(|c| c.is_alphanumeric() || "_/-".contains(c))
    }

    fn token(&mut self, belongs: impl Fn(char) -> bool) -> Option<&'a str> {
        let (token, rest) = self.rest.trim_start().split_at(
            self.rest.trim_start().find(|c| !belongs(c)).unwrap_or(self.rest.trim_start().len()),
        );
        self.rest = rest;
        Some(token).filter(|token| !token.is_empty())
    }

    fn take(&mut self, symbol: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, what: &str) -> Error {
        let place = self.text[..self.text.len() - self.rest.trim_start().len()].chars().count() + 1;
        Error::Usage(format!("expected {what} at character {place}"))
    }
}
