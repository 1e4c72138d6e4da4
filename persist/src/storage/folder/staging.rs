//! The temporary file beside a save, which is also that save's lock.
//!
//! The system releases a dead process's lock, so none is ever stale, and the next writer removes
//! the dead one's file. Only the holder renames or removes it. A waiter may therefore get the lock
//! of a file that has since moved, so it checks that the name still leads to its file.

use std::io;
use std::sync::Arc;

use super::path::{DiskPath, OpenFile, if_found, pauses};
use crate::storage::disk::Access;
use crate::{Error, ErrorKind, Result};

const SUFFIX: &str = ".persist-tmp";
/// File systems allow 255 bytes. Saves that agree in this many merely share a lock.
const LONGEST_STEM: usize = 200;

/// A locked temporary file. Dropping it removes the file.
pub(super) struct Staging {
    pub open: Arc<OpenFile>,
    renamed: bool,
}

impl Staging {
    pub fn is_name(name: &str) -> bool {
        name.starts_with('.') && name.ends_with(SUFFIX)
    }

    /// Waits for the turn to write `target`. The file is empty.
    pub fn lock(target: &DiskPath) -> Result<Self> {
        let Some(name) = target.path.file_name().map(|name| name.to_string_lossy()) else {
            return Err(Error::new(ErrorKind::Misuse, "the path names no file"));
        };
        let stem = &name[..name.floor_char_boundary(LONGEST_STEM)];
        let path = target.at(target.path.with_file_name(format!(".{stem}{SUFFIX}")));
        for pause in pauses() {
            match Self::try_lock(&path)? {
                Some(staging) if staging.open.file.stat()?.size == 0 => return Ok(staging),
                // After a rename torn by a power cut, it may even be a second name for the save.
                Some(left_over) => drop(left_over),
                None => path.disk.sleep(pause),
            }
        }
        Err(Error::new(ErrorKind::Busy, "another writer is saving to this file"))
    }

    pub fn try_lock(path: &DiskPath) -> io::Result<Option<Self>> {
        let open = Arc::new(path.open_file(Access::Create)?);
        let held = open.file.try_lock()?
            && if_found(path.patiently(|_, path| open.file.is_at(path)))? == Some(true);
        Ok(held.then(|| Self { open, renamed: false }))
    }

    /// Puts this file in the place of `target`, and so ends the turn.
    pub fn rename_to(mut self, target: &DiskPath) -> io::Result<Arc<OpenFile>> {
        self.open.at.patiently(|disk, path| disk.rename(path, &target.path))?;
        self.renamed = true;
        // The handle lives on as the pin, and on Windows its lock would keep readers out.
        self.open.file.unlock()?;
        Ok(self.open.clone())
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        if !self.renamed {
            // If this fails, the next writer or `tidy` removes it.
            let _ = self.open.at.patiently(|disk, path| disk.remove(path));
        }
    }
}
