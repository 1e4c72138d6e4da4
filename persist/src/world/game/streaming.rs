//! Loading and unloading chunks.

use std::sync::Arc;

use foldhash::HashSet;

use super::Game;
use crate::codec::layout_of;
use crate::storage::Location;
use crate::storage::lock;
use crate::world::chunks::{ChunkReader, ChunkState, ErasedKey, Linker, Stamp, read_key};
use crate::world::restore::evict;
use crate::world::{
    ChunkKey, Event, FetchedChunks, Job, Prepared, Report, SaveReport, SaveTo, Task, World,
};
use crate::{Error, ErrorKind, Result};

/// How many chunks an upgrade of a whole archive has in the world at a time.
const UPGRADE_BATCH: usize = 64;

fn not_streamed() -> Error {
    Error::new(ErrorKind::Misuse, "this game has no chunks: make it with `Game::with_chunks`")
}

impl<W: World, K: ChunkKey> Game<W, K> {
    /// Adds chunks to the world, passing over those that are loaded. Each comes from its unsaved
    /// state, or else from the base, or else from the generator. If one is damaged, none is loaded.
    pub fn load_chunks(
        &mut self,
        world: &mut W,
        keys: impl IntoIterator<Item = K>,
    ) -> Result<Report> {
        let (reader, keys) = (self.chunk_reader().ok_or_else(not_streamed)?, self.request(keys));
        let chunks = reader.read_all(&self.play.stored, &keys, |_| Ok(()));
        self.add_chunks(world, &keys, chunks).and_then(Report::with_every_chunk)
    }

    /// Reads and decompresses chunks in the background, for [`apply_chunks`](Self::apply_chunks).
    /// It does not wait for saves.
    pub fn read_chunks_in_background(
        &self,
        keys: impl IntoIterator<Item = K>,
    ) -> Task<FetchedChunks<K>> {
        let (task, job) = self.queue_chunks(self.request(keys));
        self.start(job);
        task
    }

    /// The second half of [`load_chunks`](Self::load_chunks). A chunk whose state has changed since
    /// it was read is read again.
    pub fn apply_chunks(&mut self, world: &mut W, fetched: FetchedChunks<K>) -> Result<Report> {
        let reader = self.chunk_reader().ok_or_else(not_streamed)?;
        let (loaded, wanted): (Vec<_>, Vec<_>) =
            fetched.0.into_iter().partition(|chunk| self.is_loaded(&chunk.key));
        loaded
            .iter()
            .for_each(|chunk| self.workers.announce(Event::ChunkCompleted(&chunk.key, Ok(()))));
        let keys = Vec::from_iter(wanted.iter().map(|chunk| chunk.key.clone()));
        let chunks =
            wanted.into_iter().map(|chunk| reader.refresh(&self.play.stored, chunk)).collect();
        self.add_chunks(world, &keys, chunks).and_then(Report::with_every_chunk)
    }

    /// Takes chunks out of the world, passing over those that are not loaded. Their state is kept,
    /// compressed, for the next save. After an error they are all still loaded.
    pub fn unload_chunks(
        &mut self,
        world: &mut W,
        keys: impl IntoIterator<Item = K>,
    ) -> Result<SaveReport> {
        let mut seen = HashSet::default();
        let keys = Vec::from_iter(
            keys.into_iter().filter(|key| self.is_loaded(key) && seen.insert(key.clone())),
        );
        if keys.is_empty() {
            return self.chunks.as_ref().map(|_| SaveReport::default()).ok_or_else(not_streamed);
        }
        self.settings.context.clone().enter(|| self.unload(world, &keys))
    }

    /// Whether a chunk is in the world.
    pub fn is_loaded(&self, key: &K) -> bool {
        self.play.loaded.contains_key(key)
    }

    /// The chunks that are in the world, in an order that depends on the keys alone.
    pub fn loaded_chunks(&self) -> Vec<K> {
        let mut loaded = Vec::from_iter(&self.play.loaded);
        loaded.sort_unstable_by_key(|(_, chunk)| &chunk.stored_key);
        loaded.into_iter().map(|(key, _)| key.clone()).collect()
    }

    /// Every chunk that has a state, loaded or not. The rest would be generated.
    pub fn known_chunks(&self) -> Result<Vec<K>> {
        let mut keys = lock(&self.play.stored).clone().keys()?;
        keys.extend(self.play.loaded.values().map(|chunk| chunk.stored_key.clone()));
        keys.iter().map(|key| read_key(key, layout_of::<K>()?)).collect()
    }

    /// Loads a save, brings every chunk of it up to this version, and saves it in place.
    ///
    /// Only a few chunks are in `world` at a time. A damaged chunk is reported and left as it is.
    /// The report lists no entities, and only the chunks that failed.
    pub fn upgrade(&mut self, world: &mut W, file: impl Into<Location>) -> Result<Report> {
        let (location, mut report) = (file.into(), Report::default());
        report.absorb(self.load(world, &location)?);
        if let Some(reader) = self.chunk_reader() {
            for batch in self.known_chunks()?.chunks(UPGRADE_BATCH) {
                let keys = self.request(batch.iter().cloned());
                let chunks =
                    keys.iter().map(|key| reader.read(&self.play.stored, key.clone())).collect();
                report.absorb(self.add_chunks(world, &keys, chunks)?);
                report.refused.extend(self.unload_chunks(world, keys)?.refused);
            }
        }
        report.refused.extend(self.save(world, SaveTo::keeping_chunk_list(location))?.refused);
        Ok(report)
    }

    pub(super) fn chunk_reader(&self) -> Option<ChunkReader<K>> {
        self.chunks.as_ref().map(|chunks| chunks.reader(self.settings.options))
    }

    pub(in crate::world) fn linker(&self) -> Result<Linker<'_, W>> {
        let loaded = self.play.loaded.keys().map(|key| key as &dyn ErasedKey).collect();
        Ok(Linker { registry: self.settings.registry()?, loaded, options: self.settings.options })
    }

    /// Announces the chunks that are not loaded yet, each once.
    fn request(&self, keys: impl IntoIterator<Item = K>) -> Vec<K> {
        let mut seen = HashSet::default();
        let keys = keys.into_iter().filter(|key| !self.is_loaded(key) && seen.insert(key.clone()));
        keys.inspect(|key| self.workers.announce(Event::ChunkRequested(key))).collect()
    }

    fn queue_chunks(&self, keys: Vec<K>) -> (Task<FetchedChunks<K>>, Job) {
        let (reader, stored) = (self.chunk_reader(), Arc::clone(&self.play.stored));
        let (listeners, announced) = (self.workers.listeners.clone(), keys.clone());
        self.workers.chunks.submit(
            Arc::clone(&self.workers.unclaimed),
            move |progress| {
                let reader = reader.ok_or_else(not_streamed)?;
                reader.read_all(&stored, &keys, |done| progress.advance(done)).map(FetchedChunks)
            },
            move |result| {
                if let Err(error) = result {
                    announced
                        .iter()
                        .for_each(|key| listeners.announce(Event::ChunkCompleted(key, Err(error))));
                }
            },
        )
    }

    fn add_chunks(
        &mut self,
        world: &mut W,
        keys: &[K],
        chunks: Result<Vec<ChunkState<K>>>,
    ) -> Result<Report> {
        if keys.is_empty() {
            return Ok(Report::default());
        }
        let listeners = self.workers.listeners.clone();
        let announce = |error: &Error| {
            keys.iter().for_each(|key| listeners.announce(Event::ChunkCompleted(key, Err(error))));
        };
        let chunks = chunks.inspect_err(announce)?;
        Prepared::new(self, world, None, &chunks).inspect_err(announce)?.apply()
    }

    fn unload(&mut self, world: &mut W, keys: &[K]) -> Result<SaveReport> {
        let chunks = self.chunks.as_ref().ok_or_else(not_streamed)?;
        let (mut residents, _) = self.residents(world)?;
        let mut capturer = self.capturer(world)?;
        let (mut ids, mut entities, mut states) = (Vec::new(), Vec::new(), Vec::new());
        for key in keys {
            let (loaded, owners) = (&self.play.loaded[key], residents.take(key));
            ids.extend_from_slice(&owners.ids);
            entities.extend_from_slice(owners.entities(world));
            if !loaded.stored.is(Stamp::of(chunks, world, key, &owners.ids)) {
                let entry = capturer
                    .chunk(key, owners, &loaded.carried)?
                    .as_entry()
                    .compress(self.settings.options)?;
                states.push((loaded.stored_key.clone(), entry));
            }
        }
        let mut report = capturer.report;
        // While a save is under way, the base may be about to hold another state of the chunk.
        let is_settled = self.workers.files.is_idle();
        lock(&self.play.stored).keep_unsaved(states, is_settled, &chunks.cache)?;

        self.play.carried_rows.forget(&ids);
        self.play
            .absentees
            .extend(entities.iter().map(|&entity| W::entity_to_bits(entity)).zip(ids));
        keys.iter().for_each(|key| drop(self.play.loaded.remove(key)));
        let keys = Vec::from_iter(keys.iter().map(|key| key as &dyn ErasedKey));
        world.set_restoring(true);
        evict(&self.settings.registry()?, world, &entities, &keys, &mut report.refused);
        world.set_restoring(false);
        if !self.play.absentees.is_empty() {
            let mut absentees = std::mem::take(&mut self.play.absentees);
            self.linker()?.prune(world, &mut absentees);
            self.play.absentees = absentees;
        }
        Ok(report)
    }
}
