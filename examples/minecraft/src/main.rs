//! Saves a Minecraft world, loads it again, and prints counts, sizes and times.

mod streaming;

use std::path::{Path, PathBuf};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Result, bail, ensure};
use minecraft::Regions;
use persist::Persist;

fn main() -> Result<()> {
    let arguments: Vec<PathBuf> = env::args_os().skip(1).map(PathBuf::from).collect();
    let [world] = arguments.as_slice() else {
        bail!("usage: minecraft FOLDER, where FOLDER is a world with a `region` folder in it");
    };
    let (terrain, entities) = (minecraft::read_terrain(world)?, minecraft::read_entities(world)?);
    let sections: usize = terrain.chunks.iter().map(|chunk| chunk.sections.len()).sum();
    let entity_count: usize = entities.chunks.iter().map(|chunk| chunk.entities.len()).sum();
    println!("{} chunks, {sections} sections, {entity_count} entities", terrain.chunks.len());

    let folder = tempfile::tempdir()?;
    save_and_load("terrain", &terrain, folder.path())?;
    save_and_load("entities", &entities, folder.path())?;
    let world = streaming::World::new(terrain.chunks, entities.chunks);
    streaming::convert_and_walk(world, &folder.path().join("world.sav"))
}

fn save_and_load<T: Persist + PartialEq>(
    name: &str,
    regions: &Regions<T>,
    folder: &Path,
) -> Result<()> {
    let file = folder.join(name).with_extension("sav");
    let start = Instant::now();
    persist::save(&file, &regions.chunks)?;
    let saving = start.elapsed();
    let loaded: Vec<T> = persist::load(&file)?;
    let loading = start.elapsed() - saving;
    ensure!(loaded == regions.chunks, "the loaded {name} differ from the saved");
    println!(
        "{name}: {} bytes (Minecraft: {}), saved in {saving:.1?}, loaded in {loading:.1?}, equal",
        fs::metadata(&file)?.len(),
        regions.compressed_bytes,
    );
    Ok(())
}
