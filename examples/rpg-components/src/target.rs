//! A reference to another entity, with no ECS in sight.

use persist::{Persist, StableId};

/// The entity that a creature is after.
#[derive(Persist, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[persist(name = "rpg.Target", component, portable)]
pub struct Target(pub Option<StableId>);
