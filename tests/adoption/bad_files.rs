//! Bytes that are no whole save give an error, whichever reader they reach.

use std::sync::atomic::{AtomicBool, Ordering};

use persist::{Adoption, Bincode, ErrorKind, Persist};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::releases::{before, bincode_1, bincode_2, now};

#[track_caller]
fn assert_refused<T: Persist + DeserializeOwned + 'static>(bytes: &[u8], message: &str) {
    let errors = [
        Adoption::<T>::bincode(Bincode::V1).from_slice(bytes).err(),
        Bincode::V1.decode::<T>(bytes).err(),
    ];
    for error in errors.map(|error| error.expect("the bytes were accepted")) {
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn a_bad_length_is_an_error() {
    let huge = (u64::MAX / 2).to_le_bytes();
    assert_refused::<String>(&huge, "ends inside its value");
    assert_refused::<Vec<u64>>(&huge, "too short for a list");
    assert_refused::<Vec<()>>(&huge, "too short for a list");
    assert_refused::<std::collections::BTreeMap<(), ()>>(&huge, "too short for a list");
    assert_refused::<Vec<Vec<()>>>(&bincode_1(&vec![1_000_000_u64; 1000]), "too short for a list");
}

#[test]
fn trailing_bytes_are_an_error() {
    assert_refused::<u32>(&[1, 0, 0, 0, 9], "its value ends at byte 4 of 5");
}

#[test]
fn endless_nesting_is_an_error() {
    #[derive(Persist, Deserialize)]
    struct Chain(Option<Box<Chain>>);

    assert_refused::<Chain>(&vec![1; 1_000_000], "nested");
    let within_the_limit = [vec![1; 500], vec![0]].concat();
    assert!(Adoption::<Chain>::bincode(Bincode::V1).from_slice(&within_the_limit).is_ok());
    assert!(Bincode::V1.decode::<Chain>(&within_the_limit).is_ok());
}

#[test]
fn an_old_file_that_is_cut_short_never_loads() {
    for (format, bytes) in
        [(Bincode::V1, bincode_1(&before::save())), (Bincode::V2, bincode_2(&before::save()))]
    {
        let adoption = Adoption::<now::Save>::bincode(format);
        for length in 1..bytes.len() {
            assert_eq!(
                adoption.from_slice(&bytes[..length]).unwrap_err().kind(),
                ErrorKind::NotASave
            );
        }
    }
}

#[test]
fn a_reader_that_panics_gives_an_error() {
    let adoption =
        Adoption::<now::Save>::with(|_| -> Result<now::SaveV1, String> { panic!("no way") });
    assert!(adoption.from_slice(b"old").unwrap_err().to_string().contains("no way"));
}

#[test]
fn a_damaged_save_of_persists_never_reaches_the_old_reader() {
    static WAS_CALLED: AtomicBool = AtomicBool::new(false);
    let adoption = Adoption::<now::Save>::with(|_| {
        WAS_CALLED.store(true, Ordering::Relaxed);
        Ok::<_, String>(now::snapshot(before::save()))
    });
    let whole = persist::to_vec(&now::adopted()).unwrap();
    for position in 0..whole.len() {
        let (mut changed, mut wiped) = (whole.clone(), whole.clone());
        changed[position] ^= 0x40;
        wiped[..=position.min(100)].fill(0);
        for bytes in [&changed, &wiped, &whole[..position]] {
            assert_eq!(
                adoption.from_slice(bytes).unwrap_err().kind(),
                ErrorKind::Damaged,
                "at {position}"
            );
        }
    }
    assert!(!WAS_CALLED.load(Ordering::Relaxed));
}
