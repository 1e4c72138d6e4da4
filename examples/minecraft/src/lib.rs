//! A Minecraft world (Java Edition 1.18 or later) as types that derive `Persist`.
//!
//! What has a fixed shape is a struct. Each struct keeps the fields that it has no name for as
//! [`Tag`]s, so nothing in the world is left out.

mod entities;
mod regions;
mod tag;
mod terrain;

pub use entities::{Entity, EntityChunk};
pub use regions::{Regions, read_entities, read_terrain};
pub use tag::{Compound, Tag};
pub use terrain::{Block, Chunk, Paletted, Section, Tick};
