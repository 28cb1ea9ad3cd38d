//! Weka's ARFF: declared attributes, then rows that are dense or sparse.

use std::borrow::Cow;
use std::collections::HashSet;

use super::cell::Cell;
use super::number::Decimal;
use super::rows::Rows;
use super::{Column, Table};
use crate::error::{Error, Result, bail, ensure};
use crate::limits;
use crate::text::{Block, Blocks};
use crate::wording::{counted, quoted};

const COMMENT: u8 = b'%';

struct Attribute {
    name: String,
    /// The declared values, if it is nominal.
    values: Option<HashSet<String>>,
    /// What a sparse row means by leaving it out: 0, or the first declared value.
    omitted: String,
}

pub fn is_arff(block: &Block) -> bool {
    let is_declaration =
        |line| ["@relation", "@attribute"].iter().any(|k| after(k, line).is_some());
    block.lines(COMMENT).flatten().take(5).any(|(_, line)| is_declaration(line))
}

pub fn read(blocks: Blocks) -> Result<Table> {
    let mut attributes = Vec::new();
    let mut cells = None;
    for block in blocks {
        for line in block?.lines(COMMENT) {
            let (number, line) = line?;
            match &mut cells {
                Some(cells) => read_row(line, number, &attributes, cells),
                None if after("@data", line).is_some() && !attributes.is_empty() => {
                    cells = Some(Rows::new(attributes.len()));
                    Ok(())
                }
                None => read_declaration(line, &mut attributes),
            }
            .map_err(|error| error.at(format!("row {number}")))?;
        }
    }
    let Some(cells) = cells else { bail!("the ARFF file has no @data line.") };

    // Weka takes the last attribute for the class. Failing that, a lone nominal one is.
    let nominal: Vec<usize> =
        (0..attributes.len()).filter(|&a| attributes[a].values.is_some()).collect();
    let declared_label =
        nominal.last().copied().filter(|&last| nominal.len() == 1 || last + 1 == attributes.len());
    let columns = attributes.into_iter().map(|attribute| Column::named(attribute.name)).collect();
    Ok(Table { declared_label, ..Table::new("ARFF", columns, cells) })
}

/// The rest of a line that begins with a keyword, in any letter case.
fn after<'a>(keyword: &str, line: &'a str) -> Option<&'a str> {
    let (start, rest) = line.split_at_checked(keyword.len())?;
    start.eq_ignore_ascii_case(keyword).then_some(rest.trim_start())
}

fn read_declaration(line: &str, attributes: &mut Vec<Attribute>) -> Result<()> {
    let Some(mut rest) = after("@attribute", line) else {
        ensure!(after("@relation", line).is_some(), "expected @attribute, not {}.", quoted(line));
        return Ok(());
    };
    let name = take_word(&mut rest, &[' ', '\t', '{'])?.into_owned();
    let mut attribute = Attribute { name, values: None, omitted: "0".into() };
    if let Some(list) = rest.strip_prefix('{') {
        let values = words(list)?;
        attribute.omitted = values.first().map(|first| first.trim().to_owned()).unwrap_or_default();
        attribute.values = Some(values.iter().map(|value| value.trim().to_owned()).collect());
    } else {
        ensure!(
            ["numeric", "real", "integer", "string", "date"]
                .iter()
                .any(|t| after(t, rest).is_some()),
            "attribute {} has type {}. Use numeric, string, date or a list in braces.",
            quoted(&attribute.name),
            quoted(rest)
        );
    }
    attributes.push(attribute);
    limits::COLUMNS.check(attributes.len()).map(drop)
}

fn read_row(line: &str, number: usize, attributes: &[Attribute], cells: &mut Rows) -> Result<()> {
    let values = match line.strip_prefix('{') {
        Some(entries) => {
            limits::SPARSE_VALUES.check_shape(&[cells.count() + 1, attributes.len()])?;
            sparse_values(entries, attributes)?
        }
        None => words(line)?,
    };
    ensure!(
        values.len() == attributes.len(),
        "this row has {}, and the header declares {}. Correct or remove the row.",
        counted(values.len(), "value"),
        counted(attributes.len(), "attribute")
    );
    cells.start_row(number)?;
    for (value, attribute) in values.iter().zip(attributes) {
        let cell = Cell::parse(value, Decimal::Point);
        if let (Some(word), Some(declared)) = (cell.word(), &attribute.values) {
            ensure!(
                declared.contains(word),
                "{} is not among the values declared for {}. Correct it, or declare it.",
                quoted(word),
                quoted(&attribute.name)
            );
        }
        cells.push(cell);
    }
    Ok(())
}

/// Expands `1 X, 3 Y}` to a value for each attribute.
fn sparse_values<'a>(mut rest: &'a str, attributes: &'a [Attribute]) -> Result<Vec<Cow<'a, str>>> {
    let mut values: Vec<Cow<str>> = attributes.iter().map(|a| a.omitted.as_str().into()).collect();
    while !rest.trim_start().starts_with('}') {
        ensure!(!rest.is_empty(), "the sparse row has no closing brace.");
        let index = take_word(&mut rest, &[' ', '\t', ',', '}'])?;
        let Some(value) = index.parse().ok().and_then(|index: usize| values.get_mut(index)) else {
            bail!("{} is not the index of an attribute. They count from 0.", quoted(&index));
        };
        *value = take_word(&mut rest, &[',', '}'])?;
        rest = rest.strip_prefix(',').unwrap_or(rest);
    }
    Ok(values)
}

/// The values between commas or tabs, up to a closing brace or a comment.
fn words(mut rest: &str) -> Result<Vec<Cow<'_, str>>> {
    let mut words = Vec::new();
    while !rest.is_empty() && !rest.starts_with(['}', '%']) {
        words.push(take_word(&mut rest, &[',', '\t', '}', '%'])?);
        limits::COLUMNS.check(words.len())?;
        rest = rest.strip_prefix(',').unwrap_or(rest).trim_start();
    }
    Ok(words)
}

/// Takes a quoted word, or a bare one up to any of `ends`, and the space around it.
fn take_word<'a>(rest: &mut &'a str, ends: &[char]) -> Result<Cow<'a, str>> {
    let text = rest.trim_start();
    let Some(quote) = text.chars().next().filter(|first| ['\'', '"'].contains(first)) else {
        let (word, after) = text.split_at(text.find(ends).unwrap_or(text.len()));
        *rest = after.trim_start();
        return Ok(word.trim_end().into());
    };
    let mut word = String::new();
    let mut characters = text[1..].chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => word.extend(characters.next().map(|escaped| match escaped {
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                other => other,
            })),
            _ if character == quote => {
                *rest = characters.as_str().trim_start();
                return Ok(word.into());
            }
            _ => word.push(character),
        }
    }
    Err(Error::because(format!("the quote in {} is never closed.", quoted(text))))
}
