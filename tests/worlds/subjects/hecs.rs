use hecs::{Entity, World};
use persist::StableId;

use crate::conformance::Subject;
use crate::conformance::types::Spot;

impl Subject for World {
    type Reference = Entity;

    fn create(&mut self, id: Option<StableId>) -> Entity {
        match id {
            Some(id) => self.spawn((id,)),
            None => self.spawn(()),
        }
    }

    fn is_alive(&mut self, entity: Entity) -> bool {
        self.contains(entity)
    }

    fn population(&mut self) -> usize {
        self.flush();
        self.len() as usize
    }

    fn spot(&self, entity: Entity) -> Option<Spot> {
        self.get::<&Spot>(entity).ok().as_deref().cloned()
    }

    fn reference(entity: Entity) -> Entity {
        entity
    }

    fn target(reference: Entity) -> Entity {
        reference
    }
}
