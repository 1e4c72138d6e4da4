//! One call loads old and new files, and no old file is lost.

use std::fs;

use persist::{Adoption, Bincode, ErrorKind};

use crate::releases::{before, bincode_1, now};

#[test]
fn the_first_save_over_an_old_file_keeps_a_copy_and_later_ones_do_not() {
    let folder = tempfile::tempdir().unwrap();
    let (file, old) = (folder.path().join("slot1.sav"), bincode_1(&before::save()));
    fs::write(&file, &old).unwrap();
    let saves = Adoption::<now::Save>::bincode(Bincode::V1);

    for hours in [7200, 7201, 7202] {
        let mut save = saves.load(&file).unwrap();
        assert_eq!(save.hours, hours);
        save.hours += 1;
        persist::save(&file, &save).unwrap();
    }
    assert_eq!(saves.load(&file).unwrap().loads, [(2, 2, "IJK".into())]);
    assert_eq!(fs::read(folder.path().join("slot1.sav.original")).unwrap(), old);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

#[test]
fn an_error_names_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let (file, saves) =
        (folder.path().join("slot1.sav"), Adoption::<now::Save>::bincode(Bincode::V1));
    assert_eq!(saves.load(&file).unwrap_err().kind(), ErrorKind::NotFound);
    fs::write(&file, "a shopping list").unwrap();
    let error = saves.load(&file).unwrap_err();
    assert_eq!((error.kind(), error.file()), (ErrorKind::NotASave, Some(&*file)));
}
