//! The components and resources of the suite. They name no ECS.

use std::collections::HashMap;
use std::hash::Hash;

use persist::{Persist, StableId};

#[derive(Persist, Clone, Debug, PartialEq)]
#[persist(name = "suite.Health", portable, component, validate)]
pub struct Health {
    pub current: u32,
    pub max: u32,
    #[persist(keep)]
    pub bar_texture: u32,
}

impl Health {
    pub fn of(current: u32) -> Self {
        Self { current, max: 100, bar_texture: 0 }
    }

    pub fn impossible() -> Self {
        Self { max: 0, ..Self::of(1) }
    }

    fn validate(&self) -> Result<(), &'static str> {
        if self.max == 0 { Err("max is 0") } else { Ok(()) }
    }
}

/// A position on a line. Each ten steps are a chunk.
#[derive(Persist, Clone, Debug, PartialEq)]
#[persist(name = "suite.Spot", portable, component)]
pub struct Spot(pub i32);

/// It stands for a component that the game does not save.
#[derive(Persist, Clone, Debug, PartialEq)]
#[persist(name = "suite.Sprite", portable, component)]
pub struct Sprite(pub u32);

/// References of the ECS's own type, at several depths.
#[derive(Persist, Clone, Debug, PartialEq)]
#[persist(name = "suite.Links", portable, component)]
pub struct Links<E: Eq + Hash + Send + Sync + 'static> {
    pub target: E,
    pub party: Vec<Option<E>>,
    pub threat: HashMap<E, u32>,
}

impl<E: Eq + Hash + Send + Sync + 'static> Links<E> {
    pub fn to(target: E) -> Self {
        Self { target, party: Vec::new(), threat: HashMap::new() }
    }
}

#[derive(Persist, Clone, Debug, PartialEq)]
#[persist(name = "suite.Follows", portable, component)]
pub struct Follows {
    pub leader: StableId,
}

/// A mod's component.
#[derive(Persist, Clone, Debug, PartialEq)]
#[persist(name = "mod.Pet", portable, component)]
pub struct Pet<E: Send + Sync + 'static> {
    pub name: String,
    pub keeper: E,
}

#[derive(Persist, Clone, Debug, Default, PartialEq)]
#[persist(name = "suite.Clock", portable, resource)]
pub struct Clock(pub u64);

/// A resource with no default, which exists only at times.
#[derive(Persist, Clone, Debug, PartialEq)]
#[persist(name = "mod.Siege", portable, resource)]
pub struct Siege {
    pub waves: u8,
}
