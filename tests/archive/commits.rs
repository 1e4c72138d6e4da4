//! What a commit holds, what it writes and what it reads.

use std::num::NonZeroU32;
use std::ops::ControlFlow;
use std::sync::Arc;

use persist::archive::{Archive, Changes, Entry, Key, Part, Progress, Target};
use persist::storage::{Card, Location, Memory};
use persist::{ErrorKind, Options, Persist};
use persist_tests::disk::SimulatedDisk;

use crate::support::*;

fn random_edits(random: &mut fastrand::Rng) -> Edits {
    let (count, removals) = [(3, 0.2), (40, 0.2), (1500, 0.05), (4000, 0.98)][random.usize(..4)];
    let count = random.usize(..count);
    let edit = |_| {
        let key = match random.u8(..40) {
            0 => Key::Header,
            1 => Key::Section(format!("game.Section{}", random.u8(..5))),
            _ => chunk(random.u32(..1600)),
        };
        (key, (random.f32() > removals).then(|| noise(random.u64(..3), 60)))
    };
    (0..count).map(edit).collect()
}

#[test]
fn any_commit_to_any_file_is_its_base_with_its_changes() {
    for seed in 0..3 {
        let mut random = fastrand::Rng::with_seed(seed);
        let card = Arc::new(Card::new(Memory::new(), 4096, NonZeroU32::new(1024).unwrap()));
        let files = [in_memory(), in_memory(), Location::new(card, "slot.sav")];
        let mut saved: [Option<Content>; 3] = Default::default();
        let mut bases: Vec<(Option<Archive>, Content)> = vec![(None, Content::new())];
        let mut slot = 0;
        for _ in 0..30 {
            let newest = bases.len() - 1;
            let (base, content) =
                &bases[if random.u8(..4) > 0 { newest } else { random.usize(..=newest) }];
            if random.u8(..3) == 0 {
                slot = random.usize(..files.len());
            }
            let edits = random_edits(&mut random);
            let content = edited(content, &edits);
            let committed = commit(&files[slot], base.as_ref(), &edits).unwrap();
            assert!(committed.damaged.is_empty());

            let opened = Archive::open(&files[slot]).unwrap();
            assert!(content_of(&opened).unwrap() == content, "seed {seed}");
            let previous = opened.previous().unwrap().map(|archive| content_of(&archive).unwrap());
            assert!(previous == saved[slot].replace(content.clone()), "seed {seed}");
            bases.push((Some(committed.archive), content));
        }
    }
}

#[test]
fn an_entry_keeps_its_parts_and_its_own_save_version_and_a_layout_is_stored_once() {
    #[derive(Persist, Debug, PartialEq)]
    struct Terrain {
        height_above_the_sea: u32,
    }
    let options = Options::new();
    let entry_of = |number, save_version| {
        let terrain = Part::of("terrain", &Terrain { height_above_the_sea: number }, options);
        let parts =
            vec![terrain.unwrap(), Part::of("names", &number.to_string(), options).unwrap()];
        Entry { save_version, parts }
    };
    let (file, mut base) = (in_memory(), None);
    for number in 0..20 {
        let put = |changes: &mut Changes| changes.put(&chunk(number), &entry_of(number, number));
        base = Some(Target::lock(&file).unwrap().commit(base.as_ref(), put).unwrap().archive);
    }
    assert_eq!(places_of(b"height_above_the_sea", &file.read().unwrap()).len(), 1);

    let archive = Archive::open(&file).unwrap();
    let entry = archive.read(&chunk(7)).unwrap().unwrap();
    assert_eq!(entry, entry_of(7, 7));
    assert_eq!(entry.part("names").unwrap().decode::<String>(options).unwrap(), "7");
    assert_eq!(Entry::from_bytes(&entry.to_bytes()).unwrap(), entry);
    assert_eq!(archive.fingerprint(&chunk(7)).unwrap(), Some(entry.fingerprint(&chunk(7))));
    assert_ne!(entry.fingerprint(&chunk(7)), entry_of(7, 8).fingerprint(&chunk(7)));
}

#[test]
fn unchanged_entries_are_not_written_again() {
    let (file, other, edits) = (in_memory(), in_memory(), chunks_of_day(1, 0..100, 1000));
    let base = commit(&file, None, &edits).unwrap().archive;
    assert!(commit(&file, Some(&base), &edits).unwrap().bytes_written < 100);
    assert!(commit(&file, None, &edits).unwrap().bytes_written < 100);

    commit(&other, Some(&base), &chunks_of_day(2, [5], 1000)).unwrap();
    let size = other.read().unwrap().len() as u64;
    let rotated = commit(&other, Some(&base), &chunks_of_day(3, [90], 1000)).unwrap();
    assert!((2000..4000).contains(&rotated.bytes_written), "{}", rotated.bytes_written);
    assert_eq!(other.read().unwrap().len() as u64, size + rotated.bytes_written);
}

#[test]
fn a_header_a_chunk_and_a_small_commit_cost_a_few_kilobytes_however_large_the_file() {
    let disk = SimulatedDisk::default();
    let file = disk.file("/saves", "slot.sav");
    let small = entry(&vec![1]);
    let fill = |changes: &mut Changes| {
        changes.put(&Key::Header, &small)?;
        (0..40_000).try_for_each(|number| changes.put(&chunk(number), &small))
    };
    assert!(Target::lock(&file).unwrap().commit(None, fill).unwrap().bytes_written > 2 << 20);

    for (key, most) in [(Key::Header, 700), (chunk(31_415), 3500)] {
        disk.take_bytes_read();
        assert_eq!(Archive::open(&file).unwrap().read(&key).unwrap().unwrap(), small);
        assert!(disk.take_bytes_read() < most, "{key}");
    }
    let base = Archive::open(&file).unwrap();
    assert!(
        commit(&file, Some(&base), &chunks_of_day(2, [27_182], 50)).unwrap().bytes_written < 3500
    );
    assert!(disk.take_bytes_read() < 4500);
}

#[test]
fn a_file_stays_under_twice_its_live_size() {
    let (file, mut random) = (in_memory(), fastrand::Rng::with_seed(5));
    let mut base = commit(&file, None, &chunks_of_day(0, 0..60, 2000)).unwrap().archive;
    let mut compactions = 0;
    for day in 1..80 {
        let mut edits = chunks_of_day(day, (0..8).map(|_| random.u32(..60)), 2000);
        edits.extend((0..58).filter(|_| day == 60).map(|number| (chunk(number), None)));
        let target = Target::lock(&file).unwrap();
        // Written anew, the file would hold its two commits and nothing else.
        let live = target.measure(Some(&base), applying(&edits)).unwrap();
        let next = target.commit(Some(&base), applying(&edits)).unwrap().archive;
        assert!(next.stat().size <= 2 * live + (32 << 10), "day {day}");
        compactions += u32::from(next.stat().size < base.stat().size);
        base = next;
    }
    assert!((4..20).contains(&compactions), "{compactions} compactions");
}

#[test]
fn an_open_archive_keeps_its_commit_through_appends_and_compactions() {
    let (file, edits) = (in_memory(), chunks_of_day(0, 0..40, 1000));
    commit(&file, None, &edits).unwrap();
    let first = Archive::open(&file).unwrap();
    for day in 1..6 {
        commit(&file, None, &chunks_of_day(day, 0..40, 1000)).unwrap();
    }
    assert_eq!(content_of(&first).unwrap(), edited(&Content::new(), &edits));
}

#[test]
fn without_the_previous_commit_no_byte_of_it_remains() {
    let (file, old) = (in_memory(), chunks_of_day(9, 0..3, 50));
    commit(&file, None, &old).unwrap();
    let target = Target::lock(&file).unwrap().without_previous();
    let archive = target.commit(None, applying(&chunks_of_day(1, [0], 50))).unwrap().archive;
    assert!(archive.previous().unwrap().is_none());
    assert_eq!(archive.stat().size, archive.live_size());
    assert!(places_of(old[2].1.as_ref().unwrap(), &file.read().unwrap()).is_empty());
}

#[test]
fn a_save_by_another_writer_is_noticed() {
    let (file, edits) = (in_memory(), chunks_of_day(1, 0..3, 50));
    let changed_since = |archive| Target::lock(&file).unwrap().changed_since(archive);
    let base = commit(&file, None, &edits).unwrap().archive;
    assert!(!changed_since(&base));
    let theirs = commit(&file, Some(&base), &chunks_of_day(2, [0], 50)).unwrap().archive;
    assert!(changed_since(&base) && !changed_since(&theirs));
    file.write(b"someone's notes").unwrap();
    assert!(changed_since(&theirs));
    file.delete().unwrap();
    assert!(!changed_since(&theirs));
}

#[test]
fn progress_reaches_its_total_and_cancelling_at_any_point_leaves_the_file() {
    let base = commit(&in_memory(), None, &chunks_of_day(1, 0..6, 50)).unwrap().archive;
    let (file, edits) = (in_memory(), chunks_of_day(2, [0], 50));
    commit(&file, None, &chunks_of_day(9, 0..3, 50)).unwrap();
    let before = file.read().unwrap();
    for last_call in 0.. {
        let mut seen: Vec<Progress> = Vec::new();
        let target = Target::lock(&file).unwrap().watch(|progress| {
            seen.push(progress);
            if seen.len() > last_call { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        let Err(error) = target.commit(Some(&base), applying(&edits)) else {
            assert!(seen.len() > 6 && seen.is_sorted_by_key(|progress| progress.done));
            let last = seen.last().unwrap();
            return assert_eq!((last.done, last.total), (base.live_size(), base.live_size()));
        };
        assert_eq!(error.kind(), ErrorKind::Cancelled);
        assert_eq!(file.read().unwrap(), before);
    }
}
