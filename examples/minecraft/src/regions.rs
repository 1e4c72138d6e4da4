//! Reads Minecraft's region files.

use std::fs;
use std::io::Cursor;
use std::path::Path;

use anyhow::{Context, Result};
use fastanvil::Region;

use crate::tag::FromTag;
use crate::{Chunk, EntityChunk};

/// A region file starts with this many four-byte places of chunks, counted in sectors.
const PLACES: usize = 1024;
const SECTOR_BYTES: usize = 4096;

/// The content of a folder of region files.
#[derive(Debug)]
pub struct Regions<T> {
    /// In the order of the files' names, and of their places in each file.
    pub chunks: Vec<T>,
    /// Their size as Minecraft compressed them, without the files' headers and padding.
    pub compressed_bytes: u64,
}

/// Reads the terrain of the world in `folder`.
pub fn read_terrain(folder: &Path) -> Result<Regions<Chunk>> {
    read_folder(&folder.join("region"))
}

/// Reads the entities of the world in `folder`, which may have none.
pub fn read_entities(folder: &Path) -> Result<Regions<EntityChunk>> {
    let folder = folder.join("entities");
    if folder.exists() {
        read_folder(&folder)
    } else {
        Ok(Regions { chunks: Vec::new(), compressed_bytes: 0 })
    }
}

fn read_folder<T: FromTag>(folder: &Path) -> Result<Regions<T>> {
    let listing = fs::read_dir(folder).with_context(|| format!("cannot list {folder:?}"))?;
    let mut files = listing.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "mca"));
    files.sort();
    let mut regions = Regions { chunks: Vec::new(), compressed_bytes: 0 };
    for file in files {
        read_file(&file, &mut regions).with_context(|| format!("cannot read {file:?}"))?;
    }
    Ok(regions)
}

fn read_file<T: FromTag>(file: &Path, regions: &mut Regions<T>) -> Result<()> {
    let bytes = fs::read(file)?;
    // Minecraft leaves an empty file for a region with no chunk.
    if bytes.is_empty() {
        return Ok(());
    }
    for chunk in Region::from_stream(Cursor::new(&bytes))?.iter() {
        let chunk = chunk?;
        let tag = fastnbt::from_bytes::<fastnbt::Value>(&chunk.data)?.into();
        let place = || format!("in the chunk at {}, {}", chunk.x, chunk.z);
        regions.chunks.push(T::from_tag(tag).with_context(place)?);
    }
    regions.compressed_bytes += compressed_bytes(&bytes);
    Ok(())
}

/// Adds up the chunks' stored lengths, which fastanvil does not tell.
fn compressed_bytes(file: &[u8]) -> u64 {
    let sectors =
        file.as_chunks().0.iter().take(PLACES).map(|&place| u32::from_be_bytes(place) >> 8);
    let length = |sector: u32| file.get(sector as usize * SECTOR_BYTES..)?.first_chunk().copied();
    let lengths = sectors.filter(|&sector| sector != 0).filter_map(length).map(u32::from_be_bytes);
    lengths.map(u64::from).sum()
}
