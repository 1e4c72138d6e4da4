//! hecs. It has no resources, so a resource is the one component of its type in the world.

use std::any::type_name;

use hecs::{ColumnBatchBuilder, ColumnBatchType, Component, Entity};

use crate::codec::{Persist, Place, Reader, Refused, Shape, Writer};
use crate::world::{Holds, NewEntities, Rows, StableId, Stores, World};
use crate::{Error, ErrorKind, Result};

impl Persist for Entity {
    const SHAPE: &'static Shape = &Shape::Reference;

    #[inline]
    fn write(entity: &Self, writer: &mut Writer<'_>, at: Place) {
        writer.reference(at, entity.to_bits().get());
    }

    #[inline]
    fn read(reader: &mut Reader<'_>, at: Place) -> Result<Self, Refused> {
        Ok(Self::from_bits(reader.reference(at)?).unwrap_or(Self::DANGLING))
    }
}

/// The columns of one archetype. hecs must know every type before it takes any value.
#[derive(Default)]
pub struct Batch {
    types: ColumnBatchType,
    columns: Vec<Box<FillColumn>>,
}

type FillColumn = dyn FnOnce(&ColumnBatchBuilder);

impl Batch {
    fn add<T: Component>(&mut self, values: Vec<T>) {
        self.types.add::<T>();
        self.columns.push(Box::new(move |builder| {
            let mut column = builder.writer::<T>().expect("the type was added to the batch");
            // If two sections store the same type, the column is full and the first one stands.
            values.into_iter().try_for_each(|value| column.push(value)).ok();
        }));
    }
}

impl World for hecs::World {
    type Entity = Entity;
    type Batch = Batch;

    fn entity_to_bits(entity: Entity) -> u64 {
        entity.to_bits().get()
    }

    fn for_each_saved(&self, mut visit: impl FnMut(Entity, StableId)) {
        self.query::<(Entity, &StableId)>().iter().for_each(|(entity, &id)| visit(entity, id));
    }

    fn stable_id(&self, bits: u64) -> Option<StableId> {
        self.get::<&StableId>(Entity::from_bits(bits)?).ok().map(|id| *id)
    }

    fn reserve(&mut self, ids: &[StableId]) -> Vec<Entity> {
        self.reserve_entities(ids.len() as u32).collect()
    }

    fn spawn(&mut self, groups: Vec<NewEntities<Self>>) {
        self.flush();
        // hecs searches its whole list of free handles for each entity that it spawns at a handle.
        let free: Vec<Entity> = self.freelist().collect();
        self.set_freelist(&[]);
        for NewEntities { entities, ids, mut batch } in groups {
            batch.add(ids);
            let builder = batch.types.into_batch(entities.len() as u32);
            batch.columns.into_iter().for_each(|fill| fill(&builder));
            let columns = builder.build().expect("a batch has a value for each entity");
            self.spawn_column_batch_at(&entities, columns);
        }
        self.set_freelist(&free);
    }

    fn despawn(&mut self, entities: &[Entity]) {
        for &entity in entities {
            // A participant may have despawned it already.
            self.despawn(entity).ok();
        }
    }
}

impl<T: Component> Stores<T> for hecs::World {
    fn capture_components(&self, rows: &mut Rows<'_, Self, T>) {
        if !rows.is_whole_world() {
            let view = self.view::<&T>();
            return rows.write_each(|entity| view.get(entity));
        }
        let mut first = 0;
        for archetype in self.archetypes().filter(|archetype| archetype.has::<StableId>()) {
            if let Some(column) = archetype.get::<&T>() {
                rows.write(first, &column);
            }
            first += archetype.len() as usize;
        }
    }

    fn modify_component(&mut self, entity: Entity, change: impl FnOnce(&mut T)) {
        if let Ok(value) = self.query_one_mut::<&mut T>(entity) {
            change(value);
        }
    }

    fn insert_component(&mut self, entity: Entity, value: T) {
        self.insert_one(entity, value).ok();
    }

    fn remove_component(&mut self, entity: Entity) {
        self.remove_one::<T>(entity).ok();
    }

    fn count_without_id(&self) -> usize {
        self.query::<&T>().without::<&StableId>().iter().len()
    }

    fn batch(batch: &mut Batch, values: &mut Vec<T>) {
        batch.add(std::mem::take(values));
    }
}

impl<T: Component> Holds<T> for hecs::World {
    fn read_resource(&self, read: impl FnOnce(&T)) -> Result<()> {
        let mut query = self.query::<&T>();
        let mut values = query.iter();
        if values.len() > 1 {
            let (name, count) = (type_name::<T>(), values.len());
            let cause = format!(
                "`{name}` is a resource, and {count} entities have one: keep one, or make it a component"
            );
            return Err(Error::new(ErrorKind::Misuse, cause));
        }
        values.next().map(read);
        Ok(())
    }

    fn modify_resource(&mut self, change: impl FnOnce(&mut T)) {
        self.query_mut::<&mut T>().into_iter().next().map(change);
    }

    fn insert_resource(&mut self, value: T) {
        self.spawn((value,));
    }

    fn remove_resource(&mut self) {
        let holders: Vec<Entity> = self.query_mut::<Entity>().with::<&T>().into_iter().collect();
        for holder in holders {
            self.remove_one::<T>(holder).ok();
            if self.entity(holder).is_ok_and(|holder| holder.is_empty()) {
                self.despawn(holder).ok();
            }
        }
    }
}
