use std::sync::Arc;
use std::time::Duration;

use bevy_app::App;
use bevy_ecs::prelude::*;
use persist::storage::{Location, Memory};
use persist::world::{ChunkKey, Directory};
use persist::{Game, Persist, Report, StableId};

#[derive(Component, Persist, Clone, Copy, Debug, Default, PartialEq)]
#[persist(name = "test.Health", component, validate)]
pub struct Health(pub u32);

impl Health {
    pub const IMPOSSIBLE: Self = Self(1000);

    fn validate(&self) -> Result<(), &'static str> {
        if *self == Self::IMPOSSIBLE { Err("too healthy") } else { Ok(()) }
    }
}

pub fn slot() -> Location {
    Location::new(Arc::new(Memory::new()), "slot.sav")
}

pub fn game() -> Game<World> {
    Game::new("test", 1)
}

pub fn id(number: u64) -> StableId {
    StableId::authored(number)
}

pub fn entity(world: &World, number: u64) -> Entity {
    Directory::of(world).unwrap().entity(id(number)).expect("an entity with that id")
}

pub fn read<T: Component + Clone>(world: &World, number: u64) -> Option<T> {
    world.get(entity(world, number)).cloned()
}

/// The numbers of the sources of `target`, with 0 for an unsaved one. It checks both directions.
pub fn sources<T: RelationshipTarget>(world: &World, target: u64) -> Vec<u64> {
    use bevy_ecs::relationship::Relationship;

    let target = entity(world, target);
    let number = |source| {
        assert_eq!(world.get::<T::Relationship>(source).map(Relationship::get), Some(target));
        world.get::<StableId>(source).map_or(0, |saved| saved.to_bits() - id(0).to_bits())
    };
    world.get::<T>(target).map_or(Vec::new(), |sources| sources.iter().map(number).collect())
}

pub fn saved<K: ChunkKey>(game: &mut Game<World, K>, world: &World) -> Location {
    let file = slot();
    let report = game.save(world, &file).unwrap();
    assert!(report.refused.is_empty(), "{report}");
    file
}

pub fn load<K: ChunkKey>(game: &mut Game<World, K>, world: &mut World, file: &Location) -> Report {
    let report = game.load(world, file).unwrap();
    assert!(report.is_clean(), "{report}");
    report
}

/// Saves `world`, and loads it into a fresh one whose handles differ.
pub fn reloaded<K: ChunkKey>(game: &mut Game<World, K>, world: &World) -> World {
    let (file, mut fresh) = (saved(game, world), World::new());
    fresh.spawn_batch([(); 7]);
    drop(load(game, &mut fresh, &file));
    fresh
}

/// Runs frames until a message arrives, and takes just that one.
pub fn next_message<M: Message>(app: &mut App) -> M {
    for _ in 0..60_000 {
        let mut messages = app.world_mut().resource_mut::<Messages<M>>();
        let mut arrived = Vec::from_iter(messages.drain()).into_iter();
        if let Some(first) = arrived.next() {
            messages.write_batch(arrived);
            return first;
        }
        std::thread::sleep(Duration::from_millis(1));
        app.update();
    }
    panic!("no {} arrived", std::any::type_name::<M>());
}
