//! Tables. Each format's reader fills in a [`Table`]; which columns are features, labels and ids
//! is decided once for all.

pub mod arff;
mod cell;
mod cells;
pub mod delimited;
mod guess;
mod heading;
mod leaf;
mod load;
mod names;
mod number;
pub mod parquet;
mod profile;
mod roles;
mod rows;
mod scanner;
mod tile;
#[cfg(target_arch = "x86_64")]
mod vector;
pub mod xlsx;

use nearfar::Values;

use self::cell::Cell;
use self::cells::Cells;
pub use self::load::{labels_only, load, load_draft, load_part};
pub use self::profile::are_classes;
pub use self::roles::Roles;
use self::rows::Rows;
use crate::draft::Draft;
use crate::wording::quoted;

pub struct Table {
    format: String,
    columns: Vec<Column>,
    cells: Cells,
    /// The column that the format's own conventions make the label.
    declared_label: Option<usize>,
    /// What was skipped or assumed.
    notes: Vec<String>,
}

#[derive(Clone, Default)]
struct Column {
    /// `None` in a table without a header.
    name: Option<String>,
    /// Whether it was stored in single precision.
    single: bool,
    /// The name of the list column of which it is one element.
    list: Option<String>,
}

impl Column {
    fn named(name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..Self::default() }
    }

    fn name(&self) -> &str {
        self.name.as_deref().unwrap_or_default()
    }
}

impl Table {
    fn new(format: impl Into<String>, columns: Vec<Column>, cells: impl Into<Cells>) -> Self {
        let cells = cells.into();
        Self { format: format.into(), columns, cells, declared_label: None, notes: Vec::new() }
    }

    /// The rows of an array, so that some of its columns can be set aside.
    pub fn of_samples(draft: &Draft) -> Self {
        let samples = &draft.samples;
        let single = matches!(samples.values(), Values::F32(_));
        let numbers = (0..samples.rows()).flat_map(|row| samples.row(row)).collect();
        let columns = vec![Column { single, ..Column::default() }; samples.columns()];
        let lines = (1..=samples.rows()).collect();
        let cells = Rows { numbers, lines, ..Rows::new(samples.columns()) };
        Self { notes: draft.notes.clone(), ..Self::new(&draft.format, columns, cells) }
    }

    pub fn rows(&self) -> usize {
        self.cells.rows()
    }

    fn has_header(&self) -> bool {
        self.columns.iter().any(|column| column.name.is_some())
    }

    /// The cells of a column, from the top.
    fn column(&self, column: usize) -> impl Iterator<Item = Cell<'_>> + Clone {
        (0..self.cells.rows()).map(self.cells.down(column))
    }

    /// A column as messages refer to it: `"width"` or `3`.
    fn title(&self, column: usize) -> String {
        match self.columns[column].name() {
            "" => (column + 1).to_string(),
            name => quoted(name),
        }
    }
}
