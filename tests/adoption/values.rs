//! Old bytes become today's values.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::num::NonZeroU16;
use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use bincode_1::Options as _;
use persist::{Adoption, Bincode, ErrorKind, Persist};
use serde::{Deserialize, Serialize};

use crate::releases::{before, bincode_1, bincode_2, now};

#[test]
fn each_bincode_goes_through_the_steps_and_hooks_of_every_type() {
    let old = before::save();
    let files = [
        (Bincode::V1, bincode_1(&old)),
        (Bincode::V1, bincode_2::serde::encode_to_vec(&old, bincode_2::config::legacy()).unwrap()),
        (Bincode::V2, bincode_2(&old)),
        (Bincode::V2, bincode_1::options().serialize(&old).unwrap()),
    ];
    for (format, bytes) in files {
        assert_eq!(
            Adoption::<now::Save>::bincode(format).from_slice(&bytes).unwrap(),
            now::adopted()
        );
    }
}

#[test]
fn a_closure_goes_through_the_same_steps_and_hooks() {
    let old = before::save();
    let readers: [(Adoption<now::Save>, Vec<u8>); 3] = [
        (
            Adoption::with(|bytes| serde_json::from_slice(bytes).map(now::snapshot)),
            serde_json::to_vec(&old).unwrap(),
        ),
        (
            Adoption::with(|bytes| ron::de::from_bytes(bytes).map(now::snapshot)),
            ron::to_string(&old).unwrap().into(),
        ),
        (Adoption::with(|bytes| Bincode::V1.decode(bytes).map(now::snapshot)), bincode_1(&old)),
    ];
    for (adoption, bytes) in readers {
        assert_eq!(adoption.from_slice(&bytes).unwrap(), now::adopted());
    }
}

#[test]
fn validate_refuses_a_nested_old_value_with_its_path() {
    let mut old = before::save();
    old.party[1].health = 0;
    let by_closure = Adoption::with(|bytes| Bincode::V2.decode(bytes).map(now::snapshot));
    for adoption in [Adoption::<now::Save>::bincode(Bincode::V2), by_closure] {
        let error = adoption.from_slice(&bincode_2(&old)).unwrap_err();
        assert_eq!(
            (error.kind(), &*error.to_string()),
            (ErrorKind::Invalid, "party[1]: the hero is dead")
        );
    }
}

#[derive(Persist, Serialize, Deserialize, Debug, PartialEq)]
struct Unit;

#[derive(Persist, Serialize, Deserialize, Debug, PartialEq)]
struct Tree(Vec<Tree>, Option<Box<Tree>>, u8);

#[derive(Persist, Serialize, Deserialize, Debug, PartialEq)]
struct Library {
    numbers: (i8, i16, i32, u64, usize, isize, u128, i128, f32, f64),
    letters: (char, char, PathBuf),
    times: (Duration, SystemTime),
    id: uuid::Uuid,
    grid: [[u16; 2]; 3],
    lists: (VecDeque<u8>, BTreeSet<i32>),
    map: HashMap<(u8, u8), Unit>,
    others: (Result<(), String>, Range<u32>, NonZeroU16),
    tree: Tree,
}

#[test]
fn library_types_are_read_as_serde_wrote_them() {
    let leaf = |label| Tree(Vec::new(), None, label);
    let value = Library {
        numbers: (-1, -300, -70_000, u64::MAX, 251, -126, u128::MAX, i128::MIN, 0.1, -2.5),
        letters: ('a', '🗡', "saves/é".into()),
        times: (Duration::new(300, 7), SystemTime::UNIX_EPOCH + Duration::new(1_700_000_001, 500)),
        id: uuid::Uuid::from_u128(0x0102_0304_0506_0708_090a_0b0c_0d0e_0f10),
        grid: [[1, 2], [300, 4], [5, 6]],
        lists: ([255, 0].into(), [-4, 9].into()),
        map: [((1, 2), Unit)].into(),
        others: (Err("no".into()), 3..900, NonZeroU16::MAX),
        tree: Tree(
            vec![Tree(vec![leaf(1), leaf(2), leaf(3)], None, 4), leaf(5)],
            Some(leaf(6).into()),
            7,
        ),
    };
    for (format, bytes) in [(Bincode::V1, bincode_1(&value)), (Bincode::V2, bincode_2(&value))] {
        assert_eq!(Adoption::<Library>::bincode(format).from_slice(&bytes).unwrap(), value);
        assert_eq!(format.decode::<Library>(&bytes).unwrap(), value);
    }
}

#[test]
fn a_type_that_serde_lays_out_otherwise_is_named_and_never_misread() {
    #[derive(Persist, Debug)]
    struct Dice {
        faces: Option<RangeInclusive<u8>>,
    }

    let error = Adoption::<Dice>::bincode(Bincode::V1).from_slice(&[0]).unwrap_err();
    assert_eq!((error.kind(), &*error.path().to_string()), (ErrorKind::Misuse, "faces"));
}
