//! Bevy.

mod despawn;
#[doc(hidden)]
pub mod enrol;
mod identity;
mod pending;
mod relationships;
mod tables;

use bevy_ecs::component::{Component, ComponentMutability};
use bevy_ecs::entity::Entity;
use bevy_ecs::resource::Resource;
use bevy_ecs::world::World as BevyWorld;
pub use identity::AutoId;
use pending::{Batch, Pending};

use crate::Result;
use crate::codec::{Persist, Place, Reader, Refused, Shape, Writer};
use crate::world::{Holds, NewEntities, Rows, StableId, Stores, World};

/// Present while a load, a checkpoint or a chunk changes the world, so that observers and component
/// hooks can tell that from play.
///
/// ```
/// use bevy_ecs::prelude::*;
/// use persist::bevy::Restoring;
///
/// #[derive(Component)]
/// struct Chest;
///
/// fn fill_chest(_: On<Add<Chest>>, restoring: Option<Res<Restoring>>) {
///     if restoring.is_none() {
///         // Roll the loot.
///     }
/// }
/// # World::new().add_observer(fill_chest);
/// ```
#[derive(Resource, Debug)]
#[non_exhaustive]
pub struct Restoring;

impl Persist for Entity {
    const SHAPE: &'static Shape = &Shape::Reference;

    #[inline]
    fn write(entity: &Self, writer: &mut Writer<'_>, at: Place) {
        writer.reference(at, entity.to_bits());
    }

    #[inline]
    fn read(reader: &mut Reader<'_>, at: Place) -> Result<Self, Refused> {
        Ok(Self::try_from_bits(reader.reference(at)?).unwrap_or(Self::PLACEHOLDER))
    }
}

impl World for BevyWorld {
    type Entity = Entity;
    type Batch = Batch;

    #[inline]
    fn entity_to_bits(entity: Entity) -> u64 {
        entity.to_bits()
    }

    fn for_each_saved(&self, visit: impl FnMut(Entity, StableId)) {
        tables::for_each_saved(self, visit);
    }

    #[inline]
    fn stable_id(&self, bits: u64) -> Option<StableId> {
        self.get(Entity::try_from_bits(bits)?).copied()
    }

    fn reserve(&mut self, ids: &[StableId]) -> Vec<Entity> {
        self.entity_allocator().alloc_many(ids.len() as u32).collect()
    }

    fn spawn(&mut self, groups: Vec<NewEntities<Self>>) {
        Pending::begin(self, groups);
    }

    fn settle(&mut self) {
        Pending::settle(self);
    }

    fn despawn(&mut self, entities: &[Entity]) {
        despawn::sparing_other_saved_entities(self, entities);
    }

    fn set_restoring(&mut self, restoring: bool) {
        // A queued command belongs to whatever queued it, play or restore.
        self.flush();
        if restoring {
            self.insert_resource(Restoring);
        } else {
            self.remove_resource::<Restoring>();
        }
    }
}

impl<T: Component> Stores<T> for BevyWorld {
    fn capture_components(&self, rows: &mut Rows<'_, Self, T>) {
        if rows.is_whole_world() {
            tables::capture(self, rows);
        } else {
            rows.write_each(|entity| self.get::<T>(entity));
        }
    }

    #[expect(unsafe_code, reason = "Bevy has no safe way to do this for any `T: Component`")]
    fn modify_component(&mut self, entity: Entity, change: impl FnOnce(&mut T)) {
        let Ok(mut entity) = self.get_entity_mut(entity) else { return };
        if !T::Mutability::MUTABLE {
            entity.modify_component(change);
            return;
        }
        // `modify_component` would run the hooks and observers of an insertion, and mark the value
        // as added.
        // SAFETY: `T` is mutable, which is all that the call asks.
        if let Some(mut value) = unsafe { entity.get_mut_assume_mutable::<T>() } {
            change(&mut value);
        }
    }

    fn insert_component(&mut self, entity: Entity, value: T) {
        if let Some(mut pending) = self.get_resource_mut::<Pending>() {
            pending.insert(entity, value);
        } else if let Ok(mut entity) = self.get_entity_mut(entity) {
            entity.insert(value);
        }
    }

    fn remove_component(&mut self, entity: Entity) {
        let has_one = self.get::<T>(entity).is_some();
        let Some(component) = self.component_id::<T>().filter(|_| has_one) else { return };
        match self.get_resource_mut::<Pending>() {
            Some(mut pending) => pending.remove(entity, component),
            None => _ = self.entity_mut(entity).remove::<T>(),
        }
    }

    fn count_without_id(&self) -> usize {
        tables::count_without_id::<T>(self)
    }

    fn batch(batch: &mut Batch, values: &mut Vec<T>) {
        batch.add(std::mem::take(values));
    }
}

impl<T: Resource> Holds<T> for BevyWorld {
    fn read_resource(&self, read: impl FnOnce(&T)) -> Result<()> {
        self.get_resource().map(read);
        Ok(())
    }

    fn modify_resource(&mut self, change: impl FnOnce(&mut T)) {
        if let Some(entity) = self.resource_entity::<T>() {
            Stores::modify_component(self, entity, change);
        }
    }

    fn insert_resource(&mut self, value: T) {
        self.insert_resource(value);
    }

    fn remove_resource(&mut self) {
        self.remove_resource::<T>();
    }
}
