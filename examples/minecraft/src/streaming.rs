//! The same world as one entry a chunk, of which only those near the player are in memory.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use minecraft::{Chunk, EntityChunk};
use persist::world::{Chunks, Plain, Section};
use persist::{Game, Report};

/// How many chunks the player sees in each direction.
const VIEW_DISTANCE: i32 = 2;

type Position = [i32; 2];

#[derive(Default)]
pub struct World {
    terrain: HashMap<Position, Chunk>,
    entities: HashMap<Position, EntityChunk>,
}

impl Plain for World {}

impl World {
    pub fn new(terrain: Vec<Chunk>, entities: Vec<EntityChunk>) -> Self {
        Self {
            terrain: terrain.into_iter().map(|chunk| (chunk.position, chunk)).collect(),
            entities: entities.into_iter().map(|chunk| (chunk.position, chunk)).collect(),
        }
    }

    fn positions(&self) -> BTreeSet<Position> {
        self.terrain.keys().chain(self.entities.keys()).copied().collect()
    }

    fn chunk(&self, position: &Position) -> (Option<&Chunk>, Option<&EntityChunk>) {
        (self.terrain.get(position), self.entities.get(position))
    }
}

fn game(chunks: Chunks<World, Position>) -> Game<World, Position> {
    Game::with_chunks("minecraft", 1, chunks)
        .with(Section::chunk_map(|world: &World| &world.terrain, |world| &mut world.terrain))
        .with(Section::chunk_map(|world: &World| &world.entities, |world| &mut world.entities))
}

/// Converts `original` into a saved game, walks through all of it, and saves one change.
pub fn convert_and_walk(original: World, file: &Path) -> Result<()> {
    let original = Arc::new(original);
    let positions = original.positions();
    let source = Arc::clone(&original);
    let import = move |world: &mut World, position: &Position, _: &_| {
        let (terrain, entities) = source.chunk(position);
        world.terrain.extend(terrain.map(|chunk| (*position, chunk.clone())));
        world.entities.extend(entities.map(|chunk| (*position, chunk.clone())));
    };
    let (mut importer, mut world) = (game(Chunks::new().generate(import)), World::default());
    let start = Instant::now();
    for &position in &positions {
        expect_clean(importer.load_chunks(&mut world, [position])?)?;
        importer.unload_chunks(&mut world, [position])?;
    }
    importer.save(&world, file)?;
    let size = fs::metadata(file)?.len();
    println!("one entry a chunk: {size} bytes, imported and saved in {:.1?}", start.elapsed());

    let mut game = game(Chunks::new().starting(positions.first().copied()));
    if !positions.is_empty() {
        expect_clean(game.load(&mut world, file)?)?;
        walk(&mut game, &mut world, &original)?;
        world.terrain.values_mut().take(1).for_each(|chunk| chunk.inhabited_time += 1);
        let start = Instant::now();
        game.save(&world, file)?;
        let (time, growth) = (start.elapsed(), fs::metadata(file)?.len().saturating_sub(size));
        println!("one chunk changed: {growth} bytes more, saved in {time:.1?}");
    }
    Ok(())
}

/// Stands in each chunk in turn, and checks what is loaded against the original.
fn walk(game: &mut Game<World, Position>, world: &mut World, original: &World) -> Result<()> {
    let positions = original.positions();
    let (mut loads, mut loading, mut most_loaded) = (0, Duration::ZERO, 0);
    for &[x, z] in &positions {
        let around = |middle: i32| {
            middle.saturating_sub(VIEW_DISTANCE)..=middle.saturating_add(VIEW_DISTANCE)
        };
        let in_view = around(x).flat_map(|x| around(z).map(move |z| [x, z]));
        let in_view: BTreeSet<_> =
            in_view.filter(|position| positions.contains(position)).collect();
        let loaded = BTreeSet::from_iter(game.loaded_chunks());
        game.unload_chunks(world, &loaded - &in_view)?;

        let (start, arriving) = (Instant::now(), &in_view - &loaded);
        expect_clean(game.load_chunks(world, arriving.iter().copied())?)?;
        loading += start.elapsed();
        loads += arriving.len() as u32;
        most_loaded = most_loaded.max(world.positions().len());
        let is_equal = |position| world.chunk(position) == original.chunk(position);
        ensure!(arriving.iter().all(is_equal), "a chunk near {x}, {z} differs from the saved one");
    }
    let each = loading / loads.max(1);
    println!(
        "streamed: {loads} loads of {each:.1?} each, at most {most_loaded} chunks in memory, equal"
    );
    Ok(())
}

fn expect_clean(report: Report) -> Result<()> {
    ensure!(report.is_clean(), "{report}");
    Ok(())
}
