//! Finding a chunk's state and decompressing it, on any thread.

use std::sync::Mutex;

use foldhash::HashSet;

use super::key::{read_list, stored_key};
use super::{ChunkKey, Stored};
use crate::archive::{Archive, Entry, Fingerprint, Key, Part};
use crate::codec::{Errand, run_errands};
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

/// A chunk that is still compressed.
struct Fetched<K> {
    key: K,
    stored_key: Key,
    /// `None` if it is to be generated.
    entry: Result<Option<(Entry, Option<Fingerprint>)>>,
}

impl<K: ChunkKey> Fetched<K> {
    fn decoded_size(&self) -> u64 {
        const USUAL_RATIO: u64 = 4;
        let parts = self.entry.iter().flatten().flat_map(|(entry, _)| &entry.parts);
        USUAL_RATIO * parts.map(Part::size).sum::<u64>()
    }

    fn decode(self, options: Options) -> Result<ChunkState<K>> {
        let Self { key, stored_key, entry } = self;
        let decoded = entry.and_then(|entry| match entry {
            Some((entry, hash)) => Ok((hash, Content::Saved(Region::decode(&entry, options)?))),
            None => Ok((None, Content::New)),
        });
        let (fingerprint, content) =
            match decoded.map_err(|error| error.renaming_entry(format_args!("chunk {key:?}"))) {
                Err(error) if matches!(error.kind(), ErrorKind::Damaged | ErrorKind::NotFound) => {
                    (None, Content::Failed(error))
                }
                other => other?,
            };
        Ok(ChunkState { key, stored_key, fingerprint, content })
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
        self.fetch(stored, key)?.decode(self.options)
    }

    /// The part of [`read`](Self::read) that runs the game's code and the storage's.
    fn fetch(&self, stored: &Mutex<Stored>, key: K) -> Result<Fetched<K>> {
        let stored_key = stored_key(&key)?;
        let place = lock(stored).find(&stored_key);
        let entry = place.entry(&stored_key).and_then(|entry| match entry {
            Some(entry) => Ok(Some((entry.into_owned(), place.fingerprint(&stored_key)?))),
            None if self.generates => Ok(None),
            None => {
                let cause = "it has never been saved, and the game has no `Chunks::generate`";
                Err(Error::new(ErrorKind::NotFound, cause))
            }
        });
        Ok(Fetched { key, stored_key, entry })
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
        let options = self.options;
        let errands = keys.iter().enumerate().map(move |(done, key)| {
            let advanced = advance(done as f32 / keys.len() as f32);
            let fetched = advanced.and_then(|()| self.fetch(stored, key.clone()));
            let bytes = fetched.as_ref().map_or(0, Fetched::decoded_size);
            Errand::new(bytes, move || fetched?.decode(options))
        });
        run_errands(errands, options)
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
