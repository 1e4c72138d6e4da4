//! A world that is a struct of maps, saved through the public traits alone.

use std::collections::{BTreeMap, HashMap};

use persist::codec::{Place, Reader, Refused, Shape, Writer};
use persist::world::{Holds, NewEntities, Rows, Stores, World};
use persist::{Persist, Result, StableId};

use crate::conformance::Subject;
use crate::conformance::types::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Resident(u64);

impl Persist for Resident {
    const SHAPE: &'static Shape = &Shape::Reference;

    fn write(value: &Self, writer: &mut Writer<'_>, at: Place) {
        writer.reference(at, value.0);
    }

    fn read(reader: &mut Reader<'_>, at: Place) -> Result<Self, Refused> {
        reader.reference(at).map(Self)
    }
}

#[derive(Default)]
pub struct Town {
    handles_given: u64,
    residents: BTreeMap<Resident, Option<StableId>>,
    health: HashMap<Resident, Health>,
    spots: HashMap<Resident, Spot>,
    sprites: HashMap<Resident, Sprite>,
    links: HashMap<Resident, Links<Resident>>,
    follows: HashMap<Resident, Follows>,
    pets: HashMap<Resident, Pet<Resident>>,
    pub nicknames: HashMap<Resident, String>,
    clock: Option<Clock>,
    siege: Option<Siege>,
}

impl World for Town {
    type Entity = Resident;
    type Batch = ();

    fn entity_to_bits(entity: Resident) -> u64 {
        entity.0
    }

    fn for_each_saved(&self, mut visit: impl FnMut(Resident, StableId)) {
        for (&resident, id) in &self.residents {
            id.iter().for_each(|&id| visit(resident, id));
        }
    }

    fn stable_id(&self, bits: u64) -> Option<StableId> {
        *self.residents.get(&Resident(bits))?
    }

    fn reserve(&mut self, ids: &[StableId]) -> Vec<Resident> {
        ids.iter().map(|_| self.create(None)).collect()
    }

    fn spawn(&mut self, groups: Vec<NewEntities<Self>>) {
        for group in groups {
            self.residents.extend(group.entities.into_iter().zip(group.ids.into_iter().map(Some)));
        }
    }

    fn despawn(&mut self, entities: &[Resident]) {
        for resident in entities {
            self.residents.remove(resident);
            self.remove_components(resident);
        }
    }
}

macro_rules! components {
    ($($field:ident: $type:ty),*) => {
        impl Town {
            fn remove_components(&mut self, resident: &Resident) {
                $(self.$field.remove(resident);)*
            }
        }

        $(impl Stores<$type> for Town {
            fn capture_components(&self, rows: &mut Rows<'_, Self, $type>) {
                rows.write_each(|resident| self.$field.get(&resident));
            }

            fn modify_component(&mut self, resident: Resident, change: impl FnOnce(&mut $type)) {
                self.$field.get_mut(&resident).map(change);
            }

            fn insert_component(&mut self, resident: Resident, value: $type) {
                self.$field.insert(resident, value);
            }

            fn remove_component(&mut self, resident: Resident) {
                self.$field.remove(&resident);
            }

            fn count_without_id(&self) -> usize {
                self.$field.keys().filter(|resident| self.residents[resident].is_none()).count()
            }
        })*
    };
}

components!(
    health: Health, spots: Spot, sprites: Sprite, links: Links<Resident>, follows: Follows, pets: Pet<Resident>
);

macro_rules! resources {
    ($($field:ident: $type:ty),*) => {
        $(impl Holds<$type> for Town {
            fn read_resource(&self, read: impl FnOnce(&$type)) -> Result<()> {
                self.$field.as_ref().map(read);
                Ok(())
            }

            fn modify_resource(&mut self, change: impl FnOnce(&mut $type)) {
                self.$field.as_mut().map(change);
            }

            fn insert_resource(&mut self, value: $type) {
                self.$field = Some(value);
            }

            fn remove_resource(&mut self) {
                self.$field = None;
            }
        })*
    };
}

resources!(clock: Clock, siege: Siege);

impl Subject for Town {
    type Reference = Resident;

    fn create(&mut self, id: Option<StableId>) -> Resident {
        self.handles_given += 1;
        self.residents.insert(Resident(self.handles_given), id);
        Resident(self.handles_given)
    }

    fn is_alive(&mut self, entity: Resident) -> bool {
        self.residents.contains_key(&entity)
    }

    fn population(&mut self) -> usize {
        self.residents.len()
    }

    fn spot(&self, entity: Resident) -> Option<Spot> {
        self.spots.get(&entity).cloned()
    }

    fn reference(entity: Resident) -> Resident {
        entity
    }

    fn target(reference: Resident) -> Resident {
        reference
    }
}
