//! The rules of [`Storage`], as checks that any back end can run.

use std::sync::Arc;

use super::{Blob, Storage};
use crate::{ErrorKind, Result};

const NAME: &str = "slot.sav";

type Check = fn(&dyn Storage) -> Result<()>;

/// Tests a back end against the rules of [`Storage`]. `empty` makes a new, empty store with room
/// for a megabyte.
///
/// # Panics
///
/// When the back end breaks a rule; the message says which.
///
/// ```
/// persist::storage::check_conformance(persist::storage::Memory::new);
/// ```
pub fn check_conformance<S: Storage>(mut empty: impl FnMut() -> S) {
    let checks: [(&str, Check); 11] = [
        ("a missing file", a_missing_file_is_not_found),
        ("ranged reads", any_range_reads_back),
        ("replacing", a_commit_replaces_the_whole_file),
        ("dropping an update", a_dropped_update_changes_nothing),
        ("appending", kept_bytes_precede_written_ones),
        ("listing", the_list_is_sorted_and_follows_changes),
        ("pinning", a_pinned_file_outlives_its_name),
        ("an unpinned reader", a_reader_never_sees_a_replacement),
        ("overlapping updates", one_of_two_overlapping_updates_fails),
        ("tidying", tidying_spares_an_update_in_progress),
        ("names", a_path_is_refused_as_a_name),
    ];
    for (subject, check) in checks {
        if let Err(error) = check(&empty()) {
            panic!("the back end failed in the check of {subject}: {error:?}");
        }
    }
}

fn write(storage: &dyn Storage, name: &str, bytes: &[u8]) -> Result<Arc<dyn Blob>> {
    storage.update(name)?.replace_with(bytes)
}

fn read(storage: &dyn Storage) -> Result<Vec<u8>> {
    storage.open(NAME)?.read_all()
}

fn names(storage: &dyn Storage) -> Result<Vec<String>> {
    Ok(storage.list()?.into_iter().map(|file| file.name).collect())
}

fn kind_of<T>(result: Result<T>) -> Option<ErrorKind> {
    result.err().map(|error| error.kind())
}

fn a_missing_file_is_not_found(storage: &dyn Storage) -> Result<()> {
    assert!(names(storage)?.is_empty(), "a new store lists nothing");
    assert_eq!(kind_of(read(storage)), Some(ErrorKind::NotFound), "opening a missing file");
    let update = storage.update(NAME)?;
    assert!(update.current().is_none(), "a missing file has no current content");
    update.delete()?;
    write(storage, NAME, b"saved")?;
    storage.update(NAME)?.delete()?;
    assert_eq!(kind_of(read(storage)), Some(ErrorKind::NotFound), "opening a deleted file");
    Ok(())
}

fn any_range_reads_back(storage: &dyn Storage) -> Result<()> {
    let bytes: Vec<u8> = (0..100_000_u32).map(|index| (index % 251) as u8).collect();
    let mut update = storage.update(NAME)?;
    bytes.chunks(30_000).try_for_each(|piece| update.write(piece))?;
    for blob in [update.commit(&[])?, storage.open(NAME)?] {
        for (offset, length) in [(0, 0), (0, 1), (29_999, 40_000), (99_990, 50), (100_000, 1)] {
            let expected = &bytes[offset..bytes.len().min(offset + length)];
            let found = blob.read_range(offset as u64, length as u64)?;
            assert!(found == expected, "reading {length} bytes from {offset}");
        }
        assert!(blob.read_range(200_000, 4)?.is_empty(), "reading beyond the end gives nothing");
    }
    Ok(())
}

fn a_commit_replaces_the_whole_file(storage: &dyn Storage) -> Result<()> {
    write(storage, NAME, b"a long first save")?;
    let mut update = storage.update(NAME)?;
    let current = update.current().map(|blob| blob.read_all()).transpose()?;
    assert_eq!(current.as_deref(), Some(&b"a long first save"[..]), "an update shows the old file");
    update.write(b"....short")?;
    assert_eq!(read(storage)?, b"a long first save", "nothing shows before the commit");
    update.commit(b"head")?;
    assert_eq!(read(storage)?, b"headshort", "the head overwrites the first bytes");
    write(storage, NAME, b"")?;
    assert_eq!(read(storage)?, b"", "a file may be empty");
    Ok(())
}

fn a_dropped_update_changes_nothing(storage: &dyn Storage) -> Result<()> {
    storage.update(NAME)?.write(b"never")?;
    assert!(names(storage)?.is_empty(), "a dropped update creates nothing");
    write(storage, NAME, b"old")?;
    storage.update(NAME)?.write(b"never")?;
    let mut update = storage.update(NAME)?;
    update.keep(3, true)?;
    update.write(b"never")?;
    drop(update);
    assert_eq!(read(storage)?, b"old", "a dropped update leaves the file");
    Ok(())
}

fn kept_bytes_precede_written_ones(storage: &dyn Storage) -> Result<()> {
    let before = write(storage, NAME, b"1 kept, and a tail")?.stat()?;
    let mut update = storage.update(NAME)?;
    let expected: &[u8] = if update.keep(6, false)? { b"2 kept, added" } else { b"2 added" };
    update.write(b", added")?;
    let blob = update.commit(b"2")?;
    assert_eq!(read(storage)?, expected, "the file after `keep`");
    assert_eq!(blob.read_all()?, expected, "the blob that the commit returns");
    assert_ne!(blob.stat()?.stamp, before.stamp, "appending changes the stamp");
    Ok(())
}

fn the_list_is_sorted_and_follows_changes(storage: &dyn Storage) -> Result<()> {
    for name in ["b 2%.sav", "\u{65e5}\u{672c}.sav", "a.sav"] {
        write(storage, name, b"one")?;
    }
    assert_eq!(names(storage)?, ["a.sav", "b 2%.sav", "\u{65e5}\u{672c}.sav"], "the listed names");
    let before = storage.list()?;
    let written = write(storage, "a.sav", b"two")?.stat()?;
    let after = storage.list()?;
    assert_eq!(after[0].stat.size, 3, "the listed size");
    assert_ne!(after[0].stat.stamp, before[0].stat.stamp, "replacing changes the stamp");
    assert_eq!(after[0].stat, written, "the list agrees with the commit");
    assert_eq!(after[0].stat, storage.open("a.sav")?.stat()?, "the list agrees with a reader");
    assert_eq!(after[1..], before[1..], "other files keep their stamps");
    Ok(())
}

fn a_pinned_file_outlives_its_name(storage: &dyn Storage) -> Result<()> {
    write(storage, NAME, b"first")?;
    let opened = storage.open(NAME)?;
    opened.pin()?;
    let committed = write(storage, NAME, b"second")?;
    storage.update(NAME)?.delete()?;
    assert_eq!(opened.read_all()?, b"first", "a pinned file after it was replaced");
    assert_eq!(committed.read_all()?, b"second", "a committed file after it was deleted");
    Ok(())
}

fn a_reader_never_sees_a_replacement(storage: &dyn Storage) -> Result<()> {
    write(storage, NAME, b"first")?;
    let opened = storage.open(NAME)?;
    write(storage, NAME, b"other")?;
    match opened.read_all() {
        Ok(bytes) => assert_eq!(bytes, b"first", "an open file after it was replaced"),
        Err(error) => assert_eq!(error.kind(), ErrorKind::Conflict, "reading a replaced file"),
    }
    Ok(())
}

fn one_of_two_overlapping_updates_fails(storage: &dyn Storage) -> Result<()> {
    // The first round races to create the file, the second to replace it, the third to delete it.
    for (winning, deletes) in [(b"one", false), (b"two", false), (b"six", true)] {
        let (first, second) = (storage.update(NAME)?, storage.update(NAME));
        first.replace_with(winning)?;
        let lost = second.and_then(|second| match deletes {
            true => second.delete(),
            false => second.replace_with(b"lost").map(drop),
        });
        let kind = kind_of(lost);
        let refused = matches!(kind, Some(ErrorKind::Busy | ErrorKind::Conflict));
        assert!(refused, "the second of two overlapping updates gave {kind:?}");
        assert_eq!(read(storage)?, winning, "the first of two overlapping updates stands");
    }
    Ok(())
}

fn tidying_spares_an_update_in_progress(storage: &dyn Storage) -> Result<()> {
    let mut update = storage.update(NAME)?;
    update.write(b"saved")?;
    assert!(names(storage)?.is_empty(), "an update in progress is not listed");
    storage.tidy()?;
    update.commit(&[])?;
    storage.tidy()?;
    assert_eq!(read(storage)?, b"saved", "the file after tidying");
    Ok(())
}

fn a_path_is_refused_as_a_name(storage: &dyn Storage) -> Result<()> {
    for name in ["", ".", "..", "../outside", "inner/name", "inner\\name"] {
        assert_eq!(kind_of(storage.open(name)), Some(ErrorKind::Misuse), "opening {name:?}");
        assert_eq!(kind_of(storage.update(name)), Some(ErrorKind::Misuse), "updating {name:?}");
    }
    Ok(())
}
