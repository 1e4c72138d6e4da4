//! hecs, and its column serialiser with bincode.

use std::any::TypeId;

use hecs::serialize::column::{self, DeserializeContext, SerializeContext};
use hecs::{
    Archetype, ColumnBatchBuilder, ColumnBatchType, Component, Entity, EntityBuilder, World,
};
use persist::world::Section;
use persist::{Game, StableId};
use serde::de::SeqAccess;
use serde::ser::SerializeTuple;
use serde::{Deserialize, Serialize};

use super::creatures::*;
use super::{Ecs, game_of, in_play, through_memory};
use crate::bulk::Row;
use crate::peers::{Compression, Compressor};
use crate::race::{Lap, timed};

/// Saves and loads a world with an entity for each of `values`.
pub fn as_components<T: Row>(values: &[T]) -> impl FnMut() -> Lap {
    let (game, mut world) = (game_of::<World, T>, World::new());
    let first = game();
    world.extend(values.iter().map(|value| (first.ids().allocate(), value.clone())));
    move || {
        let mut loaded = World::new();
        let lap = through_memory(in_play(game(), values.len()), &world, game(), &mut loaded);
        let mut rows: Vec<_> = loaded.query_mut::<(&StableId, &T)>().into_iter().collect();
        rows.sort_by_key(|&(id, _)| id);
        assert!(
            rows.into_iter().map(|(_, value)| value).eq(values),
            "the loaded components differ"
        );
        lap
    }
}

/// The peer's world, which needs no stable ids.
struct PeerWorld(World);

/// The types of the archetype that is being read.
#[derive(Default)]
struct Context(Vec<Kind>);

macro_rules! for_components {
    ($($field:ident: $type:ident),*) => {
        fn game() -> Game<World> {
            Game::new("bench", 1).without_enrolled()$(.with(Section::component::<$type>()))*
        }

        fn builder(creature: &Creature) -> EntityBuilder {
            let mut builder = EntityBuilder::new();
            $(creature.$field.clone().map(|component| builder.add(component));)*
            builder
        }

        fn creature(world: &World, entity: Entity) -> Creature {
            Creature { $($field: world.get::<&$type>(entity).ok().map(|component| (*component).clone())),* }
        }

        fn copy_columns(world: &World) -> impl Sized {
            (copy_column::<StableId>(world), $(copy_column::<$type>(world)),*)
        }

        #[derive(Serialize, Deserialize)]
        enum Kind {
            $($type),*
        }

        impl SerializeContext for Context {
            fn component_count(&self, archetype: &Archetype) -> usize {
                let saved = [$(TypeId::of::<$type>()),*];
                archetype.component_types().filter(|id| saved.contains(id)).count()
            }

            fn serialize_component_ids<S: SerializeTuple>(&mut self, archetype: &Archetype, mut out: S) -> Result<S::Ok, S::Error> {
                $(column::try_serialize_id::<$type, _, _>(archetype, &Kind::$type, &mut out)?;)*
                out.end()
            }

            fn serialize_components<S: SerializeTuple>(&mut self, archetype: &Archetype, mut out: S) -> Result<S::Ok, S::Error> {
                $(column::try_serialize::<$type, _>(archetype, &mut out)?;)*
                out.end()
            }
        }

        impl DeserializeContext for Context {
            fn deserialize_component_ids<'de, A: SeqAccess<'de>>(&mut self, mut kinds: A) -> Result<ColumnBatchType, A::Error> {
                self.0.clear();
                let mut batch = ColumnBatchType::new();
                while let Some(kind) = kinds.next_element()? {
                    match kind {
                        $(Kind::$type => batch.add::<$type>()),*
                    };
                    self.0.push(kind);
                }
                Ok(batch)
            }

            fn deserialize_components<'de, A: SeqAccess<'de>>(
                &mut self,
                count: u32,
                mut columns: A,
                batch: &mut ColumnBatchBuilder,
            ) -> Result<(), A::Error> {
                self.0.iter().try_for_each(|kind| match kind {
                    $(Kind::$type => column::deserialize_column::<$type, _>(count, &mut columns, batch)),*
                })
            }
        }
    };
}

with_components!(for_components);

fn copy_column<T: Component + Clone>(world: &World) -> Vec<Vec<T>> {
    world.archetypes().filter_map(|archetype| Some(archetype.get::<&T>()?.to_vec())).collect()
}

impl Serialize for PeerWorld {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        column::serialize(&self.0, &mut Context::default(), serializer)
    }
}

impl<'de> Deserialize<'de> for PeerWorld {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        column::deserialize(&mut Context::default(), deserializer).map(Self)
    }
}

impl Ecs for World {
    const NAME: &str = "hecs";
    const PEER: &str = "its column serialiser + bincode + zstd";
    const GOALS: [f64; 2] = [2.0, 1.5];

    fn game() -> Game<Self> {
        game()
    }

    fn spawn_saved(game: &Game<Self>, creatures: &[Creature]) -> Self {
        let mut world = Self::new();
        for creature in creatures {
            world.spawn(builder(creature).add(game.ids().allocate()).build());
        }
        world
    }

    fn saved(&mut self) -> Vec<Creature> {
        let mut entities: Vec<_> = self
            .query_mut::<(&StableId, Entity)>()
            .into_iter()
            .map(|(&id, entity)| (id, entity))
            .collect();
        entities.sort();
        entities.into_iter().map(|(_, entity)| creature(self, entity)).collect()
    }

    fn copy_columns(&self) -> impl Sized {
        copy_columns(self)
    }

    fn peer(creatures: &[Creature]) -> impl FnMut() -> Lap {
        let mut world = PeerWorld(World::new());
        let entities: Vec<_> =
            creatures.iter().map(|creature| world.0.spawn(builder(creature).build())).collect();
        let (mut compressor, mut buffer) = (Compressor::new(Compression::Zstd), Vec::new());
        let config = bincode::config::standard();
        move || {
            let (bytes, save) = timed(|| {
                buffer.clear();
                bincode::serde::encode_into_std_write(&world, &mut buffer, config).unwrap();
                compressor.compress(&buffer)
            });
            let ((PeerWorld(loaded), _), load) = timed(|| {
                bincode::serde::decode_from_slice(compressor.decompress(&bytes), config).unwrap()
            });
            let loaded = entities.iter().map(|&entity| creature(&loaded, entity));
            assert!(loaded.eq(creatures.iter().cloned()), "the peer's world differs");
            Lap { save, load, bytes: bytes.len() as u64 }
        }
    }
}
