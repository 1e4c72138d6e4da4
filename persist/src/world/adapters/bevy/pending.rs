//! Gives each entity all of its restored components in one insertion.
//!
//! If they went in a type at a time, Bevy would fill in the components that each one requires, and
//! observers would see those defaults in place of the saved values.

use std::any::{Any, TypeId};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::vec;

use bevy_ecs::component::{Component, ComponentId};
use bevy_ecs::entity::{Entity, EntityIndexMap};
use bevy_ecs::ptr::{OwningPtr, PtrMut};
use bevy_ecs::resource::Resource;
use bevy_ecs::world::{EntityWorldMut, World};

use crate::world::NewEntities;

/// The changes between `spawn` and `settle`.
#[derive(Resource)]
pub struct Pending {
    groups: Vec<(Vec<Entity>, Batch)>,
    /// The components that no batch took.
    insertions: EntityIndexMap<Batch>,
    removals: EntityIndexMap<Vec<ComponentId>>,
}

impl Pending {
    pub fn begin(world: &mut World, new: Vec<NewEntities<World>>) {
        let mut groups = Vec::new();
        for NewEntities { entities, ids, mut batch } in new {
            // All exist before any observer runs, since a component may refer to any of them.
            entities.iter().for_each(|&entity| _ = world.spawn_empty_at(entity));
            batch.add(ids);
            groups.push((entities, batch));
        }
        let (insertions, removals) = Default::default();
        world.insert_resource(Self { groups, insertions, removals });
    }

    pub fn insert<T: Component>(&mut self, entity: Entity, value: T) {
        self.insertions.entry(entity).or_default().add(vec![value]);
    }

    pub fn remove(&mut self, entity: Entity, component: ComponentId) {
        self.removals.entry(entity).or_default().push(component);
    }

    /// Applies every change. The first panic of an observer or a hook is raised again at the end.
    pub fn settle(world: &mut World) {
        let Some(Self { groups, mut insertions, removals }) = world.remove_resource() else {
            return;
        };
        let mut inserter = Inserter { is_wary: world.contains_resource::<Unwound>(), panic: None };
        for (entities, mut batch) in groups {
            let components = batch.register(world);
            for entity in entities {
                match insertions.swap_remove(&entity) {
                    None => inserter.insert_next(world, entity, &mut batch, &components),
                    Some(others) => inserter.insert(world, entity, batch.split_next().and(others)),
                }
            }
        }
        for (entity, batch) in insertions {
            inserter.insert(world, entity, batch);
        }
        for (entity, components) in removals {
            inserter.guard(world, entity, |entity| remove_unless_required(entity, &components));
        }
        if let Some(panic) = inserter.panic {
            resume_unwind(panic);
        }
    }
}

/// Bevy promises a system that has `A` the components that `A` requires, so those stay.
fn remove_unless_required(entity: &mut EntityWorldMut<'_>, unwanted: &[ComponentId]) {
    let staying = entity.archetype().iter_components().filter(|id| !unwanted.contains(id));
    let requirements = staying.filter_map(|id| entity.world().get_required_components_by_id(id));
    let required = Vec::from_iter(requirements.flat_map(|required| required.iter_ids()));
    entity.remove_by_ids(&Vec::from_iter(
        unwanted.iter().copied().filter(|id| !required.contains(id)),
    ));
}

/// Marks a world in which a panic has passed through `insert_by_ids`. Bevy then loses its record of
/// how that set of components is stored, and a later call would leave their values unwritten.
#[derive(Resource)]
struct Unwound;

struct Inserter {
    /// Whether the world is [`Unwound`].
    is_wary: bool,
    panic: Option<Box<dyn Any + Send>>,
}

impl Inserter {
    fn insert(&mut self, world: &mut World, entity: Entity, mut batch: Batch) {
        let components = batch.register(world);
        self.insert_next(world, entity, &mut batch, &components);
    }

    /// Moves the next value of each column to `entity`. `components` is from [`Batch::register`].
    #[expect(
        unsafe_code,
        reason = "Bevy has no safe insertion of a set of types chosen at run time"
    )]
    fn insert_next(
        &mut self,
        world: &mut World,
        entity: Entity,
        batch: &mut Batch,
        components: &[ComponentId],
    ) {
        if self.is_wary || !world.entities().contains_spawned(entity) {
            for mut column in batch.split_next().0 {
                self.guard(world, entity, |entity| column.insert_next(entity));
            }
            return;
        }
        self.guard(world, entity, |entity| {
            let values = batch.0.iter_mut().map(|column| column.give_next());
            // Typed insertions would show observers half an entity, and move it once for each type.
            // SAFETY: this world gave the ids, one for the type of each column in turn, and Bevy's
            // record of them is whole, since no earlier call has unwound.
            unsafe { entity.insert_by_ids(components, values) };
        });
    }

    /// Changes an entity that an observer may have despawned, and holds back a panic.
    fn guard(
        &mut self,
        world: &mut World,
        entity: Entity,
        change: impl FnOnce(&mut EntityWorldMut<'_>),
    ) {
        let Ok(mut entity) = world.get_entity_mut(entity) else { return };
        if let Err(panic) = catch_unwind(AssertUnwindSafe(|| change(&mut entity))) {
            self.is_wary = true;
            self.panic.get_or_insert(panic);
            world.insert_resource(Unwound);
        }
    }
}

/// Columns of different types, with a value in each for each of some entities.
#[derive(Default)]
pub struct Batch(Vec<Box<dyn Column>>);

impl Batch {
    pub(super) fn add<T: Component>(&mut self, values: Vec<T>) {
        self.put(Values::boxed(values));
    }

    /// If two sections store one type, the later stands.
    fn put(&mut self, column: Box<dyn Column>) {
        self.0.retain(|other| other.value_type() != column.value_type());
        self.0.push(column);
    }

    fn and(mut self, other: Self) -> Self {
        other.0.into_iter().for_each(|column| self.put(column));
        self
    }

    fn split_next(&mut self) -> Self {
        Self(self.0.iter_mut().map(|column| column.split_next()).collect())
    }

    /// Puts each column after those that it requires, and returns their ids.
    fn register(&mut self, world: &mut World) -> Vec<ComponentId> {
        // Requirements are transitive, so a component has more of them than any that it requires.
        self.0.sort_by_cached_key(|column| {
            let id = column.register(world);
            world.get_required_components_by_id(id).map(|required| required.iter_ids().count())
        });
        self.0.iter().map(|column| column.register(world)).collect()
    }
}

trait Column: Send + Sync {
    fn value_type(&self) -> TypeId;

    fn register(&self, world: &mut World) -> ComponentId;

    /// Takes the next value out as a column of its own.
    fn split_next(&mut self) -> Box<dyn Column>;

    fn insert_next(&mut self, entity: &mut EntityWorldMut<'_>);

    fn give_next(&mut self) -> OwningPtr<'_>;
}

struct Values<T> {
    rest: vec::IntoIter<T>,
    /// Where a value waits for Bevy to move it out.
    given: MaybeUninit<T>,
}

impl<T: Component> Values<T> {
    fn boxed(values: Vec<T>) -> Box<dyn Column> {
        Box::new(Self { rest: values.into_iter(), given: MaybeUninit::uninit() })
    }

    fn next(&mut self) -> T {
        self.rest.next().expect("a batch has a value for each entity")
    }
}

impl<T: Component> Column for Values<T> {
    fn value_type(&self) -> TypeId {
        TypeId::of::<T>()
    }

    fn register(&self, world: &mut World) -> ComponentId {
        world.register_component::<T>()
    }

    fn split_next(&mut self) -> Box<dyn Column> {
        Self::boxed(vec![self.next()])
    }

    fn insert_next(&mut self, entity: &mut EntityWorldMut<'_>) {
        entity.insert(self.next());
    }

    #[expect(unsafe_code, reason = "`insert_by_ids` takes its values this way")]
    fn give_next(&mut self) -> OwningPtr<'_> {
        let value = self.next();
        // SAFETY: `given` never drops its value, and is not read again until it has been rewritten.
        unsafe { PtrMut::from(self.given.write(value)).promote() }
    }
}
