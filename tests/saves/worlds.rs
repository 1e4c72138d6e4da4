//! Saves of a game's world.

use std::collections::HashMap;
use std::sync::mpsc;

use persist::saves::{Held, Kind, ResumeError, To};
use persist::storage::Memory;
use persist::world::{Chunks, Event, Plain, Section};
use persist::{ErrorKind, Game, Persist, Result, Saves, Slots};
use persist_tests::disk::SimulatedDisk;

use crate::support::*;

const CHUNK_BYTES: usize = 4_000;
/// A value that saves, and that a load refuses.
const CURSED: u32 = 666;

#[derive(Persist, Default)]
#[persist(validate)]
struct Gold(u32);

#[derive(Persist)]
#[persist(validate)]
struct Tiles(Vec<u8>);

impl Gold {
    fn validate(&self) -> Result<(), &'static str> {
        if self.0 == CURSED { Err("it is cursed") } else { Ok(()) }
    }
}

impl Tiles {
    fn validate(&self) -> Result<(), &'static str> {
        if self.0.is_empty() { Err("there are none") } else { Ok(()) }
    }
}

#[derive(Default)]
struct Land {
    gold: Gold,
    tiles: HashMap<u32, Tiles>,
}

impl Plain for Land {}

fn tiles(key: u32) -> Vec<u8> {
    noise(key.into(), CHUNK_BYTES)
}

fn new_game() -> (Game<Land, u32>, Land) {
    let chunks = Chunks::new().starting([0]).generate(|land: &mut Land, &key, _| {
        land.tiles.insert(key, Tiles(tiles(key)));
    });
    let mut game = Game::with_chunks("dungeon", 1, chunks)
        .without_enrolled()
        .with(Section::field(|land: &Land| &land.gold, |land| &mut land.gold))
        .with(Section::chunk_map(|land: &Land| &land.tiles, |land| &mut land.tiles));
    let mut land = Land::default();
    assert!(game.start_new(&mut land).unwrap().is_clean());
    (game, land)
}

/// Generates chunks, and leaves them to the next save.
fn explore(game: &mut Game<Land, u32>, land: &mut Land, keys: std::ops::Range<u32>) {
    assert!(game.load_chunks(land, keys.clone()).unwrap().is_clean());
    keys.clone().for_each(|key| land.tiles.get_mut(&key).unwrap().0.push(1));
    game.unload_chunks(land, keys).map(drop).unwrap();
}

#[test]
fn background_quick_saves_resume_with_their_header_and_unloaded_chunks() -> Result<()> {
    let (memory, saves) = playing();
    let (mut game, mut land) = new_game();
    saves.start_with_begin(SOLO, (&mut game, &land))?;
    explore(&mut game, &mut land, 1..3);
    for turn in 1..=10 {
        land.gold.0 = turn;
        game.set_header(&header(&format!("turn {turn}")))?;
        drop(saves.save_in_background(To::Quick, (&mut game, &land)));
    }
    saves.finish_saves()?;

    let (saves, (mut game, mut land)) = (open(&memory), new_game());
    let record = latest(&saves);
    assert_eq!(record.header()?, Some(header("turn 10")));
    assert!(saves.resume_game(&record, SOLO, &mut game, &mut land)?.confirm().is_clean());
    assert!(game.load_chunks(&mut land, [2])?.is_clean());
    assert_eq!((land.gold.0, land.tiles[&2].0.len()), (10, CHUNK_BYTES + 1));

    let (mut replay, mut start) = new_game();
    start.gold.0 = 1;
    assert!(replay.load(&mut start, saves.active_begin()?.location())?.is_clean());
    assert_eq!(start.gold.0, 0);
    Ok(())
}

#[test]
fn rotation_does_not_copy_a_large_world() -> Result<()> {
    let (memory, saves) = playing();
    let (mut game, mut land) = new_game();
    explore(&mut game, &mut land, 1..100);
    for _ in 0..3 {
        saves.save(To::Auto, (&mut game, &land))?;
    }
    for turn in 1..=6 {
        let before = files(&memory);
        land.gold.0 = turn;
        let record = saves.save(To::Auto, (&mut game, &land))?.record;
        let (old, new) = (&before[record.file()], read(&memory, record.file()));
        assert!(new[100..].starts_with(&old[100..]) && new.len() < old.len() + CHUNK_BYTES);
    }
    Ok(())
}

#[test]
fn play_goes_on_when_the_resumed_save_is_collected() -> Result<()> {
    let (_, saves) = playing();
    let (mut game, mut land) = new_game();
    explore(&mut game, &mut land, 1..2);
    let record = saves.save(To::Manual(""), (&mut game, &land))?.record;
    assert!(saves.resume_game(&record, SOLO, &mut game, &mut land)?.confirm().is_clean());
    saves.clean_up(&record)?;
    assert_eq!(saves.collect_garbage()?.files, [record.file()]);
    assert!(game.load_chunks(&mut land, [1])?.is_clean());
    assert_eq!(land.tiles[&1].0.len(), CHUNK_BYTES + 1);
    Ok(())
}

#[test]
fn a_file_loaded_with_refusals_is_held_for_good() -> Result<()> {
    let (memory, saves) = playing();
    let (mut game, mut land) = new_game();
    land.gold.0 = CURSED;
    let original = saves.save(To::Quick, (&mut game, &land))?.record;
    let bytes = read(&memory, original.file());

    let (mut game, mut land) = new_game();
    assert!(!saves.resume_game(&original, SOLO, &mut game, &mut land)?.confirm().is_clean());
    assert_eq!(latest(&open(&memory)).held(), Some(Held::Refusals));
    assert!(saves.save(To::Quick, (&mut game, &land))?.beside.is_some());
    assert!(saves.save(To::Quick, (&mut game, &land))?.beside.is_none());
    saves.end_without_record()?;
    saves.collect_garbage()?;
    assert!(files(&memory).into_values().eq([bytes]));
    Ok(())
}

#[test]
fn a_chunk_that_is_refused_later_holds_its_file_too() -> Result<()> {
    let (memory, saves) = playing();
    let (mut game, mut land) = new_game();
    assert!(game.load_chunks(&mut land, [1])?.is_clean());
    land.tiles.insert(1, Tiles(Vec::new()));
    game.unload_chunks(&mut land, [1]).map(drop)?;
    let original = saves.save(To::Quick, (&mut game, &land))?.record;

    assert!(saves.resume_game(&original, SOLO, &mut game, &mut land)?.confirm().is_clean());
    assert!(!game.load_chunks(&mut land, [1])?.is_clean());
    assert!(saves.save(To::Quick, (&mut game, &land))?.beside.is_some());
    assert_eq!(open(&memory).list(SOLO)?[1].held(), Some(Held::Refusals));
    Ok(())
}

#[test]
fn a_damaged_loaded_chunk_is_refused_and_the_previous_save_offered() -> Result<()> {
    let (memory, saves) = playing();
    let (mut game, mut land) = new_game();
    saves.save(To::Quick, (&mut game, &land))?;
    land.tiles.insert(0, Tiles(tiles(77)));
    let record = saves.save(To::Quick, (&mut game, &land))?.record;
    spoil(&memory, record.file(), &tiles(77));

    let refusal = saves.resume_game(&record, SOLO, &mut game, &mut land).unwrap_err();
    let ResumeError::Damaged { previous: Some(previous), .. } = refusal else {
        panic!("{refusal}")
    };
    assert_eq!(land.tiles[&0].0, tiles(77));
    assert!(saves.resume_game(&previous, SOLO, &mut game, &mut land)?.confirm().is_clean());
    assert_eq!(land.tiles[&0].0, tiles(0));
    Ok(())
}

#[test]
fn a_check_finds_a_damaged_distant_chunk_which_does_not_stop_a_resume() -> Result<()> {
    let (memory, saves) = playing();
    let (mut game, mut land) = new_game();
    explore(&mut game, &mut land, 1..3);
    let record = saves.save(To::Quick, (&mut game, &land))?.record;
    spoil(&memory, record.file(), &tiles(2));
    assert!(matches!(saves.check(&record, SOLO), Err(ResumeError::Damaged { .. })));
    assert!(saves.resume_game(&record, SOLO, &mut game, &mut land)?.confirm().is_clean());
    Ok(())
}

#[test]
fn what_is_left_of_a_damaged_save_can_go_on_as_a_new_run() -> Result<()> {
    let (memory, saves) = playing();
    let (mut game, mut land) = new_game();
    land.gold.0 = 8;
    assert!(game.load_chunks(&mut land, [1])?.is_clean());
    let record = saves.save(To::Quick, (&mut game, &land))?.record;
    spoil(&memory, record.file(), &tiles(1));
    let refusal = saves.resume_game(&record, SOLO, &mut game, &mut land).unwrap_err();
    assert!(matches!(refusal, ResumeError::Damaged { previous: None, .. }));

    let (mut game, mut land) = new_game();
    assert!(!game.load(&mut land, saves.state_of(&record)?.location())?.is_clean());
    saves.start(SOLO)?;
    let rescued = saves.save(To::Quick, (&mut game, &land))?.record;
    land.gold.0 = 0;
    assert!(saves.resume_game(&rescued, SOLO, &mut game, &mut land)?.confirm().is_clean());
    assert_eq!(land.gold.0, 8);
    Ok(())
}

#[test]
fn the_world_of_an_unconfirmed_resume_is_never_saved_into_the_active_run() -> Result<()> {
    let (memory, saves) = playing();
    let (mut game, mut land) = new_game();
    let other = saves.save(To::Quick, (&mut game, &land))?.record;
    saves.start(SOLO)?;
    saves.save(To::Quick, (&mut game, &land))?;
    let before = files(&memory);

    drop(saves.resume_game(&other, SOLO, &mut game, &mut land)?);
    assert_eq!(saves.save(To::Quick, (&mut game, &land)).unwrap_err().kind(), ErrorKind::Misuse);
    assert_eq!(files(&memory), before);
    Ok(())
}

#[test]
fn a_game_with_another_identity_is_refused() {
    let saves = release(&Memory::new(), 2);
    let (mut game, land) = new_game();
    let error = saves.start_with_begin(SOLO, (&mut game, &land)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Misuse);
}

#[test]
fn a_listener_can_ask_for_the_latest_save() -> Result<()> {
    let ((_, saves), (game, land)) = (playing(), new_game());
    let (menu, (sender, heard)) = (saves.clone(), mpsc::channel());
    let mut game = game.listen(move |event| {
        if let Event::SaveCompleted(_) = event {
            sender.send(latest(&menu).kind()).unwrap();
        }
    });
    drop(saves.save_in_background(To::Auto, (&mut game, &land)));
    assert_eq!(heard.recv(), Ok(Kind::Auto));
    Ok(())
}

#[test]
fn a_slot_holds_a_world() -> Result<()> {
    let slots = Slots::new(Saves::new("dungeon", 1).storage(Memory::new()), 2);
    let (mut game, mut land) = new_game();
    for slot in 0..2 {
        land.gold.0 = 10 + slot;
        slots.write(slot, (&mut game, &land))?;
    }
    assert!(slots.load_game(0, &mut game, &mut land)?.is_clean());
    assert_eq!(land.gold.0, 10);
    assert_eq!(slots.load::<u32>(1).unwrap_err().kind(), ErrorKind::Mismatch);
    Ok(())
}

#[test]
fn a_slot_that_was_deleted_after_refusals_starts_afresh() -> Result<()> {
    let slots = Slots::new(open(&Memory::new()), 1);
    let (mut game, mut land) = new_game();
    land.gold.0 = CURSED;
    slots.write(0, (&mut game, &land))?;
    assert!(!slots.load_game(0, &mut game, &mut land)?.is_clean());
    slots.delete(0)?;

    assert!(game.start_new(&mut land)?.is_clean());
    for _ in 0..2 {
        assert_eq!(slots.write(0, (&mut game, &land))?.beside, None);
    }
    slots.delete(0)?;
    assert!(!slots.exists(0)?);
    Ok(())
}

#[test]
fn a_worlds_failure_is_still_told_after_another_state_was_saved() -> Result<()> {
    let disk = SimulatedDisk::default();
    let (saves, (mut game, land)) = (open(&disk.folder("/saves")), new_game());
    saves.start(SOLO)?;
    disk.set_capacity(Some(0));
    let task = saves.save_in_background(To::Quick, (&mut game, &land));
    saves.finish_saves()?;
    disk.set_capacity(None);
    Slots::new(saves.clone(), 1).write(0, &7_u32)?;
    drop(task);
    assert_eq!(saves.finish_saves().unwrap_err().kind(), ErrorKind::Full);
    saves.finish_saves()
}

#[test]
fn a_records_archive_is_upgraded_in_place_and_stays_a_record() -> Result<()> {
    let ((_, saves), (mut game, mut land)) = (playing(), new_game());
    land.gold.0 = 8;
    let record = saves.save(To::Quick, (&mut game, &land))?.record;
    let (mut game, mut land) = new_game();
    assert!(game.upgrade(&mut land, saves.state_of(&record)?.location())?.is_clean());

    let (mut game, mut land) = new_game();
    assert!(saves.resume_game(&latest(&saves), SOLO, &mut game, &mut land)?.confirm().is_clean());
    assert_eq!(land.gold.0, 8);
    Ok(())
}
