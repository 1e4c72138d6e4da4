//! One game's view of a back end: which files are its own, and which of them are held.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use super::index::{Condition, Headers, Index, Mark, Row};
use super::label::{Label, Role};
use super::run::Run;
use super::{Held, Kind, Record};
use crate::archive::Target;
use crate::error::Cause;
use crate::storage::{Location, Stat, Storage, lock};
use crate::{Error, ErrorKind, Result};

/// How often work is begun again because another writer got in first.
const TRIES: usize = 16;

/// All that a background save needs of a [`Saves`](super::Saves).
#[derive(Clone)]
pub(super) struct Store {
    /// An error if the platform has no usual folder and the game has named no other place.
    pub storage: Result<Arc<dyn Storage>>,
    /// `None` for a tool.
    pub game: Option<Identity>,
    pub autosaves: NonZeroUsize,
    pub has_one_quick_save: bool,
    pub clock: Arc<dyn Fn() -> SystemTime + Send + Sync>,
    /// What loads and saves have found out. That a type is too new is true of this build alone.
    pub held_revisions: Arc<Mutex<HashMap<u64, Held>>>,
}

#[derive(Clone, Debug)]
pub(super) struct Identity {
    pub id: String,
    pub version: u32,
}

impl Store {
    pub fn storage(&self) -> Result<&Arc<dyn Storage>> {
        self.storage.as_ref().map_err(Error::clone)
    }

    pub fn game(&self) -> Result<&Identity> {
        let cause = "saving and resuming need a game: use `Saves::new`, not `Saves::of_any_game`";
        self.game.as_ref().ok_or_else(|| Error::new(ErrorKind::Misuse, cause))
    }

    pub fn location(&self, file: &str) -> Result<Location> {
        Ok(Location::new(self.storage()?.clone(), file))
    }

    pub fn index(&self, headers: Headers) -> Result<Index> {
        Index::read(self.storage()?, headers)
    }

    pub fn amend(&self, change: impl Fn(&mut Index)) -> Result<()> {
        Index::amend(self.storage()?, change)
    }

    /// Whether the file is ours and, as far as it can tell, this game's.
    pub fn owns(&self, row: &Row) -> bool {
        row.role().is_some() && row.label.as_ref().is_none_or(|label| self.is_own(label))
    }

    pub fn is_own(&self, label: &Label) -> bool {
        self.game.as_ref().is_none_or(|game| game.id == label.game)
    }

    pub fn is_newer(&self, label: &Label) -> bool {
        self.game.as_ref().is_some_and(|game| label.version > game.version)
    }

    pub fn expect_own(&self, id: &str) -> Result<()> {
        let Some(game) = self.game.as_ref().filter(|game| game.id != id) else { return Ok(()) };
        let cause = Cause::OtherGame { stored: id.to_owned(), expected: game.id.clone() };
        Err(Error::new(ErrorKind::Mismatch, cause))
    }

    pub fn expect_loadable(&self, label: &Label) -> Result<()> {
        self.expect_own(&label.game)?;
        let Some(game) = self.game.as_ref().filter(|_| self.is_newer(label)) else { return Ok(()) };
        let (stored, supported, build) = (label.version, game.version, String::new());
        Err(Error::new(ErrorKind::TooNew, Cause::NewerSave { stored, supported, build }))
    }

    pub fn noting_too_new<T>(&self, row: &Row, loaded: Result<T>) -> Result<T> {
        loaded.inspect_err(|error| {
            if error.kind() == ErrorKind::TooNew {
                self.note_held(row, Held::TooNew);
            }
        })
    }

    /// Holds a file whose load refused values: for good, if the index can be written.
    pub fn hold_for_refusals(&self, row: &Row) {
        self.note_held(row, Held::Refusals);
        self.amend(|index| index.edit(row, |row| row.mark = Some(Mark::Refusals))).ok();
    }

    pub fn note_held(&self, row: &Row, reason: Held) {
        lock(&self.held_revisions).extend(row.revision.map(|revision| (revision, reason)));
    }

    pub fn noted(&self, row: &Row) -> Option<Held> {
        lock(&self.held_revisions).get(&row.revision?).copied()
    }

    pub fn is_too_new(&self, row: &Row) -> bool {
        row.condition == Condition::NewerFormat
            || row.label.as_ref().is_some_and(|label| self.is_newer(label))
            || self.noted(row) == Some(Held::TooNew)
    }

    /// Why a file is held while `run` is being played.
    pub fn held(&self, row: &Row, run: Option<&Run>) -> Option<Held> {
        let is_changed = match run {
            // Two writers hold each other's files. Each goes on with its own, or they would pile up.
            Some(run) if row.mark.is_some() => !run.wrote(row),
            Some(run) => self.concerns(run, row) && run.is_surprised_by(row),
            None => row.mark.is_some(),
        };
        if self.is_too_new(row) {
            Some(Held::TooNew)
        } else if row.mark == Some(Mark::Refusals) || self.noted(row) == Some(Held::Refusals) {
            Some(Held::Refusals)
        } else if row.is_copy() {
            Some(Held::Copy)
        } else {
            is_changed.then_some(Held::ChangedElsewhere)
        }
    }

    /// Whether a save of `run` might be aimed at this file.
    fn concerns(&self, run: &Run, row: &Row) -> bool {
        row.label.as_ref().is_some_and(|label| match label.role {
            Role::Begin | Role::Save(Kind::Ended) => false,
            Role::Save(Kind::Slot(number)) => run.slot == Some(number),
            Role::Save(kind) => {
                self.is_rival(run, kind, label) || run.resumed.as_ref() == Some(&row.file)
            }
        })
    }

    /// Whether a save of this kind counts towards the same limit as those of `run`.
    pub fn is_rival(&self, run: &Run, kind: Kind, label: &Label) -> bool {
        match kind {
            Kind::Slot(_) => true,
            Kind::Quick if self.has_one_quick_save => label.mode == run.mode,
            _ => label.run == run.id,
        }
    }

    pub fn record(&self, row: Row, run: Option<&Run>) -> Option<Record> {
        let held = self.held(&row, run);
        Record::new(row, held)
    }

    /// Deletes a file, unless someone has saved to it since it had this size and stamp.
    pub fn delete_unchanged(&self, file: &str, stat: Stat) -> Result<()> {
        let file = self.location(file)?;
        file.naming(|| {
            let update = file.update()?;
            match update.current() {
                Some(current) if current.stat()? != stat => Err(changed_meanwhile()),
                _ => update.delete(),
            }
        })
    }
}

pub(super) fn lock_target(storage: &Arc<dyn Storage>, file: &str) -> Result<Target<'static>> {
    let has_fixed_capacity = storage.room()?.is_some();
    let target = Target::lock(Location::new(storage.clone(), file))?;
    Ok(if has_fixed_capacity { target.without_previous() } else { target })
}

/// Runs `work` again for as long as it loses races with other writers, within reason.
pub(super) fn retrying<T>(mut work: impl FnMut() -> Result<T>) -> Result<T> {
    for _ in 1..TRIES {
        match work() {
            Err(error) if error.kind() == ErrorKind::Conflict => {}
            done => return done,
        }
    }
    work()
}

pub(super) fn changed_meanwhile() -> Error {
    Error::new(ErrorKind::Conflict, "another writer has just saved to this file")
}
