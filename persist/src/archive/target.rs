//! Committing to a file: whether to append or to write it anew, and what is kept.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::changes::{Damage, Watcher};
use super::file::File;
use super::head::{HEAD_BYTES, archive_head};
use super::output::Output;
use super::record::Extent;
use super::{Archive, Changes, Progress, Revision};
use crate::storage::{Blob, Location, Update, lock, no_such_file};
use crate::{Error, ErrorKind, Result};

/// Dead space below this is never worth a copy.
const TOLERATED_WASTE: u64 = 32 << 10;

/// A file that is about to be committed to. No other writer can slip in meanwhile.
///
/// Dropping it leaves the file as it was.
pub struct Target<'a> {
    location: Location,
    update: Box<dyn Update>,
    current: Result<Archive>,
    keeps_previous: bool,
    watcher: Box<Watcher<'a>>,
}

/// The outcome of [`Target::commit`].
#[derive(Debug)]
#[non_exhaustive]
pub struct Committed {
    /// The new commit, pinned: the base for the next one.
    pub archive: Archive,
    /// What was carried over from the base although it is damaged.
    ///
    /// A commit that is appended to its own base does not read the rest of the file, so it names
    /// only the damage that reads have met.
    pub damaged: Vec<Error>,
    /// The bytes written to the file.
    pub bytes_written: u64,
}

/// The commits in a file just written.
struct Written {
    previous: Option<Extent>,
    newest: Extent,
    damage: Damage,
}

/// The archives that a commit is made from.
#[derive(Clone, Copy)]
struct Sources<'s> {
    /// The target's commit, which is to stay in the file as the previous one.
    kept: Option<&'s Archive>,
    /// Whether it stays where it is, or is copied to a new file.
    in_place: bool,
    base: Option<&'s Archive>,
}

impl<'a> Target<'a> {
    /// Takes the turn to write a file, which need not exist.
    ///
    /// It fails with `Busy` if another writer keeps it, and with `TooNew` if the file's format is
    /// from a later persist.
    pub fn lock(file: impl Into<Location>) -> Result<Self> {
        use ErrorKind::{Damaged, NotASave, NotFound};
        let location = file.into();
        let update = location.update()?;
        let current = location.naming(|| match update.current() {
            Some(blob) => Archive::from_blob(&location, blob),
            None => Err(no_such_file()),
        });
        match current {
            Err(error) if !matches!(error.kind(), NotFound | NotASave | Damaged) => Err(error),
            _ => {
                let watcher = Box::new(|_| ControlFlow::Continue(()));
                Ok(Self { location, update, current, keeps_previous: true, watcher })
            }
        }
    }

    /// What the file holds now, or why it holds no archive: `NotFound`, `NotASave` or `Damaged`.
    pub fn archive(&self) -> Result<&Archive, &Error> {
        self.current.as_ref()
    }

    /// Whether the file holds a save that someone else made after `archive` was opened.
    ///
    /// A commit on top of `archive` that was reported as failed, but landed, does not count.
    pub fn changed_since(&self, archive: &Archive) -> bool {
        match &self.current {
            Ok(current) => {
                let revision = current.revision();
                revision != archive.revision() && !lock(&archive.0.attempts).contains(&revision)
            }
            Err(error) => error.kind() == ErrorKind::NotASave,
        }
    }

    /// Writes a new file that holds the new commit alone, and so is as small as it can be.
    #[must_use]
    pub fn without_previous(mut self) -> Self {
        self.keeps_previous = false;
        self
    }

    /// Calls `watcher` for each entry, and once more just before the commit takes effect.
    /// `Break` cancels the commit.
    #[must_use]
    pub fn watch(mut self, watcher: impl FnMut(Progress) -> ControlFlow<()> + 'a) -> Self {
        self.watcher = Box::new(watcher);
        self
    }

    /// The size of the file if [`commit`](Self::commit) writes all of it, as it does on a card.
    /// An append writes less. Nothing is written.
    pub fn measure(
        &self,
        base: Option<&Archive>,
        change: impl FnOnce(&mut Changes<'_>) -> Result<()>,
    ) -> Result<u64> {
        let sources =
            Sources { kept: kept(&self.current, self.keeps_previous), in_place: false, base };
        let written = || sources.write(None, &mut |_| ControlFlow::Continue(()), change);
        Ok(self.location.naming(written)?.newest.end())
    }

    /// Makes the file hold exactly `base` with the given changes, atomically and durably.
    ///
    /// The base may be from any file. What the target already holds is not written again, and its
    /// last commit is kept as the [`previous`](Archive::previous) one. If `change` or the back end
    /// fails, the file holds its old commit or, after a failure of the last steps, the new one.
    pub fn commit(
        self,
        base: Option<&Archive>,
        change: impl FnOnce(&mut Changes<'_>) -> Result<()>,
    ) -> Result<Committed> {
        let Self { location, mut update, current, keeps_previous, mut watcher } = self;
        location.naming(|| {
            let kept = kept(&current, keeps_previous);
            let length = kept.and_then(length_to_append_at);
            let is_own = base.is_some_and(|base| base.0.is_own) && is_same(base, kept);
            let in_place = length.map_or(Ok(false), |length| update.keep(length, is_own))?;
            let sources = Sources { kept, in_place, base };
            let Written { previous, newest, damage } =
                sources.write(Some(&mut *update), &mut *watcher, change)?;

            // The slot of the commit in place stays as it is, so that a torn head still has it.
            let mut slots = [newest, previous.unwrap_or(newest)];
            if in_place && kept.and_then(Archive::slot) == Some(0) {
                slots.reverse();
            }
            let archive = publish(&location, update, slots, base)?;
            let bytes_written = newest.end() - length.filter(|_| in_place).unwrap_or(0);
            Ok(Committed { damaged: report(damage, base, &archive), archive, bytes_written })
        })
    }
}

fn kept(current: &Result<Archive>, wanted: bool) -> Option<&Archive> {
    current.as_ref().ok().filter(|archive| wanted && archive.commit().is_some())
}

/// Where the next commit goes, unless the file is due to be written anew.
///
/// All that a commit appends is live, and so is the commit before it. Checking before each append
/// therefore keeps the file under twice the size of its two live commits.
fn length_to_append_at(current: &Archive) -> Option<u64> {
    let length = current.commit()?.extent.end();
    let is_compact = length <= 2 * current.live_size() + TOLERATED_WASTE;
    // A commit gets its slot only once it is durable, and nothing may build on one that is not.
    (is_compact && current.fell_back().is_none() && current.slot().is_some()).then_some(length)
}

fn publish(
    location: &Location,
    update: Box<dyn Update>,
    slots: [Extent; 2],
    base: Option<&Archive>,
) -> Result<Archive> {
    let open = |blob: Arc<dyn Blob>| {
        blob.pin()?;
        Archive::committed(File::new(location, blob, slots.map(Some))?)
    };
    update.commit(&archive_head(slots)).and_then(open).inspect_err(|_| {
        if let Some((base, newest)) = base.zip(slots.into_iter().max_by_key(|slot| slot.offset)) {
            lock(&base.0.attempts).push(Revision::of_commit(newest));
        }
    })
}

/// With another stamp, one may be a copy of the other that has been damaged since.
fn is_same(left: Option<&Archive>, right: Option<&Archive>) -> bool {
    let identity = |archive: Option<&Archive>| Some((archive?.commit()?.extent, archive?.stat()));
    identity(left) == identity(right)
}

/// Reads each suspect entry of the new commit, since the changes may have mended it or its layout.
fn report(mut damage: Damage, base: Option<&Archive>, archive: &Archive) -> Vec<Error> {
    damage.entries.extend(base.iter().flat_map(|base| lock(&base.0.damaged).clone()));
    let entries = damage.entries.iter().filter_map(|key| archive.read(key).err());
    entries.chain(damage.others).map(|error| error.in_file(archive.location().path())).collect()
}

impl Sources<'_> {
    fn write(
        self,
        update: Option<&mut dyn Update>,
        watcher: &mut Watcher<'_>,
        change: impl FnOnce(&mut Changes<'_>) -> Result<()>,
    ) -> Result<Written> {
        let Self { kept, in_place, base } = self;
        if base.is_some_and(|base| base.commit().is_none()) {
            return Err(Error::new(ErrorKind::Misuse, "a file of one value cannot be a base"));
        }
        let base_is_kept = is_same(base, kept);
        // The base is pinned already, so it is the cheaper of two equal sources.
        let to_copy = if base_is_kept { base } else { kept }.filter(|_| !in_place);
        let to_carry = [to_copy, base.filter(|_| !base_is_kept)].into_iter().flatten();
        to_carry.clone().try_for_each(Archive::pin)?;

        let in_place = kept.and_then(Archive::commit).filter(|_| in_place);
        let mut output = Output::new(
            update.map(|update| update as _),
            in_place.map_or(0, |commit| commit.extent.end()),
        );
        if in_place.is_none() {
            output.write(&[0; HEAD_BYTES])?;
            output.start_commit();
        }
        let total = to_carry.map(Archive::live_size).sum();
        let mut changes = Changes::new(output, in_place, total, watcher);
        let mut previous = in_place.map(|commit| commit.extent);
        if to_copy.is_some() {
            changes.carry(to_copy)?;
            previous = Some(changes.write_commit()?);
        }
        change(&mut changes)?;
        if !base_is_kept {
            changes.carry(base)?;
        }
        let newest = changes.write_commit()?;
        Ok(Written { previous, newest, damage: changes.damage() })
    }
}
