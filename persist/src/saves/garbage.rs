//! Deleting the files that no record protects.

use std::collections::{HashMap, HashSet};

use super::index::{Condition, Headers, Index, Row};
use super::label::Role;
use super::{Saves, names};
use crate::storage::Listed;
use crate::{ErrorKind, Result};

/// The files that a collection deleted, or would delete.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Garbage {
    /// Their names.
    pub files: Vec<String>,
    /// Their total size.
    pub bytes: u64,
    /// The index was damaged or out of date, so nothing is deleted. Listing or collecting mends it.
    pub postponed: bool,
}

impl Saves {
    /// What [`collect_garbage`](Self::collect_garbage) would delete now. It changes nothing.
    pub fn garbage(&self) -> Result<Garbage> {
        self.sweep(&self.store.index(Headers::Read)?, |_| Ok(()))
    }

    /// Deletes the archives that no record protects, and the game's legacy files.
    ///
    /// It is safe beside a save, in this process or another.
    pub fn collect_garbage(&self) -> Result<Garbage> {
        let (store, storage) = (&self.store, self.store.storage()?);
        let index = store.index(Headers::Read)?;
        if !index.is_trusted {
            index.remember(storage);
        }
        let garbage = self.sweep(&index, |file| store.delete_unchanged(&file.name, file.stat))?;
        if !garbage.postponed {
            storage.tidy()?;
        }
        if !garbage.files.is_empty() {
            store.index(Headers::Skip)?.remember(storage);
        }
        Ok(garbage)
    }

    fn sweep(&self, index: &Index, delete: impl Fn(&Listed) -> Result<()>) -> Result<Garbage> {
        let mut garbage = Garbage { postponed: !index.is_trusted, ..Garbage::default() };
        let unprotected = self.unprotected(index);
        let is_garbage = |file: &&Listed| match index.get(&file.name) {
            Some(row) if row.condition != Condition::Foreign => unprotected.contains(&*file.name),
            _ => self.legacy_files.contains(&file.name) && file.name != names::INDEX,
        };
        for file in index.files.iter().filter(|_| index.is_trusted).filter(is_garbage) {
            match delete(file) {
                Ok(()) => {
                    garbage.files.push(file.name.clone());
                    garbage.bytes += file.stat.size;
                }
                // Someone is saving to it, or just has.
                Err(error) if matches!(error.kind(), ErrorKind::Busy | ErrorKind::Conflict) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(garbage)
    }

    fn unprotected<'a>(&self, index: &'a Index) -> HashSet<&'a str> {
        let own = index.rows.iter().filter(|row| self.store.owns(row));
        let (begins, saves): (Vec<&Row>, Vec<&Row>) =
            own.partition(|row| row.role() == Some(Role::Begin));

        // `None` stands for a record that cannot tell its run, and so may need any begin archive.
        let mut needed: HashSet<_> =
            saves.iter().filter(|row| row.is_live()).map(|row| row.run()).collect();
        needed.extend(self.active_run().map(Some));
        // The latest run of a mode may be in play in another process, and not saved yet.
        let mut latest = HashMap::new();
        for label in begins.iter().filter_map(|row| row.label.as_ref()) {
            let sequence = latest.entry((&label.game, &label.mode)).or_insert(0);
            *sequence = label.sequence.max(*sequence);
        }
        let is_unneeded = |row: &&Row| {
            row.label.as_ref().is_some_and(|label| {
                let is_over = row.released || label.sequence < latest[&(&label.game, &label.mode)];
                let is_needed = needed.contains(&None) || needed.contains(&Some(label.run));
                is_over && !is_needed && self.store.held(row, None).is_none()
            })
        };
        let released = saves.iter().copied().filter(|row| row.released);
        released.chain(begins.iter().copied().filter(is_unneeded)).map(|row| &*row.file).collect()
    }
}
