//! Bug reports.

use std::io::Write;
use std::sync::Arc;

use persist::saves::{Held, Kind, Record, To};
use persist::storage::{Location, Memory, Storage};
use persist::{ErrorKind, Persist, Result, Saves, Slots};
use persist_tests::disk::SimulatedDisk;

use crate::support::*;

fn new_zip() -> Location {
    Location::new(Arc::new(Memory::new()), "report.zip")
}

/// A run with a begin archive, and a report of its manual save and its end.
fn reported() -> (Memory, [Record; 2], Location) {
    let (memory, saves) = playing();
    save(&saves, To::Quick, 99);
    saves.start_with_begin(SOLO, &100_u32).unwrap();
    save(&saves, To::Auto, 98);
    let manual = saves.save(To::Manual("the bug"), (&1_u32, &header("Crypt"))).unwrap().record;
    let (records, zip) = ([manual, saves.end(&2_u32).unwrap().record], new_zip());
    Saves::of_any_game(memory.clone()).pack(&records, &zip).unwrap();
    (memory, records, zip)
}

fn entries(zip: &Location) -> Vec<(String, Vec<u8>)> {
    let archive = rawzip::ZipArchive::from_slice(zip.read().unwrap()).unwrap();
    let entries = archive.entries().map(|entry| {
        let entry = entry.unwrap();
        let name = String::from_utf8(entry.file_path().as_bytes().to_vec()).unwrap();
        (name, archive.get_entry(entry.wayfinder()).unwrap().data().to_vec())
    });
    entries.collect()
}

fn zip_of(entries: &[(String, Vec<u8>)]) -> Location {
    let mut archive = rawzip::ZipArchiveWriter::new(Vec::new());
    for (name, bytes) in entries {
        let name = rawzip::path::EntryPath::verbatim(name.as_bytes());
        let (mut entry, config) = archive.new_file(name).start().unwrap();
        let mut writer = config.wrap(&mut entry);
        writer.write_all(bytes).unwrap();
        let (_, descriptor) = writer.finish().unwrap();
        entry.finish(descriptor).unwrap();
    }
    let zip = new_zip();
    zip.write(&archive.finish().unwrap()).unwrap();
    zip
}

#[test]
fn a_report_resumes_in_another_store() -> Result<()> {
    let (source, _, zip) = reported();
    let memory = Memory::new();
    let saves = open(&memory);
    let [ended, manual] = &saves.unpack(&zip)?[..] else { panic!("not two records") };

    assert_eq!((manual.name(), manual.header()?), ("the bug", Some(header("Crypt"))));
    assert_eq!((resume(&saves, manual), saves.state_of(ended)?.load::<u32>()?), (1, 2));
    assert_eq!(saves.active_begin()?.load::<u32>()?, 100);
    assert_eq!(entries(&zip).len(), 4);
    assert!(files(&memory).iter().all(|(name, bytes)| *bytes == read(&source, name)));
    Ok(())
}

#[test]
fn unpacking_overwrites_nothing() -> Result<()> {
    let (memory, [manual, _], zip) = reported();
    let saves = open(&memory);
    resume(&saves, &manual);
    save(&saves, To::Over(&manual), 3);
    let before = files(&memory);

    let restored = saves.unpack(&zip)?;
    assert_eq!(restored.iter().map(Record::held).collect::<Vec<_>>(), [Some(Held::Copy); 2]);
    assert_eq!(resume(&saves, &restored[1]), 1);
    assert!(before.iter().all(|(name, bytes)| *bytes == read(&memory, name)));
    Ok(())
}

#[test]
fn an_unpacked_slot_does_not_take_the_place_of_one_in_use() -> Result<()> {
    let (player, developer, zip) = (open(&Memory::new()), open(&Memory::new()), new_zip());
    let record = Slots::new(player.clone(), 1).write(0, &1_u32)?.record;
    player.pack([&record], &zip)?;
    let slots = Slots::new(developer.clone(), 1);
    slots.write(0, &2_u32)?;
    let restored = developer.unpack(&zip)?;
    assert_eq!((slots.load::<u32>(0)?, developer.state_of(&restored[0])?.load::<u32>()?), (2, 1));
    Ok(())
}

#[test]
fn damaged_saves_and_copies_travel_as_they_are() -> Result<()> {
    let (source, saves) = playing();
    let quick = save(&saves, To::Quick, 1);
    write(&source, "..my: copy.sav", &read(&source, quick.file()));
    change(&source, quick.file(), |bytes| bytes.truncate(100));
    let (zip, memory) = (new_zip(), Memory::new());
    saves.pack(&saves.list(SOLO)?, &zip)?;

    let [copy, damaged] = &open(&memory).unpack(&zip)?[..] else { panic!("not two records") };
    assert_eq!((copy.kind(), resume(&open(&memory), copy)), (Kind::Quick, 1));
    assert!(damaged.is_damaged());
    assert_eq!(read(&memory, damaged.file()), read(&source, quick.file()));
    Ok(())
}

#[test]
fn both_directions_have_limits_on_count_and_size() {
    let (source, records, zip) = reported();
    for (archives, bytes) in [(2, u64::MAX), (9, 1_000)] {
        let (memory, unwritten) = (Memory::new(), new_zip());
        let packed = open(&source).bundle_limits(archives, bytes).pack(&records, &unwritten);
        assert_eq!(packed.unwrap_err().kind(), ErrorKind::Limit);
        assert_eq!(unwritten.read().unwrap_err().kind(), ErrorKind::NotFound);
        let unpacked = open(&memory).bundle_limits(archives, bytes).unpack(&zip);
        assert_eq!(unpacked.unwrap_err().kind(), ErrorKind::Limit);
        assert_eq!(memory.list().unwrap(), []);
    }
}

#[test]
fn no_entry_lands_outside_the_store() {
    #[derive(Persist)]
    #[persist(name = "persist.Manifest")]
    struct Manifest {
        archives: Vec<Packed>,
    }
    #[derive(Persist)]
    #[persist(name = "persist.Packed")]
    struct Packed {
        file: String,
        game: Option<String>,
    }
    let (_, _, zip) = reported();
    for name in [
        "../up.sav",
        "/saves/../up.sav",
        "..\\up.sav",
        "C:up.sav",
        INDEX,
        "slot0.sav/../x",
        "slot+0.sav",
    ] {
        let disk = SimulatedDisk::default();
        let saves = open(&disk.folder("/home/saves"));
        let mut entries = entries(&zip);
        entries.push((name.to_owned(), b"planted".to_vec()));
        let unlisted = zip_of(&entries);
        let manifest = Manifest { archives: vec![Packed { file: name.to_owned(), game: None }] };
        entries[0].1 = persist::to_vec(&manifest).unwrap();

        let error = saves.unpack(zip_of(&entries)).unwrap_err();
        assert!(error.to_string().contains("is not the name of a save"), "{error}");
        assert!(disk.files().is_empty());
        assert_eq!(saves.unpack(unlisted).unwrap().len(), 2);
        assert!(disk.files().values().all(|bytes| bytes != b"planted"));
    }
}

#[test]
fn a_damaged_report_restores_whole_or_not_at_all() {
    let (_, _, zip) = reported();
    let (whole, expected) = (zip.read().unwrap(), Memory::new());
    open(&expected).unpack(&zip).unwrap();
    for position in
        (0..whole.len()).filter(|position| position % 13 == 0 || whole.len() - position < 400)
    {
        let mut changed = whole.clone();
        changed[position] ^= 0x41;
        for bytes in [&whole[..position], &changed] {
            let memory = Memory::new();
            zip.write(bytes).unwrap();
            match open(&memory).unpack(&zip) {
                Ok(_) => assert_eq!(files(&memory), files(&expected), "at {position}"),
                Err(_) => assert_eq!(memory.list().unwrap(), [], "at {position}"),
            }
        }
    }
}

#[test]
fn another_games_report_is_refused() {
    let (_, _, zip) = reported();
    let error = Saves::new("other", 1).storage(Memory::new()).unpack(&zip).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Mismatch);
}
