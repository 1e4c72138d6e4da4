//! Standard output, messages, progress and the exit status.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::process::ExitCode;
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::json;
use crate::error::Cause;
use crate::{Error, ErrorKind, Result};

pub(super) const HEADING: Style = Style::new().bold();
pub(super) const GOOD: Style = AnsiColor::Green.on_default();
pub(super) const BAD: Style = AnsiColor::Red.on_default();
pub(super) const ACCENT: Style = AnsiColor::Cyan.on_default();

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Status {
    Fine = 0,
    /// A difference, or damage.
    Found = 1,
    Trouble = 2,
}

pub(super) struct Console {
    pub out: BufWriter<AutoStream<io::Stdout>>,
    has_colour: bool,
    status: Status,
}

impl Console {
    pub fn new() -> Self {
        // Colour is left out by `paint`, since stripping it would mean parsing every byte of a dump.
        let has_colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
        let out = match has_colour {
            true => AutoStream::always(io::stdout()),
            false => AutoStream::always_ansi(io::stdout()),
        };
        Self { out: BufWriter::new(out), has_colour, status: Status::Fine }
    }

    pub fn paint(&self, style: Style, text: impl Display) -> String {
        if self.has_colour { format!("{style}{text}{style:#}") } else { text.to_string() }
    }

    pub fn line(&mut self, text: impl Display) -> Result<()> {
        writeln!(self.out, "{text}").map_err(unwritable)
    }

    pub fn json(&mut self, report: &impl serde::Serialize) -> Result<()> {
        self.line(json::to_text(report))
    }

    /// Sets the exit status, unless it is worse already.
    pub fn note(&mut self, status: Status) {
        self.status = self.status.max(status);
    }

    /// Prints `error` on standard error, and sets the exit status for it.
    pub fn complain(&mut self, error: &Error) {
        self.note(Status::of(error));
        let hint = match error.cause() {
            Cause::TooLarge { .. } => " Raise it with --size-limit.",
            Cause::TooDeep { .. } => " Raise it with --depth-limit.",
            _ => "",
        };
        let stop = if hint.is_empty() { "" } else { "." };
        // There is nowhere left to report a failure to write here.
        let _ = writeln!(anstream::stderr(), "{BAD}persist:{BAD:#} {error}{stop}{hint}");
    }

    pub fn finish(&mut self, result: Result<()>) -> ExitCode {
        let flushed = self.out.flush().map_err(unwritable);
        match result.and(flushed) {
            Err(error) if !is_closed_pipe(&error) => self.complain(&error),
            _ => {}
        }
        ExitCode::from(self.status as u8)
    }
}

impl Status {
    pub fn of(error: &Error) -> Self {
        if error.kind() == ErrorKind::Damaged { Self::Found } else { Self::Trouble }
    }
}

/// Names standard output, or else the error would get the name of the save that is being read.
pub(super) fn unwritable(error: io::Error) -> Error {
    Error::from(error).in_file("standard output")
}

fn is_closed_pipe(error: &Error) -> bool {
    matches!(error.cause(), Cause::Io(error) if error.kind() == io::ErrorKind::BrokenPipe)
}

/// A bar on standard error, if that is a terminal. It goes away when it is dropped.
pub(super) fn progress(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {wide_bar} {percent:>3}% {elapsed}");
    let bar = ProgressBar::new(length).with_finish(ProgressFinish::AndClear);
    bar.set_style(style.expect("the template is valid"));
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}

/// Like [`progress`], for a command that prints as it goes. A bar would garble a terminal or a pager.
pub(super) fn progress_beside_output(length: u64) -> ProgressBar {
    let output = same_file::Handle::stdout().and_then(|out| out.as_file().metadata());
    if output.is_ok_and(|output| output.is_file()) {
        progress(length)
    } else {
        ProgressBar::hidden()
    }
}

/// Cuts a value that would fill the screen.
pub(super) fn brief(value: impl Display) -> String {
    const LONGEST: usize = 200;
    let mut text = value.to_string();
    if let Some((end, _)) = text.char_indices().nth(LONGEST) {
        text.replace_range(end.., "…");
    }
    text
}

/// Such as `1 chunk` or `3 chunks`.
pub(super) fn counted(count: impl TryInto<u64>, one: &str, several: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{} {}", indicatif::HumanCount(count), if count == 1 { one } else { several })
}
