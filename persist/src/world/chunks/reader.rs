//! Finding a chunk's state and decompressing it, on any thread.

use std::sync::Mutex;

use foldhash::HashSet;

use super::key::{read_list, stored_key};
use super::{ChunkKey, Stored};
use crate::archive::{Archive, Fingerprint, Key};
use crate::storage::lock;
use crate::world::region::Region;
use crate::world::{ChunkReport, ChunkStatus};
use crate::{Error, ErrorKind, Options, Result};

pub struct ChunkState<K> {
    pub key: K,
    pub stored_key: Key,
    /// That of the entry which it was read from, if any.
    pub fingerprint: Option<Fingerprint>,
    pub content: Content,
}

pub enum Content {
    Saved(Region),
    /// It is to be generated.
    New,
    Failed(Error),
}

impl<K: ChunkKey> ChunkState<K> {
    pub fn report(&self) -> ChunkReport {
        let status = match &self.content {
            Content::Saved(region) => ChunkStatus::Restored { version: region.version },
            Content::New => ChunkStatus::Generated,
            Content::Failed(error) => ChunkStatus::Failed(error.clone()),
        };
        ChunkReport { key: format!("{:?}", self.key), status }
    }

    fn valid(self) -> Result<Self> {
        match self.content {
            Content::Failed(error) => Err(error),
            Content::Saved(_) | Content::New => Ok(self),
        }
    }
}

pub struct ChunkReader<K> {
    pub starting: Vec<K>,
    pub generates: bool,
    pub options: Options,
}

impl<K: ChunkKey> ChunkReader<K> {
    /// A chunk that is damaged or does not exist comes back as [`Content::Failed`]. Any other
    /// error, which may pass, is returned.
    pub fn read(&self, stored: &Mutex<Stored>, key: K) -> Result<ChunkState<K>> {
        let stored_key = stored_key(&key)?;
        let place = lock(stored).find(&stored_key);
        let read = || match place.entry(&stored_key)? {
            Some(entry) => {
                let region = Region::decode(&entry, self.options)?;
                Ok((place.fingerprint(&stored_key)?, Content::Saved(region)))
            }
            None if self.generates => Ok((None, Content::New)),
            None => {
                let cause = "it has never been saved, and the game has no `Chunks::generate`";
                Err(Error::new(ErrorKind::NotFound, cause))
            }
        };
        let (fingerprint, content) =
            match read().map_err(|error| error.renaming_entry(format_args!("chunk {key:?}"))) {
                Err(error) if matches!(error.kind(), ErrorKind::Damaged | ErrorKind::NotFound) => {
                    (None, Content::Failed(error))
                }
                other => other?,
            };
        Ok(ChunkState { key, stored_key, fingerprint, content })
    }

    /// Fails if any chunk does.
    pub fn read_all(
        &self,
        stored: &Mutex<Stored>,
        keys: &[K],
        advance: impl Fn(f32) -> Result<()>,
    ) -> Result<Vec<ChunkState<K>>> {
        self.read_each(stored, keys, advance).map(|chunk| chunk?.valid()).collect()
    }

    /// Fails if every chunk does.
    pub fn read_valid(
        &self,
        stored: &Stored,
        mut keys: Vec<K>,
        advance: impl Fn(f32) -> Result<()>,
    ) -> Result<Vec<ChunkState<K>>> {
        let mut seen = HashSet::default();
        keys.retain(|key| seen.insert(key.clone()));
        let stored = Mutex::new(stored.clone());
        let mut chunks: Vec<_> = self.read_each(&stored, &keys, advance).collect::<Result<_>>()?;
        if !chunks.is_empty()
            && chunks.iter().all(|chunk| matches!(chunk.content, Content::Failed(_)))
        {
            chunks.swap_remove(0).valid()?;
        }
        Ok(chunks)
    }

    fn read_each(
        &self,
        stored: &Mutex<Stored>,
        keys: &[K],
        advance: impl Fn(f32) -> Result<()>,
    ) -> impl Iterator<Item = Result<ChunkState<K>>> {
        keys.iter().enumerate().map(move |(done, key)| {
            advance(done as f32 / keys.len() as f32)?;
            self.read(stored, key.clone())
        })
    }

    /// Reads the chunk again if its state is no longer the one that was read.
    pub fn refresh(&self, stored: &Mutex<Stored>, chunk: ChunkState<K>) -> Result<ChunkState<K>> {
        let place = lock(stored).find(&chunk.stored_key);
        if place.fingerprint(&chunk.stored_key)? == chunk.fingerprint {
            return Ok(chunk);
        }
        self.read(stored, chunk.key)?.valid()
    }

    pub fn keys_to_load(&self, archive: &Archive) -> Result<Vec<K>> {
        let listed = read_list(archive, self.options)?;
        Ok(if listed.is_empty() { self.starting.clone() } else { listed })
    }
}
