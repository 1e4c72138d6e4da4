//! Lists of records.

use std::cmp::Reverse;

use super::index::{Headers, Row};
use super::{Held, Kind, Record, Saves};
use crate::Result;

impl Saves {
    /// The records of one mode, newest first. Files that cannot tell their mode come last.
    ///
    /// It reads the index and the list of files, and opens only archives that the index is wrong
    /// about. It does not wait for a save that is under way.
    pub fn list(&self, mode: &str) -> Result<Vec<Record>> {
        self.records(|row| {
            !matches!(row.kind(), Some(Kind::Slot(_)))
                && row.label.as_ref().is_none_or(|label| label.mode == mode)
        })
    }

    /// The records of every mode and every numbered slot, newest first.
    pub fn list_all(&self) -> Result<Vec<Record>> {
        self.records(|_| true)
    }

    /// What Continue should resume: the newest record of this mode that is not ended, too new or
    /// against the game's rule. It waits for saves that are under way.
    ///
    /// A damaged record counts, so that the player hears of it and is offered the previous save.
    pub fn latest(&self, mode: &str) -> Result<Option<Record>> {
        self.background.finish();
        let records = self.list(mode)?;
        Ok(records
            .into_iter()
            .find(|record| record.held() != Some(Held::TooNew) && self.admit(record, mode).is_ok()))
    }

    pub(super) fn records(&self, is_wanted: impl Fn(&Row) -> bool) -> Result<Vec<Record>> {
        let (store, run) = (&self.store, self.active());
        let index = store.index(Headers::Read)?;
        index.remember(store.storage()?);
        let rows = index.rows.into_iter();
        let rows = rows.filter(|row| row.is_listed() && store.owns(row) && is_wanted(row));
        let mut records: Vec<_> =
            rows.filter_map(|row| store.record(row, run.as_deref())).collect();
        records.sort_by_cached_key(|record| (Reverse(record.sequence()), record.held().is_some()));
        Ok(records)
    }
}
