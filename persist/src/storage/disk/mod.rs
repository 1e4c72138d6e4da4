//! The file system calls that a [`Folder`](super::Folder) is built on.
//!
//! Implement [`Disk`] to run the folder's locking and crash safety on another file system: a
//! console's, or a simulated one.

mod system;

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Stat;
pub(super) use system::SystemDisk;

/// A file system. Each method is one call, with no retry and no implied sync.
pub trait Disk: Send + Sync {
    /// Whose error codes this disk gives.
    fn platform(&self) -> Platform;

    /// Opens a regular file.
    fn open(&self, path: &Path, access: Access) -> io::Result<Box<dyn DiskFile>>;

    /// Follows every link on the way to an existing file or folder.
    fn resolve(&self, path: &Path) -> io::Result<PathBuf>;

    /// Gives `to` the permissions of `from`. It fails if `from` is read-only.
    fn inherit_permissions(&self, from: &Path, to: &Path) -> io::Result<()>;

    /// Renames a file atomically, replacing any at `to`.
    fn rename(&self, from: &Path, to: &Path) -> io::Result<()>;

    /// Removes a file.
    fn remove(&self, path: &Path) -> io::Result<()>;

    /// Creates a folder inside an existing one.
    fn create_folder(&self, path: &Path) -> io::Result<()>;

    /// Makes the names in a folder durable.
    fn sync_folder(&self, path: &Path, flush: Flush) -> io::Result<()>;

    /// The regular files in a folder, in any order.
    fn list(&self, path: &Path) -> io::Result<Vec<super::Listed>>;

    /// Waits before a retry.
    fn sleep(&self, duration: Duration);
}

/// An open file of a [`Disk`]. Dropping it releases its lock.
pub trait DiskFile: Send + Sync {
    /// Reads some bytes from `offset`; none means the end.
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;

    /// Writes all of `bytes` at `offset`.
    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()>;

    /// The size and stamp.
    fn stat(&self) -> io::Result<Stat>;

    /// Whether it may be changed in place: it is not marked read-only, and has no second name.
    fn may_change(&self) -> io::Result<bool>;

    /// Cuts the file to `size` bytes.
    fn truncate(&self, size: u64) -> io::Result<()>;

    /// Makes the bytes and the size durable.
    fn sync(&self, flush: Flush) -> io::Result<()>;

    /// Takes the file's exclusive lock; `false` if another handle has it.
    fn try_lock(&self) -> io::Result<bool>;

    /// Releases the lock.
    fn unlock(&self) -> io::Result<()>;

    /// Whether `path` names this very file, and not through a link.
    fn is_at(&self, path: &Path) -> io::Result<bool>;
}

/// The systems whose failures need different handling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Platform {
    /// Scanners and indexers make calls fail for a moment.
    Windows,
    /// Network mounts refuse a [`Flush::Full`].
    Apple,
    /// Linux, and the rest.
    Other,
}

/// What a file is opened for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Reading an existing file.
    Read,
    /// Reading and writing an existing file.
    Write,
    /// Reading and writing a file that is created if it is missing, and not emptied.
    Create,
}

/// How far a sync pushes the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flush {
    /// Through the drive's cache: `F_FULLFSYNC` on Apple's systems, the ordinary sync elsewhere.
    Full,
    /// A plain `fsync`, for Apple's file systems that refuse the other.
    Plain,
}
