//! Many chunks, which are compressed and decompressed on several threads.

use std::collections::HashMap;
use std::sync::Arc;

use persist::storage::{Location, Memory};
use persist::world::{Chunks, Plain, Section};
use persist::{Game, Options};

#[derive(Default, PartialEq)]
struct Terrain(HashMap<u32, Vec<u32>>);

impl Plain for Terrain {}

/// Every tenth chunk is noise that fills several segments, even once compressed.
fn heights(key: u32) -> Vec<u32> {
    let count = if key.is_multiple_of(10) { 100_000 } else { 3000 };
    (0..count).map(|at: u32| (at ^ key).wrapping_mul(0x9e37_79b9).rotate_left(at % 32)).collect()
}

fn game(options: Options) -> Game<Terrain, u32> {
    let generate =
        |terrain: &mut Terrain, &key: &u32, _: &_| drop(terrain.0.insert(key, heights(key)));
    let section = Section::chunk_map(|it: &Terrain| &it.0, |it| &mut it.0).named("heights");
    Game::with_chunks("terrain", 1, Chunks::new().generate(generate)).with(section).options(options)
}

#[test]
fn the_file_and_what_it_loads_do_not_depend_on_the_threads() {
    let files = [true, false].map(|threads| {
        let (options, mut terrain) = (Options::new().threads(threads), Terrain::default());
        let (mut saver, file) = (game(options), Location::new(Arc::new(Memory::new()), "slot"));
        assert!(saver.load_chunks(&mut terrain, 0..60).unwrap().is_clean());
        // An unloaded chunk is compressed at once, and read back from the cache.
        saver.unload_chunks(&mut terrain, [10]).unwrap();
        assert!(saver.load_chunks(&mut terrain, [10]).unwrap().is_clean());
        saver.save(&terrain, &file).unwrap();
        assert!(!saver.has_unsaved_changes(&terrain).unwrap());

        let mut loaded = Terrain::default();
        assert!(game(options).load(&mut loaded, &file).unwrap().is_clean());
        assert!(loaded == Terrain((0..60).map(|key| (key, heights(key))).collect()));
        file.read().unwrap()
    });
    assert!(files[0] == files[1]);
}
