//! The back end for a folder of files.

mod path;
mod staging;
mod update;

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::backend::{bad_name, check_name};
use super::disk::{Disk, SystemDisk};
use super::{Blob, Listed, Storage, Update};
use crate::{Error, Result};
pub(super) use path::DiskPath;
use path::if_found;
use staging::Staging;

/// Files in a folder, which is created by the first write.
///
/// Updates are atomic and durable, and exclude one another across processes. One that cannot get
/// its turn within about two seconds fails with `Busy`.
#[derive(Clone)]
pub struct Folder(DiskPath);

impl Folder {
    /// Uses a folder of the operating system's.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self::on(Arc::new(SystemDisk), path)
    }

    /// Uses a folder on another file system.
    pub fn on(disk: Arc<dyn Disk>, path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self(DiskPath::new(disk, if path.as_os_str().is_empty() { ".".into() } else { path }))
    }

    fn file(&self, name: &str) -> Result<DiskPath> {
        check_name(name)?;
        // On Windows, `C:name` would leave the folder.
        let plain = matches!(Path::new(name).components().next(), Some(Component::Normal(_)));
        if !plain || Staging::is_name(name) {
            return Err(bad_name(name));
        }
        Ok(self.0.at(self.path_of(name)))
    }

    fn all_files(&self) -> Result<Vec<Listed>> {
        let files = if_found(self.0.patiently(|disk, path| disk.list(path)));
        Ok(files.map_err(|error| Error::from(error).in_file(&self.0.path))?.unwrap_or_default())
    }
}

impl Storage for Folder {
    fn open(&self, name: &str) -> Result<Arc<dyn Blob>> {
        self.file(name)?.open()
    }

    fn update(&self, name: &str) -> Result<Box<dyn Update>> {
        self.file(name)?.update()
    }

    fn list(&self) -> Result<Vec<Listed>> {
        let mut files = self.all_files()?;
        files.retain(|file| !Staging::is_name(&file.name));
        files.sort_unstable_by(|left, right| left.name.cmp(&right.name));
        Ok(files)
    }

    fn tidy(&self) -> Result<()> {
        for file in self.all_files()?.iter().filter(|file| Staging::is_name(&file.name)) {
            let path = self.0.at(self.path_of(&file.name));
            // Whoever gets the lock removes the file on letting go.
            Staging::try_lock(&path).map_err(|error| Error::from(error).in_file(&path.path))?;
        }
        Ok(())
    }

    fn path_of(&self, name: &str) -> PathBuf {
        self.0.path.join(name)
    }
}
