//! What the files under `entities` hold.

use anyhow::Result;
use persist::Persist;

use crate::tag::{Compound, Fields, FromTag, Tag};

/// The entities that stand in one chunk.
#[derive(Clone, Debug, PartialEq, Persist)]
pub struct EntityChunk {
    /// Minecraft's own save version.
    pub data_version: i32,
    /// Its x and z, in chunks.
    pub position: [i32; 2],
    /// Mobs, items, minecarts and so on.
    pub entities: Vec<Entity>,
    /// All other fields.
    pub rest: Compound,
}

/// Anything that moves.
#[derive(Clone, Debug, PartialEq, Persist)]
pub struct Entity {
    /// Such as `minecraft:sheep`.
    pub kind: String,
    /// Its identity.
    pub uuid: [i32; 4],
    /// In blocks.
    pub position: [f64; 3],
    /// In blocks a tick.
    pub motion: [f64; 3],
    /// Yaw and pitch, in degrees.
    pub rotation: [f32; 2],
    /// How many ticks of breath it has left.
    pub air: i16,
    /// How many ticks it will burn.
    pub fire: i16,
    /// Whether it stands on a block.
    pub on_ground: bool,
    /// The fields of its own kind, and all others.
    pub rest: Compound,
}

impl FromTag for EntityChunk {
    fn from_tag(tag: Tag) -> Result<Self> {
        let mut fields = Fields::of(tag)?;
        Ok(Self {
            data_version: fields.required("DataVersion")?,
            position: fields.required("Position")?,
            entities: fields.required("Entities")?,
            rest: fields.rest(),
        })
    }
}

impl FromTag for Entity {
    fn from_tag(tag: Tag) -> Result<Self> {
        let mut fields = Fields::of(tag)?;
        Ok(Self {
            kind: fields.required("id")?,
            uuid: fields.required("UUID")?,
            position: fields.required("Pos")?,
            motion: fields.required("Motion")?,
            rotation: fields.required("Rotation")?,
            air: fields.required("Air")?,
            fire: fields.required("Fire")?,
            on_ground: fields.required("OnGround")?,
            rest: fields.rest(),
        })
    }
}
