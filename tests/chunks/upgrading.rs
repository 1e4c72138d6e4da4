//! Chunks that older releases wrote.

use std::collections::HashMap;

use persist::storage::Location;
use persist::world::{ChunkKey, Chunks, Plain, Section};
use persist::{ErrorKind, Game, Persist};

use crate::land::{self, A, B, C, Key, Player, damage, slot};

#[derive(Persist)]
#[persist(name = "land.Terrain", version = 2)]
struct Terrain {
    day: u32,
    rock: Vec<u8>,
    #[persist(since = 2, default = 4)]
    water: u8,
}

#[derive(Default)]
struct Land {
    terrain: HashMap<Key, Terrain>,
    hook_calls: Vec<(Key, u32, u32)>,
    most_loaded: usize,
}

impl Plain for Land {}

fn release(version: u32) -> (Game<Land, Key>, Land) {
    let chunks = Chunks::new().revision(|_, _| 0).after_load(|land: &mut Land, &key, old, new| {
        land.hook_calls.push((key, old, new));
        land.most_loaded = land.most_loaded.max(land.terrain.len());
    });
    let terrain = Section::chunk_map(|land: &Land| &land.terrain, |land| &mut land.terrain);
    (Game::with_chunks("land", version, chunks).with(terrain), Land::default())
}

fn old_save(keys: impl IntoIterator<Item = Key>) -> Location {
    let (mut player, file) = (Player::new(), slot());
    keys.into_iter().for_each(|key| player.dig_and_leave(key, 1));
    player.save(&file);
    file
}

#[test]
fn each_chunk_keeps_its_own_version_until_it_is_loaded() {
    let file = old_save([A, B, C]);
    let (mut game, mut land) = release(2);
    assert!(game.load(&mut land, &file).unwrap().is_clean());
    game.save(&land, &file).unwrap();
    let report = game.load_chunks(&mut land, [A]).unwrap();
    assert_eq!((report.sections[0].upgrades[0].from, land.terrain[&A].water), (1, 4));
    game.unload_chunks(&mut land, [A]).unwrap();
    assert!(game.has_unsaved_changes(&land).unwrap());
    game.save(&land, &file).unwrap();

    let (mut game, mut land) = release(3);
    assert!(game.load(&mut land, &file).unwrap().is_clean());
    assert!(game.load_chunks(&mut land, [A, B]).unwrap().is_clean());
    assert_eq!(land.hook_calls, [(A, 2, 3), (B, 1, 3)]);
}

#[test]
fn one_call_upgrades_a_whole_archive_a_few_chunks_at_a_time() {
    let keys = Vec::from_iter((1..200).map(|x| (x, 0)));
    let file = old_save(keys.iter().copied().chain([B]));
    damage(&file, B);
    let (mut game, mut land) = release(2);
    let report = game.upgrade(&mut land, &file).unwrap();
    assert_eq!((report.sections[0].restored, &*report.chunks[0].key), (199, "(0, -1)"));
    assert!(land.most_loaded < 100 && land.terrain.is_empty());

    let (mut game, mut land) = release(2);
    assert!(game.load(&mut land, &file).unwrap().is_clean());
    let report = game.load_chunks(&mut land, keys.iter().copied()).unwrap();
    assert!(report.sections[0].upgrades.is_empty());
    assert!(
        land.hook_calls
            .iter()
            .all(|&(key, old, _)| old == 2 && land.terrain[&key].rock == land::rock(key))
    );
    assert_eq!(game.load_chunks(&mut land, [B]).unwrap_err().kind(), ErrorKind::Damaged);
}

struct Floors<K>(HashMap<K, u8>);

impl<K: 'static> Plain for Floors<K> {}

fn keyed_by<K: ChunkKey>() -> (Game<Floors<K>, K>, Floors<K>) {
    let chunks = Chunks::new()
        .generate(|floors: &mut Floors<K>, key: &K, _| _ = floors.0.insert(key.clone(), 0));
    let section = Section::chunk_map(|floors: &Floors<K>| &floors.0, |floors| &mut floors.0);
    (Game::with_chunks("floors", 1, chunks).with(section.named("floor")), Floors(HashMap::new()))
}

fn saved_under<K: ChunkKey>(key: K) -> Location {
    let ((mut game, mut floors), file) = (keyed_by(), slot());
    assert!(game.load_chunks(&mut floors, [key.clone()]).unwrap().is_clean());
    floors.0.insert(key.clone(), 7);
    game.unload_chunks(&mut floors, [key]).unwrap();
    game.save(&floors, &file).unwrap();
    file
}

#[test]
fn a_type_of_key_may_gain_a_variant() {
    #[derive(Persist, Clone, Debug, PartialEq, Eq, Hash)]
    #[persist(name = "Place")]
    enum Before {
        Town(String),
    }

    #[derive(Persist, Clone, Debug, PartialEq, Eq, Hash)]
    #[persist(name = "Place", version = 2)]
    enum After {
        Town(String),
        #[persist(since = 2)]
        Cave(u8),
    }

    let ((mut game, mut floors), town) = (keyed_by(), After::Town("Bree".into()));
    assert!(game.load(&mut floors, saved_under(Before::Town("Bree".into()))).unwrap().is_clean());
    assert_eq!(game.known_chunks().unwrap(), std::slice::from_ref(&town));
    assert!(game.load_chunks(&mut floors, [town.clone(), After::Cave(1)]).unwrap().is_clean());
    assert_eq!(floors.0, HashMap::from([(town, 7), (After::Cave(1), 0)]));
}

#[test]
fn a_change_of_key_that_would_hide_chunks_is_refused() {
    #[derive(Persist, Clone, Debug, PartialEq, Eq, Hash)]
    #[persist(name = "Depth")]
    struct Narrow(u8);

    #[derive(Persist, Clone, Debug, PartialEq, Eq, Hash)]
    #[persist(name = "Depth", version = 2)]
    struct Wide(u32);

    let file = saved_under(Narrow(3));
    let (mut game, mut floors) = keyed_by::<Wide>();
    let error = game.load(&mut floors, &file).unwrap_err();
    assert!(
        error.kind() == ErrorKind::Mismatch && error.to_string().contains("Wide(3)"),
        "{error}"
    );
    let (mut game, mut floors) = keyed_by::<String>();
    assert_eq!(game.load(&mut floors, &file).unwrap_err().kind(), ErrorKind::Mismatch);
}
