//! Entities to stable ids on the way into a save, and back on the way out.

use foldhash::HashMap;

use super::id::FIRST_STAND_IN;
use super::{StableId, World};
use crate::codec::{ReferenceMap, Translated};

/// Dead handles whose entities may be waiting in a chunk that is not loaded. A reference that holds
/// one is still saved with its target's id.
pub(super) type Absentees = HashMap<u64, StableId>;

pub(super) struct Outgoing<'a, W> {
    world: &'a W,
    absentees: &'a Absentees,
    stand_ins: HashMap<u64, u64>,
}

impl<'a, W: World> Outgoing<'a, W> {
    pub fn new(world: &'a W, absentees: &'a Absentees) -> Self {
        Self { world, absentees, stand_ins: HashMap::default() }
    }

    /// Numbers stand-ins afresh, so that a section's bytes do not depend on other sections.
    pub fn for_next_section(&mut self) -> &mut Self {
        self.stand_ins.clear();
        self
    }
}

impl<W: World> ReferenceMap for Outgoing<'_, W> {
    fn translate(&mut self, entity: u64) -> Translated {
        if let Some(id) = self.world.stable_id(entity) {
            return Translated::Found(id.to_bits());
        }
        if let Some(&id) = self.absentees.get(&entity) {
            return Translated::Found(id.to_bits());
        }
        let next = FIRST_STAND_IN + self.stand_ins.len() as u64;
        Translated::Dangling(*self.stand_ins.entry(entity).or_insert(next))
    }
}

pub(super) struct Incoming<'a, W: World, Find> {
    pub world: &'a mut W,
    pub find: Find,
    /// Whether an id that is not found may belong to a chunk that is not loaded.
    pub streams: bool,
    pub dead_handles: HashMap<StableId, u64>,
}

impl<W: World, Find: Fn(StableId) -> Option<W::Entity>> ReferenceMap for Incoming<'_, W, Find> {
    fn translate(&mut self, id: u64) -> Translated {
        let id = StableId::from_bits(id);
        if let Some(entity) = (self.find)(id) {
            return Translated::Found(W::entity_to_bits(entity));
        }
        Translated::Dangling(*self.dead_handles.entry(id).or_insert_with(|| {
            let handle = self.world.reserve(&[id]);
            self.world.despawn(&handle);
            handle.first().map_or(0, |&entity| W::entity_to_bits(entity))
        }))
    }

    fn is_dangling(&self, id: u64) -> bool {
        let id = StableId::from_bits(id);
        id.is_stand_in() || !self.streams && (self.find)(id).is_none()
    }
}
