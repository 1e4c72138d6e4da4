use std::fs;
use std::path::{Path, PathBuf};

use persist::Saves;
use persist::archive::Archive;
use persist::saves::Kind;

use crate::values::{Values, counters_in_turn, values};
use crate::world::{Chest, Day, ROOMS, Seeks, game};

fn golden(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("format-1").join(name)
}

#[test]
fn the_lock_and_its_fixtures_load() {
    persist::testing::check!();
}

#[test]
fn every_encoding_and_kind_of_type_loads() {
    assert!(persist::load::<Values>(golden("values.sav")).unwrap() == values());
    assert!(persist::load::<Vec<u32>>(golden("lag.sav")).unwrap() == counters_in_turn());
}

#[test]
fn a_chunked_world_loads() {
    let (mut game, mut world) = (game(), hecs::World::new());
    assert!(game.load(&mut world, golden("world.sav")).unwrap().is_clean());
    assert_eq!(game.header::<String>().unwrap().unwrap(), "Day 2");
    assert_eq!(game.loaded_chunks(), [(3, -3)]);
    assert!(world.query_mut::<&Day>().into_iter().map(|day| day.0).eq([2]));
    let sought = world.query_mut::<&Seeks>().into_iter().next().unwrap().0;
    assert_eq!(world.get::<&Chest>(sought).unwrap().room, 3);

    assert!(game.load_chunks(&mut world, (0..ROOMS).map(|room| (room, -room))).unwrap().is_clean());
    let mut chests: Vec<Chest> = world.query_mut::<&Chest>().into_iter().copied().collect();
    chests.sort_by_key(|chest| chest.room);
    assert!(
        chests
            .into_iter()
            .eq((0..ROOMS).map(|room| Chest { room, gold: if room == 7 { 0 } else { 10 * room } }))
    );
    assert!(Archive::open(golden("world.sav")).unwrap().previous().unwrap().is_some());
}

#[test]
fn a_record_index_and_its_saves_load() {
    // Listing may rewrite an index, so it gets a copy.
    let folder = tempfile::tempdir().unwrap();
    for file in fs::read_dir(golden("saves")).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    let saves = Saves::new("golden", 1).folder(folder.path());
    let records = saves.list("solo").unwrap();
    assert!(records.iter().map(|record| record.kind()).eq([
        Kind::Manual,
        Kind::Auto,
        Kind::Quick,
        Kind::Ended
    ]));
    assert!(records[3].is_cleaned_up(), "only the index knows this");
    assert_eq!(records[0].name(), "Café");
    assert_eq!(records[0].header::<String>().unwrap().unwrap(), "Level 3");
    assert_eq!(saves.begin_of(&records[0]).unwrap().load::<u32>().unwrap(), 0);
    for (record, level) in records.iter().zip([3, 2, 1]) {
        assert_eq!(saves.resume::<u32>(record, "solo").unwrap().confirm(), level);
    }
}

#[test]
fn a_bug_report_unpacks() {
    let saves = Saves::new("golden", 1).storage(persist::storage::Memory::new());
    let records = saves.unpack(golden("report.zip")).unwrap();
    assert_eq!(saves.resume::<u32>(&records[0], "solo").unwrap().confirm(), 3);
}
