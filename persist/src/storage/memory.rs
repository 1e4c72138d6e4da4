use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use super::backend::{
    changed_by_another, check_name, no_such_file, overwrite_start, read_slice_at,
};
use super::{Blob, Listed, Stamp, Stat, Storage, Update, lock};
use crate::Result;

/// Files in memory. Clones share them.
#[derive(Clone, Default)]
pub struct Memory(Arc<Mutex<Files>>);

#[derive(Default)]
struct Files {
    by_name: BTreeMap<String, Arc<MemoryFile>>,
    commits: u64,
}

struct MemoryFile(Mutex<Content>);

struct Content {
    bytes: Vec<u8>,
    stamp: Stamp,
}

struct MemoryUpdate {
    memory: Memory,
    name: String,
    current: Option<(Arc<MemoryFile>, Stamp)>,
    kept: Option<usize>,
    written: Vec<u8>,
}

impl Memory {
    /// Makes an empty store.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Storage for Memory {
    fn open(&self, name: &str) -> Result<Arc<dyn Blob>> {
        check_name(name)?;
        match lock(&self.0).by_name.get(name) {
            Some(file) => Ok(file.clone()),
            None => Err(no_such_file()),
        }
    }

    fn update(&self, name: &str) -> Result<Box<dyn Update>> {
        check_name(name)?;
        let current = lock(&self.0).by_name.get(name).map(|file| (file.clone(), file.stamp()));
        let (memory, name) = (self.clone(), name.to_owned());
        Ok(Box::new(MemoryUpdate { memory, name, current, kept: None, written: Vec::new() }))
    }

    fn list(&self) -> Result<Vec<Listed>> {
        let files = lock(&self.0);
        let files = files.by_name.iter();
        files.map(|(name, file)| Ok(Listed { name: name.clone(), stat: file.stat()? })).collect()
    }
}

impl MemoryFile {
    fn stamp(&self) -> Stamp {
        lock(&self.0).stamp
    }
}

impl Blob for MemoryFile {
    fn read_at(&self, offset: u64, buffer: &mut [u8]) -> Result<usize> {
        read_slice_at(&lock(&self.0).bytes, offset, buffer)
    }

    fn stat(&self) -> Result<Stat> {
        let Content { bytes, stamp } = &*lock(&self.0);
        Ok(Stat { size: bytes.len() as u64, stamp: *stamp })
    }
}

impl MemoryUpdate {
    fn check_unchanged(&self, files: &Files) -> Result<()> {
        let now = files.by_name.get(&self.name).map(|file| file.stamp());
        if now != self.current.as_ref().map(|(_, stamp)| *stamp) {
            return Err(changed_by_another());
        }
        Ok(())
    }
}

impl Update for MemoryUpdate {
    fn current(&self) -> Option<Arc<dyn Blob>> {
        self.current.as_ref().map(|(file, _)| file.clone() as _)
    }

    fn keep(&mut self, length: u64, _: bool) -> Result<bool> {
        let size = self.current.as_ref().map(|(file, _)| lock(&file.0).bytes.len());
        self.kept = usize::try_from(length).ok().filter(|length| Some(*length) <= size);
        Ok(self.kept.is_some())
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.written.extend_from_slice(bytes);
        Ok(())
    }

    fn commit(self: Box<Self>, head: &[u8]) -> Result<Arc<dyn Blob>> {
        let mut files = lock(&self.memory.0);
        self.check_unchanged(&files)?;
        files.commits += 1;
        let stamp = Stamp(files.commits);
        let file = match self.current.zip(self.kept) {
            Some(((file, _), kept)) => {
                lock(&file.0).bytes.splice(kept.., self.written);
                file
            }
            None => Arc::new(MemoryFile(Mutex::new(Content { bytes: self.written, stamp }))),
        };
        let mut content = lock(&file.0);
        overwrite_start(&mut content.bytes, head);
        content.stamp = stamp;
        drop(content);
        files.by_name.insert(self.name, file.clone());
        Ok(file)
    }

    fn delete(self: Box<Self>) -> Result<()> {
        let mut files = lock(&self.memory.0);
        self.check_unchanged(&files)?;
        files.by_name.remove(&self.name);
        Ok(())
    }
}
