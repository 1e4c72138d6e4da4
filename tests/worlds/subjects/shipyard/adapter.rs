//! A whole adapter for shipyard, through the public traits alone.

use persist::codec::{Place, Reader, Refused, Shape, Writer};
use persist::world::{Holds, NewEntities, Rows, Stores, World};
use persist::{Persist, Result, StableId};
use shipyard::{
    Component, EntityId, Get, IntoIter, Unique, UniqueView, UniqueViewMut, View, ViewMut, track,
};

/// The orphan rule calls for a wrapper here, and for the next two types.
#[derive(Default)]
pub struct Shipyard(pub shipyard::World);

/// Marks an entity as saved.
pub struct Id(pub StableId);

impl Component for Id {
    type Tracking = track::Untracked;
}

/// The form of shipyard's entity type: `#[persist(via = Vec<SavedEntity>)] party: Vec<EntityId>`.
pub struct SavedEntity;

impl Persist<EntityId> for SavedEntity {
    const SHAPE: &'static Shape = &Shape::Reference;

    fn write(entity: &EntityId, writer: &mut Writer<'_>, at: Place) {
        writer.reference(at, entity.inner());
    }

    fn read(reader: &mut Reader<'_>, at: Place) -> Result<EntityId, Refused> {
        Ok(EntityId::from_inner(reader.reference(at)?).unwrap_or_else(EntityId::dead))
    }
}

impl World for Shipyard {
    type Entity = EntityId;
    type Batch = ();

    fn entity_to_bits(entity: EntityId) -> u64 {
        entity.inner()
    }

    fn for_each_saved(&self, mut visit: impl FnMut(EntityId, StableId)) {
        self.0
            .run(|ids: View<Id>| ids.iter().with_id().for_each(|(entity, id)| visit(entity, id.0)));
    }

    fn stable_id(&self, bits: u64) -> Option<StableId> {
        self.0.get::<&Id>(EntityId::from_inner(bits)?).ok().map(|id| id.0)
    }

    fn reserve(&mut self, ids: &[StableId]) -> Vec<EntityId> {
        ids.iter().map(|_| self.0.add_entity(())).collect()
    }

    fn spawn(&mut self, groups: Vec<NewEntities<Self>>) {
        for (entity, id) in
            groups.into_iter().flat_map(|group| group.entities.into_iter().zip(group.ids))
        {
            self.0.add_component(entity, Id(id));
        }
    }

    fn despawn(&mut self, entities: &[EntityId]) {
        entities.iter().for_each(|&entity| _ = self.0.delete_entity(entity));
    }
}

impl<T: Component> Stores<T> for Shipyard {
    fn capture_components(&self, rows: &mut Rows<'_, Self, T>) {
        self.0.run(|values: View<T>| rows.write_each(|entity| (&values).get(entity).ok()));
    }

    fn modify_component(&mut self, entity: EntityId, change: impl FnOnce(&mut T)) {
        self.0.run(|mut values: ViewMut<T>| {
            if let Ok(mut value) = (&mut values).get(entity) {
                change(&mut value);
            }
        });
    }

    fn insert_component(&mut self, entity: EntityId, value: T) {
        self.0.add_component(entity, value);
    }

    fn remove_component(&mut self, entity: EntityId) {
        self.0.delete_component::<T>(entity);
    }

    fn count_without_id(&self) -> usize {
        self.0.run(|values: View<T>, ids: View<Id>| (&values, !&ids).iter().count())
    }
}

impl<T: Unique> Holds<T> for Shipyard {
    fn read_resource(&self, read: impl FnOnce(&T)) -> Result<()> {
        if let Ok(value) = self.0.borrow::<UniqueView<T>>() {
            read(&value);
        }
        Ok(())
    }

    fn modify_resource(&mut self, change: impl FnOnce(&mut T)) {
        if let Ok(mut value) = self.0.borrow::<UniqueViewMut<T>>() {
            change(&mut value);
        }
    }

    fn insert_resource(&mut self, value: T) {
        self.0.add_unique(value);
    }

    fn remove_resource(&mut self) {
        self.0.remove_unique::<T>().ok();
    }
}
