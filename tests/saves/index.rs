//! Listing, and the index behind it.

use persist::archive::{Entry, Key, Target};
use persist::saves::{Kind, To};
use persist::storage::{Location, Memory, Storage};
use persist::{ErrorKind, Options, Persist};
use persist_tests::disk::SimulatedDisk;

use crate::support::*;

#[test]
fn listing_opens_only_the_archives_that_have_changed_and_those_once() {
    let storage = Watched::default();
    let saves = open(&storage);
    saves.start_with_begin(SOLO, &0_u32).unwrap();
    write(&storage, "settings.sav", &persist::to_vec(&1_u8).unwrap());
    write(&storage, "notes.txt", b"not a save");
    for value in 0..20_u32 {
        saves.save(To::Manual(""), (&value, &header(&value.to_string()))).unwrap();
    }

    storage.take_opened();
    let records = open(&storage).list(SOLO).unwrap();
    assert_eq!((records.len(), records[0].header().unwrap()), (20, Some(header("19"))));
    assert!(storage.take_opened().is_empty());

    change(&storage.memory, records[3].file(), |_| ());
    saves.list(SOLO).unwrap();
    assert_eq!(storage.take_opened().first().map(String::as_str), Some(records[3].file()));
    saves.list(SOLO).unwrap();
    assert!(storage.take_opened().is_empty());
}

#[test]
fn a_lost_stale_or_damaged_index_gives_the_same_list() {
    let (memory, saves) = playing();
    saves.save(To::Quick, (&1_u32, &header("first"))).unwrap();
    let stale = read(&memory, INDEX);
    saves.save(To::Quick, (&2_u32, &header("second"))).unwrap();
    saves.save(To::Manual("camp"), (&3_u32, &header("third"))).unwrap();
    let (expected, whole) = (saves.list(SOLO).unwrap(), read(&memory, INDEX));

    let changed = (0..whole.len()).step_by(7).map(|position| {
        let mut bytes = whole.clone();
        bytes[position] ^= 4;
        bytes
    });
    let cut = (0..whole.len()).step_by(61).map(|length| whole[..length].to_vec());
    for index in changed.chain(cut).chain([stale, b"text".to_vec()]) {
        write(&memory, INDEX, &index);
        assert_eq!(open(&memory).list(SOLO).unwrap(), expected);
        assert!(!saves.garbage().unwrap().postponed, "listing mends the index");
    }
    delete(&memory, INDEX);
    assert_eq!(open(&memory).list(SOLO).unwrap(), expected);
}

#[test]
fn a_record_goes_when_its_archive_does() {
    let (memory, saves) = playing();
    save(&saves, To::Auto, 1);
    delete(&memory, save(&saves, To::Auto, 2).file());
    assert_eq!(contents(&saves), [(Kind::Auto, 1)]);
}

#[test]
fn listing_large_saves_reads_no_more_than_small_ones_and_shows_the_damaged_one() {
    let bytes_read = |size: usize| {
        let (memory, saves) = playing();
        let state = noise(1, size);
        let records: Vec<_> =
            (0..100).map(|_| saves.save(To::Manual(""), &state).unwrap().record).collect();
        change(&memory, records[40].file(), |bytes| bytes.truncate(bytes.len() / 2));
        let disk = SimulatedDisk::default();
        let folder = disk.folder("/saves");
        files(&memory).iter().for_each(|(name, bytes)| write(&folder, name, bytes));

        disk.take_bytes_read();
        let listed = open(&folder).list(SOLO).unwrap();
        let damaged = listed.iter().filter(|record| record.is_damaged());
        assert!(
            damaged
                .map(|record| (record.file(), record.kind()))
                .eq([(records[40].file(), Kind::Manual)])
        );
        assert_eq!(listed.len(), 100);
        disk.take_bytes_read()
    };
    let (small, large) = (bytes_read(20_000), bytes_read(400_000));
    assert!(large < small + small / 20, "{small} and then {large}");
}

#[test]
fn a_save_does_not_rewrite_the_other_records_headers() {
    let (memory, saves) = playing();
    for seed in 0..10 {
        saves.save(To::Manual(""), (&0_u32, &noise(seed, 20_000))).unwrap();
    }
    let before = read(&memory, INDEX);
    save(&saves, To::Quick, 1);
    let after = read(&memory, INDEX);
    assert!(after[100..].starts_with(&before[100..]) && after.len() < before.len() + 5_000);
}

#[test]
fn listing_creates_nothing_where_there_are_no_saves() {
    let parent = tempfile::tempdir().unwrap();
    let saves = persist::Saves::new("dungeon", 1).folder(parent.path().join("saves"));
    assert_eq!(saves.latest(SOLO).unwrap(), None);
    assert_eq!(parent.path().read_dir().unwrap().count(), 0);

    let memory = Memory::new();
    write(&memory, "another program's.sav", b"text");
    assert_eq!(open(&memory).list_all().unwrap(), []);
    assert_eq!(memory.list().unwrap().len(), 1);
}

#[test]
fn an_index_from_a_later_persist_is_left_alone_and_saving_still_works() {
    #[derive(Persist)]
    #[persist(name = "persist.Row", version = 99)]
    struct LaterRow;
    let (memory, saves) = playing();
    let rows = Entry::of(&vec![LaterRow], 0, Options::new()).unwrap();
    let index = Target::lock(Location::new(std::sync::Arc::new(memory.clone()), INDEX)).unwrap();
    index.commit(None, |changes| changes.put(&Key::Section("rows".into()), &rows)).unwrap();
    let before = read(&memory, INDEX);

    let saved = saves.save(To::Quick, &1_u32).unwrap();
    assert_eq!(saved.housekeeping_error.map(|error| error.kind()), Some(ErrorKind::TooNew));
    assert_eq!(contents(&saves), [(Kind::Quick, 1)]);
    assert!(saves.collect_garbage().unwrap().postponed);
    assert_eq!(read(&memory, INDEX), before);
}

#[test]
fn an_index_of_many_pages_is_mended_wherever_a_block_is_lost() {
    let (memory, saves) = playing();
    for value in 0..40_u32 {
        saves.save(To::Manual(""), (&value, &value)).unwrap();
    }
    delete(&memory, INDEX);
    let (expected, whole) = (saves.list(SOLO).unwrap(), read(&memory, INDEX));
    for start in (0..whole.len() - 50).step_by(300) {
        write(&memory, INDEX, &[&whole[..start], &[0; 50], &whole[start + 50..]].concat());
        let saved = saves.save(To::Quick, &0_u32).unwrap();
        assert!(saved.housekeeping_error.is_none(), "at {start}");
        saves.delete(&saved.record).unwrap();
        assert_eq!(saves.list(SOLO).unwrap(), expected);
        assert!(!saves.garbage().unwrap().postponed, "at {start}");
    }
}
