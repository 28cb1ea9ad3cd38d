//! What the names of columns say, and how they are looked up.

use std::collections::{HashMap, VecDeque};

use super::Table;
use crate::error::{Result, bail};
use crate::label::folded;
use crate::wording::{counted, listed, quoted};

const LABEL_NAMES: [&str; 4] = ["label", "labels", "class", "target"];
/// Folded. pandas saves its index as `Unnamed: 0` and `__index_level_0__`.
const ID_NAMES: [&str; 11] = [
    "id",
    "index",
    "idx",
    "rowid",
    "unnamed0",
    "indexlevel0",
    "uuid",
    "file",
    "filename",
    "path",
    "filepath",
];

pub fn is_label(name: &str) -> bool {
    LABEL_NAMES.contains(&folded(name).as_str())
}

/// `id`, `index`, `sample_id` and `MouseID` are ids; `acid` and `body mass index` are not.
pub fn is_id(name: &str) -> bool {
    let last_word = name.rsplit(['_', ' ', '-', '.']).next().unwrap_or_default();
    let camel_case = (name.strip_suffix("ID").or(name.strip_suffix("Id")))
        .is_some_and(|start| start.ends_with(char::is_lowercase));
    ID_NAMES.contains(&folded(name).as_str()) || last_word.eq_ignore_ascii_case("id") || camel_case
}

impl Table {
    /// The columns that an option means: by name, by the name of their list, or by number.
    pub(super) fn find(&self, wanted: &str) -> Result<Vec<usize>> {
        let width = self.columns.len();
        if let [Some(column)] = self.match_names(&[wanted.to_owned()], &vec![true; width])[..] {
            return Ok(vec![column]);
        }
        let in_list = |&column: &usize| {
            self.columns[column].list.as_ref().is_some_and(|list| folded(list) == folded(wanted))
        };
        let elements: Vec<usize> = (0..width).filter(in_list).collect();
        match wanted.trim().parse() {
            _ if !elements.is_empty() => Ok(elements),
            Ok(number) if (1..=width).contains(&number) => Ok(vec![number - 1]),
            _ if self.has_header() => {
                let titles = listed((0..width).map(|column| self.title(column)));
                bail!("there is no column {}. The columns are {titles}.", quoted(wanted))
            }
            _ => bail!(
                "there is no column {}. The table has {} and no header: give a number from 1.",
                quoted(wanted),
                counted(width, "column")
            ),
        }
    }

    /// A different open column for each wanted name: spelt exactly so, or else retyped.
    pub(super) fn match_names(&self, wanted: &[String], open: &[bool]) -> Vec<Option<usize>> {
        let mut open = open.to_vec();
        let mut matches = vec![None; wanted.len()];
        for key in [str::to_owned, str::to_lowercase, retyped] {
            let mut by_key: HashMap<String, VecDeque<usize>> = HashMap::new();
            for (index, column) in self.columns.iter().enumerate().filter(|&(index, _)| open[index])
            {
                if let Some(name) = &column.name {
                    by_key.entry(key(name)).or_default().push_back(index);
                }
            }
            for (name, found) in
                wanted.iter().zip(&mut matches).filter(|(_, found)| found.is_none())
            {
                *found = by_key.get_mut(&key(name)).and_then(VecDeque::pop_front);
                found.iter().for_each(|&column| open[column] = false);
            }
        }
        matches
    }
}

/// `petal_width`, `Petal Width` and `PetalWidth` are one name, but `1.5` and `15` are two.
fn retyped(name: &str) -> String {
    if name.contains(char::is_alphabetic) { folded(name) } else { name.to_owned() }
}
