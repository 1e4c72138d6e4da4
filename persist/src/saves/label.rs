//! What each archive says of itself. The index can be rebuilt from this alone.

use std::fmt;
use std::time::{Duration, SystemTime};

use crate::archive::{Archive, Entry, Key};
use crate::{Error, Options, Persist, Result};

/// What sort of save a record stands for.
#[derive(Persist, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[persist(name = "persist.Kind")]
#[non_exhaustive]
pub enum Kind {
    /// A run's one quick save.
    Quick,
    /// One of a run's rotating autosaves.
    Auto,
    /// A save that the player named.
    Manual,
    /// The final state of a run. It cannot be resumed.
    Ended,
    /// A save made through [`Slots`](super::Slots).
    Slot(u32),
}

/// Identifies one playthrough, from New Game on.
#[derive(Persist, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[persist(name = "persist.RunId")]
pub struct RunId(pub(super) u64);

#[derive(Persist, Clone, Copy, Debug, PartialEq, Eq)]
#[persist(name = "persist.Role")]
pub(super) enum Role {
    /// A run's starting state, which its records share.
    Begin,
    Save(Kind),
}

/// The entry under [`Key::Record`].
#[derive(Persist, Clone, Debug, PartialEq, Eq)]
#[persist(name = "persist.Label", validate)]
pub(super) struct Label {
    pub game: String,
    pub version: u32,
    pub run: RunId,
    pub mode: String,
    pub role: Role,
    pub name: String,
    pub sequence: u64,
    pub started: SystemTime,
    pub saved: SystemTime,
    pub play_time: Duration,
    /// The run of the file's previous commit, which erasing that run has to remove.
    pub replaced_run: Option<RunId>,
    /// The sequence number of a slot's save that was too new for this one's writer.
    pub stands_in_for: Option<u64>,
}

impl Label {
    pub fn read(archive: &Archive) -> Result<Self> {
        archive.location().naming(|| match archive.read(&Key::Record)? {
            Some(entry) => entry.decode(Options::new()),
            None => Err(Error::damaged("it has no record")),
        })
    }

    pub fn to_entry(&self) -> Result<Entry> {
        Entry::of(self, self.version, Options::new())
    }

    /// Later saves have to be able to count on from any number that is accepted.
    fn validate(&self) -> Result<(), &'static str> {
        if self.sequence > u64::MAX / 2 { Err("the sequence number is too large") } else { Ok(()) }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Quick => f.pad("quick"),
            Self::Auto => f.pad("auto"),
            Self::Manual => f.pad("manual"),
            Self::Ended => f.pad("ended"),
            Self::Slot(number) => f.pad(&format!("slot {number}")),
        }
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}
