//! Reading an archive.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::{Arc, Mutex};

use super::commit::Commit;
use super::entry::{EntryView, Layouts, missing_layout};
use super::file::File;
use super::head::{self, Form, HEAD_BYTES};
use super::index::{Found, Gap};
use super::key::Space;
use super::record::{Extent, malformed};
use super::{Entry, Fingerprint, Key, Revision};
use crate::layout::Layout;
use crate::storage::{Blob, Location, Stat, lock};
use crate::{Error, ErrorKind, Result};

/// One commit of a file, open for reading. Clones share it.
///
/// It goes on showing that commit whatever is saved to the file later. A file made by
/// [`save`](crate::save) opens too, as one entry under [`Key::Value`].
#[derive(Clone)]
pub struct Archive(pub(super) Arc<Opened>);

pub(super) struct Opened {
    pub file: File,
    content: Content,
    revision: Revision,
    /// This process wrote the commit, and saw every sync succeed.
    pub is_own: bool,
    fell_back: Option<Error>,
    layouts: Layouts,
    /// The entries that reads have found damaged, for the next commit to report.
    pub damaged: Mutex<BTreeSet<Key>>,
    /// Commits on top of this one that were reported as failed, and may have landed all the same.
    pub attempts: Mutex<Vec<Revision>>,
}

enum Content {
    Single(Entry),
    Commit(Box<Commit>),
}

/// One entry in a list of an archive's entries.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ListedEntry {
    /// Its key.
    pub key: Key,
    /// The bytes that it takes in the file.
    pub size: u64,
}

impl Opened {
    fn new(file: File, content: Content, revision: Revision) -> Self {
        let (fell_back, is_own, layouts, damaged, attempts) = Default::default();
        Self { file, content, revision, fell_back, is_own, layouts, damaged, attempts }
    }

    /// The revision is the file's, even where `commit` is not its newest.
    fn at(file: File, commit: Commit) -> Self {
        let revision = Revision::of_commit(*file.commits.last().unwrap_or(&commit.extent));
        Self::new(file, Content::Commit(Box::new(commit)), revision)
    }

    fn shared(self) -> Archive {
        Archive(Arc::new(self))
    }
}

impl Archive {
    /// Opens the newest commit, or the one before it if the newest cannot be opened; see
    /// [`fell_back`](Self::fell_back). It reads a few small records, whatever the file's size.
    pub fn open(file: impl Into<Location>) -> Result<Self> {
        let location = file.into();
        location.naming(|| Self::from_blob(&location, location.open()?))
    }

    pub(super) fn from_blob(location: &Location, blob: Arc<dyn Blob>) -> Result<Self> {
        let head = blob.read_range(0, HEAD_BYTES as u64)?;
        if Form::of(&head)? == Form::Single {
            let bytes = blob.read_all()?;
            let (file, entry) = (File::new(location, blob, [None; 2])?, Entry::from_bytes(&bytes)?);
            return Ok(
                Opened::new(file, Content::Single(entry), Revision::of_file(&bytes)).shared()
            );
        }
        let file = File::new(location, blob, head::slots(&head))?.with_trailing_commits()?;
        let (commit, fell_back) = file.newest_commit()?;
        let fell_back = fell_back.map(|error| error.in_file(location.path()));
        Ok(Opened { fell_back, ..Opened::at(file, commit) }.shared())
    }

    /// The newest commit of a file that this process has just written.
    pub(super) fn committed(file: File) -> Result<Self> {
        match file.newest_commit()? {
            (commit, None) => Ok(Opened { is_own: true, ..Opened::at(file, commit) }.shared()),
            (_, Some(error)) => Err(error),
        }
    }

    /// Why this is not the newest commit, if [`open`](Self::open) had to pass that one over.
    pub fn fell_back(&self) -> Option<&Error> {
        self.0.fell_back.as_ref()
    }

    /// The commit before this one, if the file keeps it.
    pub fn previous(&self) -> Result<Option<Self>> {
        let file = &self.0.file;
        let extent = self.commit().and_then(|commit| file.commit_before(commit.extent));
        let open = |extent| Ok(Opened::at(file.clone(), file.commit(extent)?).shared());
        file.location.naming(|| extent.map(open).transpose())
    }

    /// Keeps this commit readable even if its file is deleted or replaced. A remote file is
    /// downloaded. A local one stays open, and is also copied to memory if it is under 2 MiB.
    pub fn pin(&self) -> Result<()> {
        self.location().naming(|| self.0.file.blob.pin())
    }

    /// Where the file was opened.
    pub fn location(&self) -> &Location {
        &self.0.file.location
    }

    /// The file's revision when it was opened.
    pub fn revision(&self) -> Revision {
        self.0.revision
    }

    /// The file's size and stamp when it was opened.
    pub fn stat(&self) -> Stat {
        self.0.file.stat
    }

    /// The bytes of the file that this commit needs.
    pub fn live_size(&self) -> u64 {
        self.commit().map_or(self.stat().size, Commit::live_size)
    }

    /// Reads one entry. `None` means that it was never saved; a damaged one is an error.
    pub fn read(&self, key: &Key) -> Result<Option<Entry>> {
        let commit = match &self.0.content {
            Content::Single(entry) => return Ok((*key == Key::Value).then(|| entry.clone())),
            Content::Commit(commit) => commit,
        };
        let bytes = key.to_bytes();
        let read = |extent| {
            self.read_entry(commit, key.space(), &bytes, extent).inspect_err(|error| {
                if error.kind() == ErrorKind::Damaged {
                    lock(&self.0.damaged).insert(key.clone());
                }
            })
        };
        self.naming(key, || commit.get(key.space(), &bytes)?.map(read).transpose())
    }

    /// The fingerprint of an entry, from the index alone.
    pub fn fingerprint(&self, key: &Key) -> Result<Option<Fingerprint>> {
        self.naming(key, || match &self.0.content {
            Content::Single(entry) => Ok((*key == Key::Value).then(|| entry.fingerprint(key))),
            Content::Commit(commit) => {
                let extent = commit.get(key.space(), &key.to_bytes())?;
                Ok(extent.map(|extent| Fingerprint(extent.hash)))
            }
        })
    }

    /// Every entry but the chunks, in key order. Each lost page of the index is one error.
    pub fn globals(&self) -> impl Iterator<Item = Result<ListedEntry>> {
        let value = ListedEntry { key: Key::Value, size: self.stat().size };
        let value = self.commit().is_none().then_some(Ok(value));
        value.into_iter().chain(self.list(Space::Globals))
    }

    /// Every chunk, in key order. Each lost page of the index is one error.
    pub fn chunks(&self) -> impl Iterator<Item = Result<ListedEntry>> {
        self.list(Space::Chunks)
    }

    fn list(&self, space: Space) -> impl Iterator<Item = Result<ListedEntry>> {
        let found = self.commit().into_iter().flat_map(move |commit| {
            let gaps = commit.index(space).gaps.iter().map(|gap| Ok(Found::Gap(gap.clone())));
            commit.walk(space).chain(gaps)
        });
        found.map(|found| {
            self.location().naming(|| match found? {
                Found::Item(item) => Ok(ListedEntry {
                    key: Key::from_bytes(&item.key)?,
                    size: item.link.extent.size(),
                }),
                Found::Gap(_) => Err(Gap::error()),
            })
        })
    }

    pub(super) fn commit(&self) -> Option<&Commit> {
        match &self.0.content {
            Content::Single(_) => None,
            Content::Commit(commit) => Some(commit),
        }
    }

    /// Which slot of the head names this commit. After a crash, none may.
    pub(super) fn slot(&self) -> Option<usize> {
        let extent = self.commit()?.extent;
        self.0.file.slots.iter().position(|slot| *slot == Some(extent))
    }

    fn read_entry(
        &self,
        commit: &Commit,
        space: Space,
        key: &[u8],
        extent: Extent,
    ) -> Result<Entry> {
        let stored = commit.stored(space, extent)?;
        let view = EntryView::parse(stored.payload()?)?;
        if view.directory.key != key {
            return Err(malformed());
        }
        view.to_entry(|hash| self.layout(commit, hash))
    }

    pub(super) fn layout(&self, commit: &Commit, hash: u64) -> Result<Arc<Layout>> {
        self.0.layouts.get(hash, || {
            let extent = commit.get(Space::Layouts, &hash.to_le_bytes())?;
            let extent = extent.filter(|extent| extent.hash == hash).ok_or_else(missing_layout)?;
            commit.stored(Space::Layouts, extent)
        })
    }

    fn naming<T>(&self, key: &Key, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.location().naming(|| work().map_err(|error| error.in_entry(key)))
    }
}

impl fmt::Debug for Archive {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Archive");
        fields.field("location", self.location()).field("revision", &self.revision());
        fields.finish_non_exhaustive()
    }
}
