//! Reading a run's archives without resuming it.

use super::index::{Condition, Headers, Index, Row};
use super::label::Role;
use super::state::load_value;
use super::{Record, RunId, Saves};
use crate::archive::Archive;
use crate::storage::Location;
use crate::{Error, ErrorKind, Persist, Result};

/// One archive of a run, for spectating or upload. Reading it leaves the active run as it is.
#[derive(Clone, Debug)]
pub struct StateFile(Location);

impl StateFile {
    /// Loads the value that was saved.
    pub fn load<T: Persist>(&self) -> Result<T> {
        let archive = Archive::open(&self.0)?;
        archive.fell_back().cloned().map_or_else(|| load_value(&archive), Err)
    }

    /// Where it is: for [`Game::load`](crate::Game::load), or to read its bytes.
    pub fn location(&self) -> &Location {
        &self.0
    }
}

impl Saves {
    /// A record's own archive: the end of an ended run, or where another record continues.
    pub fn state_of(&self, record: &Record) -> Result<StateFile> {
        let index = self.store.index(Headers::Skip)?;
        self.store.location(&index.archive_of(record)?.file).map(StateFile)
    }

    /// The begin archive of a record's run. It is `NotFound` if the run has none.
    pub fn begin_of(&self, record: &Record) -> Result<StateFile> {
        self.begin(record.run())
    }

    /// The begin archive of the active run. It is `NotFound` if the run has none.
    pub fn active_begin(&self) -> Result<StateFile> {
        self.begin(Some(self.expect_active()?.id))
    }

    fn begin(&self, run: Option<RunId>) -> Result<StateFile> {
        let index = self.store.index(Headers::Skip)?;
        match run.and_then(|run| index.begin_of(run)) {
            Some(row) => self.store.location(&row.file).map(StateFile),
            None => Err(Error::new(ErrorKind::NotFound, "the run has no begin archive")),
        }
    }
}

impl Index {
    pub fn archive_of(&self, record: &Record) -> Result<&Row> {
        let row = self.row_of(record)?.filter(|row| row.condition != Condition::Collected);
        row.ok_or_else(|| Error::from(super::ResumeError::Missing).in_file(record.file()))
    }

    pub fn begin_of(&self, run: RunId) -> Option<&Row> {
        let begins = self.rows.iter().filter(|row| row.role() == Some(Role::Begin));
        let begins = begins.filter(|row| row.run() == Some(run));
        begins.max_by_key(|row| (row.condition == Condition::Whole, !row.is_copy()))
    }
}
