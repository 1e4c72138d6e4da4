//! The index: a cache of the archives' labels, which every read checks against the list of files.
//!
//! The archives are the truth. So no lock spans a save and the index's update, and a crash between
//! the two costs one look at that archive.

mod row;

use std::collections::BTreeSet;
use std::sync::Arc;

pub(super) use row::{Condition, Mark, Row, is_damage};

use super::store::{lock_target, retrying};
use super::{Kind, names};
use crate::archive::{Archive, Entry, Key};
use crate::storage::{Listed, Location, Storage};
use crate::{Error, ErrorKind, Options, Result};

/// Not the name of any header's entry, since those are named after archives.
const ROWS: &str = "rows";

/// Every file that may be a save, as it is now.
pub(super) struct Index {
    /// In the order of their names.
    pub rows: Vec<Row>,
    /// Every file in the store.
    pub files: Vec<Listed>,
    /// Whether the stored index was whole, and right about every archive of ours.
    pub is_trusted: bool,
    /// Whether the stored index says less than this one.
    is_worth_writing: bool,
}

/// Whether the rows' headers are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Headers {
    Read,
    Skip,
}

impl Index {
    /// Opens only those archives that the stored index is wrong about. It writes nothing.
    pub fn read(storage: &Arc<dyn Storage>, headers: Headers) -> Result<Self> {
        retrying(|| {
            let stored = Archive::open(location(storage));
            Ok(Self::reconcile(storage, stored.as_ref(), headers)?.index)
        })
    }

    /// Brings the stored index up to date, and applies `change` to it.
    pub fn amend(storage: &Arc<dyn Storage>, change: impl Fn(&mut Self)) -> Result<()> {
        Self::write(storage, Headers::Skip, change)
    }

    /// Stores what [`read`](Self::read) had to find out, so that the next one need not.
    pub fn remember(&self, storage: &Arc<dyn Storage>) {
        if self.is_worth_writing {
            // A full or read-only store can still be listed, only more slowly.
            Self::write(storage, Headers::Read, |_| ()).ok();
        }
    }

    pub fn get(&self, file: &str) -> Option<&Row> {
        self.position(file).map(|position| &self.rows[position])
    }

    /// Changes a file's row, unless the file has changed since `row` was read.
    pub fn edit(&mut self, row: &Row, change: impl FnOnce(&mut Row)) {
        if let Some(position) = self.position(&row.file)
            && self.rows[position].revision == row.revision
        {
            change(&mut self.rows[position]);
        }
    }

    pub fn next_sequence(&self) -> u64 {
        self.rows.iter().map(Row::sequence).max().unwrap_or(0) + 1
    }

    fn position(&self, file: &str) -> Option<usize> {
        self.rows.binary_search_by(|row| row.file.as_str().cmp(file)).ok()
    }

    fn write(
        storage: &Arc<dyn Storage>,
        headers: Headers,
        change: impl Fn(&mut Self),
    ) -> Result<()> {
        retrying(|| {
            let target = lock_target(storage, names::INDEX)?;
            let Reconciled { mut index, base } =
                Self::reconcile(storage, target.archive(), headers)?;
            // Headers that go with a damaged base are read from their archives by the next list.
            let listed = base?.and_then(|base| {
                let keys: Result<Vec<_>> = base.globals().map(|listing| Ok(listing?.key)).collect();
                Some((keys.ok()?, base))
            });
            let (keys, base) = listed.unzip();
            change(&mut index);
            let rows = Entry::of(&index.rows, 0, Options::new())?;
            let with_header = index.rows.iter().filter(|row| row.has_header);
            let wanted: BTreeSet<_> = with_header.clone().map(header_key).collect();
            let commit = target.commit(base.as_ref(), |changes| {
                let stale = keys.iter().flatten().filter(|key| !wanted.contains(key));
                stale.for_each(|key| changes.remove(key));
                for row in with_header {
                    row.header.iter().try_for_each(|entry| changes.put(&header_key(row), entry))?;
                }
                changes.put(&Key::Section(ROWS.into()), &rows)
            });
            commit.map(drop)
        })
    }

    fn reconcile(
        storage: &Arc<dyn Storage>,
        stored: Result<&Archive, &Error>,
        headers: Headers,
    ) -> Result<Reconciled> {
        let loaded = Loaded::from(stored, headers)?;
        let files = storage.list()?;
        let mut old_rows = loaded.rows.into_iter().peekable();
        let (is_trusted, is_worth_writing) = (loaded.is_whole, !loaded.is_whole);
        let rows = Vec::with_capacity(files.len());
        let mut index = Self { rows, files: Vec::new(), is_trusted, is_worth_writing };
        for listed in files.iter().filter(|listed| names::may_be_save(&listed.name)) {
            while let Some(gone) = old_rows.next_if(|row| row.file < listed.name) {
                index.add_missing(gone);
            }
            match old_rows.next_if(|row| row.file == listed.name) {
                Some(row) if row.describes(listed.stat) => index.rows.push(row),
                old => {
                    let file = Location::new(storage.clone(), &listed.name);
                    index.add_examined(Row::examine(listed, file, old.as_ref()), old);
                }
            }
        }
        old_rows.for_each(|gone| index.add_missing(gone));
        index.files = files;
        index.is_worth_writing &= loaded.base.is_ok();
        Ok(Reconciled { index, base: loaded.base })
    }

    fn add_missing(&mut self, mut row: Row) {
        if row.condition != Condition::Collected {
            self.note_difference(&row);
        }
        if row.released && row.kind() == Some(Kind::Ended) {
            (row.condition, row.size) = (Condition::Collected, 0);
            self.rows.push(row);
        }
    }

    fn add_examined(&mut self, row: Option<Row>, old: Option<Row>) {
        let Some(row) = row else { return old.into_iter().for_each(|old| self.add_missing(old)) };
        if Some(&row) != old.as_ref() {
            self.note_difference(&row);
        }
        self.is_trusted &= row.condition != Condition::Unreadable;
        self.rows.push(row);
    }

    /// Other programs' files come and go, and are never the reason to make an index.
    fn note_difference(&mut self, row: &Row) {
        self.is_worth_writing |= row.role().is_some();
        self.is_trusted &= row.role().is_none();
    }
}

struct Reconciled {
    index: Index,
    base: Result<Option<Archive>>,
}

/// What could be read of the stored index.
struct Loaded {
    rows: Vec<Row>,
    /// The commit to build on. An error if a later persist wrote it, so that it must stay.
    base: Result<Option<Archive>>,
    is_whole: bool,
}

impl Loaded {
    fn from(stored: Result<&Archive, &Error>, headers: Headers) -> Result<Self> {
        let empty = |base, is_whole| Ok(Self { rows: Vec::new(), base, is_whole });
        match stored.map_err(Error::clone).and_then(|archive| Self::read(archive, headers)) {
            Err(error) if error.kind() == ErrorKind::NotFound => empty(Ok(None), true),
            Err(error) if error.kind() == ErrorKind::TooNew => empty(Err(error), false),
            Err(error) if is_damage(&error) => empty(Ok(None), false),
            other => other,
        }
    }

    fn read(archive: &Archive, headers: Headers) -> Result<Self> {
        archive.pin()?;
        let entry = archive.read(&Key::Section(ROWS.into()))?;
        let entry = entry.ok_or_else(|| Error::damaged("the index has no rows"))?;
        let mut rows: Vec<Row> = archive.location().naming(|| entry.decode(Options::new()))?;
        if !rows.is_sorted_by(|left, right| left.file < right.file) {
            return Err(Error::damaged("the rows of the index are out of order"));
        }
        let mut is_whole = archive.fell_back().is_none();
        for row in rows.iter_mut().filter(|row| row.has_header && headers == Headers::Read) {
            row.header = match archive.read(&header_key(row)) {
                Err(error) if is_damage(&error) => None,
                other => other?,
            };
            if row.header.is_none() {
                (is_whole, row.has_header) = (false, false);
                // The archive has the original, and a wrong stamp has it read again.
                row.stamp = !row.stamp;
            }
        }
        Ok(Self { rows, base: Ok(Some(archive.clone())), is_whole })
    }
}

fn location(storage: &Arc<dyn Storage>) -> Location {
    Location::new(storage.clone(), names::INDEX)
}

fn header_key(row: &Row) -> Key {
    Key::Section(row.file.clone())
}
