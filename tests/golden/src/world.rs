//! The game that wrote `world.sav`.

use hecs::{Entity, World};
use persist::world::Chunks;
use persist::{Game, Persist};

/// There is a chunk for each room from 0 up to this.
pub const ROOMS: i32 = 300;

/// The one entity of each chunk.
#[derive(Persist, Clone, Copy, Debug, PartialEq)]
#[persist(name = "golden.Chest", component)]
pub struct Chest {
    /// The key of its chunk is `(room, -room)`.
    pub room: i32,
    /// Ten for each room, except in room 7, which the second commit emptied.
    pub gold: i32,
}

/// A global entity that refers into a loaded chunk.
#[derive(Persist)]
#[persist(name = "golden.Seeks", component)]
pub struct Seeks(pub Entity);

/// A resource.
#[derive(Persist)]
#[persist(name = "golden.Day", resource)]
pub struct Day(pub u32);

/// It has no generator, so a chunk can come only from the file.
pub fn game() -> Game<World, (i32, i32)> {
    Game::with_chunks("golden", 1, chunks())
}

/// How the world is cut up.
pub fn chunks() -> Chunks<World, (i32, i32)> {
    Chunks::new().locate(|world: &World, entity| {
        world.get::<&Chest>(entity).ok().map(|chest| (chest.room, -chest.room))
    })
}
