//! Finding the commits of a file.

use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3Default;

use super::commit::Commit;
use super::head::HEAD_BYTES;
use super::index::Pages;
use super::record::{self, Extent, FRAME_BYTES, Frame, Kind, cut_short};
use crate::storage::{Blob, Location, Stat};
use crate::{Error, ErrorKind, Result};

/// A file as it was when it was opened.
#[derive(Clone)]
pub(super) struct File {
    pub location: Location,
    pub blob: Arc<dyn Blob>,
    pub stat: Stat,
    pub slots: [Option<Extent>; 2],
    /// Those in the slots and any whole ones after them, oldest first.
    pub commits: Vec<Extent>,
}

impl File {
    /// A file that has no commits but those in its slots.
    pub fn new(
        location: &Location,
        blob: Arc<dyn Blob>,
        slots: [Option<Extent>; 2],
    ) -> Result<Self> {
        let mut commits: Vec<_> = slots.into_iter().flatten().collect();
        commits.sort_by_key(|commit| commit.offset);
        commits.dedup();
        // The size is taken after the head, so that it covers a commit that lands in between.
        Ok(Self { location: location.clone(), stat: blob.stat()?, blob, slots, commits })
    }

    /// Adds the commits whose slots a crash kept from being written.
    ///
    /// Writes that were never synced land in any order, among the remains of earlier attempts. So a
    /// commit counts only if its seal matches every byte since the commit before it.
    pub fn with_trailing_commits(mut self) -> Result<Self> {
        let Some(mut offset) = self.commits.last().map(Extent::end) else { return Ok(self) };
        let mut seal = Xxh3Default::new();
        while offset < self.stat.size {
            let frame = Frame::parse(&self.blob.read_range(offset, FRAME_BYTES as u64)?, offset);
            let size = frame.map(Frame::record_size);
            let Some(size) = size.filter(|size| *size <= self.stat.size - offset) else { break };
            let bytes = self.blob.read_range(offset, size)?;
            match record::parse(&bytes, offset) {
                Ok((Kind::Commit, extent, payload)) if Commit::has_seal(payload, seal.digest()) => {
                    self.commits.push(extent);
                    seal.reset();
                }
                _ => seal.update(&bytes),
            }
            offset += size;
        }
        Ok(self)
    }

    pub fn commit(&self, extent: Extent) -> Result<Commit> {
        Commit::read(Arc::new(Pages::new(self.blob.clone())), extent, self.stat.size)
    }

    pub fn commit_before(&self, later: Extent) -> Option<Extent> {
        self.commits.iter().copied().rfind(|extent| extent.offset < later.offset)
    }

    /// Whether an unreadable slot may have named a commit that lies, damaged, after the last known.
    pub fn may_hide_a_commit(&self) -> bool {
        self.commits.last().is_none_or(|last| {
            self.slots.contains(&None)
                && self.slots.contains(&Some(*last))
                && last.end() < self.stat.size
        })
    }

    /// The newest commit that opens, and what is wrong with a newer one.
    pub fn newest_commit(&self) -> Result<(Commit, Option<Error>)> {
        let bad_slot = || match self.stat.size < HEAD_BYTES as u64 {
            true => cut_short(),
            false => Error::damaged("the pointer to its newest commit fails its checksum"),
        };
        let newest = *self.commits.last().ok_or_else(bad_slot)?;
        match self.commit(newest) {
            Ok(commit) => Ok((commit, self.may_hide_a_commit().then(bad_slot))),
            Err(error) if error.kind() == ErrorKind::Damaged => match self.commit_before(newest) {
                Some(previous) => Ok((self.commit(previous)?, Some(error))),
                None => Err(error),
            },
            Err(error) => Err(error),
        }
    }
}
