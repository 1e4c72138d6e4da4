//! The order of writes and syncs that makes a change to a file atomic and durable.

use std::sync::Arc;

use super::path::{DiskPath, OpenFile, if_found};
use super::staging::Staging;
use crate::storage::disk::Access;
use crate::storage::{Blob, Update};
use crate::{ErrorKind, Result};

pub(super) struct FolderUpdate {
    /// The path as given, which may be a link.
    name: DiskPath,
    target: DiskPath,
    current: Option<Arc<OpenFile>>,
    // Declared before `staging`, so that it is rolled back while the lock is still held.
    appending: Option<Appending>,
    /// An error if the disk is too full even for an empty file, when deleting must still work.
    staging: Result<Staging>,
    end: u64,
}

/// Bytes being added to the save itself. Dropping it takes them away again.
struct Appending {
    open: Arc<OpenFile>,
    roll_back_to: Option<u64>,
    name_is_durable: bool,
}

impl FolderUpdate {
    pub fn start(name: &DiskPath) -> Result<Self> {
        let target = match name.resolved()? {
            Some(target) => target,
            None => {
                name.parent().map_or(Ok(()), |folder| folder.create_folders())?;
                name.clone()
            }
        };
        let staging = match Staging::lock(&target) {
            Err(error) if error.kind() != ErrorKind::Full => return Err(error),
            other => other,
        };
        let current = if_found(target.open_file(Access::Read))?.map(Arc::new);
        Ok(Self { name: name.clone(), target, current, appending: None, staging, end: 0 })
    }

    fn staging(&self) -> Result<&OpenFile> {
        Ok(&self.staging.as_ref().map_err(Clone::clone)?.open)
    }

    /// Comes before the first byte, so that a private save is never readable by others.
    fn inherit_permissions(&self) -> Result<()> {
        let staging = &self.staging()?.at.path;
        if self.current.is_some() {
            if_found(self.target.patiently(|disk, path| disk.inherit_permissions(path, staging)))?;
        }
        Ok(())
    }

    fn commit_replacement(self, head: &[u8]) -> Result<Arc<dyn Blob>> {
        if self.end == 0 {
            self.inherit_permissions()?;
        }
        let staging = self.staging?;
        staging.open.file.write_at(0, head)?;
        staging.open.sync()?;
        let replacement = staging.rename_to(&self.target)?;
        self.target.sync_name()?;
        Ok(replacement)
    }
}

impl Appending {
    fn commit(mut self, head: &[u8]) -> Result<Arc<dyn Blob>> {
        // Whoever renamed this file into place may have died before syncing the name.
        if !self.name_is_durable {
            self.open.at.sync_name()?;
        }
        // The old head must be durable before the new one can tear. If a sync has failed since it
        // was written, only writing it again makes the next sync cover it.
        let old_head = (&*self.open as &dyn Blob).read_range(0, head.len() as u64)?;
        self.open.file.write_at(0, &old_head)?;
        self.open.sync()?;
        self.roll_back_to = None;
        self.open.file.write_at(0, head)?;
        Ok(self.open.clone())
    }
}

impl Drop for Appending {
    fn drop(&mut self) {
        if let Some(length) = self.roll_back_to {
            // If this fails, the file is as a crash would have left it.
            let _ = cut_to(&self.open, length);
        }
    }
}

fn cut_to(open: &OpenFile, length: u64) -> std::io::Result<()> {
    if open.file.stat()?.size > length { open.file.truncate(length) } else { Ok(()) }
}

impl Update for FolderUpdate {
    fn current(&self) -> Option<Arc<dyn Blob>> {
        self.current.clone().map(|open| open as _)
    }

    fn keep(&mut self, length: u64, is_own: bool) -> Result<bool> {
        self.staging()?;
        let Some(current) = &self.current else { return Ok(false) };
        // A second name is likely a backup, which must not grow along with the save.
        if !current.file.may_change()? {
            return Ok(false);
        }
        let Some(open) = if_found(self.target.open_file(Access::Write))? else { return Ok(false) };
        // A program that knows nothing of the lock, such as a cloud client, may have swapped it.
        if open.stat()? != current.stat()? {
            return Ok(false);
        }
        cut_to(&open, length)?;
        let (open, roll_back_to) = (Arc::new(open), Some(length));
        self.appending = Some(Appending { open, roll_back_to, name_is_durable: is_own });
        self.end = length;
        Ok(true)
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        let open = match &self.appending {
            Some(appending) => &appending.open,
            None if self.end == 0 => self.inherit_permissions().and(self.staging())?,
            None => self.staging()?,
        };
        open.file.write_at(self.end, bytes)?;
        self.end += bytes.len() as u64;
        Ok(())
    }

    fn commit(mut self: Box<Self>, head: &[u8]) -> Result<Arc<dyn Blob>> {
        match self.appending.take() {
            Some(appending) => appending.commit(head),
            None => self.commit_replacement(head),
        }
    }

    fn delete(self: Box<Self>) -> Result<()> {
        if_found(self.name.patiently(|disk, path| disk.remove(path)))?;
        Ok(self.name.sync_name()?)
    }
}
