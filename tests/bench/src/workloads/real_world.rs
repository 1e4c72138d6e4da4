//! The sections and heightmaps of a Minecraft world, which are nearly all of its bytes.
//!
//! The example's own types hold a recursive tag, which bitcode's derive cannot build.

use std::collections::BTreeMap;
use std::path::Path;

use revision::revisioned;

for_all! {
    pub struct Chunk {
        position: [i32; 2],
        sections: Vec<Section>,
        heightmaps: Vec<Vec<i64>>,
    }

    pub struct Section {
        y: i8,
        block_palette: Vec<Block>,
        blocks: Vec<i64>,
        biome_palette: Vec<String>,
        biomes: Vec<i64>,
        block_light: Vec<u8>,
        sky_light: Vec<u8>,
    }

    pub struct Block {
        name: String,
        properties: Vec<(String, String)>,
    }
}

pub fn read(folder: &Path) -> anyhow::Result<Vec<Chunk>> {
    let chunk = |chunk: minecraft::Chunk| Chunk {
        position: chunk.position,
        sections: chunk.sections.into_iter().map(section).collect(),
        heightmaps: chunk.heightmaps.into_values().collect(),
    };
    let chunks: Vec<_> = minecraft::read_terrain(folder)?.chunks.into_iter().map(chunk).collect();
    anyhow::ensure!(sections(&chunks) > 0, "{folder:?} has no terrain");
    Ok(chunks)
}

fn section(section: minecraft::Section) -> Section {
    let block = |block: minecraft::Block| Block {
        name: block.name,
        properties: block.properties.into_iter().flat_map(BTreeMap::into_iter).collect(),
    };
    let light =
        |light: Option<Vec<i8>>| light.into_iter().flatten().map(i8::cast_unsigned).collect();
    let (block_palette, blocks) = parts(section.blocks);
    let (biome_palette, biomes) = parts(section.biomes);
    Section {
        y: section.y,
        block_palette: block_palette.into_iter().map(block).collect(),
        blocks,
        biome_palette,
        biomes,
        block_light: light(section.block_light),
        sky_light: light(section.sky_light),
    }
}

fn parts<T>(values: Option<minecraft::Paletted<T>>) -> (Vec<T>, Vec<i64>) {
    values.map(|values| (values.palette, values.indices.unwrap_or_default())).unwrap_or_default()
}

pub fn sections(world: &[Chunk]) -> usize {
    world.iter().map(|chunk| chunk.sections.len()).sum()
}

/// The first chunks, or all of them several times, with at least `count` sections.
pub fn with_sections(world: &[Chunk], count: usize) -> Vec<Chunk> {
    let chunks = (count * world.len()).div_ceil(sections(world));
    world.iter().cycle().take(chunks).cloned().collect()
}
