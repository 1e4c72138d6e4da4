//! A world of terrain, and what the tests do with it.

use std::collections::HashMap;
use std::sync::{Arc, mpsc};

use persist::storage::{Location, Memory};
use persist::world::{Chunks, Job, Plain, Section};
use persist::{Game, Persist};

pub type Key = (i32, i32);

pub const A: Key = (0, 0);
pub const B: Key = (0, -1);
pub const C: Key = (7, 7);

pub const TERRAIN_BYTES: usize = 2_000;

#[derive(Persist, Clone, Debug, PartialEq)]
#[persist(name = "land.Terrain")]
pub struct Terrain {
    /// When it was last dug in; 0 as generated.
    pub day: u32,
    pub rock: Vec<u8>,
}

#[derive(Default)]
pub struct Land {
    pub terrain: HashMap<Key, Terrain>,
}

impl Plain for Land {}

/// Bytes that do not compress, so that they can be found in a file and weighed.
pub fn rock(key: Key) -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed((key.0 as u64) << 32 | u64::from(key.1 as u32));
    (0..TERRAIN_BYTES).map(|_| random.u8(..)).collect()
}

pub fn generated() -> Chunks<Land, Key> {
    Chunks::new().generate(|land: &mut Land, &key, _| {
        land.terrain.insert(key, Terrain { day: 0, rock: rock(key) });
    })
}

pub fn game_of(chunks: Chunks<Land, Key>) -> Game<Land, Key> {
    let terrain = Section::chunk_map(|land: &Land| &land.terrain, |land| &mut land.terrain);
    Game::with_chunks("land", 1, chunks).with(terrain)
}

pub fn slot() -> Location {
    Location::new(Arc::new(Memory::new()), "slot.sav")
}

pub struct Player {
    pub game: Game<Land, Key>,
    pub land: Land,
}

impl Player {
    pub fn new() -> Self {
        Self::of(game_of(generated()))
    }

    pub fn of(game: Game<Land, Key>) -> Self {
        Self { game, land: Land::default() }
    }

    /// One whose background work waits until the test runs it.
    pub fn held_back(chunks: Chunks<Land, Key>) -> (Self, mpsc::Receiver<Job>) {
        let (sender, jobs) = mpsc::channel();
        (Self::of(game_of(chunks).run_jobs_with(move |job| drop(sender.send(job)))), jobs)
    }

    pub fn resuming(file: &Location) -> Self {
        let mut player = Self::new();
        player.load(file);
        player
    }

    pub fn load(&mut self, file: &Location) {
        let report = self.game.load(&mut self.land, file).unwrap();
        assert!(report.is_clean(), "{report}");
    }

    pub fn save(&mut self, file: &Location) {
        self.game.save(&self.land, file).unwrap();
    }

    /// Loads the chunk, and says when it was last dug in.
    pub fn enter(&mut self, key: Key) -> u32 {
        assert!(self.game.load_chunks(&mut self.land, [key]).unwrap().is_clean());
        assert_eq!(self.land.terrain[&key].rock, rock(key));
        self.land.terrain[&key].day
    }

    pub fn dig(&mut self, key: Key, day: u32) {
        self.enter(key);
        self.land.terrain.get_mut(&key).unwrap().day = day;
    }

    pub fn leave(&mut self, key: Key) {
        self.game.unload_chunks(&mut self.land, [key]).unwrap();
        assert!(!self.land.terrain.contains_key(&key));
    }

    pub fn dig_and_leave(&mut self, key: Key, day: u32) {
        self.dig(key, day);
        self.leave(key);
    }

    pub fn days(&mut self) -> [u32; 3] {
        [A, B, C].map(|key| self.enter(key))
    }

    pub fn has_unsaved_changes(&mut self) -> bool {
        self.game.has_unsaved_changes(&self.land).unwrap()
    }
}

/// Zeroes a block of the chunk wherever it is in the file.
pub fn damage(file: &Location, key: Key) {
    let (mut bytes, block) = (file.read().unwrap(), &rock(key)[500..564]);
    let before = bytes.clone();
    while let Some(start) = bytes.windows(block.len()).position(|window| window == block) {
        bytes[start..][..block.len()].fill(0);
    }
    assert_ne!(bytes, before);
    file.write(&bytes).unwrap();
}
