//! Relationships, such as `ChildOf`.
//!
//! Only a source is saved, with its target and its position among that target's saved sources.
//! Bevy rebuilds the other direction, which therefore never lists an entity that was not saved.

use std::marker::PhantomData;

use bevy_ecs::component::Component;
use bevy_ecs::entity::{Entity, EntityHashMap, EntityIndexMap, EntityIndexSet};
use bevy_ecs::lifecycle::Insert;
use bevy_ecs::observer::On;
use bevy_ecs::relationship::{Relationship, RelationshipSourceCollection, RelationshipTarget};
use bevy_ecs::resource::Resource;
use bevy_ecs::system::Commands;
use bevy_ecs::world::World;

use crate::world::{EntityParticipant, Rows, Section, StableId};
use crate::{Persist, Result};

impl<K> Section<World, K> {
    /// A Bevy relationship: both of its directions, and the order of each target's sources.
    ///
    /// A relationship of your own that is marked `#[persist(component)]` needs no such line.
    ///
    /// ```
    /// use bevy_ecs::prelude::*;
    /// use persist::{Game, world::Section};
    ///
    /// let game = Game::<World>::new("arena", 1).with(Section::relationship::<ChildOf>("bevy.ChildOf"));
    /// ```
    pub fn relationship<R: Relationship>(name: impl Into<String>) -> Self {
        Self::per_entity(Links::<R>(PhantomData)).named(name)
    }
}

#[derive(Persist, Clone, Copy)]
#[persist(name = "bevy.Link")]
struct Link {
    target: Entity,
    position: u32,
}

/// The link of a source whose target is not in the world, but may be in a chunk.
#[derive(Component)]
#[component(storage = "SparseSet")]
struct Waiting<R: Relationship>(Link, PhantomData<R>);

/// The position of a source that follows some that are not in the world.
#[derive(Component)]
#[component(storage = "SparseSet")]
struct AfterGap<R: Relationship>(u32, PhantomData<R>);

/// What is gathered entity by entity, and done a target at a time.
#[derive(Resource)]
struct Agenda<R: Relationship> {
    /// For each target, the saved position of each source that has been restored.
    restored: EntityIndexMap<EntityHashMap<u32>>,
    leaving: EntityIndexSet,
    relationship: PhantomData<R>,
}

impl<R: Relationship> Agenda<R> {
    fn of(world: &mut World) -> &mut Self {
        let (restored, leaving) = Default::default();
        world
            .get_resource_or_insert_with(|| Self { restored, leaving, relationship: PhantomData })
            .into_inner()
    }
}

/// Marks a world in which a new `R` ends what is remembered of the last one.
#[derive(Resource)]
struct Watched<R: Relationship>(PhantomData<R>);

struct Links<R>(PhantomData<R>);

impl<R: Relationship> EntityParticipant<World> for Links<R> {
    type Saved = Link;

    fn capture(&self, world: &World, rows: &mut Rows<'_, World, Link>) -> Result<()> {
        let mut positions = EntityHashMap::new();
        rows.write_each(|source| {
            let Some(target) = world.get::<R>(source).map(R::get) else {
                return world.get::<Waiting<R>>(source).map(|waiting| waiting.0);
            };
            if world.get::<StableId>(target).is_some() && !positions.contains_key(&source) {
                positions.extend(Self::saved_sources(world, target));
            }
            Some(Link { target, position: positions.get(&source).copied().unwrap_or_default() })
        });
        Ok(())
    }

    fn restore(&self, world: &mut World, source: Entity, saved: Option<Link>) {
        if !world.entities().contains_spawned(source) {
            return;
        }
        match saved {
            Some(link) if world.entities().contains_spawned(link.target) => {
                Self::attach(world, source, link);
            }
            Some(link) => {
                let target = world.get::<R>(source).map(R::get);
                // No save can name an unsaved target, so the one that the game has chosen stays.
                if target.is_none_or(|target| world.get::<StableId>(target).is_some()) {
                    Self::wait(world, source, link);
                }
            }
            None => _ = world.entity_mut(source).remove::<(R, Waiting<R>, AfterGap<R>)>(),
        }
    }

    fn forget(&self, world: &mut World, entity: Entity) {
        if world.get::<R>(entity).is_some() || world.get::<R::RelationshipTarget>(entity).is_some()
        {
            Agenda::<R>::of(world).leaving.insert(entity);
        }
    }

    fn finish(&self, world: &mut World) {
        let Some(Agenda::<R> { restored, leaving, .. }) = world.remove_resource() else { return };
        for (target, positions) in restored {
            Self::arrange(world, target, &positions);
        }
        let left = leaving.iter().filter_map(|&source| world.get::<R>(source).map(R::get));
        for target in EntityIndexSet::from_iter(left.chain(leaving.iter().copied())) {
            let mut staying = Self::saved_sources(world, target);
            staying.retain(|(source, _)| !leaving.contains(source));
            if leaving.contains(&target) {
                for (source, position) in staying {
                    Self::wait(world, source, Link { target, position });
                }
            } else {
                Self::note_gaps(world, &staying);
            }
        }
    }
}

impl<R: Relationship> Links<R> {
    /// The saved sources of `target` in order, each with its position.
    fn saved_sources(world: &World, target: Entity) -> Vec<(Entity, u32)> {
        let sources =
            world.get::<R::RelationshipTarget>(target).into_iter().flat_map(|all| all.iter());
        let mut next = 0_u32;
        let number = |source| {
            let position = world.get::<AfterGap<R>>(source).map_or(next, |gap| gap.0.max(next));
            next = position.saturating_add(1);
            (source, position)
        };
        sources.filter(|&source| world.get::<StableId>(source).is_some()).map(number).collect()
    }

    fn attach(world: &mut World, source: Entity, Link { target, position }: Link) {
        let mut entity = world.entity_mut(source);
        match entity.get::<R>().map(R::get) {
            Some(current) if current == target => {}
            // A relationship may have other fields.
            Some(_) => _ = entity.modify_component(|link: &mut R| link.set_risky(target)),
            None => _ = entity.insert(R::from(target)),
        }
        Agenda::<R>::of(world).restored.entry(target).or_default().insert(source, position);
    }

    fn wait(world: &mut World, source: Entity, link: Link) {
        Self::remember(world, source, Waiting::<R>(link, PhantomData));
        if let Ok(mut source) = world.get_entity_mut(source) {
            source.remove::<R>();
        }
    }

    /// Sorts the saved sources of `target`, and leaves the unsaved ones in their places.
    fn arrange(world: &mut World, target: Entity, restored: &EntityHashMap<u32>) {
        let mut sorted = Self::saved_sources(world, target);
        for (source, position) in &mut sorted {
            *position = restored.get(source).copied().unwrap_or(*position);
        }
        sorted.sort_by_key(|&(_, position)| position);
        Self::note_gaps(world, &sorted);

        let Some(sources) = world.get::<R::RelationshipTarget>(target) else { return };
        let mut saved = sorted.into_iter().map(|(source, _)| source);
        let in_place_of =
            |source| world.get::<StableId>(source).and_then(|_| saved.next()).unwrap_or(source);
        let order = Vec::from_iter(sources.iter().map(in_place_of));
        if !sources.iter().eq(order.as_slice().iter().copied())
            && let Some(mut sources) = world.get_mut::<R::RelationshipTarget>(target)
        {
            // The risk is in changing which entities it holds, and these are the same ones.
            let collection = sources.collection_mut_risky();
            collection.clear();
            collection.extend_from_iter(order);
        }
    }

    /// Keeps the places of absent sources free, so that they return to them.
    fn note_gaps(world: &mut World, sources: &[(Entity, u32)]) {
        let mut next = 0_u32;
        for &(source, position) in sources {
            if position > next {
                Self::remember(world, source, AfterGap::<R>(position, PhantomData));
            } else if world.get::<AfterGap<R>>(source).is_some() {
                world.entity_mut(source).remove::<AfterGap<R>>();
            }
            next = position.saturating_add(1);
        }
    }

    fn remember(world: &mut World, source: Entity, note: impl Component) {
        if !world.contains_resource::<Watched<R>>() {
            world.insert_resource(Watched::<R>(PhantomData));
            world.add_observer(|insert: On<Insert<R>>, mut commands: Commands| {
                commands.entity(insert.entity).try_remove::<(Waiting<R>, AfterGap<R>)>();
            });
        }
        if let Ok(mut source) = world.get_entity_mut(source) {
            source.insert(note);
        }
    }
}
