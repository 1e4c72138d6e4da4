//! What the files under `region` hold.

use std::collections::BTreeMap;

use anyhow::Result;
use persist::Persist;

use crate::tag::{Compound, Fields, FromTag, Tag};

/// A column of the world, 16 blocks square.
#[derive(Clone, Debug, PartialEq, Persist)]
pub struct Chunk {
    /// Minecraft's own save version.
    pub data_version: i32,
    /// Its x and z, in chunks.
    pub position: [i32; 2],
    /// The height of its lowest section.
    pub bottom: Option<i32>,
    /// How far it has been generated.
    pub status: String,
    /// The tick of its last save.
    pub last_update: i64,
    /// How many ticks players have spent in it.
    pub inhabited_time: i64,
    /// Whether its light has been computed.
    pub is_light_on: Option<bool>,
    /// Its cubes, from the bottom up.
    pub sections: Vec<Section>,
    /// The highest block of each kind, as packed nine-bit numbers.
    pub heightmaps: BTreeMap<String, Vec<i64>>,
    /// Pending updates of blocks.
    pub block_ticks: Vec<Tick>,
    /// Pending updates of fluids.
    pub fluid_ticks: Vec<Tick>,
    /// For each section, the blocks to update when it first loads.
    pub post_processing: Option<Vec<Vec<i16>>>,
    /// Chests, spawners, hives and so on, each kind with its own fields.
    pub block_entities: Vec<Tag>,
    /// Structures, and all other fields.
    pub rest: Compound,
}

/// A cube of 16 blocks a side.
#[derive(Clone, Debug, PartialEq, Persist)]
pub struct Section {
    /// Its height, in sections.
    pub y: i8,
    /// Its 4,096 blocks.
    pub blocks: Option<Paletted<Block>>,
    /// Its 64 biomes.
    pub biomes: Option<Paletted<String>>,
    /// Half a byte for each block.
    pub block_light: Option<Vec<i8>>,
    /// Half a byte for each block.
    pub sky_light: Option<Vec<i8>>,
    /// All other fields.
    pub rest: Compound,
}

/// Values as indices into a palette.
#[derive(Clone, Debug, PartialEq, Persist)]
pub struct Paletted<T> {
    /// The different values.
    pub palette: Vec<T>,
    /// The packed indices, unless the palette has one value.
    pub indices: Option<Vec<i64>>,
    /// All other fields.
    pub rest: Compound,
}

/// A kind of block in one of its states.
#[derive(Clone, Debug, PartialEq, Persist)]
pub struct Block {
    /// Such as `minecraft:oak_log`.
    pub name: String,
    /// Such as `axis` = `y`.
    pub properties: Option<BTreeMap<String, String>>,
    /// All other fields.
    pub rest: Compound,
}

/// A pending update.
#[derive(Clone, Debug, PartialEq, Persist)]
pub struct Tick {
    /// The kind of block or fluid.
    pub name: String,
    /// Its x, y and z, in blocks.
    pub position: [i32; 3],
    /// How many ticks are left.
    pub delay: i32,
    /// The lowest goes first.
    pub priority: i32,
    /// All other fields.
    pub rest: Compound,
}

impl FromTag for Chunk {
    fn from_tag(tag: Tag) -> Result<Self> {
        let mut fields = Fields::of(tag)?;
        Ok(Self {
            data_version: fields.required("DataVersion")?,
            position: [fields.required("xPos")?, fields.required("zPos")?],
            bottom: fields.optional("yPos")?,
            status: fields.required("Status")?,
            last_update: fields.required("LastUpdate")?,
            inhabited_time: fields.required("InhabitedTime")?,
            is_light_on: fields.optional("isLightOn")?,
            sections: fields.required("sections")?,
            heightmaps: fields.optional("Heightmaps")?.unwrap_or_default(),
            block_ticks: fields.optional("block_ticks")?.unwrap_or_default(),
            fluid_ticks: fields.optional("fluid_ticks")?.unwrap_or_default(),
            post_processing: fields.optional("PostProcessing")?,
            block_entities: fields.optional("block_entities")?.unwrap_or_default(),
            rest: fields.rest(),
        })
    }
}

impl FromTag for Section {
    fn from_tag(tag: Tag) -> Result<Self> {
        let mut fields = Fields::of(tag)?;
        Ok(Self {
            y: fields.required("Y")?,
            blocks: fields.optional("block_states")?,
            biomes: fields.optional("biomes")?,
            block_light: fields.optional("BlockLight")?,
            sky_light: fields.optional("SkyLight")?,
            rest: fields.rest(),
        })
    }
}

impl<T: FromTag> FromTag for Paletted<T> {
    fn from_tag(tag: Tag) -> Result<Self> {
        let mut fields = Fields::of(tag)?;
        let (palette, indices) = (fields.required("palette")?, fields.optional("data")?);
        Ok(Self { palette, indices, rest: fields.rest() })
    }
}

impl FromTag for Block {
    fn from_tag(tag: Tag) -> Result<Self> {
        let mut fields = Fields::of(tag)?;
        let (name, properties) = (fields.required("Name")?, fields.optional("Properties")?);
        Ok(Self { name, properties, rest: fields.rest() })
    }
}

impl FromTag for Tick {
    fn from_tag(tag: Tag) -> Result<Self> {
        let mut fields = Fields::of(tag)?;
        Ok(Self {
            name: fields.required("i")?,
            position: [fields.required("x")?, fields.required("y")?, fields.required("z")?],
            delay: fields.required("t")?,
            priority: fields.required("p")?,
            rest: fields.rest(),
        })
    }
}
