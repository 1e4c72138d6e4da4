//! The simplest component: a derive and a name.

use persist::Persist;

/// A tile of the dungeon.
#[derive(Persist, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[persist(name = "rpg.Position", component, portable)]
pub struct Position {
    /// The column, from the west.
    pub x: i32,
    /// The row, from the north.
    pub y: i32,
    /// The floor, from the entrance downwards.
    pub floor: u32,
}
