//! Removing records: by the player's choice, at the end of a run, and for permadeath.

use super::index::{Condition, Headers, Index, Row};
use super::label::{Label, Role};
use super::run::Run;
use super::store::{Store, lock_target, retrying};
use super::{Kind, Record, RunId, Saves};
use crate::archive::Archive;
use crate::world::replacing::Loss;
use crate::{Error, ErrorKind, Result};

/// What [`Saves::clean_up`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CleanUp {
    /// Nothing: a quick save stays until it is replaced or its run ends.
    Kept,
    /// The record is gone from the list.
    Deleted,
    /// The ended run is still listed, but no longer protects its archives.
    Released,
}

impl Saves {
    /// Cleans up a record at the player's wish. It deletes no file: that is for
    /// [`collect_garbage`](Self::collect_garbage).
    ///
    /// It fails with `Conflict` if the file holds a later save than the record.
    pub fn clean_up(&self, record: &Record) -> Result<CleanUp> {
        let outcome = match record.kind() {
            Kind::Quick if record.held().is_none() => return Ok(CleanUp::Kept),
            Kind::Ended => CleanUp::Released,
            _ => CleanUp::Deleted,
        };
        self.background.finish();
        if let Some(row) = self.store.index(Headers::Skip)?.row_of(record)? {
            self.store.amend(|index| {
                index.edit(row, |row| row.released = true);
                self.release_begin_unless_active(index, row);
            })?;
        }
        Ok(outcome)
    }

    /// Deletes a record of any kind and its archive, at once. Unlike
    /// [`clean_up`](Self::clean_up), it works when the disk is full.
    ///
    /// It fails with `Conflict` if the file holds a later save than the record.
    pub fn delete(&self, record: &Record) -> Result<()> {
        self.background.finish();
        let index = self.store.index(Headers::Skip)?;
        let Some(row) = index.row_of(record)? else { return Ok(()) };
        self.store.remove(&[row], |index| self.release_begin_unless_active(index, row))
    }

    /// Deletes all of a run, for permadeath: its records and begin archive, held files and copies,
    /// and what other runs' files keep of it as their previous save.
    pub fn erase_run(&self, run: RunId) -> Result<()> {
        self.background.finish();
        retrying(|| {
            let index = self.store.index(Headers::Skip)?;
            let is_on_top = |label: &Label| label.replaced_run == Some(run);
            for row in index.rows.iter().filter(|row| row.label.as_ref().is_some_and(is_on_top)) {
                self.drop_previous_save(row)?;
            }
            let mut rows: Vec<_> = index.rows.iter().filter(|row| row.run() == Some(run)).collect();
            // If this is cut short, the records that are left still have their begin archive.
            rows.sort_by_key(|row| row.sequence());
            rows.sort_by_key(|row| row.role() == Some(Role::Begin));
            self.store.remove(&rows, |_| ())
        })?;
        self.deactivate(run);
        Ok(())
    }

    fn drop_previous_save(&self, row: &Row) -> Result<()> {
        if row.released {
            return self.store.delete_unchanged(&row.file, row.stat());
        }
        let target = lock_target(self.store.storage()?, &row.file)?.without_previous();
        let (Ok(archive), Some(label)) = (target.archive().cloned(), &row.label) else {
            return Ok(());
        };
        // The active run must not take this for the work of another writer.
        let active = self.active().filter(|run| !run.is_surprised_by(row));
        active.iter().for_each(|run| run.note_attempt(label));
        target.commit(Some(&archive), |_| Ok(())).map(drop)
    }

    fn release_begin_unless_active(&self, index: &mut Index, row: &Row) {
        if let Some(run) = row.run().filter(|run| Some(*run) != self.active_run()) {
            index.release_begin(run);
        }
    }
}

impl Store {
    /// Removes the quick save of a run that has ended, unless it is held.
    pub fn close_run(&self, run: &Run, check: impl Fn(&Archive) -> Result<Loss>) -> Result<()> {
        retrying(|| {
            let index = self.index(Headers::Skip)?;
            let mut quick_saves = Vec::new();
            for row in index.rows.iter().filter(|row| row.run() == Some(run.id)) {
                let is_free =
                    row.kind() == Some(Kind::Quick) && self.held(row, Some(run)).is_none();
                if is_free && !self.turns_out_held(row, &check)? {
                    quick_saves.push(row);
                }
            }
            self.remove(&quick_saves, |index| index.release_begin(run.id))
        })
    }

    /// Deletes files and their rows.
    pub fn remove(&self, rows: &[&Row], change: impl Fn(&mut Index)) -> Result<()> {
        rows.iter().try_for_each(|row| self.delete_unchanged(&row.file, row.stat()))?;
        let amended = self.amend(|index| {
            let is_named = |file: &str| rows.iter().any(|row| row.file == file);
            index.rows.retain(|row| row.condition != Condition::Collected || !is_named(&row.file));
            change(index);
        });
        // A row goes when its file does. Only that of a cleaned-up run needs the index written.
        if rows.iter().any(|row| row.released && row.is_listed()) { amended } else { Ok(()) }
    }
}

impl Index {
    /// The row that a record was made from. `None` if its file is gone.
    pub fn row_of(&self, record: &Record) -> Result<Option<&Row>> {
        match self.get(record.file()) {
            Some(row) if row.label != record.row.label && row.revision != record.row.revision => {
                let cause = "the file holds a later save than this record: list the saves again";
                Err(Error::new(ErrorKind::Conflict, cause).in_file(record.file()))
            }
            row => Ok(row),
        }
    }

    /// Leaves a run's begin archive to the protection of its records alone.
    fn release_begin(&mut self, run: RunId) {
        let rows = self.rows.iter_mut().filter(|row| row.run() == Some(run));
        rows.filter(|row| row.role() == Some(Role::Begin)).for_each(|row| row.released = true);
    }
}
