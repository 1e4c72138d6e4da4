//! Files that no save replaces.

use persist::saves::{CleanUp, Held, Kind, ResumeError, To};
use persist::storage::Memory;
use persist::{Result, Saves};

use crate::support::*;

fn holds(saves: &Saves) -> Vec<Option<Held>> {
    saves.list(SOLO).unwrap().iter().map(|record| record.held()).collect()
}

#[test]
fn an_older_build_saves_beside_newer_saves_and_never_removes_them() -> Result<()> {
    let memory = Memory::new();
    let (old, new) = (release(&memory, 4).autosaves(1), release(&memory, 5));
    old.start(SOLO)?;
    let common = save(&old, To::Manual(""), 1);
    resume(&new, &common);
    let newer = [To::Quick, To::Auto, To::Manual("")].map(|to| save(&new, to, 50));
    let bytes = newer.each_ref().map(|record| read(&memory, record.file()));

    assert_eq!(latest(&old), common);
    assert!(matches!(old.resume::<u32>(&newer[0], SOLO), Err(ResumeError::TooNew(_))));
    resume(&old, &common);
    for (to, newer) in [To::Quick, To::Auto, To::Over(&newer[2])].into_iter().zip(&newer) {
        let beside = old.save(to, &2_u32)?.beside.expect("it says so");
        assert_eq!((beside.file(), beside.held()), (newer.file(), Some(Held::TooNew)));
    }
    for to in [To::Quick, To::Auto, To::Auto] {
        assert_eq!(old.save(to, &3_u32)?.beside, None);
    }
    old.end(&4_u32)?;
    old.collect_garbage()?;

    assert_eq!(newer.each_ref().map(|record| read(&memory, record.file())), bytes);
    assert_eq!(holds(&release(&memory, 5)), [None; 7]);
    assert_eq!(resume(&new, &newer[0]), 50);
    Ok(())
}

#[test]
fn a_newer_type_holds_its_file_even_if_the_save_version_was_not_raised() -> Result<()> {
    let memory = Memory::new();
    let (old, new) = (open(&memory).one_quick_save(), open(&memory));
    new.start(SOLO)?;
    let newer = new.save(To::Quick, &NewHero { gold: 1, gems: 2 })?.record;

    old.start(SOLO)?;
    let saved = old.save(To::Quick, &OldHero { gold: 3 })?;
    assert_eq!(saved.beside.and_then(|record| record.held()), Some(Held::TooNew));
    assert_eq!(holds(&old), [None, Some(Held::TooNew)]);
    assert_eq!(holds(&open(&memory)), [None, None]);
    assert_eq!(new.resume::<NewHero>(&newer, SOLO)?.loaded.gems, 2);
    Ok(())
}

#[test]
fn a_file_in_a_later_format_is_listed_and_held() -> Result<()> {
    let (memory, saves) = playing();
    let file = save(&saves, To::Quick, 1).file().to_owned();
    change(&memory, &file, |bytes| {
        bytes[8] = 2;
        let check = xxhash_rust::xxh3::xxh3_64(&bytes[..12]) as u32;
        bytes[12..16].copy_from_slice(&check.to_le_bytes());
    });
    let bytes = read(&memory, &file);
    assert!(saves.save(To::Quick, &2_u32)?.beside.is_some());
    assert!(!saves.collect_garbage()?.postponed);
    delete(&memory, INDEX);
    assert_eq!(holds(&open(&memory)), [None, Some(Held::TooNew)]);
    assert_eq!(read(&memory, &file), bytes);
    Ok(())
}

#[test]
fn cloud_sync_loses_nothing_and_lists_everything() -> Result<()> {
    let (here, saves) = playing();
    let quick = save(&saves, To::Quick, 1);
    let older_index = read(&here, INDEX);
    let there = copy_of(&here);
    save(&saves, To::Manual("made here"), 2);

    let elsewhere = open(&there);
    resume(&elsewhere, &quick);
    let new_file = save(&elsewhere, To::Manual("made there"), 3);
    save(&elsewhere, To::Quick, 4);
    write(&here, "quick (conflicted copy).sav", &read(&here, quick.file()));
    for file in [quick.file(), new_file.file()] {
        write(&here, file, &read(&there, file));
    }
    write(&here, INDEX, &older_index);

    let saved = saves.save(To::Quick, &5_u32)?;
    assert_eq!(saved.beside.and_then(|record| record.held()), Some(Held::ChangedElsewhere));
    let next_day = open(&here);
    resume(&next_day, &latest(&next_day));
    assert_eq!(next_day.save(To::Quick, &6_u32)?.record.file(), saved.record.file());
    next_day.collect_garbage()?;

    let mut values: Vec<_> = contents(&next_day).into_iter().map(|(_, value)| value).collect();
    values.sort();
    assert_eq!(values, [1, 2, 3, 4, 6]);
    assert_eq!(holds(&next_day).last(), Some(&Some(Held::Copy)));
    Ok(())
}

#[test]
fn a_save_that_arrived_before_it_was_resumed_is_not_held() -> Result<()> {
    let (here, saves) = playing();
    let quick = save(&saves, To::Quick, 1);
    let there = copy_of(&here);
    let elsewhere = open(&there);
    resume(&elsewhere, &quick);
    save(&elsewhere, To::Quick, 2);
    write(&here, quick.file(), &read(&there, quick.file()));

    assert_eq!(resume(&saves, &latest(&saves)), 2);
    assert_eq!(saves.save(To::Quick, &3_u32)?.beside, None);
    assert_eq!(contents(&saves), [(Kind::Quick, 3)]);
    Ok(())
}

#[test]
fn two_writers_of_one_run_each_keep_to_one_file() {
    let (memory, first) = playing();
    let second = open(&memory);
    resume(&second, &save(&first, To::Quick, 0));
    for turn in 1..=10 {
        save(&first, To::Quick, turn);
        save(&second, To::Quick, 100 + turn);
    }
    assert_eq!(contents(&first), [(Kind::Quick, 110), (Kind::Quick, 10)]);
}

#[test]
fn eight_writers_of_one_run_each_keep_their_last_save() {
    let (memory, first) = playing();
    let record = save(&first, To::Quick, 0);
    let writers = [(); 8].map(|()| open(&memory));
    writers.iter().for_each(|saves| assert_eq!(resume(saves, &record), 0));
    std::thread::scope(|scope| {
        for (hundreds, saves) in (1..).zip(&writers) {
            scope.spawn(move || {
                (0..=9).for_each(|turn| drop(save(saves, To::Quick, hundreds * 100 + turn)))
            });
        }
    });
    let mut values: Vec<_> = contents(&first).into_iter().map(|(_, value)| value).collect();
    values.sort();
    assert_eq!(values, [109, 209, 309, 409, 509, 609, 709, 809]);
}

#[test]
fn a_writer_that_slips_in_just_before_the_lock_is_not_overwritten() -> Result<()> {
    let storage = Watched::default();
    let (saves, rival) = (open(&storage), open(&storage.memory));
    saves.start(SOLO)?;
    resume(&rival, &save(&saves, To::Quick, 1));
    storage.before_update("quick", move || drop(save(&rival, To::Quick, 2)));
    assert!(saves.save(To::Quick, &3_u32)?.beside.is_some());
    assert_eq!(contents(&saves), [(Kind::Quick, 3), (Kind::Quick, 2)]);
    Ok(())
}

#[test]
fn a_manual_save_that_changed_since_it_was_listed_is_not_overwritten() -> Result<()> {
    let (memory, saves) = playing();
    let listed = save(&saves, To::Manual("camp"), 1);
    save(&saves, To::Over(&listed), 2);
    let other = open(&memory);
    other.start(SOLO)?;
    assert!(other.save(To::Over(&listed), &3_u32)?.beside.is_some());
    assert_eq!(contents(&other), [(Kind::Manual, 3), (Kind::Manual, 2)]);
    Ok(())
}

#[test]
fn only_a_call_that_names_a_held_file_removes_it() -> Result<()> {
    let (memory, saves) = playing();
    let saves = saves.autosaves(1).legacy_files(["aside.sav"]);
    let [quick, auto] = [To::Quick, To::Auto].map(|to| save(&saves, to, 1));
    write(&memory, "aside.sav", &read(&memory, quick.file()));
    write(&memory, "auto.sav.bak", &read(&memory, auto.file()));
    save(&saves, To::Auto, 2);
    saves.end_without_record()?;
    assert!(saves.collect_garbage()?.files.is_empty());

    let [_, auto_copy, quick_copy] = &saves.list(SOLO)?[..] else { panic!("not three records") };
    assert_eq!(resume(&saves, quick_copy), 1);
    assert_eq!(saves.clean_up(quick_copy)?, CleanUp::Deleted);
    saves.delete(auto_copy)?;
    assert_eq!(saves.collect_garbage()?.files, ["aside.sav"]);
    assert_eq!(files(&memory).len(), 1);
    Ok(())
}
