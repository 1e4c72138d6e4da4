//! Stable ids as Bevy components.

use bevy_ecs::component::{Component, ComponentCloneBehavior, Immutable, StorageType};
use bevy_ecs::lifecycle::HookContext;
use bevy_ecs::world::{DeferredWorld, EntityWorldMut};

use crate::world::{IdAllocator, StableId};

impl Component for StableId {
    const STORAGE_TYPE: StorageType = StorageType::Table;
    type Mutability = Immutable;

    // The clone of an entity is another entity.
    fn clone_behavior() -> ComponentCloneBehavior {
        ComponentCloneBehavior::Ignore
    }
}

/// Gives its entity a new [`StableId`] unless it has one, so that the entity is saved.
///
/// The ids come from the [`IdAllocator`] resource, which the plugin inserts.
///
/// ```
/// use bevy_ecs::prelude::*;
/// use persist::{Game, StableId, bevy::AutoId};
///
/// #[derive(Component)]
/// #[require(AutoId)]
/// struct Monster;
///
/// let (game, mut world) = (Game::<World>::new("arena", 1), World::new());
/// world.insert_resource(game.ids().clone());
/// assert!(world.spawn(Monster).contains::<StableId>());
/// ```
#[derive(Component, Clone, Copy, Debug, Default)]
#[component(on_add = allocate_id)]
pub struct AutoId;

fn allocate_id(mut world: DeferredWorld<'_>, HookContext { entity, .. }: HookContext) {
    if world.entity(entity).contains::<StableId>() {
        return;
    }
    world.commands().entity(entity).queue_silenced(|mut entity: EntityWorldMut<'_>| {
        let ids = entity.get_resource::<IdAllocator>();
        let id =
            ids.expect("`AutoId` needs `PersistPlugin`, or `game.ids()` as a resource").allocate();
        entity.insert_if_new(id);
    });
}
