//! The operating system's own disk.

use std::fs::{self, File, Metadata, OpenOptions, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use same_file::Handle;

use super::{Access, Disk, DiskFile, Flush, Platform};
use crate::storage::{Listed, Stamp, Stat};

pub(in crate::storage) struct SystemDisk;

struct SystemFile(File);

impl Disk for SystemDisk {
    fn platform(&self) -> Platform {
        cfg_select! {
            windows => Platform::Windows,
            target_vendor = "apple" => Platform::Apple,
            _ => Platform::Other,
        }
    }

    fn open(&self, path: &Path, access: Access) -> io::Result<Box<dyn DiskFile>> {
        // Opening a pipe would block, and renaming over a device would destroy it.
        if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "it is not a regular file"));
        }
        let mut options = OpenOptions::new();
        options.read(true).write(access != Access::Read).create(access == Access::Create);
        Ok(Box::new(SystemFile(options.open(path)?)))
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        fs::canonicalize(path)
    }

    fn inherit_permissions(&self, from: &Path, to: &Path) -> io::Result<()> {
        let permissions = fs::metadata(from)?.permissions();
        if permissions.readonly() {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only"));
        }
        // File systems without permissions refuse even a change to the same ones.
        if fs::metadata(to)?.permissions() == permissions {
            return Ok(());
        }
        fs::set_permissions(to, permissions)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        fs::rename(from, to)
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        fs::remove_file(path)
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        fs::create_dir(path)
    }

    fn sync_folder(&self, path: &Path, flush: Flush) -> io::Result<()> {
        let mut options = OpenOptions::new();
        cfg_select! {
            windows => {
                use std::os::windows::fs::OpenOptionsExt;
                const FILE_FLAG_BACKUP_SEMANTICS: u32 = 0x0200_0000;
                options.write(true).custom_flags(FILE_FLAG_BACKUP_SEMANTICS);
            }
            _ => { options.read(true); }
        }
        sync(&options.open(path)?, flush, File::sync_all)
    }

    fn list(&self, path: &Path) -> io::Result<Vec<Listed>> {
        let mut files = Vec::new();
        for entry in fs::read_dir(path)? {
            let entry = entry?;
            let Ok(name) = entry.file_name().into_string() else { continue };
            let is_link = entry.file_type().is_ok_and(|kind| kind.is_symlink());
            match if is_link { fs::metadata(entry.path()) } else { entry.metadata() } {
                Ok(metadata) if metadata.is_file() => {
                    files.push(Listed { name, stat: stat_of(&metadata) });
                }
                Err(error) if !is_link && error.kind() != io::ErrorKind::NotFound => {
                    return Err(error);
                }
                _ => {}
            }
        }
        Ok(files)
    }

    fn sleep(&self, duration: Duration) {
        std::thread::sleep(duration);
    }
}

impl DiskFile for SystemFile {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        cfg_select! {
            unix => std::os::unix::fs::FileExt::read_at(&self.0, buffer, offset),
            windows => std::os::windows::fs::FileExt::seek_read(&self.0, buffer, offset),
            _ => io::Read::read(&mut self.positioned_at(offset)?, buffer),
        }
    }

    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        io::Write::write_all(&mut self.positioned_at(offset)?, bytes)
    }

    fn stat(&self) -> io::Result<Stat> {
        Ok(stat_of(&self.0.metadata()?))
    }

    fn may_change(&self) -> io::Result<bool> {
        let metadata = self.0.metadata()?;
        let names: u64 = cfg_select! {
            unix => std::os::unix::fs::MetadataExt::nlink(&metadata),
            _ => 1,
        };
        Ok(names == 1 && !metadata.permissions().readonly())
    }

    fn truncate(&self, size: u64) -> io::Result<()> {
        self.0.set_len(size)
    }

    fn sync(&self, flush: Flush) -> io::Result<()> {
        sync(&self.0, flush, File::sync_data)
    }

    fn try_lock(&self) -> io::Result<bool> {
        match self.0.try_lock() {
            Ok(()) => Ok(true),
            Err(TryLockError::WouldBlock) => Ok(false),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    fn unlock(&self) -> io::Result<()> {
        self.0.unlock()
    }

    fn is_at(&self, path: &Path) -> io::Result<bool> {
        Ok(fs::symlink_metadata(path)?.is_file()
            && Handle::from_path(path)? == Handle::from_file(self.0.try_clone()?)?)
    }
}

impl SystemFile {
    /// A handle that writes has one user until its commit, so the position stays put.
    fn positioned_at(&self, offset: u64) -> io::Result<&File> {
        io::Seek::seek(&mut &self.0, io::SeekFrom::Start(offset))?;
        Ok(&self.0)
    }
}

fn sync(file: &File, flush: Flush, full: fn(&File) -> io::Result<()>) -> io::Result<()> {
    match flush {
        Flush::Full => full(file),
        Flush::Plain => cfg_select! {
            target_vendor = "apple" => Ok(rustix::fs::fsync(file)?),
            _ => full(file),
        },
    }
}

fn stat_of(metadata: &Metadata) -> Stat {
    let modified = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    // Two saves may fall within one tick of the file system's clock, but not into one inode.
    let inode: u64 = cfg_select! {
        unix => std::os::unix::fs::MetadataExt::ino(metadata),
        _ => 0,
    };
    let token = [metadata.len(), modified.unwrap_or_default().as_nanos() as u64, inode];
    Stat { size: metadata.len(), stamp: Stamp::of(token.map(u64::to_le_bytes).as_flattened()) }
}
