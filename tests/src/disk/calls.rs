//! The file system calls of the simulated disk.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::MutexGuard;
use std::time::Duration;

use persist::storage::disk::{Access, Disk, DiskFile, Flush, Platform};
use persist::storage::{Listed, Stat};

use super::medium::Change;
use super::{Call, Machine, SimulatedDisk};

const WINDOWS_LOCK_VIOLATION: i32 = 33;

struct Handle {
    disk: SimulatedDisk,
    file: usize,
    number: u64,
}

impl SimulatedDisk {
    fn admitted(&self, call: Call) -> io::Result<MutexGuard<'_, Machine>> {
        let mut machine = self.machine();
        machine.admit(call)?;
        Ok(machine)
    }
}

impl Disk for SimulatedDisk {
    fn platform(&self) -> Platform {
        self.machine().platform
    }

    fn open(&self, path: &Path, access: Access) -> io::Result<Box<dyn DiskFile>> {
        let creates = access == Access::Create;
        let mut machine = self.admitted(if creates { Call::Create } else { Call::Open })?;
        if creates && machine.medium.find(path).is_err() {
            let file = machine.medium.new_file();
            machine.medium.rename(None, Some((path, Some(file))))?;
        }
        let file = machine.file_at(path)?;
        machine.handles += 1;
        Ok(Box::new(Handle { disk: self.clone(), file, number: machine.handles }))
    }

    fn resolve(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(self.admitted(Call::Inspect)?.medium.find(path)?.0)
    }

    fn inherit_permissions(&self, from: &Path, to: &Path) -> io::Result<()> {
        let machine = self.admitted(Call::Inspect)?;
        machine.file_at(from).and(machine.file_at(to)).map(drop)
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        let mut machine = self.admitted(Call::Rename)?;
        let file = machine.file_at(from)?;
        machine.medium.rename(Some(from), Some((to, Some(file))))
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.admitted(Call::Remove)?.medium.rename(Some(path), None)
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        let mut machine = self.admitted(Call::CreateFolder)?;
        if machine.medium.find(path).is_ok() {
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        machine.medium.rename(None, Some((path, None)))
    }

    fn sync_folder(&self, path: &Path, flush: Flush) -> io::Result<()> {
        let mut machine = self.machine();
        if machine.admit(Call::SyncFolder(flush))? {
            let (folder, _) = machine.medium.find(path)?;
            machine.sync(|medium| medium.sync_folder(&folder));
        }
        Ok(())
    }

    fn list(&self, path: &Path) -> io::Result<Vec<Listed>> {
        let medium = &self.admitted(Call::Inspect)?.medium;
        let (folder, _) = medium.find(path)?;
        let listed = medium.files_in(&folder).filter_map(|(path, file)| {
            Some(Listed { name: path.file_name()?.to_str()?.into(), stat: medium.stat(file) })
        });
        Ok(listed.collect())
    }

    fn sleep(&self, duration: Duration) {
        self.machine().slept += duration;
        std::thread::yield_now();
    }
}

impl Handle {
    fn is_locked_by_another(&self, machine: &Machine) -> bool {
        machine.locks.get(&self.file).is_some_and(|holder| *holder != self.number)
    }

    fn release(&self, machine: &mut Machine) {
        machine.locks.retain(|_, holder| *holder != self.number);
    }
}

impl DiskFile for Handle {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let mut machine = self.disk.admitted(Call::Read)?;
        if machine.platform == Platform::Windows && self.is_locked_by_another(&machine) {
            return Err(io::Error::from_raw_os_error(WINDOWS_LOCK_VIOLATION));
        }
        let mut rest = machine.medium.bytes(self.file).get(offset as usize..).unwrap_or_default();
        let count = rest.read(buffer)?;
        machine.bytes_read += count as u64;
        Ok(count)
    }

    fn write_at(&self, offset: u64, bytes: &[u8]) -> io::Result<()> {
        let (mut machine, offset) = (self.disk.machine(), offset as usize);
        let room = machine.capacity.map_or(usize::MAX, |capacity| {
            let free = capacity.saturating_sub(machine.medium.used_bytes());
            (machine.medium.bytes(self.file).len() + free).saturating_sub(offset)
        });
        let (count, result) = match machine.admit(Call::Write) {
            Err(error) => (room.min(bytes.len() / 2), Err(error)),
            Ok(_) if room < bytes.len() => (room, Err(io::ErrorKind::StorageFull.into())),
            Ok(_) => (bytes.len(), Ok(())),
        };
        if count > 0 {
            let write = Change::Write(offset, bytes[..count].into());
            machine.medium.change_file(self.file, write);
        }
        result
    }

    fn stat(&self) -> io::Result<Stat> {
        Ok(self.disk.admitted(Call::Inspect)?.medium.stat(self.file))
    }

    fn may_change(&self) -> io::Result<bool> {
        self.disk.admitted(Call::Inspect).map(|_| true)
    }

    fn truncate(&self, size: u64) -> io::Result<()> {
        let mut machine = self.disk.admitted(Call::Truncate)?;
        machine.medium.change_file(self.file, Change::Truncate(size as usize));
        Ok(())
    }

    fn sync(&self, flush: Flush) -> io::Result<()> {
        let mut machine = self.disk.machine();
        let admitted = machine.admit(Call::Sync(flush));
        // An error with a code is a platform's refusal to try, which loses nothing.
        let tried = admitted.as_ref().map_or_else(|error| error.raw_os_error().is_none(), |go| *go);
        if tried {
            machine.sync(|medium| medium.sync_file(self.file, admitted.is_ok()));
        }
        admitted.map(drop)
    }

    fn try_lock(&self) -> io::Result<bool> {
        let mut machine = self.disk.admitted(Call::Lock)?;
        Ok(*machine.locks.entry(self.file).or_insert(self.number) == self.number)
    }

    fn unlock(&self) -> io::Result<()> {
        self.release(&mut *self.disk.admitted(Call::Lock)?);
        Ok(())
    }

    fn is_at(&self, path: &Path) -> io::Result<bool> {
        Ok(self.disk.admitted(Call::Inspect)?.file_at(path)? == self.file)
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        self.release(&mut self.disk.machine());
    }
}
