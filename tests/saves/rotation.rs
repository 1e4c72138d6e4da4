//! Autosaves.

use persist::ErrorKind;
use persist::saves::{Kind, To};
use persist::storage::Memory;
use persist_tests::disk::SimulatedDisk;

use crate::support::*;

#[test]
fn a_new_autosave_goes_into_the_oldest_ones_archive() {
    let (memory, saves) = playing();
    let records: Vec<_> = (1..=7).map(|value| save(&saves, To::Auto, value)).collect();
    assert_eq!(contents(&saves), [7, 6, 5].map(|value| (Kind::Auto, value)));
    assert!(records.windows(4).all(|window| window[0].file() == window[3].file()));
    assert_eq!(files(&memory).len(), 3);
}

#[test]
fn a_second_character_and_a_clock_set_back_cost_no_save() {
    let clock = Clock::default();
    let saves = clock.drive(open(&Memory::new()).autosaves(2));
    clock.set(5_000);
    saves.start(SOLO).unwrap();
    save(&saves, To::Auto, 1);
    save(&saves, To::Auto, 2);
    saves.start(SOLO).unwrap();
    for value in 11..=15 {
        clock.set(1_000 - u64::from(value));
        save(&saves, To::Auto, value);
    }
    assert_eq!(contents(&saves), [15, 14, 2, 1].map(|value| (Kind::Auto, value)));
    assert_eq!(resume(&saves, &latest(&saves)), 15);
}

#[test]
fn rotation_goes_on_in_order_after_an_older_save_is_resumed() {
    let (memory, saves) = playing();
    let manual = save(&saves, To::Manual(""), 0);
    (1..=3).for_each(|value| drop(save(&saves, To::Auto, value)));
    let saves = open(&memory);
    resume(&saves, &manual);
    (4..=5).for_each(|value| drop(save(&saves, To::Auto, value)));
    assert_eq!(contents(&saves)[..3], [5, 4, 3].map(|value| (Kind::Auto, value)));
}

#[test]
fn a_lowered_limit_keeps_the_newest() {
    let (memory, saves) = playing();
    let saves = saves.autosaves(5);
    (1..=5).for_each(|value| drop(save(&saves, To::Auto, value)));
    let saves = saves.autosaves(2);
    save(&saves, To::Auto, 6);
    assert_eq!(contents(&saves), [(Kind::Auto, 6), (Kind::Auto, 5)]);
    saves.collect_garbage().unwrap();
    assert_eq!(files(&memory).len(), 2);
}

#[test]
fn on_a_full_disk_four_autosaves_are_four_errors_and_change_nothing() {
    let disk = SimulatedDisk::default();
    let saves = open(&disk.folder("/saves"));
    saves.start(SOLO).unwrap();
    (1..=3).for_each(|value| drop(save(&saves, To::Auto, value)));
    let before = disk.files();
    disk.set_capacity(Some(before.values().map(Vec::len).sum::<usize>() + 10));
    for value in 4..=7_u32 {
        assert_eq!(saves.save(To::Auto, &value).unwrap_err().kind(), ErrorKind::Full);
    }
    assert_eq!(disk.files(), before);
    assert_eq!(contents(&saves), [3, 2, 1].map(|value| (Kind::Auto, value)));
}
