//! A save as a menu shows it.

use std::fmt;
use std::time::{Duration, SystemTime};

use super::index::{Condition, Row};
use super::{Kind, RunId};
use crate::{Options, Persist, Result};

/// One row of a list of saves.
///
/// A file that is too damaged or too new to say what it is has only its kind, size and file name.
#[derive(Clone, PartialEq, Eq)]
pub struct Record {
    pub(super) row: Row,
    kind: Kind,
    held: Option<Held>,
    /// It stands for the save that its file held before the newest.
    pub(super) is_previous: bool,
}

/// Why no save replaces a file, and no rotation or collection removes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Held {
    /// A later release wrote it.
    TooNew,
    /// A load of it refused values, or would fail on some of its types. Later saves may lack them.
    Refusals,
    /// Another writer saved to it while its run was being played here.
    ChangedElsewhere,
    /// It is a copy that a person, a cloud client or a game set aside.
    Copy,
}

impl Record {
    /// `None` for a file that is no save.
    pub(super) fn new(row: Row, held: Option<Held>) -> Option<Self> {
        Some(Self { kind: row.kind()?, row, held, is_previous: false })
    }

    /// The name that the player gave to a manual save. It is empty for the other kinds.
    pub fn name(&self) -> &str {
        self.row.label.as_ref().map_or("", |label| &label.name)
    }

    /// What sort of save it is.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The mode that its run was started in.
    pub fn mode(&self) -> &str {
        self.row.label.as_ref().map_or("", |label| &label.mode)
    }

    /// Its playthrough, if the file can tell.
    pub fn run(&self) -> Option<RunId> {
        self.row.run()
    }

    /// Its place in the order of saving, whatever the clock said. Later is greater.
    pub fn sequence(&self) -> u64 {
        self.row.sequence()
    }

    /// When its run was started.
    pub fn started(&self) -> SystemTime {
        self.row.label.as_ref().map_or(SystemTime::UNIX_EPOCH, |label| label.started)
    }

    /// When it was saved.
    pub fn saved(&self) -> SystemTime {
        self.row.label.as_ref().map_or(SystemTime::UNIX_EPOCH, |label| label.saved)
    }

    /// How long its run had been played.
    pub fn play_time(&self) -> Duration {
        self.row.label.as_ref().map_or(Duration::ZERO, |label| label.play_time)
    }

    /// The save version of the release that wrote it.
    pub fn version(&self) -> u32 {
        self.row.label.as_ref().map_or(0, |label| label.version)
    }

    /// The size of its archive in bytes.
    pub fn size(&self) -> u64 {
        self.row.size
    }

    /// The name of its archive, which no other record in the list has.
    pub fn file(&self) -> &str {
        &self.row.file
    }

    /// The game's own header, if it saved one. No file is read.
    pub fn header<H: Persist>(&self) -> Result<Option<H>> {
        let header = self.row.header.as_ref().map(|entry| entry.decode(Options::new()));
        header.transpose().map_err(|error| error.in_file(self.file()))
    }

    /// Whether its archive is known to be damaged or unreadable.
    /// [`Saves::check`](super::Saves::check) makes sure.
    pub fn is_damaged(&self) -> bool {
        matches!(self.row.condition, Condition::Damaged | Condition::Unreadable)
    }

    /// Why it is held, if it is.
    pub fn held(&self) -> Option<Held> {
        self.held
    }

    /// Whether it is an ended run that no longer protects its archives.
    pub fn is_cleaned_up(&self) -> bool {
        self.row.released
    }
}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Record")
            .field("file", &self.file())
            .field("kind", &self.kind)
            .field("name", &self.name())
            .field("mode", &self.mode())
            .field("sequence", &self.sequence())
            .field("is_damaged", &self.is_damaged())
            .field("held", &self.held)
            .finish_non_exhaustive()
    }
}

impl fmt::Display for Held {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::TooNew => "too new",
            Self::Refusals => "loaded with refusals",
            Self::ChangedElsewhere => "changed by another writer",
            Self::Copy => "a copy",
        })
    }
}
