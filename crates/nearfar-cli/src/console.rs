//! The terminal: results on standard output; progress and messages on standard error; Ctrl-C.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use nearfar::{Context, Monitor};
use serde::Serialize;

use crate::table::printable;
use crate::{Error, Result};

/// Work that ends sooner shows no progress bar.
const QUIET_START: Duration = Duration::from_millis(300);

/// How long work has to stop by itself after Ctrl-C.
const GRACE: Duration = Duration::from_millis(500);

pub(crate) struct Console {
    pub context: Context,
    /// The command as a shell would take it.
    pub command_line: String,
    json: bool,
    watch: Arc<Watch>,
}

struct Watch {
    bar: ProgressBar,
    started: Instant,
    interrupted: AtomicBool,
    /// Held while a file is written, so that Ctrl-C leaves no part of one behind.
    writing: Mutex<()>,
    last_panic: Mutex<String>,
}

impl Monitor for Watch {
    fn progress(&self, task: &str, done: usize, total: usize) {
        if self.started.elapsed() > QUIET_START && !self.bar.is_hidden() {
            if self.bar.is_finished() {
                self.bar.reset();
            }
            self.bar.update(|state| {
                state.set_len(total as u64);
                state.set_pos(done as u64);
            });
            self.bar.set_message(task.to_owned());
        }
    }

    fn cancelled(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }
}

impl Console {
    pub fn start(words: &[OsString], json: bool, seed: u64) -> Self {
        let style = ProgressStyle::with_template("{msg:24} [{bar:30}] {percent:>3}% {elapsed}");
        let bar =
            ProgressBar::new(1).with_style(style.expect("a valid template").progress_chars("=> "));
        let (interrupted, writing, last_panic) = Default::default();
        let watch =
            Arc::new(Watch { bar, started: Instant::now(), interrupted, writing, last_panic });

        let watched = watch.clone();
        ctrlc::set_handler(move || watched.interrupt()).ok();
        // Readers turn a decoder's panic into an error, so none is printed where it happens.
        let watched = watch.clone();
        std::panic::set_hook(Box::new(move |panic| {
            *watched.last_panic.lock().unwrap_or_else(PoisonError::into_inner) = panic.to_string();
        }));

        let memory = nearfar_io::available_memory().unwrap_or(usize::MAX);
        let context = Context::new(seed).with_monitor(watch.clone()).with_memory(memory);
        let words = words.iter().skip(1).map(|word| word.to_string_lossy());
        let quoted = words.map(|word| shlex::try_quote(&word).map_or(String::new(), String::from));
        let command_line =
            ["nearfar".to_owned()].into_iter().chain(quoted).collect::<Vec<_>>().join(" ");
        Self { context, command_line, json, watch }
    }

    /// Tells the user something.
    pub fn say(&self, message: impl Display) {
        self.watch.clear();
        let lines: Vec<String> = message.to_string().lines().map(printable).collect();
        writeln!(std::io::stderr(), "{}", lines.join("\n")).ok();
    }

    pub fn note_all<T: Display>(&self, notes: impl IntoIterator<Item = T>) {
        notes.into_iter().for_each(|note| self.say(format!("note: {note}")));
    }

    /// Prints the result, as JSON if that was asked for.
    pub fn answer(&self, json: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        self.print(&if self.json {
            serde_json::to_string(json).map_err(Error::failed)?
        } else {
            text()
        })
    }

    pub fn wants_json(&self) -> bool {
        self.json
    }

    pub fn print(&self, text: &str) -> Result<()> {
        self.watch.clear();
        match writeln!(std::io::stdout(), "{}", text.trim_end()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(Error::failed(format!("standard output: {error}")))
            }
            _ => Ok(()),
        }
    }

    /// Writes files, unless Ctrl-C came first. Once begun, it is finished.
    pub fn write<T>(&self, write: impl FnOnce() -> Result<T>) -> Result<T> {
        let _writing = self.watch.writing.lock();
        if self.watch.cancelled() { Err(nearfar::Error::Cancelled.into()) } else { write() }
    }

    pub fn internal_error(&self) -> Error {
        let panic = self.watch.last_panic.lock().unwrap_or_else(PoisonError::into_inner);
        Error::failed(format!("a fault in nearfar itself, please report it: {panic}"))
    }
}

impl Watch {
    fn clear(&self) {
        if self.started.elapsed() > QUIET_START {
            self.bar.finish_and_clear();
        }
    }

    fn interrupt(&self) {
        self.interrupted.store(true, Ordering::Relaxed);
        std::thread::sleep(GRACE);
        let _writing = self.writing.lock();
        self.clear();
        writeln!(std::io::stderr(), "error: {}", nearfar::Error::Cancelled).ok();
        std::process::exit(1);
    }
}
