//! The participants behind components, resources and the fields of plain structs.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;

use crate::Result;
use crate::codec::Persist;
use crate::world::{
    ChunkKey, ChunkParticipant, EntityParticipant, Holds, Participant, Rows, Stores, World,
};

/// Puts `loaded` in the place of `live`, apart from its `keep` fields.
fn overwrite<T, Form: Persist<T>>(live: &mut T, mut loaded: T) {
    Form::keep(&mut loaded, live);
    *live = loaded;
}

/// The same for a value that a world may not have. It leaves `loaded` there if nobody calls it.
fn overwriter<T, Form: Persist<T>>(loaded: &mut Option<T>) -> impl FnOnce(&mut T) {
    |live| {
        if let Some(loaded) = loaded.take() {
            overwrite::<T, Form>(live, loaded);
        }
    }
}

pub struct Component<T, Form>(pub PhantomData<fn(Form) -> T>);

impl<W: Stores<T>, T: 'static, Form: Persist<T> + 'static> EntityParticipant<W>
    for Component<T, Form>
{
    type Saved = T;

    fn capture(&self, world: &W, rows: &mut Rows<'_, W, T>) -> Result<()> {
        world.capture_components(rows);
        Ok(())
    }

    fn restore(&self, world: &mut W, entity: W::Entity, mut saved: Option<T>) {
        if saved.is_none() {
            return world.remove_component(entity);
        }
        world.modify_component(entity, overwriter::<T, Form>(&mut saved));
        if let Some(value) = saved {
            world.insert_component(entity, value);
        }
    }

    // The world drops a component with its entity.
    fn forget(&self, _world: &mut W, _entity: W::Entity) {}

    fn count_without_id(&self, world: &W) -> usize {
        world.count_without_id()
    }

    fn batch(&self, batch: &mut W::Batch, values: &mut Vec<T>) {
        W::batch(batch, values);
    }

    fn revision(&self, world: &W) -> Option<u64> {
        world.component_revision()
    }
}

pub struct Resource<T> {
    pub initial: Option<fn() -> T>,
}

impl<W: Holds<T>, T: Persist + 'static> Participant<W> for Resource<T> {
    type Saved = T;

    fn capture(&self, world: &W, save: impl FnOnce(&T)) -> Result<()> {
        world.read_resource(save)
    }

    fn restore(&self, world: &mut W, mut saved: Option<T>) {
        if saved.is_none() {
            return world.remove_resource();
        }
        world.modify_resource(overwriter::<T, T>(&mut saved));
        if let Some(value) = saved {
            world.insert_resource(value);
        }
    }

    fn reset(&self, world: &mut W) {
        self.restore(world, self.initial.map(|initial| initial()));
    }
}

pub struct Field<W, T> {
    pub get: fn(&W) -> &T,
    pub get_mut: fn(&mut W) -> &mut T,
}

impl<W: 'static, T: Persist + Default + 'static> Participant<W> for Field<W, T> {
    type Saved = T;

    fn capture(&self, world: &W, save: impl FnOnce(&T)) -> Result<()> {
        save((self.get)(world));
        Ok(())
    }

    fn restore(&self, world: &mut W, saved: Option<T>) {
        overwrite::<T, T>((self.get_mut)(world), saved.unwrap_or_default());
    }
}

impl<W, Key: Eq + Hash, T: Persist, S: BuildHasher> Field<W, HashMap<Key, T, S>> {
    fn set(&self, world: &mut W, key: Key, saved: Option<T>) {
        match ((self.get_mut)(world).entry(key), saved) {
            (Entry::Occupied(live), Some(loaded)) => overwrite::<T, T>(live.into_mut(), loaded),
            (Entry::Occupied(live), None) => drop(live.remove()),
            (Entry::Vacant(place), Some(loaded)) => _ = place.insert(loaded),
            (Entry::Vacant(_), None) => {}
        }
    }
}

pub struct EntityMap<W: World, T, S>(pub Field<W, HashMap<W::Entity, T, S>>);

impl<W: World, T: Persist + 'static, S: BuildHasher + 'static> EntityParticipant<W>
    for EntityMap<W, T, S>
{
    type Saved = T;

    fn capture(&self, world: &W, rows: &mut Rows<'_, W, T>) -> Result<()> {
        let map = (self.0.get)(world);
        rows.write_each(|entity| map.get(&entity));
        Ok(())
    }

    fn restore(&self, world: &mut W, entity: W::Entity, saved: Option<T>) {
        self.0.set(world, entity, saved);
    }

    fn count_without_id(&self, world: &W) -> usize {
        let owners = (self.0.get)(world).keys();
        owners.filter(|&&entity| world.stable_id(W::entity_to_bits(entity)).is_none()).count()
    }
}

pub struct ChunkMap<W, K, T, S>(pub Field<W, HashMap<K, T, S>>);

impl<W: 'static, K: ChunkKey, T: Persist + 'static, S: BuildHasher + 'static> ChunkParticipant<W, K>
    for ChunkMap<W, K, T, S>
{
    type Saved = T;

    fn capture(&self, world: &W, key: &K, save: impl FnOnce(&T)) -> Result<()> {
        (self.0.get)(world).get(key).map(save);
        Ok(())
    }

    fn restore(&self, world: &mut W, key: &K, saved: Option<T>) {
        self.0.set(world, key.clone(), saved);
    }

    fn keys(&self, world: &W) -> Vec<K> {
        (self.0.get)(world).keys().cloned().collect()
    }
}

type Consume<W, T> = dyn Fn(&mut W, <W as World>::Entity, T) + Send + Sync;

pub struct Retired<W: World, T>(pub Box<Consume<W, T>>);

impl<W: World, T: 'static> EntityParticipant<W> for Retired<W, T> {
    type Saved = T;

    fn capture(&self, _world: &W, _rows: &mut Rows<'_, W, T>) -> Result<()> {
        Ok(())
    }

    fn restore(&self, world: &mut W, entity: W::Entity, saved: Option<T>) {
        if let Some(value) = saved {
            (self.0)(world, entity, value);
        }
    }
}
