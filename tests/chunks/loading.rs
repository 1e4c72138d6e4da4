//! Which chunks a load brings, and where each comes from.

use std::sync::mpsc;

use persist::world::{ChunkStatus, Chunks, Event, Job, SaveInfo, SaveTo};
use persist::{ErrorKind, Game};
use persist_tests::disk::SimulatedDisk;

use crate::land::*;

#[test]
fn a_load_brings_the_chunks_that_were_loaded_and_takes_away_the_rest() {
    let (mut player, file) = (Player::new(), slot());
    player.dig(A, 1);
    player.dig_and_leave(B, 2);
    player.save(&file);
    player.dig(A, 5);
    player.enter(B);
    player.load(&file);
    assert_eq!(player.game.loaded_chunks(), [A]);
    assert_eq!((player.land.terrain.len(), player.land.terrain[&A].day), (1, 1));
}

#[test]
fn a_save_that_lists_no_chunk_loads_the_starting_ones() {
    let (mut player, file) = (Player::new(), slot());
    player.dig_and_leave(A, 1);
    player.save(&file);
    let mut player = Player::of(game_of(generated().starting([A, C])));
    let report = player.game.load(&mut player.land, &file).unwrap();
    let statuses = Vec::from_iter(report.chunks.iter().map(|chunk| &chunk.status));
    assert!(matches!(statuses[..], [ChunkStatus::Restored { version: 1 }, ChunkStatus::Generated]));
    assert_eq!((player.land.terrain[&A].day, player.land.terrain[&C].day), (1, 0));
}

#[test]
fn a_save_can_leave_the_list_as_it_was() {
    let (mut player, file) = (Player::new(), slot());
    player.dig(A, 1);
    player.save(&file);
    player.leave(A);
    player.dig(B, 2);
    player.game.save(&player.land, SaveTo::keeping_chunk_list(&file)).unwrap();
    let mut resumed = Player::resuming(&file);
    assert_eq!((resumed.game.loaded_chunks(), resumed.days()), (vec![A], [1, 2, 0]));
}

#[test]
fn with_no_valid_chunk_a_load_fails_and_changes_nothing() {
    let (mut saver, damaged, empty) = (Player::new(), slot(), slot());
    saver.save(&empty);
    saver.dig(A, 1);
    saver.save(&damaged);
    damage(&damaged, A);

    let mut player = Player::of(game_of(Chunks::new().starting([C])));
    saver.dig_and_leave(A, 5);
    saver.dig(B, 6);
    let playing = slot();
    saver.save(&playing);
    player.load(&playing);
    for (file, kind) in [(damaged, ErrorKind::Damaged), (empty, ErrorKind::NotFound)] {
        assert_eq!(player.game.load(&mut player.land, file).unwrap_err().kind(), kind);
        assert_eq!((player.game.loaded_chunks(), player.enter(B)), (vec![B], 6));
    }
    assert_eq!(player.enter(A), 5);
}

#[test]
fn a_damaged_chunk_is_named_never_generated_and_carried_as_it_is() {
    let (mut player, file, copy) = (Player::new(), slot(), slot());
    [A, B, C].into_iter().for_each(|key| player.dig(key, 1));
    player.leave(C);
    player.save(&file);
    damage(&file, B);

    let mut player = Player::new();
    let report = player.game.load(&mut player.land, &file).unwrap();
    assert!(!report.is_clean() && report.to_string().contains("chunk (0, -1): failed"), "{report}");
    for _ in 0..2 {
        let error = player.game.load_chunks(&mut player.land, [C, B]).unwrap_err();
        assert_eq!((error.kind(), error.entry()), (ErrorKind::Damaged, Some("chunk (0, -1)")));
        assert_eq!((player.game.loaded_chunks(), player.land.terrain.len()), (vec![A], 1));
        assert_eq!(player.game.save(&player.land, &copy).unwrap().damaged.len(), 1);
        player.load(&copy);
    }
}

#[test]
fn a_chunk_that_changed_after_it_was_read_in_the_background_is_read_again() {
    let ((mut player, jobs), file) = (Player::held_back(generated()), slot());
    player.dig_and_leave(A, 1);
    player.dig_and_leave(B, 1);
    let task = player.game.read_chunks_in_background([A, B, C, (9, 9)]);
    jobs.try_iter().for_each(Job::run);
    player.dig_and_leave(B, 2);
    player.dig_and_leave(C, 3);
    player.save(&file);
    player.dig((9, 9), 4);

    let report = player.game.apply_chunks(&mut player.land, task.wait().unwrap()).unwrap();
    assert_eq!((report.chunks.len(), player.game.loaded_chunks().len()), (3, 4));
    assert_eq!((player.days(), player.enter((9, 9))), ([1, 2, 3], 4));
}

#[test]
fn reading_a_chunk_does_not_wait_for_a_save() {
    let (mut player, _jobs) = Player::held_back(generated());
    player.dig_and_leave(A, 1);
    let saving = player.game.save_in_background(&player.land, slot());
    let fetched = player.game.read_chunks_in_background([A]).wait().unwrap();
    assert!(player.game.apply_chunks(&mut player.land, fetched).unwrap().is_clean());
    assert!(player.game.is_loaded(&A) && !saving.is_finished());
}

#[test]
fn listeners_hear_of_each_chunk_load() {
    let (mut saver, file) = (Player::new(), slot());
    saver.dig(A, 1);
    saver.dig_and_leave(B, 1);
    saver.save(&file);

    let (sender, heard) = mpsc::channel();
    let mut player = Player::of(game_of(Chunks::new()).listen(move |event| match event {
        Event::ChunkRequested(key) => sender.send((**key, None)).unwrap(),
        Event::ChunkCompleted(key, result) => sender.send((**key, Some(result.is_ok()))).unwrap(),
        _ => {}
    }));
    player.load(&file);
    player.enter(A);
    player.enter(B);
    player.game.read_chunks_in_background([C]).wait().unwrap_err();
    let expected =
        [(A, true), (B, true), (C, false)].map(|(key, loaded)| [(key, None), (key, Some(loaded))]);
    assert_eq!(Vec::from_iter(heard.try_iter()), expected.concat());
}

#[test]
fn a_generator_that_panics_leaves_its_chunk_unloaded() {
    let mut player = Player::of(game_of(Chunks::new().generate(|_, _, _| panic!("no noise"))));
    let error = player.game.load_chunks(&mut player.land, [A]).unwrap_err();
    assert!(error.to_string().contains("chunk (0, 0): panicked: no noise"), "{error}");
    assert!(!player.game.is_loaded(&A));
}

#[test]
fn a_game_with_no_chunks_says_so() {
    let mut game = Game::<Land>::new("land", 1);
    let error = game.load_chunks(&mut Land::default(), [()]).unwrap_err();
    assert!(error.to_string().contains("Game::with_chunks"), "{error}");
}

#[test]
fn the_header_is_read_without_the_rest() {
    let (mut player, disk) = (Player::new(), SimulatedDisk::default());
    let file = disk.file("/saves", "slot.sav");
    (0..500).for_each(|x| player.dig_and_leave((x, 0), 1));
    player.game.set_header(&"Day 1".to_owned()).unwrap();
    player.save(&file);

    disk.take_bytes_read();
    assert_eq!(SaveInfo::read(&file).unwrap().header().unwrap(), Some("Day 1".to_owned()));
    let read = disk.take_bytes_read();
    assert!(read < 5_000 && file.read().unwrap().len() > 1_000_000, "{read}");
}
