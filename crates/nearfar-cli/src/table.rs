//! A table of text, and the forms that it is written in. In each, a cell stays text.

use comfy_table::{CellAlignment, ContentArrangement, ContentLineStyle, LineStyle, TableStyle};
use serde::Serialize;

/// A longer cell, such as a recipe, is broken into lines in LaTeX.
const LONGEST_LATEX_LINE: usize = 26;

#[derive(Clone, Serialize)]
pub(crate) struct Table {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
    /// How many columns at the left hold words. The others are aligned as numbers.
    words: usize,
}

/// Shows control characters, which could drive a terminal or break a page, as escapes.
pub(crate) fn printable(text: &str) -> String {
    let invisible = |c: char| c.is_control() || matches!(c, '\u{FFFE}' | '\u{FFFF}');
    text.chars()
        .map(|c| if invisible(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

impl Table {
    pub fn new<T: ToString>(header: impl IntoIterator<Item = T>, words: usize) -> Self {
        Self { header: cells(header), rows: Vec::new(), words }
    }

    pub fn push<T: ToString>(&mut self, row: impl IntoIterator<Item = T>) {
        self.rows.push(cells(row));
    }

    /// Leaves out the columns in which every cell is empty.
    pub fn without_empty_columns(mut self) -> Self {
        for column in (0..self.header.len()).rev() {
            if self.rows.iter().all(|row| row[column].is_empty()) {
                self.rows
                    .iter_mut()
                    .chain([&mut self.header])
                    .for_each(|row| drop(row.remove(column)));
                self.words -= usize::from(column < self.words);
            }
        }
        self
    }

    pub fn text(&self) -> String {
        self.laid_out().trim_fmt()
    }

    /// As text whose long cells are broken into lines.
    pub fn wrapped(&self, width: usize) -> String {
        self.laid_out()
            .set_content_arrangement(ContentArrangement::Dynamic)
            .set_width(width as u16)
            .trim_fmt()
    }

    fn laid_out(&self) -> comfy_table::Table {
        let gap = ContentLineStyle::none().junction(' ');
        let rule = LineStyle::none().fill('-').junction(' ');
        let mut table = comfy_table::Table::new();
        table.load_style(
            TableStyle::new().header_lines(gap).header_separator(rule).content_lines(gap),
        );
        if self.header.iter().any(|name| !name.is_empty()) {
            table.set_header(&self.header);
        }
        table.add_rows(&self.rows);
        for (number, column) in table.column_iter_mut().enumerate() {
            column.set_padding((u16::from(number > 0), 0));
            column.set_cell_alignment(if number < self.words {
                CellAlignment::Left
            } else {
                CellAlignment::Right
            });
        }
        table
    }

    pub fn csv(&self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in [&self.header].into_iter().chain(&self.rows) {
            let cells = row.iter().map(|cell| nearfar_io::spreadsheet_text(cell).into_owned());
            writer.write_record(cells).expect("rows as long as the header");
        }
        String::from_utf8(writer.into_inner().expect("memory takes any write"))
            .expect("text in, text out")
    }

    pub fn markdown(&self) -> String {
        let escape =
            |c: char| if "\\`*_[]<>|&~$".contains(c) { format!("\\{c}") } else { c.to_string() };
        let cell = |text: &String| text.chars().map(escape).collect::<String>();
        let line = |row: &Vec<String>| format!("| {} |\n", joined(row, cell, " | "));
        let rule: String = (0..self.header.len())
            .map(|column| if column < self.words { "---|" } else { "--:|" })
            .collect();
        format!("{}|{rule}\n{}", line(&self.header), self.rows.iter().map(line).collect::<String>())
    }

    /// A `tabular` that needs the booktabs package.
    pub fn latex(&self) -> String {
        let escape = |c: char| match c {
            '&' | '%' | '$' | '#' | '{' | '}' | '_' => format!("\\{c}"),
            '[' | ']' | '*' => format!("{{{c}}}"),
            '\\' => "\\textbackslash{}".into(),
            '~' => "\\textasciitilde{}".into(),
            '^' => "\\textasciicircum{}".into(),
            '<' | '>' | '|' => format!("${c}$"),
            '±' => "$\\pm$".into(),
            _ => c.to_string(),
        };
        let cell = |text: &String| match text.chars().count() > LONGEST_LATEX_LINE {
            false => text.chars().map(escape).collect(),
            true => {
                let breakable =
                    |c| escape(c) + if "+,(".contains(c) { "\\allowbreak{}" } else { "" };
                let text: String = text.chars().map(breakable).collect();
                format!("\\parbox[t]{{12em}}{{\\raggedright {text}\\strut}}")
            }
        };
        let line = |row: &Vec<String>| format!("{} \\\\\n", joined(row, cell, " & "));
        let columns: String = (0..self.header.len())
            .map(|column| if column < self.words { 'l' } else { 'r' })
            .collect();
        let (header, rows) = (line(&self.header), self.rows.iter().map(line).collect::<String>());
        format!(
            "\\begin{{tabular}}{{{columns}}}\n\\toprule\n{header}\\midrule\n{rows}\\bottomrule\n\\end{{tabular}}\n"
        )
    }
}

fn cells<T: ToString>(row: impl IntoIterator<Item = T>) -> Vec<String> {
    row.into_iter().map(|cell| printable(&cell.to_string())).collect()
}

fn joined(row: &[String], cell: impl Fn(&String) -> String, separator: &str) -> String {
    row.iter().map(cell).collect::<Vec<_>>().join(separator)
}

/// Names and values, side by side.
pub(crate) fn facts(facts: impl IntoIterator<Item = (impl ToString, String)>) -> String {
    let mut table = Table::new(["", ""], 2);
    facts.into_iter().for_each(|(name, value)| table.push([name.to_string(), value]));
    table.text()
}

/// A number to four significant digits.
pub(crate) fn rounded(value: f64) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size if (1e-3..1e6).contains(&size) => {
            format!("{value:.*}", (3 - size.log10().floor() as i32).max(0) as usize)
        }
        _ => format!("{value:.3e}"),
    }
}
