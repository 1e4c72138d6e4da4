//! The chunks that are in the world, and who lives in them.

use std::hash::BuildHasher;
use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::{ChunkKey, Chunks};
use crate::archive::Key;
use crate::storage::lock;
use crate::world::participant::Owners;
use crate::world::region::{Region, SectionData};
use crate::world::{Directory, StableId, World};

pub struct LoadedChunk {
    pub stored_key: Key,
    /// The chunk's own sections that this build cannot read.
    pub carried: Vec<SectionData>,
    /// The state that the cache or the base holds.
    pub stored: StampCell,
}

impl LoadedChunk {
    pub fn new(stored_key: Key, carried: Vec<SectionData>) -> Self {
        Self { stored_key, carried, stored: StampCell::default() }
    }

    pub fn captured(&self, region: Region, stamp: Option<Stamp>) -> CapturedChunk {
        CapturedChunk {
            stored_key: self.stored_key.clone(),
            region,
            stamp,
            stored: StampCell::default(),
        }
    }

    /// From now on, what is stored is unknown until the save of `captured` lands.
    pub fn await_save(&mut self, captured: &CapturedChunk) {
        self.stored = captured.stored.clone();
    }
}

pub struct CapturedChunk {
    pub stored_key: Key,
    pub region: Region,
    stamp: Option<Stamp>,
    stored: StampCell,
}

impl CapturedChunk {
    pub fn mark_stored(&self) {
        self.stored.set(self.stamp);
    }
}

/// Stands for one state of a chunk, in a game that tracks changes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stamp {
    revision: u64,
    /// Keeps an entity from being lost or doubled when the game misses its move.
    residents: u64,
}

impl Stamp {
    pub fn of<W: World, K>(
        chunks: &Chunks<W, K>,
        world: &W,
        key: &K,
        ids: &[StableId],
    ) -> Option<Self> {
        let revision = chunks.revision.as_ref()?(world, key);
        Some(Self { revision, residents: FixedState::default().hash_one(ids) })
    }
}

/// Shared with the latest save that captured the chunk, which sets it once it has landed.
#[derive(Clone, Default)]
pub struct StampCell(Arc<Mutex<Option<Stamp>>>);

impl StampCell {
    pub fn set(&self, stamp: Option<Stamp>) {
        *lock(&self.0) = stamp;
    }

    pub fn is(&self, stamp: Option<Stamp>) -> bool {
        stamp.is_some() && *lock(&self.0) == stamp
    }
}

/// The saved entities, by where they are saved.
pub struct Residents<W: World, K> {
    pub at_large: Owners<W>,
    by_chunk: HashMap<K, Vec<(StableId, W::Entity)>>,
}

impl<W: World, K: ChunkKey> Residents<W, K> {
    pub fn all_at_large(at_large: Owners<W>) -> Self {
        Self { at_large, by_chunk: HashMap::default() }
    }

    pub fn locate(
        chunks: &Chunks<W, K>,
        world: &W,
        saved: &Directory<W>,
        loaded: &HashMap<K, LoadedChunk>,
    ) -> Self {
        let mut by_chunk: HashMap<K, Vec<_>> = HashMap::default();
        let mut at_large = Vec::new();
        for (&id, &entity) in saved.ids.iter().zip(&saved.entities) {
            let key = chunks.locator.as_ref().and_then(|chunk_of| chunk_of(world, entity));
            match key.filter(|key| loaded.contains_key(key)) {
                Some(key) => by_chunk.entry(key).or_default().push((id, entity)),
                None => at_large.push((id, entity)),
            }
        }
        Self { at_large: in_order(at_large), by_chunk }
    }

    pub fn take(&mut self, key: &K) -> Owners<W> {
        in_order(self.by_chunk.remove(key).unwrap_or_default())
    }
}

/// Other chunks' comings and goings shuffle an ECS's storage, and must not change this one's bytes.
fn in_order<W: World>(mut members: Vec<(StableId, W::Entity)>) -> Owners<W> {
    members.sort_unstable_by_key(|(id, _)| *id);
    Owners::of(members)
}
