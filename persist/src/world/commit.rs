//! Writing a capture to a file: base, unsaved chunks and live world, in one commit.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::chunks::{CHUNK_LIST, Cache, CapturedChunk, Stored};
use super::directory::check_distinct;
use super::info::Info;
use super::region::{CONTENTS, Contents, Listing, SectionData, Uncompressed};
use super::replacing::{Loss, ReplaceGuard};
use super::snapshot::section_names;
use super::task::Progress;
use super::{SaveReport, StableId};
use crate::archive::{Archive, Changes, Entry, Key, Part, Revision, Target};
use crate::codec::{Errand, run_errands};
use crate::storage::Location;
use crate::storage::lock;
use crate::{ErrorKind, Options, Result};

/// Where to save, and how. A path or a [`Location`] converts to it.
#[derive(Clone, Debug)]
pub struct SaveTo {
    pub(super) location: Location,
    pub(super) keeps_chunk_list: bool,
}

impl SaveTo {
    /// Leaves the list of loaded chunks as the base has it, so that loading this save loads the
    /// same chunks as loading that one did. Every chunk's state is saved all the same.
    pub fn keeping_chunk_list(file: impl Into<Location>) -> Self {
        Self { location: file.into(), keeps_chunk_list: true }
    }
}

impl<L: Into<Location>> From<L> for SaveTo {
    fn from(file: L) -> Self {
        Self { location: file.into(), keeps_chunk_list: false }
    }
}

/// A file that holds something which its load refused, and that has not been overwritten since.
pub(super) struct Original {
    path: PathBuf,
    /// Knows the file again if its path is spelled another way.
    revision: Revision,
}

impl Original {
    pub fn of(archive: &Archive) -> Self {
        Self { path: archive.location().path(), revision: archive.revision() }
    }
}

pub(super) type Originals = Arc<Mutex<Vec<Original>>>;

/// A captured game. It owns all it needs, so it can be written on any thread.
pub(crate) struct PendingSave {
    pub(super) info: Info,
    pub(super) header: Option<Entry>,
    /// Of the world at large, as are `sections`.
    pub(super) contents: Contents,
    pub(super) sections: Vec<SectionData>,
    pub(super) chunks: Vec<CapturedChunk>,
    /// `None` if the game has no chunks.
    pub(super) chunk_list: Option<Entry>,
    pub(super) keeps_chunk_list: bool,
    /// The cache as it was at the capture.
    pub(super) cache: Cache,
    /// Sections of the base to leave as they are, unless the live world has values for them.
    pub(super) damaged: BTreeSet<String>,
    pub(super) stored: Arc<Mutex<Stored>>,
    pub(super) originals: Originals,
    pub guard: ReplaceGuard,
    pub(super) options: Options,
    pub(super) report: SaveReport,
}

impl PendingSave {
    /// Fails if two entities have the same id.
    pub(super) fn with_distinct_ids(self) -> Result<Self> {
        check_distinct(self.contents.entities.iter().copied().map(StableId::from_bits))?;
        Ok(self)
    }

    /// Saves over whatever this build may replace, keeping a copy of what it cannot read in full.
    pub(super) fn write(&self, location: &Location, progress: &Progress) -> Result<SaveReport> {
        let target = Target::lock(location)?;
        let is_base = self.base().is_some_and(|base| !target.changed_since(&base));
        let (is_worth_keeping, record) = location.naming(|| match target.archive() {
            // A managed save that is upgraded in place stays one.
            Ok(current) if is_base => {
                Ok((self.is_original(current), current.read(&Key::Record).unwrap_or_default()))
            }
            Ok(current) => {
                let is_unreadable = self.guard.check(current)? == Loss::UnreadableValues;
                Ok((is_unreadable || self.is_original(current), None))
            }
            Err(error) => Ok((error.kind() == ErrorKind::NotASave, None)),
        })?;
        let set_aside = is_worth_keeping.then(|| location.copy_aside()).transpose()?;
        if set_aside.is_some() {
            self.forget_original(&location.path());
        }
        Ok(SaveReport { set_aside, ..self.commit(target, record.as_ref(), progress)?.1 })
    }

    /// Commits to `target` with no check of what it holds, and makes that commit the playthrough's
    /// base. `record` goes under [`Key::Record`]. After a failure it may be called again.
    pub fn commit(
        &self,
        target: Target<'_>,
        record: Option<&Entry>,
        progress: &Progress,
    ) -> Result<(Archive, SaveReport)> {
        // Only now, since an earlier save may have changed it after the capture.
        let base = self.base();
        let appends = target.archive().is_ok()
            && base.as_ref().is_some_and(|base| !target.changed_since(base));
        let own_share = if appends || base.is_none() { 0.95 } else { 0.3 };
        let target = target.watch(|carried| {
            let done = carried.done as f32 / carried.total.max(1) as f32;
            let fraction =
                if carried.done == 0 { 0.0 } else { own_share + (1.0 - own_share) * done };
            progress.advance(fraction).map_or(ControlFlow::Break(()), ControlFlow::Continue)
        });
        let committed = target.commit(base.as_ref(), |changes| {
            self.put_changes(changes, base.as_ref(), |done| progress.advance(own_share * done))?;
            match record {
                Some(record) => changes.put(&Key::Record, record)?,
                None => changes.remove(&Key::Record),
            }
            Ok(())
        })?;
        let mut stored = lock(&self.stored);
        stored.base = Some(committed.archive.clone());
        stored.is_base_superseded = false;
        stored.cache.remove_saved(&self.cache);
        self.chunks.iter().for_each(CapturedChunk::mark_stored);
        Ok((committed.archive, SaveReport { damaged: committed.damaged, ..self.report.clone() }))
    }

    pub fn base(&self) -> Option<Archive> {
        lock(&self.stored).base.clone()
    }

    /// Whether a load from this file left something out.
    pub fn lost_values_of(&self, file: &Path) -> bool {
        lock(&self.originals).iter().any(|original| original.path == file)
    }

    /// Notes that the file which was loaded from this path is gone, or has been copied.
    pub fn forget_original(&self, file: &Path) {
        lock(&self.originals).retain(|original| original.path != file);
    }

    fn is_original(&self, current: &Archive) -> bool {
        let (path, revision) = (current.location().path(), current.revision());
        let originals = lock(&self.originals);
        originals.iter().any(|original| original.path == path || original.revision == revision)
    }

    /// The game's state as entries, each compressed shortly before it is asked for.
    fn entries(&self) -> impl Iterator<Item = Result<(Key, Cow<'_, Entry>)>> {
        let sections = self.sections.chunk_by(|a, b| a.name() == b.name());
        let sections =
            sections.filter(|same| !same.iter().all(SectionData::is_empty)).map(|same| {
                (
                    Key::Section(same[0].name().to_owned()),
                    Uncompressed::new(same, self.info.version),
                )
            });
        let live: BTreeSet<&Key> = self.chunks.iter().map(|chunk| &chunk.stored_key).collect();
        let cached = self.cache.iter().filter(move |(key, _)| !live.contains(key));
        let cached = cached.map(|(key, cached)| Ok((key.clone(), cached.entry()?)));
        let loaded =
            self.chunks.iter().map(|chunk| (chunk.stored_key.clone(), chunk.region.as_entry()));
        self.compressed(sections).chain(cached).chain(self.compressed(loaded))
    }

    fn compressed<'a>(
        &self,
        entries: impl Iterator<Item = (Key, Uncompressed)>,
    ) -> impl Iterator<Item = Result<(Key, Cow<'a, Entry>)>> {
        let options = self.options;
        let errands = entries.map(move |(key, entry)| {
            Errand::new(entry.decoded_size(), move || Ok((key, entry.compress(options)?)))
        });
        run_errands(errands, options).map(|it| it.map(|(key, entry)| (key, Cow::Owned(entry))))
    }

    fn put_changes(
        &self,
        changes: &mut Changes<'_>,
        base: Option<&Archive>,
        advance: impl Fn(f32) -> Result<()>,
    ) -> Result<()> {
        let total = self.sections.len() + self.chunks.len() + self.cache.len();
        let mut stale: BTreeSet<String> = base.into_iter().flat_map(section_names).collect();
        for (done, entry) in self.entries().enumerate() {
            advance(done as f32 / total as f32)?;
            let (key, entry) = entry?;
            changes.put(&key, &entry)?;
            if let Key::Section(name) = &key {
                stale.remove(name);
            }
        }
        for name in stale.difference(&self.damaged) {
            changes.remove(&Key::Section(name.clone()));
        }
        self.put_own_entries(changes, base)
    }

    fn put_own_entries(&self, changes: &mut Changes<'_>, base: Option<&Archive>) -> Result<()> {
        let save_version = self.info.version;
        let parts = vec![Part::of(CONTENTS, &self.contents, self.options)?];
        changes.put(&Key::Section(CONTENTS.into()), &Entry { save_version, parts })?;
        if let Some(list) = &self.chunk_list {
            let key = Key::Section(CHUNK_LIST.into());
            let kept = base.filter(|_| self.keeps_chunk_list).map(|base| base.fingerprint(&key));
            if kept.transpose()?.flatten().is_none() {
                changes.put(&key, list)?;
            }
        }
        if let Some(header) = &self.header {
            changes.put(&Key::Header, header)?;
        }
        changes.put(&Key::Info, &Entry::of(&self.info, save_version, self.options)?)
    }

    /// Whether writing it would change anything but the header and the list of loaded chunks.
    /// `ids` and `listings` are the base's.
    pub(super) fn differs_from(
        &self,
        base: &Archive,
        ids: &[StableId],
        listings: &[Listing],
    ) -> Result<bool> {
        let own = self.contents.sections.iter();
        let has_rows = |listing: &&Listing| listing.owners.rows() > 0;
        if Info::read(base, self.options)?.last_id != self.info.last_id
            || !ids.iter().map(|id| id.to_bits()).eq(self.contents.entities.iter().copied())
            || !own.filter(has_rows).eq(listings.iter().filter(has_rows))
        {
            return Ok(true);
        }
        for entry in self.entries() {
            let (key, entry) = entry?;
            if base.fingerprint(&key)? != Some(entry.fingerprint(&key)) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
