//! Sections with one value for the world, or one for each chunk, with their types erased.

use std::any::Any;
use std::marker::PhantomData;

use crate::codec::{Columns, Persist, ReferenceMap, RowError};
use crate::error::ValuePath;
use crate::world::{ChunkKey, ChunkParticipant, Owner, Participant};
use crate::{Error, Options, Result};

/// Which chunk is meant: the game's key, or `()` for the world.
type AnyKey<'a> = &'a dyn Any;

pub type IsLoaded<'a> = &'a dyn Fn(AnyKey<'_>) -> bool;

pub trait SingleSection<W>: Send + Sync {
    /// `None` if the participant had nothing to save.
    fn capture(
        &self,
        world: &W,
        key: AnyKey<'_>,
        options: Options,
        references: &mut dyn ReferenceMap,
    ) -> Result<Option<WithDangling<Columns>>>;

    /// The inner error is a refusal of the value; the outer says that the save cannot be read.
    fn read(
        &self,
        columns: &Columns,
        options: Options,
        references: &mut dyn ReferenceMap,
    ) -> Result<Result<WithDangling<Box<dyn Any>>>>;

    fn restore(&self, world: &mut W, key: AnyKey<'_>, value: Option<Box<dyn Any>>);

    fn reset(&self, world: &mut W, key: AnyKey<'_>);

    fn revision(&self, world: &W) -> Option<u64>;

    /// The chunks that have a value though they are not loaded.
    fn strays(&self, world: &W, is_loaded: IsLoaded<'_>) -> Vec<Owner>;
}

/// A value, and the fields in it that refer to nobody.
type WithDangling<T> = (T, Vec<ValuePath>);

/// What the two kinds of participant have in common.
trait Keyed<W>: Send + Sync {
    type Key: 'static;
    type Saved: Persist + 'static;

    fn capture(&self, world: &W, key: &Self::Key, save: impl FnOnce(&Self::Saved)) -> Result<()>;

    fn restore(&self, world: &mut W, key: &Self::Key, saved: Option<Self::Saved>);

    fn reset(&self, world: &mut W, key: &Self::Key) {
        self.restore(world, key, None);
    }

    fn revision(&self, _world: &W) -> Option<u64> {
        None
    }

    fn strays(&self, _world: &W, _is_loaded: IsLoaded<'_>) -> Vec<Owner> {
        Vec::new()
    }
}

pub fn of_world<W, P: Participant<W, Saved: Persist>>(participant: P) -> Box<dyn SingleSection<W>> {
    Box::new(OfWorld(participant))
}

pub fn of_chunk<W, K: ChunkKey, P: ChunkParticipant<W, K, Saved: Persist>>(
    participant: P,
) -> Box<dyn SingleSection<W>> {
    Box::new(OfChunk(participant, PhantomData))
}

struct OfWorld<P>(P);

impl<W, P: Participant<W, Saved: Persist>> Keyed<W> for OfWorld<P> {
    type Key = ();
    type Saved = P::Saved;

    fn capture(&self, world: &W, (): &(), save: impl FnOnce(&P::Saved)) -> Result<()> {
        self.0.capture(world, save)
    }

    fn restore(&self, world: &mut W, (): &(), saved: Option<P::Saved>) {
        self.0.restore(world, saved);
    }

    fn reset(&self, world: &mut W, (): &()) {
        self.0.reset(world);
    }

    fn revision(&self, world: &W) -> Option<u64> {
        self.0.revision(world)
    }
}

struct OfChunk<P, K>(P, PhantomData<fn(K)>);

impl<W, K: ChunkKey, P: ChunkParticipant<W, K, Saved: Persist>> Keyed<W> for OfChunk<P, K> {
    type Key = K;
    type Saved = P::Saved;

    fn capture(&self, world: &W, key: &K, save: impl FnOnce(&P::Saved)) -> Result<()> {
        self.0.capture(world, key, save)
    }

    fn restore(&self, world: &mut W, key: &K, saved: Option<P::Saved>) {
        self.0.restore(world, key, saved);
    }

    fn strays(&self, world: &W, is_loaded: IsLoaded<'_>) -> Vec<Owner> {
        let keys = self.0.keys(world);
        keys.iter().filter(|&key| !is_loaded(key)).map(|key| Owner::of_region(Some(key))).collect()
    }
}

fn typed<K: 'static>(key: AnyKey<'_>) -> &K {
    key.downcast_ref().expect("a game and its sections have the same type of key")
}

impl<W, P: Keyed<W>> SingleSection<W> for P {
    fn capture(
        &self,
        world: &W,
        key: AnyKey<'_>,
        options: Options,
        references: &mut dyn ReferenceMap,
    ) -> Result<Option<WithDangling<Columns>>> {
        let mut captured = Ok(None);
        Keyed::capture(self, world, typed(key), |value| {
            let mut dangling = Vec::new();
            let columns =
                Columns::capture::<P::Saved, P::Saved>(options, Some(references), |rows| {
                    if rows.push(value).is_ok() {
                        dangling.extend(rows.take_dangling());
                    }
                });
            captured = columns.map(|columns| Some((columns, dangling)));
        })?;
        captured
    }

    fn read(
        &self,
        columns: &Columns,
        options: Options,
        references: &mut dyn ReferenceMap,
    ) -> Result<Result<WithDangling<Box<dyn Any>>>> {
        columns.read::<P::Saved, P::Saved, _>(options, Some(references), |rows| {
            match rows.next() {
                Some(Ok(value)) => {
                    let dangling = rows.take_dangling().into_iter();
                    Ok(Ok((Box::new(value) as Box<dyn Any>, dangling.collect())))
                }
                Some(Err(RowError::Refused(error))) => Ok(Err(error)),
                Some(Err(RowError::Broken(error))) => Err(error),
                None => Err(Error::damaged("its value is missing")),
            }
        })?
    }

    fn restore(&self, world: &mut W, key: AnyKey<'_>, value: Option<Box<dyn Any>>) {
        let value = value.map(|value| *value.downcast().expect("this section read the value"));
        Keyed::restore(self, world, typed(key), value);
    }

    fn reset(&self, world: &mut W, key: AnyKey<'_>) {
        Keyed::reset(self, world, typed(key));
    }

    fn revision(&self, world: &W) -> Option<u64> {
        Keyed::revision(self, world)
    }

    fn strays(&self, world: &W, is_loaded: IsLoaded<'_>) -> Vec<Owner> {
        Keyed::strays(self, world, is_loaded)
    }
}
