//! Building the next commit of a file.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use super::commit::Commit;
use super::index::{Found, Gap, Index, Item};
use super::key::Space;
use super::output::Output;
use super::record::{Extent, unless_damaged};
use super::{Archive, Entry, Key};
use crate::{Error, ErrorKind, Result};

/// How far a commit has come with the entries that it takes over from existing files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The bytes copied or checked so far.
    pub done: u64,
    /// The bytes to copy or check; 0 when the commit only appends the caller's changes.
    pub total: u64,
}

pub(super) type Watcher<'a> = dyn FnMut(Progress) -> ControlFlow<()> + 'a;

/// The differences between a commit and its base. Each is written as it is given.
pub struct Changes<'a> {
    output: Output<'a>,
    /// The commit that the file already holds, when this one is appended to it.
    in_place: Option<&'a Commit>,
    drafts: [Draft; 3],
    progress: Progress,
    watcher: &'a mut Watcher<'a>,
}

/// How one index differs from the one in place.
#[derive(Default)]
struct Draft {
    edits: BTreeMap<Box<[u8]>, Edit>,
    gaps: BTreeSet<Gap>,
    /// Damaged pages in place that are no loss, since the base says what their keys hold.
    superseded: BTreeSet<Gap>,
}

#[derive(Clone, Copy, Default)]
struct Edit {
    /// `None` removes the key.
    extent: Option<Extent>,
    /// The caller set it, so the base's entry no longer counts.
    by_caller: bool,
    /// The index in place says just this, so no page needs to change.
    indexed: bool,
    damaged: bool,
}

impl Changes<'_> {
    /// Adds or replaces an entry. If the file holds the same one, undamaged, nothing is written.
    pub fn put(&mut self, key: &Key, entry: &Entry) -> Result<()> {
        if *key == Key::Value {
            let cause = "`Key::Value` has no place in an archive: write `Entry::to_bytes` instead";
            return Err(Error::new(ErrorKind::Misuse, cause));
        }
        self.report(0)?;
        for part in &entry.parts {
            let hash = part.layout_hash();
            self.put_record(Space::Layouts, &hash.to_le_bytes(), &[part.layout.bytes()], hash)?;
        }
        let (space, key) = (key.space(), key.to_bytes());
        let payload = entry.payload(&key);
        let pieces = payload.pieces();
        self.put_record(space, &key, &pieces, space.kind().hash_of_pieces(&pieces))
    }

    /// Removes an entry, if there is one.
    pub fn remove(&mut self, key: &Key) {
        self.edit(key.space(), &key.to_bytes(), Edit { by_caller: true, ..Edit::default() });
    }
}

impl<'a> Changes<'a> {
    pub(super) fn new(
        output: Output<'a>,
        in_place: Option<&'a Commit>,
        bytes_to_carry: u64,
        watcher: &'a mut Watcher<'a>,
    ) -> Self {
        let drafts = Space::ALL.map(|space| {
            let gaps = in_place.iter().flat_map(|commit| &commit.index(space).gaps);
            Draft { gaps: gaps.cloned().collect(), ..Draft::default() }
        });
        let progress = Progress { done: 0, total: bytes_to_carry };
        Self { output, in_place, drafts, progress, watcher }
    }

    /// Makes every key that the caller has not set just as it is in `source`.
    pub(super) fn carry(&mut self, source: Option<&Archive>) -> Result<()> {
        let done = self.progress.done + source.map_or(0, Archive::live_size);
        for space in Space::ALL {
            self.draft(space).gaps.clear();
            self.remove_all_but(space, source)?;
            if let Some(source) = source {
                self.copy_all(space, source)?;
            }
        }
        self.report(done.saturating_sub(self.progress.done))
    }

    /// Writes the indexes and the commit's record.
    pub(super) fn write_commit(&mut self) -> Result<Extent> {
        let (empty, mut roots) = (Index::default(), [None; 3]);
        for (space, draft) in Space::ALL.into_iter().zip(&mut self.drafts) {
            let edits = draft.edits.iter().filter(|(_, edit)| !edit.indexed);
            let edits: Vec<_> = edits.map(|(key, edit)| (&**key, edit.extent)).collect();
            let index = self.in_place.map_or(&empty, |commit| commit.index(space));
            let pages = self.in_place.map(|commit| &*commit.pages);
            let (root, gaps) = index.rewrite(pages, &edits, &mut self.output)?;
            roots[space as usize] = root;
            draft.gaps.extend(gaps.into_iter().filter(|gap| !draft.superseded.contains(gap)));
        }
        let indexes = std::array::from_fn(|space| (roots[space], &self.drafts[space].gaps));
        let extent = Commit::write(indexes, &mut self.output)?;
        self.output.flush()?;
        self.report(0)?;
        Ok(extent)
    }

    /// The damage that was met while carrying entries over.
    pub(super) fn damage(&self) -> Damage {
        let mut damage = Damage::default();
        for (space, draft) in Space::ALL.into_iter().zip(&self.drafts) {
            damage.others.extend(draft.gaps.iter().map(|_| Gap::error()));
            for (key, _) in draft.edits.iter().filter(|(_, edit)| edit.damaged) {
                match Key::from_bytes(key) {
                    Ok(key) if space != Space::Layouts => damage.entries.extend([key]),
                    _ => damage
                        .others
                        .push(Error::damaged("a layout or unknown entry is unreadable")),
                }
            }
        }
        damage
    }

    fn draft(&mut self, space: Space) -> &mut Draft {
        &mut self.drafts[space as usize]
    }

    fn edit(&mut self, space: Space, key: &[u8], edit: Edit) {
        self.draft(space).edits.insert(key.into(), edit);
    }

    fn report(&mut self, bytes: u64) -> Result<()> {
        self.progress.done += bytes;
        match (self.watcher)(self.progress) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => {
                Err(Error::new(ErrorKind::Cancelled, "the save was cancelled"))
            }
        }
    }

    fn put_record(&mut self, space: Space, key: &[u8], payload: &[&[u8]], hash: u64) -> Result<()> {
        let edit = match self.holding(space, key, hash)? {
            Some(edit) if edit.by_caller => return Ok(()),
            Some(edit) => edit,
            None => {
                let extent = self.output.record(space.kind(), payload, hash)?;
                Edit { extent: Some(extent), ..Edit::default() }
            }
        };
        self.edit(space, key, Edit { by_caller: true, ..edit });
        Ok(())
    }

    /// The record that the file already has for `key`, if it has this hash.
    ///
    /// One in place is read to make sure of it: a good copy must never give way to a damaged one.
    fn holding(&self, space: Space, key: &[u8], hash: u64) -> Result<Option<Edit>> {
        let matches = |extent: &Extent| extent.hash == hash;
        if let Some(edit) = self.drafts[space as usize].edits.get(key) {
            return Ok(
                (edit.extent.as_ref().is_some_and(matches) && !edit.damaged).then_some(*edit)
            );
        }
        let Some(commit) = self.in_place else { return Ok(None) };
        let extent = unless_damaged(commit.get(space, key))?.flatten();
        let Some(extent) = extent.filter(matches) else { return Ok(None) };
        let edit = Edit { extent: Some(extent), indexed: true, ..Edit::default() };
        Ok(commit.stored(space, extent)?.payload().is_ok().then_some(edit))
    }

    fn remove_all_but(&mut self, space: Space, source: Option<&Archive>) -> Result<()> {
        let lacks = |key: &[u8]| match source.zip(source.and_then(Archive::commit)) {
            Some((source, commit)) => source
                .location()
                .naming(|| Ok(unless_damaged(commit.get(space, key))?.flatten().is_none())),
            None => Ok(true),
        };
        let draft = &mut self.drafts[space as usize];
        for (key, edit) in draft.edits.iter_mut().filter(|(_, edit)| !edit.by_caller) {
            if lacks(key)? {
                *edit = Edit::default();
            }
        }
        for found in self.in_place.iter().flat_map(|commit| commit.walk(space)) {
            match found? {
                Found::Item(item) if lacks(&item.key)? => {
                    draft.edits.entry(item.key).or_default();
                }
                Found::Item(_) => {}
                Found::Gap(gap) => {
                    // An edit within its keys makes the rewrite come upon the page, and drop it.
                    draft.edits.entry(gap.from.clone()).or_default();
                    draft.superseded.insert(gap);
                }
            }
        }
        Ok(())
    }

    fn copy_all(&mut self, space: Space, source: &Archive) -> Result<()> {
        let Some(commit) = source.commit() else { return Ok(()) };
        let location = source.location();
        self.draft(space).gaps.extend(commit.index(space).gaps.iter().cloned());
        for found in commit.walk(space) {
            let Item { key, link } = match location.naming(|| found)? {
                Found::Item(item) => item,
                Found::Gap(gap) => {
                    self.draft(space).gaps.insert(gap);
                    continue;
                }
            };
            let hash = link.extent.hash;
            let settled = self.draft(space).edits.get(&key).is_some_and(|edit| edit.by_caller);
            if !settled && self.holding(space, &key, hash)?.is_none() {
                let stored = location.naming(|| commit.stored(space, link.extent))?;
                let payload = stored.verbatim();
                let extent = Some(self.output.record(space.kind(), &[payload], hash)?);
                let damaged = space.kind().hash(payload) != hash;
                self.edit(space, &key, Edit { extent, damaged, ..Edit::default() });
            }
            self.report(link.extent.size())?;
        }
        Ok(())
    }
}

/// The damage that a commit has taken over.
#[derive(Default)]
pub(super) struct Damage {
    pub entries: BTreeSet<Key>,
    pub others: Vec<Error>,
}
