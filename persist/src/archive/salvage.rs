//! Getting what is whole out of a damaged file.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use super::commit::Commit;
use super::entry::{EntryView, Layouts, missing_layout};
use super::file::File;
use super::head::{self, Form, HEAD_BYTES, PREAMBLE_BYTES};
use super::index::{Found, Pages};
use super::key::Space;
use super::record::{Extent, Frame, Kind, Stored, unless_damaged};
use super::scan::{Held, Scan};
use super::{Entry, Key, Target};
use crate::storage::{Blob, Location};
use crate::{Error, ErrorKind, Result};

/// Every whole entry of a file, found by reading all of it.
///
/// The index decides which entries count wherever it can be read. Where it cannot, the last record
/// of each key does, so an entry that a save had removed may come back.
///
/// ```no_run
/// let salvage = persist::archive::Salvage::scan("broken.sav")?;
/// salvage.write_to("mended.sav")?;
/// for loss in salvage.losses() {
///     println!("{loss}");
/// }
/// # Ok::<(), persist::Error>(())
/// ```
pub struct Salvage {
    location: Location,
    blob: Arc<dyn Blob>,
    layout_records: BTreeMap<u64, Extent>,
    layouts: Layouts,
    entries: BTreeMap<Key, Extent>,
    losses: Vec<Loss>,
    damaged: Vec<Range<u64>>,
}

/// Something that a [`Salvage`] could not get back.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Loss {
    /// An entry of which no whole copy is left.
    #[error("{0} is lost")]
    Entry(Key),
    /// An entry whose newest copy is damaged. The one from an earlier save takes its place.
    #[error("{0} is damaged, and a copy from an earlier save takes its place")]
    Outdated(Key),
    /// Damaged bytes that may have held entries.
    #[error("bytes {} to {} are unreadable, and may have held entries", .0.start, .0.end)]
    Bytes(Range<u64>),
    /// The index, or part of it, so that nothing says exactly which entries the save had.
    #[error("the index is damaged, so entries may be missing, or back after being removed")]
    Index,
}

/// Where the newest copy of each entry should be.
#[derive(Default)]
struct Wanted {
    offsets: BTreeMap<Key, u64>,
    /// Whether an index vouches that there are no others.
    complete: bool,
}

impl Salvage {
    /// Reads a file from end to end. It fails with `NotASave` only if nothing in it is persist's.
    pub fn scan(file: impl Into<Location>) -> Result<Self> {
        let location = file.into();
        location.naming(|| Self::of(&location, location.open()?))
    }

    /// The entries that were found, in order.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &Key> {
        self.entries.keys()
    }

    /// Reads an entry that was found.
    pub fn read(&self, key: &Key) -> Result<Option<Entry>> {
        let entry = self.entries.get(key).map(|extent| self.read_at(*extent)).transpose();
        self.location.naming(|| entry.map_err(|error| error.in_entry(key)))
    }

    /// What the save had and this lacks.
    pub fn losses(&self) -> &[Loss] {
        &self.losses
    }

    /// Every run of bytes that fails its checksum, whether or not the newest commit needs it.
    pub fn damaged_bytes(&self) -> &[Range<u64>] {
        &self.damaged
    }

    /// Writes a new save of the entries that were found. It fails with `Damaged` if there are none.
    pub fn write_to(&self, file: impl Into<Location>) -> Result<()> {
        if self.entries.is_empty() && !self.losses.is_empty() {
            return Err(Error::damaged("no entry is whole").in_file(self.location.path()));
        }
        if let Some(value) = self.read(&Key::Value)? {
            return file.into().write(&value.to_bytes());
        }
        let committed = Target::lock(file)?.without_previous().commit(None, |changes| {
            self.keys().try_for_each(|key| {
                self.read(key)?.map_or(Ok(()), |entry| changes.put(key, &entry))
            })
        });
        committed.map(drop)
    }

    fn of(location: &Location, blob: Arc<dyn Blob>) -> Result<Self> {
        blob.pin()?;
        let head = blob.read_range(0, HEAD_BYTES as u64)?;
        let form = match Form::of(&head) {
            Err(error) if error.kind() == ErrorKind::TooNew => return Err(error),
            form => form,
        };
        let starts_with_record = head
            .get(PREAMBLE_BYTES..)
            .is_some_and(|rest| Frame::parse(rest, PREAMBLE_BYTES as u64).is_some());
        let is_single = form.as_ref().map_or(starts_with_record, |form| *form == Form::Single);
        let start = if is_single { PREAMBLE_BYTES } else { HEAD_BYTES } as u64;

        let file =
            File::new(location, blob.clone(), head::slots(&head))?.with_trailing_commits()?;
        let (slots, size) = (file.slots, file.stat.size);
        // Whatever follows the newest commit is a save that never finished.
        let end =
            file.commits.last().filter(|_| !file.may_hide_a_commit()).map_or(size, Extent::end);
        let scan = Scan::of(&*blob, start..end.min(size))?;
        if let Err(error) = &form
            && error.kind() == ErrorKind::NotASave
            && scan.damaged.iter().all(|run| run.bytes == (start..size))
            && scan.entries.is_empty()
        {
            return Err(error.clone());
        }

        let head_is_whole = form.is_ok() && (is_single || !slots.contains(&None));
        let mut damaged = Vec::from_iter((!head_is_whole).then_some(0..start.min(size)));
        damaged.extend(scan.damaged.iter().map(|run| run.bytes.clone()));
        damaged.extend((size < end).then_some(size..end));
        let wanted = Wanted::of(&scan, &blob, end)?;
        let (location, layout_records) = (location.clone(), scan.layouts.clone());
        let (layouts, entries, losses) = Default::default();
        let mut salvage =
            Self { location, blob, layout_records, layouts, entries, losses, damaged };
        salvage.choose(&scan, wanted, is_single)?;
        Ok(salvage)
    }

    /// Takes for each wanted entry its newest copy that is whole and has its layouts.
    fn choose(&mut self, scan: &Scan, wanted: Wanted, is_single: bool) -> Result<()> {
        for (key, offset) in wanted.offsets {
            let mut chosen = None;
            for copy in scan.entries.get(&key).into_iter().flatten().rev() {
                if copy.offset <= offset && unless_damaged(self.read_at(*copy))?.is_some() {
                    chosen = Some(*copy);
                    break;
                }
            }
            match chosen {
                Some(copy) if copy.offset == offset => {}
                Some(_) => self.losses.push(Loss::Outdated(key.clone())),
                None => self.losses.push(Loss::Entry(key.clone())),
            }
            self.entries.extend(chosen.map(|copy| (key, copy)));
        }
        if is_single {
            self.losses =
                Vec::from_iter(self.entries.is_empty().then_some(Loss::Entry(Key::Value)));
        } else if !wanted.complete {
            let unknown = scan.damaged.iter().filter(|run| matches!(run.held, Held::Unknown));
            self.losses.extend(unknown.map(|run| Loss::Bytes(run.bytes.clone())));
            self.losses.push(Loss::Index);
        }
        Ok(())
    }

    fn read_at(&self, extent: Extent) -> Result<Entry> {
        let stored = Stored::read(&*self.blob, Kind::Entry, extent)?;
        EntryView::parse(stored.payload()?)?.to_entry(|hash| {
            self.layouts.get(hash, || {
                let extent = self.layout_records.get(&hash).ok_or_else(missing_layout)?;
                Stored::read(&*self.blob, Kind::Layout, *extent)
            })
        })
    }
}

impl Wanted {
    /// Follows the last index that opens, and the scan wherever that index is silent.
    fn of(scan: &Scan, blob: &Arc<dyn Blob>, end: u64) -> Result<Self> {
        let pages = Arc::new(Pages::new(blob.clone()));
        let open = |extent: &Extent| unless_damaged(Commit::read(pages.clone(), *extent, end));
        let commit = scan.commits.iter().rev().find_map(|extent| open(extent).transpose());
        let commit = commit.transpose()?;

        let mut wanted = Self::default();
        if let Some(commit) = &commit {
            wanted.complete = commit.extent.end() == end;
            wanted.add_indexed(commit)?;
        }
        let whole =
            scan.entries.iter().filter_map(|(key, copies)| Some((key, copies.last()?.offset)));
        let damaged = scan.damaged.iter().filter_map(|run| match &run.held {
            Held::Entry(key) => Some((key, run.bytes.start)),
            Held::Envelope | Held::Unknown => None,
        });
        for (key, offset) in whole.chain(damaged) {
            let is_ruled_on = match &commit {
                Some(commit) if offset < commit.extent.offset => {
                    unless_damaged(commit.get(key.space(), &key.to_bytes()))?.is_some()
                }
                _ => false,
            };
            if !is_ruled_on {
                let newest = wanted.offsets.entry(key.clone()).or_default();
                *newest = offset.max(*newest);
            }
        }
        Ok(wanted)
    }

    fn add_indexed(&mut self, commit: &Commit) -> Result<()> {
        for space in [Space::Globals, Space::Chunks] {
            self.complete &= commit.index(space).gaps.is_empty();
            for found in commit.walk(space) {
                match found? {
                    Found::Item(item) => {
                        self.offsets.insert(Key::from_bytes(&item.key)?, item.link.extent.offset);
                    }
                    Found::Gap(_) => self.complete = false,
                }
            }
        }
        Ok(())
    }
}
