//! Bevy, and its own world serialisation with postcard.

use std::any::TypeId;

use bevy_asset::{AssetPath, LoadFromPath, UntypedHandle};
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::{Component, Entity, World};
use bevy_ecs::query::QueryState;
use bevy_reflect::TypeRegistry;
use bevy_world_serialization::DynamicWorld;
use bevy_world_serialization::serde::{DynamicWorldSerializer, WorldDeserializer};
use persist::world::Section;
use persist::{Game, Persist, StableId};
use serde::de::DeserializeSeed;

use super::creatures::*;
use super::{Ecs, game_of, in_play, through_memory};
use crate::bulk::Row;
use crate::peers::{Compression, Compressor};
use crate::race::{Lap, timed};

#[derive(Component, Persist)]
struct Holder<T: Send + Sync + 'static>(T);

/// Saves and loads a world with an entity for each of `values`.
pub fn as_components<T: Row>(values: &[T]) -> impl FnMut() -> Lap {
    let (game, mut world) = (game_of::<World, Holder<T>>, World::new());
    let first = game();
    world.spawn_batch(values.iter().map(|value| (first.ids().allocate(), Holder(value.clone()))));
    move || {
        let mut loaded = World::new();
        let lap = through_memory(in_play(game(), values.len()), &world, game(), &mut loaded);
        let mut rows: Vec<_> = loaded.query::<(&StableId, &Holder<T>)>().iter(&loaded).collect();
        rows.sort_by_key(|&(id, _)| id);
        assert!(
            rows.into_iter().map(|(_, holder)| &holder.0).eq(values),
            "the loaded components differ"
        );
        lap
    }
}

macro_rules! for_components {
    ($($field:ident: $type:ident),*) => {
        fn game() -> Game<World> {
            Game::new("bench", 1).without_enrolled()$(.with(Section::component::<$type>()))*
        }

        fn registry() -> TypeRegistry {
            let mut registry = TypeRegistry::new();
            $(registry.register::<$type>();)*
            registry
        }

        fn spawn(world: &mut World, creature: &Creature) -> Entity {
            let mut entity = world.spawn_empty();
            $(creature.$field.clone().map(|component| entity.insert(component));)*
            entity.id()
        }

        fn creature(world: &World, entity: Entity) -> Creature {
            Creature { $($field: world.get::<$type>(entity).cloned()),* }
        }

        fn copy_columns(world: &World) -> impl Sized {
            (copy_column::<StableId>(world), $(copy_column::<$type>(world)),*)
        }
    };
}

with_components!(for_components);

fn copy_column<T: Component + Clone>(world: &World) -> Vec<Vec<T>> {
    let mut query = QueryState::<&T>::try_new(world).unwrap();
    query.contiguous_iter(world).unwrap().map(<[T]>::to_vec).collect()
}

struct NoAssets;

impl LoadFromPath for NoAssets {
    fn load_from_path_erased(&mut self, _: TypeId, _: AssetPath<'static>) -> UntypedHandle {
        unreachable!("no component holds an asset")
    }
}

impl Ecs for World {
    const NAME: &str = "Bevy";
    const PEER: &str = "`DynamicWorld` + postcard + zstd";
    const GOALS: [f64; 2] = [40.0, 20.0];

    fn game() -> Game<Self> {
        game()
    }

    fn spawn_saved(game: &Game<Self>, creatures: &[Creature]) -> Self {
        let mut world = Self::new();
        for creature in creatures {
            let entity = spawn(&mut world, creature);
            world.entity_mut(entity).insert(game.ids().allocate());
        }
        world
    }

    fn saved(&mut self) -> Vec<Creature> {
        let mut entities: Vec<_> = self.query::<(&StableId, Entity)>().iter(self).collect();
        entities.sort();
        entities.into_iter().map(|(_, entity)| creature(self, entity)).collect()
    }

    fn copy_columns(&self) -> impl Sized {
        copy_columns(self)
    }

    fn peer(creatures: &[Creature]) -> impl FnMut() -> Lap {
        let (mut world, registry) = (Self::new(), registry());
        let entities: Vec<_> =
            creatures.iter().map(|creature| spawn(&mut world, creature)).collect();
        let mut compressor = Compressor::new(Compression::Zstd);
        move || {
            let (bytes, save) = timed(|| {
                let dynamic = DynamicWorld::from_world_with(&world, &registry);
                let serializer = DynamicWorldSerializer::new(&dynamic, &registry);
                compressor.compress(&postcard::to_allocvec(&serializer).unwrap())
            });
            let (mut loaded, mut moved) = (Self::new(), EntityHashMap::default());
            let ((), load) = timed(|| {
                let seed =
                    WorldDeserializer { type_registry: &registry, load_from_path: &mut NoAssets };
                let mut input = postcard::Deserializer::from_bytes(compressor.decompress(&bytes));
                let dynamic = seed.deserialize(&mut input).unwrap();
                dynamic.write_to_world_with(&mut loaded, &mut moved, &registry).unwrap();
            });
            let loaded = entities.iter().map(|entity| creature(&loaded, moved[entity]));
            assert!(loaded.eq(creatures.iter().cloned()), "the peer's world differs");
            Lap { save, load, bytes: bytes.len() as u64 }
        }
    }
}
