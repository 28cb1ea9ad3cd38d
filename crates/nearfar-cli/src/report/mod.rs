//! One self-contained page, and its tables and figures as files of their own.

mod charts;
mod curves;
mod evaluation;
mod pictures;
pub(crate) mod tables;

use std::path::Path;

pub(crate) use charts::{Chart, Series, scatter};
pub use evaluation::Subject;
use nearfar::Context;
use serde::Serialize;
pub use tables::as_text;

use crate::console::Console;
use crate::table::{Table, printable};
use crate::{Error, Result};

/// A page of results that records how they were made.
#[derive(Serialize)]
pub struct Report {
    title: String,
    pub(crate) introduction: String,
    command: String,
    seed: u64,
    version: &'static str,
    /// The parts of the page.
    pub sections: Vec<Section>,
}

/// The results of one experiment.
#[derive(Default, Serialize)]
pub struct Section {
    /// The start of its parts' file names, in a report of several sections.
    pub(crate) name: String,
    pub(crate) title: String,
    pub(crate) paragraphs: Vec<String>,
    pub(crate) parts: Vec<Part>,
}

/// A table or a figure.
#[derive(Serialize)]
pub(crate) struct Part {
    name: String,
    caption: String,
    table: Option<Table>,
    svg: Option<String>,
    /// The numbers behind it.
    #[serde(skip)]
    data: Option<Table>,
}

impl Part {
    pub fn table(name: &str, caption: impl AsRef<str>, table: Table) -> Self {
        Self {
            name: name.into(),
            caption: printable(caption.as_ref()),
            table: Some(table),
            svg: None,
            data: None,
        }
    }

    pub fn figure(name: &str, caption: impl AsRef<str>, svg: String) -> Self {
        Self {
            name: name.into(),
            caption: printable(caption.as_ref()),
            table: None,
            svg: Some(svg),
            data: None,
        }
    }

    pub fn chart(name: &str, caption: impl AsRef<str>, chart: &Chart) -> Result<Self> {
        Ok(Self { data: Some(chart.table()), ..Self::figure(name, caption, chart.svg()?) })
    }

    /// Each file's extension and content.
    fn files(&self) -> impl Iterator<Item = (&str, String)> {
        let table = self.table.as_ref();
        let numbers = self.data.as_ref().or(table).map(Table::csv);
        let forms = [
            ("csv", numbers),
            ("md", table.map(Table::markdown)),
            ("tex", table.map(Table::latex)),
            ("svg", self.svg.clone()),
        ];
        forms.into_iter().filter_map(|(extension, content)| Some((extension, content?)))
    }
}

impl Report {
    /// A report without sections. `command` is the call that makes it.
    pub fn new(title: String, command: &str, context: &Context) -> Self {
        let (title, command) = (printable(&title), printable(command));
        let version = env!("CARGO_PKG_VERSION");
        Self {
            title,
            introduction: String::new(),
            command,
            seed: context.seed(),
            version,
            sections: Vec::new(),
        }
    }

    /// The page, or with `whole_page` false only its tables and figures, to show inside another.
    pub fn html(&self, whole_page: bool) -> Result<String> {
        let values = minijinja::context! { report => minijinja::value::Serde(self), whole_page };
        // The name turns on HTML escaping.
        minijinja::Environment::new()
            .render_named_str("page.html", include_str!("page.html"), values)
            .map_err(Error::failed)
    }

    /// Writes `index.html`, `results.json` and the parts into a folder.
    pub fn write(&self, folder: &Path, results: &impl Serialize) -> Result<()> {
        let mut files = vec![(
            "results.json".to_owned(),
            serde_json::to_string(results).map_err(Error::failed)?,
        )];
        for section in &self.sections {
            let prefix =
                if section.name.is_empty() { String::new() } else { format!("{}-", section.name) };
            for part in &section.parts {
                files.extend(part.files().map(|(extension, content)| {
                    (format!("{prefix}{}.{extension}", part.name), content)
                }));
            }
        }
        files.push(("index.html".into(), self.html(true)?));
        std::fs::create_dir_all(folder).map_err(|cause| nearfar_io::Error::new(folder, cause))?;
        for (name, content) in files {
            nearfar_io::write_atomically(&folder.join(name), |file| {
                file.write_all(content.as_bytes())
            })?;
        }
        Ok(())
    }

    pub(crate) fn publish(
        &self,
        folder: &Path,
        results: &impl Serialize,
        console: &Console,
    ) -> Result<()> {
        console.write(|| self.write(folder, results))?;
        console.say(format!("wrote {}", folder.join("index.html").display()));
        Ok(())
    }

    /// Refuses, before any work is done, a folder whose own files a report would overwrite.
    pub fn check_folder(folder: &Path) -> Result<()> {
        let refuse = |cause| {
            Err(Error::Usage(format!(
                "{}: {cause}. Name a new folder for the report",
                folder.display()
            )))
        };
        let page = std::fs::read_to_string(folder.join("index.html")).unwrap_or_default();
        let clashes = ["index.html", "results.json", "results.csv", "results.md", "results.tex"];
        match folder.is_file() {
            true => refuse("this is a file"),
            false if page.contains(r#"<meta name="generator" content="nearfar"#) => Ok(()),
            false if clashes.iter().any(|name| folder.join(name).exists()) => {
                refuse("it holds results that are not a report's")
            }
            false => Ok(()),
        }
    }
}
