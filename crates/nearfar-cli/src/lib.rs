//! The `nearfar` command, and the reports that it and the Python package draw.

mod commands;
mod console;
mod error;
mod input;
pub mod report;
mod splits;
mod study;
mod supervision;
mod table;

use std::ffi::OsString;
use std::panic::{AssertUnwindSafe, catch_unwind};

use clap::Parser;

use crate::commands::Command;
use crate::console::Console;
pub use crate::error::{Error, Result};

/// Learns a small space in which the same class lies near and other classes far, and recognises
/// new samples in it.
#[derive(Parser)]
#[command(name = "nearfar", bin_name = "nearfar", version, max_term_width = 100, after_help = EXAMPLE)]
struct Arguments {
    #[command(subcommand)]
    command: Command,

    /// Print the result as JSON
    #[arg(long, global = true, help_heading = "Everywhere")]
    json: bool,

    /// The seed of every random choice
    #[arg(long, global = true, default_value_t = 0, value_name = "N", help_heading = "Everywhere")]
    seed: u64,

    /// Threads to use; the result is the same on any number [default: all cores]
    #[arg(long, global = true, value_name = "N", help_heading = "Everywhere")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

const EXAMPLE: &str = "Example:
  nearfar evaluate faces/
  nearfar fit faces/ -o faces.nearfar
  nearfar predict faces.nearfar photo.png";

/// Runs the command. The exit status is 0, 2 for a wrong call, and otherwise 1.
pub fn run(words: impl IntoIterator<Item = OsString>) -> u8 {
    let words: Vec<OsString> = words.into_iter().collect();
    let arguments = match Arguments::try_parse_from(&words) {
        Ok(arguments) => arguments,
        Err(error) => {
            error.print().ok();
            return if error.use_stderr() { 2 } else { 0 };
        }
    };
    let console = Console::start(&words, arguments.json, arguments.seed);
    let work = || {
        let threads = arguments.threads.map_or(0, usize::from);
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().map_err(Error::failed)?;
        pool.install(|| arguments.command.run(&console))
    };
    match catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(console.internal_error())) {
        Ok(()) => 0,
        Err(error) => {
            console.say(format!("error: {error}"));
            error.exit_status()
        }
    }
}
