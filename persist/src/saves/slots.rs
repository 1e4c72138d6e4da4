//! Numbered slots.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::index::{Headers, Index, Row};
use super::label::Role;
use super::retention::{Aim, precedence};
use super::run::Run;
use super::state::{State, Thread, load_value, load_world};
use super::{Kind, Record, ResumeError, Saved, Saves};
use crate::archive::Archive;
use crate::storage::lock;
use crate::world::{ChunkKey, World};
use crate::{Error, ErrorKind, Game, Persist, Report, Result};

/// A fixed number of slots, counted from 0. They are as safe as any other save.
///
/// ```
/// use persist::{Saves, Slots};
///
/// let saves = Saves::new("tetris", 1);
/// # let saves = saves.storage(persist::storage::Memory::new());
/// let slots = Slots::new(saves, 3);
/// slots.write(0, &vec![120_u32, 85])?;
/// assert_eq!(slots.load::<Vec<u32>>(0)?, [120, 85]);
/// assert!(!slots.exists(1)?);
/// # Ok::<(), persist::Error>(())
/// ```
#[derive(Clone)]
pub struct Slots {
    saves: Saves,
    count: u32,
    /// The slots that have been loaded or written here.
    in_use: Arc<Mutex<HashMap<u32, Arc<Run>>>>,
}

impl Slots {
    /// Slots `0..count`, kept wherever `saves` keeps its files.
    pub fn new(saves: Saves, count: u32) -> Self {
        Self { saves, count, in_use: Arc::default() }
    }

    /// Whether the slot holds a save, even one that is damaged or too new.
    pub fn exists(&self, slot: u32) -> Result<bool> {
        Ok(self.record(slot)?.is_some())
    }

    /// The header that the slot was written with. `None` if it is empty or has no header.
    pub fn header<H: Persist>(&self, slot: u32) -> Result<Option<H>> {
        self.record(slot)?.map_or(Ok(None), |record| record.header())
    }

    /// The slot's time, size and condition, if it holds a save.
    pub fn record(&self, slot: u32) -> Result<Option<Record>> {
        let (store, index) = (&self.saves.store, self.saves.store.index(Headers::Read)?);
        index.remember(store.storage()?);
        Ok(self.files(slot, &index)?.pop().and_then(|row| store.record(row.clone(), None)))
    }

    /// Saves to the slot, and returns once that is durable.
    ///
    /// If its file is held, that file stays, and a new one becomes the slot's.
    pub fn write(&self, slot: u32, state: impl State) -> Result<Saved> {
        let aim = Aim::at(Role::Save(self.kind(slot)?));
        let in_use = lock(&self.in_use).get(&slot).cloned();
        let run = match in_use {
            Some(run) => run,
            None => self.take_up(slot, None, &self.saves.store.index(Headers::Skip)?),
        };
        let save = self.saves.prepare(&run, aim);
        self.saves.submit(state, Thread::This, move |payload| save.write_record(payload)).wait()
    }

    /// Loads the value in a slot. An empty slot is `NotFound`.
    pub fn load<T: Persist>(&self, slot: u32) -> Result<T> {
        self.load_with(slot, Which::Newest, |_, archive| load_value(&archive))
    }

    /// Like [`load`](Self::load), but if the slot's save is damaged it loads the one before it.
    pub fn load_or_previous<T: Persist>(&self, slot: u32) -> Result<T> {
        self.load_with(slot, Which::NewestWhole, |_, archive| load_value(&archive))
    }

    /// Loads a slot into a world. If the slot's newest save is damaged, the one before it is
    /// loaded, and the report says so.
    pub fn load_game<W: World, K: ChunkKey>(
        &self,
        slot: u32,
        game: &mut Game<W, K>,
        world: &mut W,
    ) -> Result<Report> {
        self.load_with(slot, Which::NewestWhole, |record, archive| {
            let mut report = load_world(&self.saves.store, &record.row, game, world, archive)?;
            report.used_previous_commit = record.is_previous;
            Ok(report)
        })
    }

    /// Deletes the slot's save. If that was written beside a held file, the slot then shows that one.
    pub fn delete(&self, slot: u32) -> Result<()> {
        let (store, index) = (&self.saves.store, self.saves.store.index(Headers::Skip)?);
        let mut rows = self.files(slot, &index)?;
        let Some(shown) = rows.pop() else { return Ok(()) };
        // Beside a stand-in, any file may be one whose types are too new for this build.
        let is_stand_in = shown.label.as_ref().is_some_and(|label| label.stands_in_for.is_some());
        rows.retain(|row| !is_stand_in && store.held(row, None).is_none());
        rows.push(shown);
        store.remove(&rows, |_| ())
    }

    fn load_with<T>(
        &self,
        slot: u32,
        which: Which,
        mut load: impl FnMut(&Record, Archive) -> Result<T>,
    ) -> Result<T> {
        let (store, index) = (&self.saves.store, self.saves.store.index(Headers::Read)?);
        let mut outcome = Err(Error::new(ErrorKind::NotFound, format!("slot {slot} is empty")));
        let rows = self.files(slot, &index)?.into_iter().rev();
        for record in rows.filter_map(|row| store.record(row.clone(), None)) {
            let mut open =
                |record: &Record| self.saves.open(record, "", |archive, _| load(record, archive));
            outcome = match open(&record) {
                Err(ResumeError::Damaged { previous: Some(previous), .. })
                    if which == Which::NewestWhole =>
                {
                    open(&previous)
                }
                other => other,
            }
            .map_err(Error::from);
            match &outcome {
                // This build may have written a stand-in for it.
                Err(error) if error.kind() == ErrorKind::TooNew => continue,
                Err(_) => {}
                Ok(_) => drop(self.take_up(slot, Some(record.file()), &index)),
            }
            break;
        }
        outcome
    }

    fn take_up(&self, slot: u32, loaded: Option<&str>, index: &Index) -> Arc<Run> {
        let run = Arc::new(Run::of_slot(slot, loaded, index, (self.saves.store.clock)()));
        lock(&self.in_use).insert(slot, run.clone());
        run
    }

    /// The slot's files. The last is its save.
    fn files<'a>(&self, slot: u32, index: &'a Index) -> Result<Vec<&'a Row>> {
        let (store, kind) = (&self.saves.store, Some(self.kind(slot)?));
        let is_in_slot = |row: &&Row| row.kind() == kind && row.is_live() && store.owns(row);
        let mut rows: Vec<_> =
            index.rows.iter().filter(is_in_slot).filter(|row| !row.is_copy()).collect();
        rows.sort_by_key(|row| (!store.is_too_new(row), precedence(row)));
        Ok(rows)
    }

    fn kind(&self, slot: u32) -> Result<Kind> {
        if slot >= self.count {
            let cause =
                format!("there is no slot {slot}: the {} slots are counted from 0", self.count);
            return Err(Error::new(ErrorKind::Misuse, cause));
        }
        Ok(Kind::Slot(slot))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Which {
    Newest,
    NewestWhole,
}

impl std::fmt::Debug for Slots {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Slots").field("count", &self.count).finish_non_exhaustive()
    }
}
