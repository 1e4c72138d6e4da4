//! What a back end implements.

use std::path::PathBuf;
use std::pin::Pin;
use std::sync::Arc;

use xxhash_rust::xxh3::xxh3_64;

use crate::{Error, ErrorKind, Result};

/// A flat set of named files, each of which changes atomically.
///
/// [`check_conformance`](super::check_conformance) tests an implementation against these rules.
pub trait Storage: Send + Sync {
    /// Opens a file for reading, or fails with `NotFound`.
    fn open(&self, name: &str) -> Result<Arc<dyn Blob>>;

    /// Starts to create, change or delete a file.
    ///
    /// Of two overlapping updates of one name, at most one takes effect: either this call fails
    /// with `Busy`, or the later one to finish fails with `Conflict`.
    fn update(&self, name: &str) -> Result<Box<dyn Update>>;

    /// Lists every file, sorted by name, without reading any.
    fn list(&self) -> Result<Vec<Listed>>;

    /// The size of the largest file that can be written now, if the capacity is fixed.
    fn room(&self) -> Result<Option<u64>> {
        Ok(None)
    }

    /// Frees what killed writers left behind. It is safe beside an update in progress.
    fn tidy(&self) -> Result<()> {
        Ok(())
    }

    /// Completes once every update finished so far is durable, or with the reason why one is not.
    ///
    /// Only a back end that may not block, such as a browser's, has anything to wait for.
    fn settled(&self) -> Pin<Box<dyn Future<Output = Result<()>> + Send>> {
        Box::pin(std::future::ready(Ok(())))
    }

    /// What errors call the file.
    fn path_of(&self, name: &str) -> PathBuf {
        name.into()
    }
}

/// An open file. It never shows the bytes of a file that replaced it.
pub trait Blob: Send + Sync {
    /// Reads from `offset` and returns the count, which is short only where the file ends.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<usize>;

    /// The size and stamp, as [`Storage::list`] gives them.
    fn stat(&self) -> Result<Stat>;

    /// Keeps the bytes readable even if the file is deleted or replaced.
    ///
    /// It also precedes reading most of the file, so a remote back end downloads it here.
    fn pin(&self) -> Result<()> {
        Ok(())
    }
}

/// A change to one file. Dropping it leaves the file as it was.
pub trait Update: Send {
    /// The file as it was when the update started, if there was one.
    fn current(&self) -> Option<Arc<dyn Blob>>;

    /// Asks, before any write, to continue after the first `length` bytes of the current file.
    ///
    /// A back end that cannot append answers `false`, and the new file starts empty. `is_own` says
    /// that the file is just as a successful commit of this process left it, and so is durable.
    fn keep(&mut self, length: u64, is_own: bool) -> Result<bool> {
        let _ = (length, is_own);
        Ok(false)
    }

    /// Adds bytes at the end.
    fn write(&mut self, bytes: &[u8]) -> Result<()>;

    /// Overwrites the start of the file with `head`, makes the file durable, and returns it pinned.
    ///
    /// A new file replaces the old one atomically. After [`keep`](Self::keep), a crash may leave
    /// anything beyond the kept bytes. The head then changes only once all else is durable, and
    /// need not be durable itself until the next commit.
    fn commit(self: Box<Self>, head: &[u8]) -> Result<Arc<dyn Blob>>;

    /// Deletes the file, if there is one.
    fn delete(self: Box<Self>) -> Result<()>;
}

/// One file of a [`Storage::list`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    /// The name to open it by.
    pub name: String,
    /// Its size and stamp.
    pub stat: Stat,
}

/// What is known of a file without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stat {
    /// The length in bytes.
    pub size: u64,
    /// Differs after the file has been written to or replaced.
    pub stamp: Stamp,
}

/// A token that changes whenever a file does. It has no order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stamp(pub u64);

impl Stamp {
    /// Condenses a back end's own token, such as an entity tag.
    pub fn of(token: &[u8]) -> Self {
        Self(xxh3_64(token))
    }
}

/// Refuses a name that some back end would take for a path.
pub(crate) fn check_name(name: &str) -> Result<()> {
    if matches!(name, "" | "." | "..") || name.contains(['/', '\\', '\0']) {
        return Err(bad_name(name));
    }
    Ok(())
}

pub(super) fn bad_name(name: &str) -> Error {
    Error::new(ErrorKind::Misuse, format!("`{name}` is not a plain file name"))
}

pub(crate) fn no_such_file() -> Error {
    Error::new(ErrorKind::NotFound, "there is no such file")
}

pub(super) fn changed_by_another() -> Error {
    Error::new(ErrorKind::Conflict, "another writer changed the file")
}

/// [`Blob::read_at`] for a file that is in memory.
pub(crate) fn read_slice_at(file: &[u8], offset: u64, buffer: &mut [u8]) -> Result<usize> {
    let rest = usize::try_from(offset).ok().and_then(|offset| file.get(offset..));
    Ok(std::io::Read::read(&mut rest.unwrap_or_default(), buffer)?)
}

/// What [`Update::commit`] does with the head, for a file that is in memory.
pub(super) fn overwrite_start(file: &mut [u8], head: &[u8]) {
    file.iter_mut().zip(head).for_each(|(byte, new)| *byte = *new);
}
