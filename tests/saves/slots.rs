//! Numbered slots.

use std::io::{BufRead, BufReader};
use std::num::NonZeroU32;
use std::process::{Command, Stdio};

use persist::error::Cause;
use persist::saves::{Held, To};
use persist::storage::{Card, Folder, Memory, Storage};
use persist::{ErrorKind, Result, Slots};

use crate::support::*;

fn slots_in(storage: &(impl Storage + Clone + 'static)) -> Slots {
    Slots::new(open(storage), 3)
}

#[test]
fn a_slot_is_written_read_and_deleted_by_number() -> Result<()> {
    let memory = Memory::new();
    let slots = slots_in(&memory);
    assert_eq!(slots.load::<u32>(1).unwrap_err().kind(), ErrorKind::NotFound);
    slots.write(1, (&10_u32, &header("first")))?;
    slots.write(1, (&11_u32, &header("second")))?;
    slots.write(2, &20_u32)?;

    let slots = slots_in(&memory);
    assert_eq!([slots.exists(0)?, slots.exists(1)?, slots.exists(2)?], [false, true, true]);
    assert_eq!((slots.load::<u32>(1)?, slots.header(1)?), (11, Some(header("second"))));
    assert_eq!(slots.header::<Header>(2)?, None);
    slots.delete(1)?;
    slots.delete(0)?;
    assert!(files(&memory).keys().eq(["slot2.sav"]));
    assert_eq!(slots.write(3, &0_u32).unwrap_err().kind(), ErrorKind::Misuse);
    Ok(())
}

#[test]
fn slots_and_runs_share_a_folder_without_meeting() -> Result<()> {
    let saves = open(&Memory::new()).resume_rule(|_| Err("no run may be resumed".to_owned()));
    let slots = Slots::new(saves.clone(), 1);
    let run = saves.start("")?;
    slots.write(0, &1_u32)?;
    assert_eq!(slots.load::<u32>(0)?, 1);
    let quick = save(&saves, To::Quick, 2);
    assert_eq!((quick.run(), saves.list("")?), (Some(run), vec![quick]));
    Ok(())
}

#[test]
fn a_damaged_slot_is_never_taken_for_an_empty_one() -> Result<()> {
    let memory = Memory::new();
    let (slots, new) = (slots_in(&memory), noise(2, 100));
    slots.write(0, &vec![1_u8])?;
    slots.write(0, &new)?;
    spoil(&memory, "slot0.sav", &new);
    assert_eq!(slots.load::<Vec<u8>>(0).unwrap_err().kind(), ErrorKind::Damaged);
    assert_eq!(slots.load_or_previous::<Vec<u8>>(0)?, [1]);

    write(&memory, "slot0.sav", &[0; 500]);
    delete(&memory, INDEX);
    assert!(slots.record(0)?.is_some_and(|record| record.is_damaged()));
    assert_eq!(slots.load::<Vec<u8>>(0).unwrap_err().kind(), ErrorKind::Damaged);
    slots.write(0, &3_u32)?;
    assert_eq!((slots.load::<u32>(0)?, files(&memory).len()), (3, 1));
    Ok(())
}

#[test]
fn two_builds_each_find_their_own_save_in_a_slot() -> Result<()> {
    for newer_version in [1, 2] {
        let memory = Memory::new();
        let new = || Slots::new(release(&memory, newer_version), 1);
        new().write(0, &NewHero { gold: 5, gems: 6 })?;
        assert_eq!(slots_in(&memory).load::<OldHero>(0).unwrap_err().kind(), ErrorKind::TooNew);
        let beside = slots_in(&memory).write(0, &OldHero { gold: 1 })?.beside;
        assert_eq!(beside.and_then(|record| record.held()), Some(Held::TooNew));
        slots_in(&memory).write(0, &OldHero { gold: 2 })?;

        assert_eq!(slots_in(&memory).load::<OldHero>(0)?.gold, 2);
        assert_eq!(new().load::<NewHero>(0)?.gems, 6);
        assert_eq!(files(&memory).len(), 2);
        let old = slots_in(&memory);
        old.load::<OldHero>(0)?;
        old.delete(0)?;
        assert!(files(&memory).keys().eq(["slot0.sav"]));
    }
    Ok(())
}

#[test]
fn a_save_beside_a_newer_one_is_not_hidden_by_an_older_held_file() -> Result<()> {
    let memory = Memory::new();
    let (ours, theirs) = (slots_in(&memory), slots_in(&memory));
    ours.write(0, &1_u32)?;
    theirs.write(0, &2_u32)?;
    ours.write(0, &3_u32)?;
    Slots::new(release(&memory, 2), 1).write(0, &4_u32)?;
    slots_in(&memory).write(0, &5_u32)?;
    assert_eq!((slots_in(&memory).load::<u32>(0)?, files(&memory).len()), (5, 3));
    Ok(())
}

#[test]
fn a_slot_that_changed_since_it_was_loaded_is_not_overwritten() -> Result<()> {
    let memory = Memory::new();
    let (ours, theirs) = (slots_in(&memory), slots_in(&memory));
    theirs.write(0, &1_u32)?;
    ours.load::<u32>(0)?;
    theirs.write(0, &2_u32)?;
    assert!(ours.write(0, &3_u32)?.beside.is_some());
    assert_eq!(slots_in(&memory).load::<u32>(0)?, 3);
    ours.delete(0)?;
    assert_eq!(ours.load::<u32>(0)?, 2);
    Ok(())
}

#[test]
fn a_card_never_gives_up_the_old_save_for_one_that_does_not_fit() -> Result<()> {
    let card = Card::new(Memory::new(), 8, NonZeroU32::new(4096).unwrap());
    let slots = slots_in(&card);
    for seed in 0..5 {
        slots.write(0, &noise(seed, 10_000))?;
    }
    let error = slots.write(0, &noise(9, 17_000)).unwrap_err();
    assert!(matches!(error.cause(), Cause::NoRoom { needed: 20_480, free: 16_384 }), "{error}");
    assert_eq!(slots.load::<Vec<u8>>(0)?, noise(4, 10_000));

    slots.write(1, &noise(5, 14_000))?;
    assert_eq!((card.room()?, slots.load::<Vec<u8>>(1)?), (Some(0), noise(5, 14_000)));
    slots.delete(0)?;
    slots.write(2, &1_u32)?;
    assert_eq!([slots.exists(0)?, slots.exists(1)?, slots.exists(2)?], [false, true, true]);
    Ok(())
}

#[test]
fn two_processes_save_one_slot_and_a_killed_one_leaves_no_lock() {
    const FOLDER: &str = "PERSIST_TEST_SLOT_FOLDER";
    let write = |slots: &Slots, turn: u32| match slots.write(0, &vec![turn; 5_000]) {
        Err(error) if error.kind() != ErrorKind::Busy => panic!("{error}"),
        outcome => outcome.is_ok(),
    };
    if let Some(folder) = std::env::var_os(FOLDER) {
        let slots = slots_in(&Folder::new(folder));
        (0..10_000).filter(|turn| write(&slots, *turn)).for_each(|_| println!("saved"));
        return;
    }

    let folder = tempfile::tempdir().unwrap();
    let (ours, storage) = (slots_in(&Folder::new(folder.path())), Folder::new(folder.path()));
    for round in 1..=5 {
        let test = "slots::two_processes_save_one_slot_and_a_killed_one_leaves_no_lock";
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["--exact", test, "--nocapture"]).env(FOLDER, folder.path());
        let mut child = child.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().ends_with("saved")));
        for turn in 0..round * 2 {
            write(&ours, turn);
            let loaded = slots_in(&storage).load::<Vec<u32>>(0).unwrap();
            assert_eq!(loaded, [loaded[0]; 5_000]);
        }
        child.kill().unwrap();
        assert!(!child.wait().unwrap().success());
        assert!(write(&ours, 77));
        assert_eq!(slots_in(&storage).load::<Vec<u32>>(0).unwrap()[0], 77);
    }
}
