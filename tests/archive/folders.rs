//! The folder back end on the real file system.

use std::fs;
use std::sync::Arc;

use persist::ErrorKind;
use persist::archive::Archive;
use persist::storage::{Folder, Location, Storage};

use crate::support::*;

fn names_in(folder: &std::path::Path) -> Vec<std::ffi::OsString> {
    let mut names: Vec<_> =
        folder.read_dir().unwrap().map(|file| file.unwrap().file_name()).collect();
    names.sort();
    names
}

#[test]
fn a_base_stays_readable_after_its_file_is_replaced_and_deleted() {
    let folder = tempfile::tempdir().unwrap();
    let (file, edits) =
        (Location::from(folder.path().join("slot.sav")), chunks_of_day(1, 0..50, 40));
    commit(&file, None, &edits).unwrap();
    let base = Archive::open(&file).unwrap();
    file.write(b"another file").unwrap();
    fs::remove_file(file.path()).unwrap();
    commit(&file, Some(&base), &Edits::new()).unwrap();
    assert_eq!(content_at(&file).unwrap(), edited(&Content::new(), &edits));
}

#[test]
fn a_small_base_survives_even_being_overwritten_in_place() {
    let folder = tempfile::tempdir().unwrap();
    let (file, edits) =
        (Location::from(folder.path().join("slot.sav")), chunks_of_day(1, 0..50, 40));
    let base = commit(&file, None, &edits).unwrap().archive;
    fs::write(file.path(), b"another program's file").unwrap();
    assert_eq!(content_of(&base).unwrap(), edited(&Content::new(), &edits));
}

#[test]
fn the_longest_name_that_the_system_allows_can_be_saved() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("\u{3042}".repeat(85));
    persist::save(&path, &7_u8).unwrap();
    assert_eq!(persist::load::<u8>(&path).unwrap(), 7);
}

#[test]
fn threads_that_save_one_path_take_turns() {
    let folder = tempfile::tempdir().unwrap();
    let file = Location::from(folder.path().join("new/counter"));
    let add_one = || loop {
        let update = match file.update() {
            Err(error) if error.kind() == ErrorKind::Busy => continue,
            other => other.unwrap(),
        };
        let count = update.current().map_or(0, |blob| blob.read_all().unwrap()[0]);
        return update.replace_with(&[count + 1]).map(drop).unwrap();
    };
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..25).for_each(|_| add_one()));
        }
    });
    assert_eq!(file.read().unwrap(), [100]);
}

#[test]
fn a_killed_writers_file_is_never_listed_and_is_removed_by_tidying() {
    let root = tempfile::tempdir().unwrap();
    let folder = Arc::new(Folder::new(root.path()));
    Location::new(folder.clone(), "kept.sav").write(b"kept").unwrap();
    fs::write(root.path().join(".gone.sav.persist-tmp"), b"half a save").unwrap();
    fs::create_dir(root.path().join("screenshots")).unwrap();
    assert_eq!(folder.list().unwrap().len(), 1);
    folder.tidy().unwrap();
    assert_eq!(names_in(root.path()), ["kept.sav", "screenshots"]);
}

#[test]
fn a_read_only_save_is_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (value, world) = (folder.path().join("value.sav"), folder.path().join("world.sav"));
    persist::save(&value, &1_u8).unwrap();
    let base = commit(&(&world).into(), None, &chunks_of_day(1, [0], 10)).unwrap().archive;
    for path in [&value, &world] {
        let mut permissions = fs::metadata(path).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(path, permissions).unwrap();
    }
    let before = (fs::read(&value).unwrap(), fs::read(&world).unwrap());
    assert_eq!(persist::save(&value, &2_u8).unwrap_err().kind(), ErrorKind::Io);
    let appended = commit(&(&world).into(), Some(&base), &chunks_of_day(2, [0], 10));
    assert_eq!(appended.unwrap_err().kind(), ErrorKind::Io);
    assert_eq!((fs::read(&value).unwrap(), fs::read(&world).unwrap()), before);
    assert_eq!(names_in(folder.path()), ["value.sav", "world.sav"]);
}

#[test]
fn a_folder_is_not_replaced_by_a_save() {
    let root = tempfile::tempdir().unwrap();
    fs::create_dir(root.path().join("saves")).unwrap();
    for name in ["saves", "saves/", "missing/"] {
        assert!(persist::save(root.path().join(name), &1_u8).is_err(), "{name}");
    }
    assert_eq!(names_in(root.path()), ["saves"]);
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn a_private_save_stays_private() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("slot.sav");
        persist::save(&path, &1_u8).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
        persist::save(&path, &2_u8).unwrap();
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
    }

    #[test]
    fn saving_through_a_link_keeps_the_link() {
        let root = tempfile::tempdir().unwrap();
        let (real, link) = (root.path().join("cloud/slot.sav"), root.path().join("slot.sav"));
        persist::save(&real, &1_u8).unwrap();
        symlink(&real, &link).unwrap();
        persist::save(&link, &2_u8).unwrap();
        assert!(link.is_symlink());
        assert_eq!(persist::load::<u8>(&real).unwrap(), 2);
    }

    #[test]
    fn a_backup_made_with_a_hard_link_does_not_change() {
        let folder = tempfile::tempdir().unwrap();
        let (file, backup) =
            (Location::from(folder.path().join("slot.sav")), folder.path().join("backup"));
        let base = commit(&file, None, &chunks_of_day(1, [0], 10)).unwrap().archive;
        fs::hard_link(file.path(), &backup).unwrap();
        let before = fs::read(&backup).unwrap();
        commit(&file, Some(&base), &chunks_of_day(2, [0], 10)).unwrap();
        assert_eq!(fs::read(&backup).unwrap(), before);
    }
}
