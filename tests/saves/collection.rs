//! Deleting the files that no record protects.

use persist::saves::{Kind, To};
use persist::storage::Memory;
use persist::{ErrorKind, Result, Saves};
use persist_tests::disk::SimulatedDisk;

use crate::support::*;

#[test]
fn it_deletes_unprotected_archives_and_legacy_files_and_nothing_else() -> Result<()> {
    let (memory, saves) = playing();
    let saves = saves.legacy_files(["old.dat", "old.sav", "absent.dat", INDEX]);
    for name in ["old.dat", "old.sav", "settings.cfg", "unknown.sav"] {
        write(&memory, name, b"12345");
    }
    let [kept, dropped] = [1, 2].map(|value| save(&saves, To::Manual(""), value));
    saves.clean_up(&dropped)?;

    let before = (files(&memory), read(&memory, INDEX));
    let dry_run = saves.garbage()?;
    assert_eq!((files(&memory), read(&memory, INDEX)), before);
    assert_eq!(dry_run.files, [dropped.file(), "old.dat", "old.sav"]);
    assert_eq!(dry_run.bytes, dropped.size() + 10);
    assert_eq!(saves.collect_garbage()?, dry_run);
    assert!(files(&memory).keys().eq([kept.file(), "settings.cfg", "unknown.sav"]));
    assert_eq!(saves.garbage()?, Default::default());
    Ok(())
}

#[test]
fn an_ended_row_outlives_its_archives() -> Result<()> {
    let memory = Memory::new();
    let saves = open(&memory);
    saves.start_with_begin(SOLO, &0_u32)?;
    let ended = saves.end((&1_u32, &header("Slain by a rat")))?.record;
    assert!(saves.collect_garbage()?.files.is_empty());
    saves.clean_up(&ended)?;
    assert_eq!(Saves::of_any_game(memory.clone()).collect_garbage()?.files.len(), 2);

    let [row] = &open(&memory).list(SOLO)?[..] else { panic!("not one record") };
    assert_eq!(
        (row.kind(), row.size(), row.header()?),
        (Kind::Ended, 0, Some(header("Slain by a rat")))
    );
    assert_eq!(saves.state_of(row).unwrap_err().kind(), ErrorKind::NotFound);
    saves.delete(row)?;
    assert_eq!(saves.list(SOLO)?, []);
    Ok(())
}

#[test]
fn a_begin_archive_stays_while_any_record_of_its_run_does() -> Result<()> {
    let memory = Memory::new();
    let game = open(&memory);
    game.start_with_begin(SOLO, &0_u32)?;
    let records = [1, 2].map(|value| save(&game, To::Manual(""), value));
    let menu = open(&memory);
    for (record, begins_left) in records.iter().zip([1, 0]) {
        menu.clean_up(record)?;
        menu.collect_garbage()?;
        assert_eq!(begin_files(&memory).len(), begins_left);
    }
    Ok(())
}

#[test]
fn a_run_with_no_save_yet_keeps_its_begin_archive_until_another_starts() -> Result<()> {
    let memory = Memory::new();
    let (game, tool) = (open(&memory), Saves::of_any_game(memory.clone()));
    game.start_with_begin(SOLO, &1_u32)?;
    let abandoned = begin_files(&memory);
    assert!(tool.collect_garbage()?.files.is_empty());
    game.start_with_begin(SOLO, &2_u32)?;
    assert_eq!(tool.collect_garbage()?.files, abandoned);
    assert_eq!(game.active_begin()?.load::<u32>()?, 2);
    Ok(())
}

#[test]
fn a_record_that_cannot_tell_its_run_protects_every_begin_archive() -> Result<()> {
    let memory = Memory::new();
    let saves = open(&memory);
    saves.start_with_begin(SOLO, &1_u32)?;
    write(&memory, save(&saves, To::Quick, 2).file(), b"");
    saves.start_with_begin(SOLO, &3_u32)?;
    delete(&memory, INDEX);
    saves.list(SOLO)?;
    assert_eq!(saves.collect_garbage()?, Default::default());
    Ok(())
}

#[test]
fn nothing_is_deleted_while_the_index_is_damaged_or_out_of_date() -> Result<()> {
    let spoilers: [fn(&Memory, &str); 5] = [
        |memory, _| delete(memory, INDEX),
        |memory, _| change(memory, INDEX, |bytes| bytes.truncate(bytes.len() - 1)),
        |memory, file| write(memory, "new.sav", &read(memory, file)),
        |memory, file| change(memory, file, |_| ()),
        |memory, file| delete(memory, file),
    ];
    for spoil in spoilers {
        let (memory, saves) = playing();
        let saves = saves.legacy_files(["old.dat"]);
        write(&memory, "old.dat", b"");
        saves.clean_up(&save(&saves, To::Manual(""), 1))?;
        spoil(&memory, save(&saves, To::Quick, 2).file());

        let before = files(&memory);
        let garbage = saves.collect_garbage()?;
        assert!(garbage.postponed && garbage.files.is_empty());
        assert_eq!(files(&memory), before);
        assert!(saves.collect_garbage()?.files.contains(&"old.dat".to_owned()));
    }
    Ok(())
}

#[test]
fn it_is_safe_between_a_saves_archive_and_its_index() -> Result<()> {
    let storage = Watched::default();
    let saves = open(&storage);
    let collect_meanwhile = || {
        let tool = Saves::of_any_game(storage.memory.clone());
        storage.before_update(INDEX, move || {
            (0..2).for_each(|_| drop(tool.collect_garbage().unwrap()))
        });
    };
    collect_meanwhile();
    saves.start_with_begin(SOLO, &1_u32)?;
    collect_meanwhile();
    save(&saves, To::Manual(""), 2);
    assert_eq!((contents(&saves), begin_files(&storage).len()), (vec![(Kind::Manual, 2)], 1));
    Ok(())
}

#[test]
fn a_file_that_is_saved_to_at_the_last_moment_is_spared() -> Result<()> {
    let storage = Watched::default();
    let saves = open(&storage);
    saves.start(SOLO)?;
    let record = save(&saves, To::Manual(""), 1);
    let there = copy_of(&storage);
    let elsewhere = open(&there);
    resume(&elsewhere, &record);
    let file = save(&elsewhere, To::Over(&record), 2).file().to_owned();
    saves.clean_up(&record)?;

    let here = storage.memory.clone();
    storage.before_update("manual", move || write(&here, &file, &read(&there, &file)));
    assert!(saves.collect_garbage()?.files.is_empty());
    assert_eq!(contents(&saves), [(Kind::Manual, 2)]);
    Ok(())
}

#[test]
fn deleting_makes_room_on_a_disk_too_full_to_clean_up() -> Result<()> {
    let disk = SimulatedDisk::default();
    let saves = open(&disk.folder("/saves"));
    saves.start(SOLO)?;
    let large = saves.save(To::Manual(""), &noise(1, 20_000))?.record;
    disk.set_capacity(Some(disk.files().values().map(Vec::len).sum()));
    assert_eq!(saves.clean_up(&large).unwrap_err().kind(), ErrorKind::Full);
    saves.delete(&large)?;
    save(&saves, To::Quick, 2);
    assert_eq!(contents(&saves), [(Kind::Quick, 2)]);
    Ok(())
}
