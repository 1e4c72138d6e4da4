use bevy_ecs::prelude::*;
use bevy_ecs::resource::IsResource;
use persist::StableId;

use crate::conformance::Subject;
use crate::conformance::types::Spot;

impl Subject for World {
    type Reference = Entity;

    fn create(&mut self, id: Option<StableId>) -> Entity {
        match id {
            Some(id) => self.spawn(id).id(),
            None => self.spawn_empty().id(),
        }
    }

    fn is_alive(&mut self, entity: Entity) -> bool {
        self.get_entity(entity).is_ok()
    }

    fn population(&mut self) -> usize {
        self.iter_entities().filter(|entity| !entity.contains::<IsResource>()).count()
    }

    fn spot(&self, entity: Entity) -> Option<Spot> {
        self.get(entity).cloned()
    }

    fn reference(entity: Entity) -> Entity {
        entity
    }

    fn target(reference: Entity) -> Entity {
        reference
    }
}
