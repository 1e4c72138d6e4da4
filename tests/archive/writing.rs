//! A full disk, a failing caller, and the ways in which Windows and macOS fail.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use persist::archive::{Archive, Target};
use persist::storage::Storage;
use persist::storage::disk::{Flush, Platform};
use persist::{Error, ErrorKind};
use persist_tests::disk::{Call, SimulatedDisk, Verdict};

use crate::support::*;

/// Gives this error code to the first `times` calls that `fails` picks.
fn refuse(
    disk: &SimulatedDisk,
    code: i32,
    times: usize,
    fails: impl Fn(Call) -> bool + Send + 'static,
) {
    let mut left = 0..times;
    disk.judge(move |call| match fails(call) && left.next().is_some() {
        true => Verdict::Fail(io::Error::from_raw_os_error(code)),
        false => Verdict::Proceed,
    });
}

fn with_an_old_save(platform: Platform) -> (SimulatedDisk, persist::storage::Location) {
    let disk = SimulatedDisk::new(platform);
    let file = disk.file("/saves", "slot.sav");
    persist::save(&file, &1_u8).unwrap();
    disk.take_calls();
    (disk, file)
}

#[test]
fn a_full_disk_leaves_every_save_unchanged_and_no_temporary_file() {
    let disk = SimulatedDisk::default();
    let files = ["auto0", "auto1", "auto2", "new"].map(|name| disk.file("/saves", name));
    let mut base = None;
    for (day, file) in (0..).zip(&files[..3]) {
        base = Some(commit(file, base.as_ref(), &chunks_of_day(day, 0..4, 500)).unwrap().archive);
    }
    let before = disk.files();
    disk.set_capacity(Some(before.values().map(Vec::len).sum::<usize>() + 300));
    for file in &files {
        let error = commit(file, base.as_ref(), &chunks_of_day(9, 0..4, 500)).unwrap_err();
        assert_eq!((error.kind(), error.file()), (ErrorKind::Full, Some(&*file.path())));
        assert_eq!(file.write(&noise(1, 500)).unwrap_err().kind(), ErrorKind::Full);
        assert!(disk.files() == before);
    }
}

#[test]
fn a_save_can_be_deleted_from_a_disk_too_full_for_an_empty_file() {
    let (disk, file) = with_an_old_save(Platform::Other);
    disk.judge(|call| match call {
        Call::Create => Verdict::Fail(io::ErrorKind::StorageFull.into()),
        _ => Verdict::Proceed,
    });
    assert_eq!(persist::save(&file, &2_u8).unwrap_err().kind(), ErrorKind::Full);
    file.delete().unwrap();
    assert!(disk.files().is_empty());
}

#[test]
fn a_caller_that_fails_or_panics_halfway_leaves_the_old_save_whole() {
    let disk = SimulatedDisk::default();
    let file = disk.file("/saves", "slot.sav");
    let base = commit(&file, None, &chunks_of_day(1, 0..4, 50)).unwrap().archive;
    let (before, large) = (disk.files(), chunks_of_day(2, [0], 300_000));
    for panics in [false, true] {
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            Target::lock(&file).unwrap().commit(Some(&base), |changes| {
                applying(&large)(changes)?;
                assert!(!panics, "a participant panics");
                Err(Error::new(ErrorKind::Invalid, "a participant fails"))
            })
        }));
        let kind = outcome.ok().map(|result| result.unwrap_err().kind());
        assert_eq!(kind, (!panics).then_some(ErrorKind::Invalid));
        assert!(disk.take_calls().contains(&Call::Truncate));
        assert!(disk.files() == before);
    }
    commit(&file, Some(&base), &large).unwrap();
}

#[test]
fn a_second_writer_waits_two_seconds_and_is_told_that_the_file_is_busy() {
    let (disk, file) = with_an_old_save(Platform::Other);
    let first = Target::lock(&file).unwrap();
    assert_eq!(persist::save(&file, &2_u8).unwrap_err().kind(), ErrorKind::Busy);
    assert_eq!(disk.slept().as_secs(), 2);
    assert_eq!(persist::load::<u8>(&file).unwrap(), 1);
    drop(first);
    persist::save(&file, &2_u8).unwrap();
}

#[test]
fn a_commit_that_failed_but_landed_is_no_conflict() {
    let disk = SimulatedDisk::default();
    let file = disk.file("/saves", "slot.sav");
    let base = commit(&file, None, &chunks_of_day(1, [0], 50)).unwrap().archive;
    disk.fail(|_, call| matches!(call, Call::Sync(_) | Call::Truncate));
    commit(&file, Some(&base), &chunks_of_day(2, [0], 50)).unwrap_err();
    assert_ne!(Archive::open(&file).unwrap().revision(), base.revision());
    assert!(!Target::lock(&file).unwrap().changed_since(&base));
}

#[test]
fn on_windows_a_call_that_is_denied_three_times_is_tried_again() {
    for code in [5, 32, 33] {
        for denied in [Call::Rename, Call::Create, Call::Open, Call::Read] {
            let (disk, file) = with_an_old_save(Platform::Windows);
            refuse(&disk, code, 3, move |call| call == denied);
            persist::save(&file, &2_u8).unwrap();
            assert!(disk.slept() > Duration::ZERO);
            assert_eq!(persist::load::<u8>(&file).unwrap(), 2);
        }
    }
}

#[test]
fn on_windows_a_rename_that_is_always_denied_fails_after_two_seconds_with_the_old_save_whole() {
    let (disk, file) = with_an_old_save(Platform::Windows);
    let before = disk.files();
    refuse(&disk, 5, usize::MAX, |call| call == Call::Rename);
    assert_eq!(persist::save(&file, &2_u8).unwrap_err().kind(), ErrorKind::Io);
    assert_eq!(disk.slept().as_secs(), 2);
    assert!(disk.files() == before);
}

#[test]
fn elsewhere_the_same_codes_are_real_failures() {
    let (disk, file) = with_an_old_save(Platform::Other);
    refuse(&disk, 5, 1, |call| call == Call::Rename);
    assert_eq!(persist::save(&file, &2_u8).unwrap_err().kind(), ErrorKind::Io);
    assert_eq!(disk.slept(), Duration::ZERO);
}

#[test]
fn on_windows_a_pinned_save_does_not_keep_readers_out() {
    let disk = SimulatedDisk::new(Platform::Windows);
    let (file, edits) = (disk.file("/saves", "slot.sav"), chunks_of_day(1, [0], 50));
    let _pinned = commit(&file, None, &edits).unwrap();
    assert_eq!(content_at(&file).unwrap(), edited(&Content::new(), &edits));
}

#[test]
fn on_windows_a_file_system_that_cannot_sync_a_folder_still_saves() {
    let (disk, file) = with_an_old_save(Platform::Windows);
    refuse(&disk, 1, usize::MAX, |call| matches!(call, Call::SyncFolder(_)));
    persist::save(&file, &2_u8).unwrap();
    assert_eq!(persist::load::<u8>(&file).unwrap(), 2);
}

#[test]
fn on_macos_a_refused_full_sync_falls_back_to_a_plain_one() {
    const ENOTSUP: i32 = 45;
    let (disk, file) = with_an_old_save(Platform::Apple);
    refuse(&disk, ENOTSUP, usize::MAX, |call| {
        matches!(call, Call::Sync(Flush::Full) | Call::SyncFolder(Flush::Full))
    });
    persist::save(&file, &2_u8).unwrap();
    for image in disk.power_cuts() {
        let file = SimulatedDisk::boot(Platform::Apple, &image).file("/saves", "slot.sav");
        assert_eq!(persist::load::<u8>(file).unwrap(), 2);
    }
}

#[test]
fn on_macos_a_failed_full_sync_is_not_papered_over() {
    const EIO: i32 = 5;
    let (disk, file) = with_an_old_save(Platform::Apple);
    refuse(&disk, EIO, 1, |call| call == Call::Sync(Flush::Full));
    assert_eq!(persist::save(&file, &2_u8).unwrap_err().kind(), ErrorKind::Io);
    assert_eq!(persist::load::<u8>(&file).unwrap(), 1);
}

#[test]
fn where_case_is_ignored_two_spellings_are_one_file_with_one_lock() {
    for platform in [Platform::Windows, Platform::Apple] {
        let disk = SimulatedDisk::new(platform);
        let [lower, upper] = ["slot.sav", "SLOT.sav"].map(|name| disk.file("/saves", name));
        let first = Target::lock(&lower).unwrap();
        assert_eq!(persist::save(&upper, &2_u8).unwrap_err().kind(), ErrorKind::Busy);
        let base = first.commit(None, applying(&chunks_of_day(1, [0], 50))).unwrap().archive;

        commit(&upper, Some(&base), &chunks_of_day(2, [0], 50)).unwrap();
        assert!(Target::lock(&lower).unwrap().changed_since(&base));
        assert_eq!(disk.folder("/saves").list().unwrap().len(), 1);
    }
}
