use std::ffi::OsStr;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::disk::SystemDisk;
use super::folder::DiskPath;
use super::{Blob, Storage, Update};
use crate::{Error, ErrorKind, Result};

const COPY_BLOCK_BYTES: usize = 1 << 20;

/// Where one save is: a path, or a name in a [`Storage`].
///
/// Anything that is `AsRef<Path>` converts to it.
#[derive(Clone)]
pub struct Location(Address);

#[derive(Clone)]
enum Address {
    Path(PathBuf),
    Name(Arc<dyn Storage>, String),
}

impl Location {
    /// Names a file in a back end.
    pub fn new(storage: Arc<dyn Storage>, name: impl Into<String>) -> Self {
        Self(Address::Name(storage, name.into()))
    }

    /// What errors call the file.
    pub fn path(&self) -> PathBuf {
        match &self.0 {
            Address::Path(path) => path.clone(),
            Address::Name(storage, name) => storage.path_of(name),
        }
    }

    /// Opens the file for reading, as [`Storage::open`] does.
    pub fn open(&self) -> Result<Arc<dyn Blob>> {
        self.naming(|| match &self.0 {
            Address::Path(path) => DiskPath::new(Arc::new(SystemDisk), path.clone()).open(),
            Address::Name(storage, name) => storage.open(name),
        })
    }

    /// Starts to change the file, as [`Storage::update`] does.
    pub fn update(&self) -> Result<Box<dyn Update>> {
        self.naming(|| match &self.0 {
            Address::Path(path) => DiskPath::new(Arc::new(SystemDisk), path.clone()).update(),
            Address::Name(storage, name) => storage.update(name),
        })
    }

    /// Reads the whole file.
    pub fn read(&self) -> Result<Vec<u8>> {
        self.naming(|| self.open()?.read_all())
    }

    /// Creates or replaces the file, atomically and durably.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        self.naming(|| self.update()?.replace_with(bytes).map(drop))
    }

    /// Deletes the file, if there is one.
    pub fn delete(&self) -> Result<()> {
        self.naming(|| self.update()?.delete())
    }

    /// Creates or replaces `destination` with a copy of this file. It may be in another back end.
    pub fn copy_to(&self, destination: &Location) -> Result<()> {
        let source = self.open()?;
        self.naming(|| source.pin())?;
        let mut update = destination.update()?;
        let mut block = vec![0; COPY_BLOCK_BYTES];
        let mut offset = 0;
        loop {
            let count = self.naming(|| source.read_at(offset, &mut block))?;
            destination.naming(|| update.write(&block[..count]))?;
            if count < block.len() {
                return destination.naming(|| update.commit(&[]).map(drop));
            }
            offset += count as u64;
        }
    }

    /// Copies the file to the first free name of `NAME.original`, `NAME.original-2` and so on.
    pub(crate) fn copy_aside(&self) -> Result<Self> {
        let mut suffix = ".original".to_owned();
        let mut number = 1;
        loop {
            number += 1;
            let copy = Self(match &self.0 {
                Address::Path(path) => {
                    Address::Path([path.as_os_str(), suffix.as_ref()].join(OsStr::new("")).into())
                }
                Address::Name(storage, name) => {
                    Address::Name(Arc::clone(storage), name.clone() + &suffix)
                }
            });
            match copy.open() {
                Ok(_) => suffix = format!(".original-{number}"),
                Err(error) if error.kind() == ErrorKind::NotFound => {
                    return self.copy_to(&copy).map(|()| copy);
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// Runs `work`, and names this file in its error.
    pub(crate) fn naming<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        work().map_err(|error| error.in_file(self.path()))
    }
}

impl<P: AsRef<Path>> From<P> for Location {
    fn from(path: P) -> Self {
        Self(Address::Path(path.as_ref().to_owned()))
    }
}

impl From<&Location> for Location {
    fn from(location: &Location) -> Self {
        location.clone()
    }
}

impl fmt::Debug for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Location").field(&self.path()).finish()
    }
}

impl dyn Blob + '_ {
    /// Reads the whole file.
    pub fn read_all(&self) -> Result<Vec<u8>> {
        self.read_range(0, self.stat()?.size)
    }

    /// Reads `length` bytes from `offset`, or as many as there are.
    pub(crate) fn read_range(&self, offset: u64, length: u64) -> Result<Vec<u8>> {
        let too_large = || Error::new(ErrorKind::Limit, format!("no memory for {length} bytes"));
        let length = usize::try_from(length).map_err(|_| too_large())?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length).map_err(|_| too_large())?;
        bytes.resize(length, 0);
        let count = self.read_at(offset, &mut bytes)?;
        bytes.truncate(count);
        Ok(bytes)
    }
}

impl dyn Update + '_ {
    /// Finishes the update with `bytes` as the whole new file.
    pub fn replace_with(mut self: Box<Self>, bytes: &[u8]) -> Result<Arc<dyn Blob>> {
        self.write(bytes)?;
        self.commit(&[])
    }
}
