//! Decides which columns are the features, the label and the ids.

use nearfar::Layout;

use super::profile::Profile;
use super::{Table, guess, names};
use crate::ReadOptions;
use crate::error::{Error, Result, bail, ensure};
use crate::wording::{listed, quoted};

#[derive(Clone)]
pub struct Roles {
    pub features: Vec<usize>,
    /// The label column, or why there is none.
    pub label: Choice,
    /// The column that names the samples.
    pub id: Option<usize>,
    pub notes: Vec<String>,
}

#[derive(Clone)]
pub enum Choice {
    /// A column, and the reason for it.
    Column(usize, &'static str),
    Nothing(String),
}

/// The columns of a table, as they are given their roles one by one.
pub struct Casting<'a> {
    table: &'a Table,
    pub profiles: Vec<Profile>,
    /// Whether each column is still without a role.
    open: Vec<bool>,
    ids: Vec<usize>,
    notes: Vec<String>,
}

impl<'a> Casting<'a> {
    pub fn new(table: &'a Table) -> Self {
        let (profiles, open) = (Profile::of_columns(table), vec![true; table.columns.len()]);
        Self { table, profiles, open, ids: Vec::new(), notes: Vec::new() }
    }

    /// `may_guess` is false when the labels come from elsewhere.
    pub fn assign(&mut self, options: &ReadOptions, may_guess: bool) -> Result<Roles> {
        for name in &options.ignore_columns {
            self.close(&self.table.find(name)?);
        }
        // With a labels file, --label-column may be meant for that file.
        let chosen = match options.chosen_label().map(|name| self.chosen_label(name)) {
            Some(Err(_)) if options.labels.is_some() => None,
            chosen => chosen.transpose()?,
        };
        let model = options.expected.as_ref();
        let matched = model.map(|model| self.match_model(model)).transpose()?.flatten();
        let mut label = match chosen {
            None if !options.wants_no_labels() => self.named_label()?,
            chosen => chosen,
        };

        // A probe that has just the model's columns left needs no closer look.
        let wanted = if matched.is_some() { Some(0) } else { options.expected_features() };
        if wanted != Some(self.open().len()) || self.open().iter().any(|&c| self.is_text(c)) {
            self.set_aside_empty_columns();
            self.set_aside_ids(|table, column| table.is_all_different(column));
            if label.is_none() && may_guess && !options.wants_no_labels() {
                label = self.guess_label(wanted);
            }
            self.set_aside_ids(|_, _| true);
            self.set_aside_leading_names();
        }
        let features = match matched {
            Some(features) => {
                self.note("ignored", &self.open(), "that the model does not use");
                features
            }
            None => self.open(),
        };
        self.check_features(&features, matches!(label, Some(Choice::Column(..))))?;
        self.note("took", &self.ids.clone(), "for ids, not features");
        Ok(Roles {
            features,
            label: label.unwrap_or(Choice::Nothing(String::new())),
            id: self.ids.iter().copied().max_by_key(|&id| (self.is_text(id), !id)),
            notes: std::mem::take(&mut self.notes),
        })
    }

    /// The label column of a table that was given for its labels.
    pub fn only_label(&mut self, chosen: Option<&str>) -> Result<usize> {
        if self.table.columns.len() == 1 {
            return Ok(0);
        }
        let named = match chosen {
            Some(name) => Some(self.chosen_label(name)?),
            None => self.named_label()?,
        };
        self.set_aside_empty_columns();
        self.set_aside_ids(|table, column| table.is_all_different(column));
        self.set_aside_leading_names();
        match (named, &self.open()[..]) {
            (Some(Choice::Column(column, _)), _) | (_, &[column]) => Ok(column),
            (_, open) => bail!("choose among {} with --label-column.", self.titles(open)),
        }
    }

    fn open(&self) -> Vec<usize> {
        self.open_where(|_| true)
    }

    fn open_where(&self, test: impl Fn(usize) -> bool) -> Vec<usize> {
        (0..self.open.len()).filter(|&column| self.open[column] && test(column)).collect()
    }

    fn close(&mut self, columns: &[usize]) {
        columns.iter().for_each(|&column| self.open[column] = false);
    }

    fn name(&self, column: usize) -> &str {
        self.table.columns[column].name()
    }

    fn is_text(&self, column: usize) -> bool {
        self.profiles[column].is_text()
    }

    fn titles(&self, columns: &[usize]) -> String {
        let titles = listed(columns.iter().map(|&column| self.table.title(column)));
        format!("{} {titles}", if columns.len() == 1 { "column" } else { "columns" })
    }

    fn note(&mut self, verb: &str, columns: &[usize], rest: &str) {
        if !columns.is_empty() {
            self.notes.push(format!("{verb} {} {rest}", self.titles(columns)));
        }
    }

    fn take_label(&mut self, column: usize, reason: &'static str) -> Choice {
        self.close(&[column]);
        Choice::Column(column, reason)
    }

    fn chosen_label(&mut self, name: &str) -> Result<Choice> {
        match self.table.find(name)?[..] {
            [column] => Ok(self.take_label(column, "")),
            _ => bail!("column {} is a list, and a label is a single value.", quoted(name)),
        }
    }

    fn named_label(&mut self) -> Result<Option<Choice>> {
        let declared = self.table.declared_label.filter(|&column| self.open[column]);
        match self.open_where(|column| names::is_label(self.name(column)))[..] {
            [] => Ok(declared.map(|column| self.take_label(column, "the class attribute"))),
            [column] => Ok(Some(self.take_label(column, ""))),
            ref several => bail!(
                "each of {} could be the label. Pass all but one to --ignore-columns.",
                self.titles(several)
            ),
        }
    }

    /// The model's columns in the model's order, if both it and the table name theirs.
    fn match_model(&mut self, model: &Layout) -> Result<Option<Vec<usize>>> {
        let Some(wanted) = model.columns.as_ref().filter(|_| self.table.has_header()) else {
            return Ok(None);
        };
        let matches = self.table.match_names(wanted, &self.open);
        let missing = wanted.iter().zip(&matches).filter(|(_, found)| found.is_none());
        let missing = listed(missing.map(|(name, _)| quoted(name)));
        ensure!(
            missing.is_empty(),
            "the model needs columns that are not here: {missing}. The table has {}.",
            self.titles(&self.open_where(|_| true))
        );
        let features: Vec<usize> = matches.into_iter().flatten().collect();
        self.close(&features);
        Ok(Some(features))
    }

    fn set_aside_empty_columns(&mut self) {
        let empty = self.open_where(|column| self.profiles[column].is_empty());
        let named = self.open_where(|c| self.profiles[c].is_empty() && !self.name(c).is_empty());
        self.note("skipped", &named, "without values");
        self.close(&empty);
    }

    /// Sets aside the columns that are named or built like an id and pass the test.
    fn set_aside_ids(&mut self, test: fn(&Table, usize) -> bool) {
        let table = self.table;
        let first = self.profiles.iter().position(|profile| !profile.is_empty());
        let is_index = |column: usize| {
            let unnamed = table.columns[column].name.as_deref() == Some("");
            table.counts_rows(column) || unnamed && table.is_all_different(column)
        };
        let ids = self.open_where(|column| {
            let id = names::is_id(self.name(column)) || Some(column) == first && is_index(column);
            id && table.holds_whole_numbers(column) && test(table, column)
        });
        self.close(&ids);
        self.ids.extend(ids);
    }

    /// Text in front of the features that differs in each row names the samples.
    fn set_aside_leading_names(&mut self) {
        if let [first, _, ..] = self.open()[..]
            && self.profiles[first].is_wordy()
            && self.table.is_all_different(first)
        {
            self.close(&[first]);
            self.ids.push(first);
        }
    }

    /// Finds an unnamed label. `wanted` is how many of the open columns a model needs.
    fn guess_label(&mut self, wanted: Option<usize>) -> Option<Choice> {
        let open = self.open();
        if open.len() <= wanted.unwrap_or(1) {
            return None;
        }
        Some(match guess::likeliest_labels(self.table, &self.profiles, &open, wanted) {
            Some((columns, reason)) if columns.len() == 1 => self.take_label(columns[0], reason),
            Some((columns, _)) => Choice::Nothing(format!(
                "any of {} could be the label; choose with --label-column",
                self.titles(&columns)
            )),
            None => Choice::Nothing("no column looks like one; --label-column names it".into()),
        })
    }

    fn check_features(&self, features: &[usize], has_label: bool) -> Result<()> {
        ensure!(
            !features.is_empty(),
            "no column is left for features. Columns are separated by commas, semicolons, tabs, \
             bars or spaces."
        );
        let texts: Vec<usize> = features.iter().copied().filter(|&c| self.is_text(c)).collect();
        let Some(&first) = texts.first() else { return Ok(()) };
        let example =
            self.table.column(first).enumerate().find_map(|(row, c)| Some((row, c.word()?)));
        let (row, word) = example.unwrap_or_default();
        let mut message = format!(
            "text, such as {} in row {}, cannot be a feature. Leave it out with --ignore-columns, \
             or name {} with --label-column.",
            quoted(word),
            self.table.cells.row_number(row),
            if has_label { "another label" } else { "the label" }
        );
        if !self.profiles[first].is_wordy() {
            message += " If these are numbers, save them without units or thousands separators.";
        }
        Err(Error::because(message).at(self.titles(&texts)))
    }
}
