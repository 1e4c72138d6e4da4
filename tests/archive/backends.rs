use std::num::NonZeroU32;

use persist::storage::{Card, Folder, Memory, check_conformance};

const BLOCK: NonZeroU32 = NonZeroU32::new(1024).unwrap();

#[test]
fn memory_conforms() {
    check_conformance(Memory::new);
}

#[test]
fn a_card_conforms() {
    check_conformance(|| Card::new(Memory::new(), 1024, BLOCK));
}

#[test]
fn a_real_folder_conforms() {
    let root = tempfile::tempdir().unwrap();
    let mut numbers = 0..;
    check_conformance(|| {
        Folder::new(root.path().join(format!("{}/saves", numbers.next().unwrap())))
    });
}
