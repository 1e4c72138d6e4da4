//! Reading the saved entities a table at a time.
//!
//! The tables themselves are walked, because a query passes over disabled entities.

use std::slice;

use bevy_ecs::component::Component;
use bevy_ecs::entity::{Entity, EntityHashMap};
use bevy_ecs::storage::Table;
use bevy_ecs::world::World;

use crate::world::{Rows, StableId};

pub fn for_each_saved(world: &World, mut visit: impl FnMut(Entity, StableId)) {
    let columns = Columns::<StableId>::of(world);
    for table in saved_tables(world) {
        columns.for_each_run(table, |first, ids| {
            table.entities()[first..].iter().zip(ids).for_each(|(&entity, &id)| visit(entity, id));
        });
    }
}

pub fn capture<T: Component>(world: &World, rows: &mut Rows<'_, World, T>) {
    let (columns, mut offset) = (Columns::<T>::of(world), 0);
    for table in saved_tables(world) {
        columns.for_each_run(table, |first, values| rows.write(offset + first, values));
        offset += table.entities().len();
    }
}

pub fn count_without_id<T: Component>(world: &World) -> usize {
    let Some(component) = world.component_id::<T>() else { return 0 };
    let id = world.component_id::<StableId>();
    let holders = world.archetypes().iter().filter(|archetype| archetype.contains(component));
    let unsaved = holders.filter(|archetype| id.is_none_or(|id| !archetype.contains(id)));
    unsaved.map(|archetype| archetype.len() as usize).sum()
}

fn saved_tables(world: &World) -> impl Iterator<Item = &Table> {
    let id = world.component_id::<StableId>();
    let tables = world.storages().tables.iter();
    tables.filter(move |table| !table.is_empty() && id.is_some_and(|id| table.has_column(id)))
}

/// The values of one type in a world.
struct Columns<'a, T> {
    world: &'a World,
    /// The columns that a query gives whole, by the first entity of their table.
    whole: EntityHashMap<&'a [T]>,
}

impl<'a, T: Component> Columns<'a, T> {
    fn of(world: &'a World) -> Self {
        let mut whole = EntityHashMap::new();
        if let Some(mut query) = world.try_query::<(Entity, &T)>()
            && let Ok(columns) = query.contiguous_iter(world)
        {
            whole.extend(
                columns.filter_map(|(entities, values)| Some((*entities.first()?, values))),
            );
        }
        Self { world, whole }
    }

    /// Calls `visit` with each stretch of the table's values, and the row at which it starts.
    fn for_each_run(&self, table: &Table, mut visit: impl FnMut(usize, &[T])) {
        if let Some(values) = self.whole.get(&table.entities()[0]) {
            return visit(0, values);
        }
        let Some(component) = self.world.component_id::<T>() else { return };
        let is_sparse = self.world.storages().sparse_sets.get(component).is_some();
        if is_sparse || table.has_column(component) {
            for (row, &entity) in table.entities().iter().enumerate() {
                if let Some(value) = self.world.get::<T>(entity) {
                    visit(row, slice::from_ref(value));
                }
            }
        }
    }
}
