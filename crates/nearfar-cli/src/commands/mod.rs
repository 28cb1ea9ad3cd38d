//! A file for each command.

mod enroll;
mod evaluate;
mod export;
mod fit;
mod inspect;
mod predict;
mod remove;
mod stages;
mod study;
mod transform;
mod verify;

use clap::{CommandFactory, Subcommand};

use crate::Result;
use crate::console::Console;

#[derive(Subcommand)]
pub(crate) enum Command {
    Evaluate(Box<evaluate::Evaluate>),
    Fit(fit::Fit),
    Transform(transform::Transform),
    Predict(predict::Predict),
    Enroll(enroll::Enroll),
    Remove(remove::Remove),
    Verify(verify::Verify),
    Export(export::Export),
    Study(study::Study),
    Inspect(inspect::Inspect),
    Stages(stages::Stages),
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  nearfar completions bash > ~/.local/share/bash-completion/completions/nearfar"
    )]
    Completions {
        shell: clap_complete::Shell,
    },
}

impl Command {
    pub fn run(&self, console: &Console) -> Result<()> {
        match self {
            Self::Evaluate(command) => command.run(console),
            Self::Fit(command) => command.run(console),
            Self::Transform(command) => command.run(console),
            Self::Predict(command) => command.run(console),
            Self::Enroll(command) => command.run(console),
            Self::Remove(command) => command.run(console),
            Self::Verify(command) => command.run(console),
            Self::Export(command) => command.run(console),
            Self::Study(command) => command.run(console),
            Self::Inspect(command) => command.run(console),
            Self::Stages(command) => command.run(console),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(
                    *shell,
                    &mut crate::Arguments::command(),
                    "nearfar",
                    &mut script,
                );
                console.print(&String::from_utf8_lossy(&script))
            }
        }
    }
}

/// Parses a count of at least 1.
fn positive(text: &str) -> Result<usize, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|&count| count > 0)
        .ok_or_else(|| "it must be a whole number from 1 up".into())
}

/// Refuses, before any work is done, an output that cannot be written or that is one of the inputs.
fn check_output(output: &std::path::Path, inputs: &[&std::path::Path]) -> Result<()> {
    let refuse = |cause: &str| Err(crate::Error::Usage(format!("{}: {cause}", output.display())));
    if inputs.iter().any(|input| same_file::is_same_file(input, output).unwrap_or(false)) {
        return refuse("the output would overwrite an input. Give it another name");
    }
    match output.parent() {
        _ if output.is_dir() => refuse("this is a folder. Give the output a file name"),
        Some(folder) if !folder.as_os_str().is_empty() && !folder.is_dir() => {
            refuse("its folder does not exist")
        }
        _ => Ok(()),
    }
}
