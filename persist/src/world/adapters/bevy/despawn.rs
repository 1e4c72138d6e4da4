//! Despawning that stops at other saved entities and at resources.

use std::cmp::Reverse;

use bevy_ecs::component::ComponentId;
use bevy_ecs::entity::{Entity, EntityHashSet};
use bevy_ecs::relationship::RelationshipAccessor;
use bevy_ecs::resource::{IS_RESOURCE, IsResource};
use bevy_ecs::world::{EntityWorldMut, World};

use crate::StableId;

/// Despawns `entities`. Their unsaved children, such as meshes, go with them as usual.
pub fn sparing_other_saved_entities(world: &mut World, entities: &[Entity]) {
    for (survivor, relationship) in survivors(world, entities) {
        if let Ok(mut survivor) = world.get_entity_mut(survivor) {
            survivor.remove_by_id(relationship);
        }
    }
    // Bevy searches a target's list for each source that goes before it does.
    let mut entities = entities.to_vec();
    entities.sort_by_cached_key(|&entity| Reverse(sources(world, entity).count()));
    for entity in entities {
        // A handle that was only reserved must live once, to be dead for good.
        world.spawn_empty_at(entity).ok();
        match world.get_entity_mut(entity) {
            Ok(entity) if entity.contains_id(IS_RESOURCE) => keep_only_the_resource(entity),
            Ok(entity) => entity.despawn(),
            Err(_) => {}
        }
    }
}

/// The saved entities and resources that Bevy would despawn along with `doomed`, each with the
/// relationship that would take it.
fn survivors(world: &World, doomed: &[Entity]) -> Vec<(Entity, ComponentId)> {
    let (mut survivors, mut to_visit) = (Vec::new(), doomed.to_vec());
    let mut going = EntityHashSet::from_iter(doomed.iter().copied());
    while let Some(entity) = to_visit.pop() {
        for Source { entity: source, relationship, .. } in
            sources(world, entity).filter(|source| source.is_linked)
        {
            let Ok(found) = world.get_entity(source) else { continue };
            let is_spared = found.contains::<StableId>() || found.contains_id(IS_RESOURCE);
            if is_spared && !going.contains(&source) {
                survivors.push((source, relationship));
            } else if going.insert(source) {
                to_visit.push(source);
            }
        }
    }
    survivors
}

struct Source {
    entity: Entity,
    relationship: ComponentId,
    /// Whether it is despawned with its target.
    is_linked: bool,
}

/// The entities that relate to `target`, through relationships of any type.
#[expect(unsafe_code, reason = "Bevy has no safe way to read a relationship of unknown type")]
fn sources(world: &World, target: Entity) -> impl Iterator<Item = Source> {
    let location = world.entities().get_spawned(target).ok();
    let components =
        location.map(|location| world.archetypes()[location.archetype_id].components());
    let through = move |&component| {
        let accessor = world.components().get_info(component)?.relationship_accessor()?;
        let RelationshipAccessor::RelationshipTarget { iter, linked_spawn, relationship, .. } =
            *accessor
        else {
            return None;
        };
        // SAFETY: `iter` and the value both belong to `component`, so the value is of the type that
        // `iter` expects.
        let sources = unsafe { iter(world.get_by_id(target, component)?) };
        Some(sources.map(move |entity| Source { entity, relationship, is_linked: linked_spawn }))
    };
    components.unwrap_or_default().iter().filter_map(through).flatten()
}

/// A resource lives on an entity, and a game may have given that entity an id.
fn keep_only_the_resource(mut entity: EntityWorldMut<'_>) {
    let resource = entity.get::<IsResource>().map(IsResource::resource_component_id);
    let components = entity.archetype().iter_components();
    let others = components.filter(|&id| id != IS_RESOURCE && Some(id) != resource);
    entity.remove_by_ids(&Vec::from_iter(others));
}
