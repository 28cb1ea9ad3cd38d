use std::path::PathBuf;

use clap::Args;
use serde_json::json;

use crate::console::Console;
use crate::report::Report;
use crate::study::{Finding, Scope, StudyFile};
use crate::{Error, Result};

/// Run the experiments of a study file, and print the published figures beside ours
#[derive(Args)]
#[command(
    after_help = "Example:\n  nearfar study studies/lge_mmc.toml --data benchmark-sets/ --report report/"
)]
pub(crate) struct Study {
    /// The study, in TOML
    file: PathBuf,

    /// The folder that the study's data paths start from [default: the study's own folder]
    #[arg(long, value_name = "DIR", env = "NEARFAR_DATA")]
    data: Option<PathBuf>,

    /// Write a page of tables and plots, and its parts, into this folder
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,

    /// Run only these experiments
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',')]
    only: Vec<String>,

    /// Run at most this many splits of each experiment, for a quick look
    #[arg(long, value_name = "N", value_parser = super::positive)]
    splits: Option<usize>,
}

impl Study {
    pub fn run(&self, console: &Console) -> Result<()> {
        let study = StudyFile::read(&self.file)?.only(&self.only)?;
        self.report.as_deref().map(Report::check_folder).transpose()?;
        let root = self.data.clone().unwrap_or_else(|| self.file.with_file_name(""));
        let scope =
            Scope { root: &root, most_splits: self.splits, draws_plots: self.report.is_some() };
        let findings = study.run(scope, console)?;
        if findings.iter().all(|finding| finding.missing.is_some()) {
            return Err(Error::failed(
                "no experiment could run without its data. Say where it is with --data or NEARFAR_DATA",
            ));
        }

        let answer = json!({ "title": study.title, "experiments": findings });
        console.answer(&answer, || {
            findings.iter().map(Finding::text).collect::<Vec<_>>().join("\n\n")
        })?;
        if let Some(folder) = &self.report {
            let mut report =
                Report::new(study.title.clone(), &console.command_line, &console.context);
            report.introduction = study.about.clone();
            report.sections = findings.into_iter().map(|finding| finding.section).collect();
            report.publish(folder, &answer, console)?;
        }
        Ok(())
    }
}
