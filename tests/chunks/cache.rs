//! Unloaded chunks that are not saved yet, beside saves that are under way.

use persist::ErrorKind;
use persist::world::{Chunks, Job};
use persist_tests::disk::SimulatedDisk;

use crate::land::*;

#[test]
fn a_chunk_that_changes_while_a_save_runs_is_in_the_next_one() {
    let ((mut player, jobs), file) = (Player::held_back(generated()), slot());
    player.dig_and_leave(A, 1);
    player.dig(B, 1);
    let task = player.game.save_in_background(&player.land, &file);
    player.dig_and_leave(A, 2);
    player.dig_and_leave(B, 2);
    jobs.try_iter().for_each(Job::run);
    task.wait().unwrap();
    assert_eq!(Player::resuming(&file).days(), [1, 1, 0]);
    player.save(&file);
    assert_eq!(Player::resuming(&file).days(), [2, 2, 0]);
}

#[test]
fn a_chunk_that_goes_back_to_its_saved_state_while_a_save_runs_is_not_taken_for_unchanged() {
    let ((mut player, jobs), file) = (Player::held_back(generated()), slot());
    player.dig(A, 1);
    player.save(&file);
    player.dig(A, 2);
    drop(player.game.save_in_background(&player.land, &file));
    player.dig_and_leave(A, 1);
    jobs.try_iter().for_each(Job::run);
    assert_eq!(player.enter(A), 1);
}

#[test]
fn a_failed_save_clears_nothing() {
    let (mut player, disk) = (Player::new(), SimulatedDisk::default());
    let file = disk.file("/saves", "slot.sav");
    player.dig_and_leave(A, 1);
    player.save(&file);
    player.dig_and_leave(B, 2);
    disk.set_capacity(Some(0));
    let error = player.game.save_in_background(&player.land, &file).wait().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Full);
    disk.set_capacity(None);
    player.save(&file);
    assert_eq!(Player::resuming(&file).days(), [1, 2, 0]);
}

#[test]
fn a_save_that_lands_after_another_game_began_does_not_become_its_base() {
    let ((mut player, jobs), file) = (Player::held_back(generated()), slot());
    player.dig_and_leave(A, 1);
    drop(player.game.save_in_background(&player.land, &file));
    assert!(player.game.start_new(&mut player.land).unwrap().is_clean());
    jobs.try_iter().for_each(Job::run);
    assert_eq!((player.enter(A), Player::resuming(&file).enter(A)), (0, 1));
}

fn spilling_to(folder: &std::path::Path) -> Player {
    Player::of(game_of(generated().cache_limit(3 * TERRAIN_BYTES as u64).spill_folder(folder)))
}

#[test]
fn chunks_past_the_limit_spill_to_disk_and_come_back() {
    let (folder, file) = (tempfile::tempdir().unwrap(), slot());
    let mut player = spilling_to(folder.path());
    (0..20).for_each(|x| player.dig_and_leave((x, 0), x as u32));
    assert_eq!(player.enter((19, 0)), 19);
    player.save(&file);
    let mut resumed = Player::resuming(&file);
    assert!((0..20).all(|x| resumed.enter((x, 0)) == x as u32));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_chunk_that_cannot_spill_stays_loaded_until_a_save_makes_room() {
    let folder = tempfile::tempdir().unwrap();
    let mut player = spilling_to(&folder.path().join("missing"));
    player.dig_and_leave(A, 1);
    player.dig_and_leave(B, 1);
    player.dig(C, 1);
    let error = player.game.unload_chunks(&mut player.land, [C]).unwrap_err();
    assert!(error.to_string().contains("temporary file"), "{error}");
    assert!(player.game.is_loaded(&C) && player.land.terrain.contains_key(&C));

    player.save(&slot());
    player.dig_and_leave(C, 2);
    assert_eq!(player.days(), [1, 1, 2]);
}

fn tracked() -> Chunks<Land, Key> {
    generated().revision(|land, key| land.terrain[key].day.into())
}

#[test]
fn a_chunk_whose_revision_stands_is_not_captured() {
    let (mut player, file) = (Player::of(game_of(tracked())), slot());
    // A change that the revision misses shows whether the chunk was captured.
    let change_unseen = |player: &mut Player| player.land.terrain.get_mut(&A).unwrap().rock.clear();
    player.dig(A, 1);
    player.save(&file);
    change_unseen(&mut player);
    player.save(&file);
    player.load(&file);
    assert_eq!(player.enter(A), 1);
    change_unseen(&mut player);
    player.leave(A);
    player.dig(A, 2);
    player.save(&file);
    assert_eq!(Player::resuming(&file).enter(A), 2);
}

#[test]
fn a_panic_in_the_games_tracking_fails_the_save() {
    let mut player = Player::of(game_of(tracked()));
    player.enter(A);
    player.land.terrain.clear();
    let error = player.game.save(&player.land, slot()).unwrap_err();
    assert!(error.to_string().contains("panicked"), "{error}");
}

#[test]
fn a_tracked_chunk_is_captured_again_after_a_save_that_did_not_land() {
    let ((mut player, _jobs), file) = (Player::held_back(tracked()), slot());
    player.dig(A, 1);
    player.save(&file);
    player.dig(A, 2);
    player.game.save_in_background(&player.land, &file).cancel();
    player.save(&file);
    assert_eq!(Player::resuming(&file).enter(A), 2);
}
