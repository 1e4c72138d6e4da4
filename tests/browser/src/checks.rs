//! Checks that need no help from JavaScript. A failure is a panic.

use std::collections::HashMap;
use std::sync::Arc;

use persist::storage::{IndexedDb, Location, Memory, Storage, check_conformance};
use persist::world::{Chunks, Plain, Section};
use persist::{ErrorKind, Game, Persist};
// Nothing else names this crate, so the linker has no other reason to keep any of it.
use rpg_components as _;
use wasm_bindgen::prelude::*;

use crate::noise;

#[wasm_bindgen]
pub fn enrolled_sections() -> Vec<String> {
    let sections = Game::<hecs::World>::new("tests", 1).sections().unwrap();
    sections.into_iter().map(|section| section.name).collect()
}

#[wasm_bindgen]
pub async fn the_back_end_conforms() {
    let storage = IndexedDb::connect("conformance").await.unwrap();
    check_conformance(|| {
        for file in storage.list().unwrap() {
            storage.update(&file.name).unwrap().delete().unwrap();
        }
        storage.clone()
    });
    storage.settled().await.unwrap();
}

#[wasm_bindgen]
pub fn a_usize_beyond_32_bits_is_an_error() {
    // A 64-bit build stores a `usize` as it does a `u64`.
    let load = |wide: u64| persist::from_slice::<Vec<usize>>(&persist::to_vec(&vec![7, wide])?);
    assert_eq!(load(u32::MAX.into()).unwrap(), [7, usize::MAX]);
    let error = load(1 << 32).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(error.to_string().contains("4294967296 does not fit"), "{error}");
}

#[wasm_bindgen]
pub fn a_large_value_needs_no_threads() {
    let value =
        (noise(1, 3 << 20), Vec::from_iter((0..200_000).map(|index| format!("unit {index}"))));
    assert!(value == persist::from_slice(&persist::to_vec(&value).unwrap()).unwrap());
}

#[wasm_bindgen]
pub fn a_value_as_deep_as_the_limit_fits_the_stack() {
    #[derive(Persist, PartialEq)]
    struct Link(String, Option<Box<Link>>);

    let chain =
        |length| (0..length).fold(None, |next, _| Some(Box::new(Link("link".into(), next))));
    let deepest = chain(500);
    assert!(deepest == persist::from_slice(&persist::to_vec(&deepest).unwrap()).unwrap());
    assert_eq!(persist::to_vec(&chain(600)).unwrap_err().kind(), ErrorKind::Limit);
}

#[wasm_bindgen]
pub async fn chunks_and_background_work_need_no_threads_or_files() {
    #[derive(Default)]
    struct Land(HashMap<u32, Vec<u8>>);
    impl Plain for Land {}

    let new_game = || {
        let chunks = Chunks::new().cache_limit(0).generate(|land: &mut Land, &key: &u32, _| {
            land.0.insert(key, Vec::new());
        });
        let heights = Section::chunk_map(|land: &Land| &land.0, |land| &mut land.0);
        Game::with_chunks("tests", 1, chunks)
            .without_enrolled()
            .with(heights.named("tests.Heights"))
    };
    let file = Location::new(Arc::new(Memory::new()), "land.sav");
    let (mut game, mut land) = (new_game(), Land::default());
    assert!(game.load_chunks(&mut land, [1, 2]).unwrap().is_clean());
    land.0.insert(2, noise(2, 5_000));
    game.unload_chunks(&mut land, [2]).unwrap();
    game.save_in_background(&land, &file).await.unwrap();

    let (mut game, mut land) = (new_game(), Land::default());
    let snapshot = game.read_in_background(&file).await.unwrap();
    assert!(game.restore(&mut land, &snapshot).unwrap().is_clean());
    assert!(game.load_chunks(&mut land, [2]).unwrap().is_clean());
    assert!(land.0[&2] == noise(2, 5_000));
}

#[wasm_bindgen]
pub fn a_path_is_an_error_that_names_the_fix() {
    let saving = persist::save("saves/slot.sav", &7_u32).unwrap_err();
    for error in [saving, persist::load::<u32>("slot.sav").unwrap_err()] {
        assert!(error.to_string().contains("IndexedDb"), "{error}");
    }
}
