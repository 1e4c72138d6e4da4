//! Calls on one path of a disk, with the retries and fallbacks that each platform needs.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use super::update::FolderUpdate;
use crate::Result;
use crate::storage::backend::read_slice_at;
use crate::storage::disk::{Access, Disk, DiskFile, Flush, Platform};
use crate::storage::{Blob, Stat, Update};

/// Windows: access denied, sharing violation, lock violation.
const PASSING_ON_WINDOWS: [i32; 3] = [5, 32, 33];
/// Apple: `EINVAL`, `ENOTTY`, `ENOTSUP`, `EOPNOTSUPP`.
const FULL_SYNC_REFUSED_ON_APPLE: [i32; 4] = [22, 25, 45, 102];
/// Windows: invalid function, access denied, not supported.
const FOLDER_SYNC_REFUSED_ON_WINDOWS: [i32; 3] = [1, 5, 50];

/// Up to this size, reading a file whole costs less than the syncs of saving it.
const LARGEST_HELD_IN_MEMORY: u64 = 2 << 20;

#[derive(Clone)]
pub(in crate::storage) struct DiskPath {
    pub disk: Arc<dyn Disk>,
    pub path: PathBuf,
}

/// An open file. The handle keeps it through a rename or a deletion.
pub(super) struct OpenFile {
    pub file: Arc<dyn DiskFile>,
    pub at: DiskPath,
    /// Only a copy keeps it when another program writes over it in place, as `cp` does.
    copy: OnceLock<Vec<u8>>,
}

/// The waits between tries, which add up to about two seconds.
pub(super) fn pauses() -> impl Iterator<Item = Duration> {
    (1..=63).map(Duration::from_millis)
}

pub(super) fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

impl DiskPath {
    pub fn new(disk: Arc<dyn Disk>, path: PathBuf) -> Self {
        Self { disk, path }
    }

    pub fn open(&self) -> Result<Arc<dyn Blob>> {
        Ok(Arc::new(self.open_file(Access::Read)?))
    }

    pub fn update(&self) -> Result<Box<dyn Update>> {
        Ok(Box::new(FolderUpdate::start(self)?))
    }

    /// Another path on the same disk.
    pub(super) fn at(&self, path: impl Into<PathBuf>) -> Self {
        Self::new(self.disk.clone(), path.into())
    }

    pub(super) fn parent(&self) -> Option<Self> {
        let parent = self.path.parent().filter(|_| self.path != Path::new("."))?;
        Some(self.at(if parent.as_os_str().is_empty() { Path::new(".") } else { parent }))
    }

    pub(super) fn open_file(&self, access: Access) -> io::Result<OpenFile> {
        let file = self.patiently(|disk, path| disk.open(path, access))?;
        Ok(OpenFile { file: file.into(), at: self.clone(), copy: OnceLock::new() })
    }

    /// The path without links, if anything is there.
    pub(super) fn resolved(&self) -> io::Result<Option<Self>> {
        Ok(if_found(self.patiently(|disk, path| disk.resolve(path)))?.map(|path| self.at(path)))
    }

    /// Repeats a call while Windows says that another program has the file.
    pub(super) fn patiently<T>(
        &self,
        mut call: impl FnMut(&dyn Disk, &Path) -> io::Result<T>,
    ) -> io::Result<T> {
        for pause in pauses() {
            match call(&*self.disk, &self.path) {
                Err(error) if self.is_among(&error, Platform::Windows, &PASSING_ON_WINDOWS) => {
                    self.disk.sleep(pause);
                }
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                done => return done,
            }
        }
        call(&*self.disk, &self.path)
    }

    /// Makes this file's or folder's name durable, where the file system has a way to.
    pub(super) fn sync_name(&self) -> io::Result<()> {
        use io::ErrorKind::{InvalidInput, PermissionDenied, ReadOnlyFilesystem, Unsupported};
        let Some(folder) = self.parent() else { return Ok(()) };
        self.sync(|flush| self.disk.sync_folder(&folder.path, flush)).or_else(|error| {
            let refusals = [InvalidInput, PermissionDenied, ReadOnlyFilesystem, Unsupported];
            let refused = self.is_among(&error, Platform::Windows, &FOLDER_SYNC_REFUSED_ON_WINDOWS)
                || refusals.contains(&error.kind());
            if refused { Ok(()) } else { Err(error) }
        })
    }

    /// Makes sure that this folder exists, durably.
    ///
    /// Each level is synced before the next is made. So only the deepest one that exists can have
    /// been left unsynced by an earlier attempt, and it is synced again.
    pub(super) fn create_folders(&self) -> io::Result<()> {
        if self.resolved()?.is_none() {
            self.parent().map_or(Ok(()), |parent| parent.create_folders())?;
            match self.disk.create_folder(&self.path) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                other => other?,
            }
        }
        self.sync_name()
    }

    /// A failed sync is never repeated: the system may have dropped the data, and report success.
    fn sync(&self, call: impl Fn(Flush) -> io::Result<()>) -> io::Result<()> {
        match call(Flush::Full) {
            Err(error) if self.is_among(&error, Platform::Apple, &FULL_SYNC_REFUSED_ON_APPLE) => {
                call(Flush::Plain)
            }
            other => other,
        }
    }

    fn is_among(&self, error: &io::Error, platform: Platform, codes: &[i32]) -> bool {
        self.disk.platform() == platform
            && error.raw_os_error().is_some_and(|code| codes.contains(&code))
    }
}

impl OpenFile {
    pub fn sync(&self) -> io::Result<()> {
        self.at.sync(|flush| self.file.sync(flush))
    }
}

impl Blob for OpenFile {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<usize> {
        if let Some(copy) = self.copy.get() {
            return read_slice_at(copy, offset, buffer);
        }
        let mut filled = 0;
        while filled < buffer.len() {
            let (offset, rest) = (offset + filled as u64, &mut buffer[filled..]);
            match self.at.patiently(|_, _| self.file.read_at(offset, rest))? {
                0 => break,
                count => filled += count,
            }
        }
        Ok(filled)
    }

    fn stat(&self) -> Result<Stat> {
        Ok(self.file.stat()?)
    }

    fn pin(&self) -> Result<()> {
        if self.copy.get().is_none() && self.stat()?.size <= LARGEST_HELD_IN_MEMORY {
            let bytes = (self as &dyn Blob).read_all()?;
            self.copy.get_or_init(|| bytes);
        }
        Ok(())
    }
}
