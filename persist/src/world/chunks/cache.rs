//! The state of chunks that are not loaded: the unsaved cache, and the base beneath it.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::spill::{SpillFiles, Spilled};
use crate::Result;
use crate::archive::{Archive, Entry, Fingerprint, Key, Part};

/// A browser has no temporary files.
const CAN_SPILL: bool = !cfg!(target_family = "wasm");

pub struct CacheLimits {
    pub memory: u64,
    pub folder: Option<PathBuf>,
}

impl Default for CacheLimits {
    fn default() -> Self {
        Self { memory: 64 << 20, folder: None }
    }
}

/// Clones are cheap, and independent of each other.
#[derive(Clone, Default)]
pub struct Stored {
    /// The commit that the next save adds to.
    pub base: Option<Archive>,
    pub cache: Cache,
    /// Whether the game has gone back to a checkpoint from before its last save or load.
    pub is_base_superseded: bool,
}

/// Where one chunk's state is. It can be read with no lock held.
pub enum Place {
    Cache(Arc<Cached>),
    Base(Archive),
    Nowhere,
}

impl Stored {
    pub fn on(base: Archive) -> Self {
        Self { base: Some(base), ..Self::default() }
    }

    /// The commit that was last loaded or saved, if that is the base.
    pub fn latest(&self) -> Option<&Archive> {
        self.base.as_ref().filter(|_| !self.is_base_superseded)
    }

    pub fn find(&self, key: &Key) -> Place {
        match (self.cache.chunks.get(key), &self.base) {
            (Some(cached), _) => Place::Cache(Arc::clone(cached)),
            (None, Some(base)) => Place::Base(base.clone()),
            (None, None) => Place::Nowhere,
        }
    }

    pub fn keys(&self) -> Result<BTreeSet<Key>> {
        let saved = self.base.iter().flat_map(Archive::chunks).map(|listing| Ok(listing?.key));
        saved.chain(self.cache.chunks.keys().cloned().map(Ok)).collect()
    }

    /// Caches the states of chunks, or none of them. If the base `is_settled`, a state that it has
    /// already is not cached.
    pub fn keep_unsaved(
        &mut self,
        states: Vec<(Key, Entry)>,
        is_settled: bool,
        limits: &CacheLimits,
    ) -> Result<()> {
        let mut in_memory = self.cache.in_memory;
        let mut updates = Vec::new();
        for (key, entry) in states {
            let fingerprint = entry.fingerprint(&key);
            let base = self.base.as_ref().filter(|_| is_settled);
            if base.is_some_and(|base| {
                base.fingerprint(&key).is_ok_and(|saved| saved == Some(fingerprint))
            }) {
                updates.push((key, None));
                continue;
            }
            let content = if !CAN_SPILL || in_memory + size_of_entry(&entry) <= limits.memory {
                in_memory += size_of_entry(&entry);
                Content::Memory(entry)
            } else {
                Content::Disk(self.cache.spill.write(&entry.to_bytes(), limits.folder.as_deref())?)
            };
            updates.push((key, Some(Arc::new(Cached { fingerprint, content }))));
        }
        updates.into_iter().for_each(|(key, cached)| self.cache.set(key, cached));
        Ok(())
    }
}

impl Place {
    pub fn entry(&self, key: &Key) -> Result<Option<Cow<'_, Entry>>> {
        match self {
            Self::Cache(cached) => cached.entry().map(Some),
            Self::Base(base) => Ok(base.read(key)?.map(Cow::Owned)),
            Self::Nowhere => Ok(None),
        }
    }

    pub fn fingerprint(&self, key: &Key) -> Result<Option<Fingerprint>> {
        match self {
            Self::Cache(cached) => Ok(Some(cached.fingerprint)),
            Self::Base(base) => base.fingerprint(key),
            Self::Nowhere => Ok(None),
        }
    }
}

/// Chunks that were unloaded since the last save, compressed.
#[derive(Clone, Default)]
pub struct Cache {
    chunks: BTreeMap<Key, Arc<Cached>>,
    in_memory: u64,
    spill: SpillFiles,
}

pub struct Cached {
    fingerprint: Fingerprint,
    content: Content,
}

enum Content {
    Memory(Entry),
    Disk(Spilled),
}

fn size_of_entry(entry: &Entry) -> u64 {
    entry.parts.iter().map(|part| part.size() + size_of::<Part>() as u64).sum()
}

impl Cached {
    pub fn entry(&self) -> Result<Cow<'_, Entry>> {
        match &self.content {
            Content::Memory(entry) => Ok(Cow::Borrowed(entry)),
            Content::Disk(spilled) => Entry::from_bytes(&spilled.read()?).map(Cow::Owned),
        }
    }

    fn size_in_memory(&self) -> u64 {
        match &self.content {
            Content::Memory(entry) => size_of_entry(entry),
            Content::Disk(_) => 0,
        }
    }
}

impl Cache {
    pub fn len(&self) -> usize {
        self.chunks.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Key, &Cached)> {
        self.chunks.iter().map(|(key, cached)| (key, &**cached))
    }

    /// Drops what `saved` holds, and keeps each chunk that was unloaded again since.
    pub fn remove_saved(&mut self, saved: &Self) {
        for (key, then) in &saved.chunks {
            if self.chunks.get(key).is_some_and(|now| Arc::ptr_eq(now, then)) {
                self.set(key.clone(), None);
            }
        }
    }

    fn set(&mut self, key: Key, cached: Option<Arc<Cached>>) {
        self.in_memory += cached.as_ref().map_or(0, |cached| cached.size_in_memory());
        let replaced = match cached {
            Some(cached) => self.chunks.insert(key, cached),
            None => self.chunks.remove(&key),
        };
        self.in_memory -= replaced.map_or(0, |replaced| replaced.size_in_memory());
    }
}
