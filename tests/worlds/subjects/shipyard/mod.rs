mod adapter;

use std::collections::HashMap;

pub use adapter::Shipyard;
use adapter::{Id, SavedEntity};
use persist::codec::{Place, Reader, Refused, Shape, Writer};
use persist::world::Section;
use persist::{Game, Persist, StableId};
use shipyard::{Component, EntitiesView, EntityId, Unique, track};

use crate::conformance::types::*;
use crate::conformance::{Play, Subject, loaded, slot};

/// The suite's components are generic over a reference, and so cannot say `via`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Reference(EntityId);

impl Persist for Reference {
    const SHAPE: &'static Shape = SavedEntity::SHAPE;

    fn write(value: &Self, writer: &mut Writer<'_>, at: Place) {
        SavedEntity::write(&value.0, writer, at);
    }

    fn read(reader: &mut Reader<'_>, at: Place) -> Result<Self, Refused> {
        SavedEntity::read(reader, at).map(Self)
    }
}

macro_rules! components {
    ($($type:ty),*) => {
        $(impl Component for $type {
            type Tracking = track::Untracked;
        })*
    };
}

components!(Health, Spot, Sprite, Links<Reference>, Follows, Pet<Reference>, Crew);

impl Unique for Clock {}
impl Unique for Siege {}

impl Subject for Shipyard {
    type Reference = Reference;

    fn create(&mut self, id: Option<StableId>) -> EntityId {
        match id {
            Some(id) => self.0.add_entity(Id(id)),
            None => self.0.add_entity(()),
        }
    }

    fn is_alive(&mut self, entity: EntityId) -> bool {
        self.0.is_entity_alive(entity)
    }

    fn population(&mut self) -> usize {
        self.0.run(|entities: EntitiesView| entities.iter().count())
    }

    fn spot(&self, entity: EntityId) -> Option<Spot> {
        self.0.get::<&Spot>(entity).ok().map(|spot| Spot::clone(&spot))
    }

    fn reference(entity: EntityId) -> Reference {
        Reference(entity)
    }

    fn target(reference: Reference) -> EntityId {
        reference.0
    }
}

#[derive(Persist, Clone, Debug, PartialEq)]
struct Crew {
    #[persist(via = HashMap<SavedEntity, Option<SavedEntity>>)]
    mentors: HashMap<EntityId, Option<EntityId>>,
}

#[test]
fn its_own_entity_type_is_remapped_through_a_form() {
    let mut game = Game::<Shipyard>::new("suite", 1).with(Section::component::<Crew>());
    let (mut world, file) = (Shipyard::default(), slot());
    world.create(None);
    let [(a, first), (b, second)] = [1, 2].map(|spot| world.add(&game, Spot(spot)));
    world.set(first, Crew { mentors: HashMap::from([(second, Some(first))]) });
    game.save(&world, &file).unwrap();

    let mut world: Shipyard = loaded(&mut game, &file);
    let [new_first, new_second] = [a, b].map(|id| world.find(id).unwrap());
    assert_ne!(new_first, first);
    assert_eq!(
        world.read(a),
        Some(Crew { mentors: HashMap::from([(new_second, Some(new_first))]) })
    );
}
