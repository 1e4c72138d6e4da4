//! Temporary files for unsaved chunks. They have no names, so not even a crash leaves one behind.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, Weak};

use crate::storage::lock;
use crate::{Error, Result};

/// Files are only appended to, and each goes when its last chunk does. This bounds what one
/// long-lived chunk can hold on to.
const FILE_BYTES: u64 = 64 << 20;

#[derive(Clone, Default)]
pub struct SpillFiles {
    current: Weak<Mutex<File>>,
}

pub struct Spilled {
    file: Arc<Mutex<File>>,
    offset: u64,
    length: usize,
}

impl SpillFiles {
    pub fn write(&mut self, bytes: &[u8], folder: Option<&Path>) -> Result<Spilled> {
        self.append(bytes, folder).map_err(in_spill_file)
    }

    fn append(&mut self, bytes: &[u8], folder: Option<&Path>) -> io::Result<Spilled> {
        let file = match self.current.upgrade() {
            Some(file) => file,
            None => {
                Arc::new(Mutex::new(folder.map_or_else(tempfile::tempfile, tempfile::tempfile_in)?))
            }
        };
        let mut locked = lock(&file);
        let offset = locked.seek(SeekFrom::End(0))?;
        locked.write_all(bytes)?;
        drop(locked);
        let is_full = offset + bytes.len() as u64 >= FILE_BYTES;
        self.current = if is_full { Weak::new() } else { Arc::downgrade(&file) };
        Ok(Spilled { file, offset, length: bytes.len() })
    }
}

impl Spilled {
    pub fn read(&self) -> Result<Vec<u8>> {
        let (mut file, mut bytes) = (lock(&self.file), vec![0; self.length]);
        let read =
            file.seek(SeekFrom::Start(self.offset)).and_then(|_| file.read_exact(&mut bytes));
        read.map(|()| bytes).map_err(in_spill_file)
    }
}

fn in_spill_file(error: io::Error) -> Error {
    Error::from(error).in_entry("the temporary file for unsaved chunks")
}
