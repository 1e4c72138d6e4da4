//! Checking a record, and taking up its run again.

use std::fmt;
use std::sync::Arc;

use super::index::{Condition, Headers, Row};
use super::label::Label;
use super::run::Run;
use super::state::{Check, ValueCheck, check_layout, load_value, read_world, restore_world};
use super::{Kind, Record, ResumeError, Saves};
use crate::archive::{Archive, Key, ListedEntry};
use crate::world::{ChunkKey, Job, Snapshot, Task, World};
use crate::{Game, Persist, Report, Result};

/// A loaded save whose run is not yet the active one.
///
/// Dropping it leaves the active run as it was.
#[must_use = "saves go to the run that was active before, until this is confirmed"]
pub struct Resumed<T> {
    /// The value, or the report of a world.
    pub loaded: T,
    saves: Saves,
    run: Arc<Run>,
}

/// A record whose world has been read, but not yet restored.
pub(crate) struct ReadRecord<K> {
    resumed: Resumed<Snapshot<K>>,
    row: Row,
}

impl<K: ChunkKey> ReadRecord<K> {
    pub fn restore<W: World>(
        self,
        game: &mut Game<W, K>,
        world: &mut W,
    ) -> Result<Resumed<Report>, ResumeError> {
        let Resumed { loaded: snapshot, saves, run } = self.resumed;
        let restored = restore_world(&saves.store, &self.row, game, world, &snapshot);
        let loaded = saves.store.noting_too_new(&self.row, restored)?;
        saves.active().inspect(|run| run.accept_no_other_world());
        Ok(Resumed { loaded, saves, run })
    }
}

impl Saves {
    /// Whether a record can be resumed in this mode. It verifies all of its archive, and reads no
    /// other.
    pub fn check(&self, record: &Record, mode: &str) -> Result<(), ResumeError> {
        self.open(record, mode, |commit, _| {
            verify(&commit, commit.globals().chain(commit.chunks()))
        })
    }

    /// Loads the value that a record was saved with.
    pub fn resume<T: Persist>(
        &self,
        record: &Record,
        mode: &str,
    ) -> Result<Resumed<T>, ResumeError> {
        self.background.finish();
        let check: ValueCheck = check_layout::<T>;
        self.resume_with(record, mode, Box::new(check), |archive| load_value(&archive))
    }

    /// Loads a record into a world. Chunks that are not loaded now are verified when they are.
    ///
    /// If values are refused, the file is held from now on.
    pub fn resume_game<W: World, K: ChunkKey>(
        &self,
        record: &Record,
        mode: &str,
        game: &mut Game<W, K>,
        world: &mut W,
    ) -> Result<Resumed<Report>, ResumeError> {
        let (task, _job) = self.queue_record(record, mode, game);
        task.wait()??.restore(game, world)
    }

    /// Queues the half of [`resume_game`](Self::resume_game) that needs no world.
    pub(crate) fn queue_record<W: World, K: ChunkKey>(
        &self,
        record: &Record,
        mode: &str,
        game: &Game<W, K>,
    ) -> (Task<Result<ReadRecord<K>, ResumeError>>, Job) {
        let same_game = self.store.game().and_then(|identity| identity.expect_same(game));
        let guard = same_game.and_then(|()| game.replace_guard());
        self.background.turn_to(game.workers());
        let (saves, record, mode) = (self.clone(), record.clone(), mode.to_owned());
        game.queue_read(
            move |read| {
                let guard = guard?;
                let check = Box::new(move |file: &Archive| guard.check(file));
                let resumed =
                    saves.resume_with(&record, &mode, check, |archive| read_world(&archive, read));
                Ok(resumed.map(|resumed| ReadRecord { resumed, row: record.row }))
            },
            |read| read.as_ref().err().cloned().map(Into::into),
        )
    }

    fn resume_with<T>(
        &self,
        record: &Record,
        mode: &str,
        check: Box<Check>,
        load: impl FnOnce(Archive) -> Result<T>,
    ) -> Result<Resumed<T>, ResumeError> {
        self.store.game()?;
        let index = self.store.index(Headers::Skip)?;
        self.open(record, mode, |archive, label| {
            let run = Run::resume(record.file(), label, check, &index, (self.store.clock)());
            Ok(Resumed { loaded: load(archive)?, saves: self.clone(), run: Arc::new(run) })
        })
    }

    /// The reasons for refusal that a record shows by itself.
    pub(super) fn admit(&self, record: &Record, mode: &str) -> Result<(), ResumeError> {
        if record.kind() == Kind::Ended {
            return Err(ResumeError::Ended);
        }
        let Some(label) = &record.row.label else { return Ok(()) };
        if label.mode != mode {
            return Err(ResumeError::OtherMode(label.mode.clone()));
        }
        self.store.expect_loadable(label).map_err(|error| error.in_file(record.file()))?;
        match record.kind() {
            Kind::Slot(_) => Ok(()),
            _ => (self.resume_rule)(record).map_err(ResumeError::Rejected),
        }
    }

    /// Hands `load` just the commit that a record stands for. Damage that it meets is refused.
    pub(super) fn open<T>(
        &self,
        record: &Record,
        mode: &str,
        load: impl FnOnce(Archive, &Label) -> Result<T>,
    ) -> Result<T, ResumeError> {
        self.admit(record, mode)?;
        let file = Archive::open(self.store.location(record.file())?)?;
        file.pin()?;
        let commit = match file.fell_back() {
            _ if record.is_previous => previous_commit(&file)?.ok_or(ResumeError::Replaced),
            Some(damage) => Err(damage.clone().into()),
            None => Ok(file.clone()),
        };
        let opened = commit.and_then(|commit| {
            let label = Label::read(&commit)?;
            if record.row.label.as_ref() != Some(&label) {
                return Err(ResumeError::Replaced);
            }
            // No load reads the header, but the next save would carry it.
            commit.read(&Key::Header)?;
            Ok(self.store.noting_too_new(&record.row, load(commit, &label))?)
        });
        match opened {
            Err(ResumeError::Damaged { error, .. }) if !record.is_previous => {
                self.note_damage(&file, record.file());
                let previous = self.previous_record(&file, record.file());
                let previous = previous.filter(|previous| self.admit(previous, mode).is_ok());
                Err(ResumeError::Damaged { error, previous: previous.map(Box::new) })
            }
            other => other,
        }
    }

    /// The save before the newest, if it can be read and is whole.
    fn previous_record(&self, file: &Archive, name: &str) -> Option<Record> {
        let commit = previous_commit(file).ok()??;
        verify(&commit, commit.globals()).ok()?;
        let row =
            Row::of(name, &commit, Label::read(&commit).ok()?, commit.read(&Key::Header).ok()?);
        let mut record = self.store.record(row, None)?;
        record.is_previous = true;
        Some(record)
    }

    /// Has later lists show damage that lies deeper than they look.
    fn note_damage(&self, file: &Archive, name: &str) {
        let mark = |row: &mut Row| {
            if row.file == name && row.stat() == file.stat() {
                row.condition = Condition::Damaged;
            }
        };
        // The damage is the news. A store that cannot be written to must not hide it.
        self.store.amend(|index| index.rows.iter_mut().for_each(mark)).ok();
    }
}

fn previous_commit(file: &Archive) -> Result<Option<Archive>> {
    if file.fell_back().is_some() { Ok(Some(file.clone())) } else { file.previous() }
}

fn verify(commit: &Archive, mut entries: impl Iterator<Item = Result<ListedEntry>>) -> Result<()> {
    entries.try_for_each(|listing| commit.read(&listing?.key).map(drop))
}

impl<T> Resumed<T> {
    /// Makes the record's run the active one, and returns what was loaded.
    pub fn confirm(self) -> T {
        self.saves.activate(self.run);
        self.loaded
    }
}

impl<T: fmt::Debug> fmt::Debug for Resumed<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Resumed").field(&self.loaded).finish()
    }
}
