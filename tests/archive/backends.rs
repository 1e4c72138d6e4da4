//! The conformance suite on each back end, and what is special to a card.

use std::num::NonZeroU32;
use std::sync::Arc;

use persist::archive::Target;
use persist::error::Cause;
use persist::storage::disk::Platform;
use persist::storage::{
    Blob, Card, Folder, Listed, Location, Memory, Storage, Update, check_conformance,
};
use persist::{ErrorKind, Result};
use persist_tests::disk::{Call, SimulatedDisk};

use crate::support::*;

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

#[test]
fn a_simulated_folder_conforms_on_every_platform() {
    for platform in [Platform::Other, Platform::Windows, Platform::Apple] {
        check_conformance(|| SimulatedDisk::new(platform).folder("/saves"));
    }
}

#[test]
#[should_panic = "replacing changes the stamp"]
fn a_back_end_that_breaks_a_rule_fails_the_suite() {
    struct Stampless(Memory);
    impl Storage for Stampless {
        fn open(&self, name: &str) -> Result<Arc<dyn Blob>> {
            self.0.open(name)
        }
        fn update(&self, name: &str) -> Result<Box<dyn Update>> {
            self.0.update(name)
        }
        fn list(&self) -> Result<Vec<Listed>> {
            let mut files = self.0.list()?;
            files.iter_mut().for_each(|file| file.stat.stamp.0 = 0);
            Ok(files)
        }
    }
    check_conformance(|| Stampless(Memory::new()));
}

#[test]
fn a_card_knows_before_writing_that_a_save_does_not_fit_and_keeps_the_old_one() {
    let disk = SimulatedDisk::default();
    let card = Arc::new(Card::new(disk.folder("/card"), 8, BLOCK));
    let file = Location::new(card.clone(), "slot.sav");
    let base = commit(&file, None, &chunks_of_day(1, [0], 2500)).unwrap().archive;
    assert_eq!(card.room().unwrap(), Some(5 * 1024));
    let before = disk.files();

    // It would fit if the old save were given up first.
    let large = chunks_of_day(2, [0], 6000);
    let target = Target::lock(&file).unwrap().without_previous();
    assert!(target.measure(Some(&base), applying(&large)).unwrap() > 5 * 1024);
    disk.take_calls();
    let error = target.commit(Some(&base), applying(&large)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Full);
    assert!(matches!(error.cause(), Cause::NoRoom { needed: 7168, free: 5120 }), "{error}");
    assert!(!disk.take_calls().contains(&Call::Write));
    assert!(disk.files() == before);
}

#[test]
fn the_measured_size_is_exactly_what_a_card_is_given() {
    let file = Location::new(Arc::new(Card::new(Memory::new(), 100, BLOCK)), "slot.sav");
    let mut base = None;
    for day in 0..4 {
        let edits = chunks_of_day(day.into(), day * 20..day * 20 + 40, 90);
        let target = Target::lock(&file).unwrap();
        let measured = target.measure(base.as_ref(), applying(&edits)).unwrap();
        base = Some(target.commit(base.as_ref(), applying(&edits)).unwrap().archive);
        assert_eq!(file.read().unwrap().len() as u64, measured);
    }
}

#[test]
fn a_save_can_be_copied_between_back_ends() {
    let folder = tempfile::tempdir().unwrap();
    let (bytes, copy) = (noise(1, 2_500_000), Location::from(folder.path().join("copy.sav")));
    holding(&bytes).copy_to(&copy).unwrap();
    assert!(copy.read().unwrap() == bytes);
}
