//! Layouts, bodies and column encodings. An input is a `u16` length, a layout that long, and a body.

use std::collections::{BTreeMap, HashSet};
use std::num::NonZero;

use persist::Persist;

use super::{OPTIONS, in_memory, mend, read_as_values};

#[derive(Persist)]
#[persist(name = "fuzz.Everything", version = 2)]
#[persist(retired(slot = 1, field = gone, ty = Vec<String>, until = 2))]
struct Everything {
    small: Vec<u8>,
    counts: Vec<u32>,
    times: Vec<i64>,
    wide: Vec<u128>,
    places: Vec<[f32; 3]>,
    words: Vec<String>,
    flags: BTreeMap<u16, (bool, char)>,
    units: HashSet<Option<()>>,
    tree: Tree,
    /// Long enough to be read in batches.
    rows: Vec<Row>,
    #[persist(serde)]
    foreign: Vec<Option<(f64, String)>>,
}

#[derive(Persist)]
#[persist(name = "fuzz.Tree")]
enum Tree {
    Leaf(i16),
    Fork(Vec<Tree>),
}

#[derive(Persist)]
#[persist(name = "fuzz.Row")]
enum Row {
    Bare,
    Named(String, Option<Box<(bool, char)>>),
    Nested { lists: Vec<Vec<u16>>, by_key: BTreeMap<u8, NonZero<u8>> },
}

fn row(number: u32) -> Row {
    let some = 0..number as u8 % 4;
    match number % 3 {
        0 => Row::Bare,
        1 => Row::Named(format!("é{}", number % 50), (number % 5 < 2).then(|| (true, 'x').into())),
        _ => Row::Nested {
            lists: some.clone().map(|length| vec![number as u16; length.into()]).collect(),
            by_key: some.map(|key| (key, NonZero::<u8>::MIN)).collect(),
        },
    }
}

/// Each pattern leads to other encodings.
fn value(count: u32, mut pattern: impl FnMut(u32) -> u32) -> Everything {
    let numbers = Vec::from_iter((0..count).map(&mut pattern));
    let each = || numbers.iter().copied();
    Everything {
        small: each().map(|number| number as u8).collect(),
        counts: numbers.clone(),
        times: each().map(|number| -1000 * i64::from(number)).collect(),
        wide: each().take(20).map(|number| u128::from(number) << 60).collect(),
        places: each()
            .take(200)
            .map(|number| [number as f32 / 3.0, 0.0, (number % 3) as f32])
            .collect(),
        words: each().take(300).map(|number| format!("wörd {}", number % 1000)).collect(),
        flags: each().take(9).map(|number| (number as u16, (number % 2 == 0, 'é'))).collect(),
        units: [None, Some(())].into(),
        tree: Tree::Fork(vec![Tree::Leaf(-1), Tree::Fork(vec![Tree::Leaf(2)])]),
        rows: each().take(100).map(row).collect(),
        foreign: vec![None, Some((0.5, "x".into()))],
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    let mut random = fastrand::Rng::with_seed(1);
    let values = [
        value(2, |index| index),
        value(3000, |_| 7),
        value(3000, |index| 3 * index),
        value(3000, |index| index / 500 * 77_777),
        value(3000, |index| if index % 199 == 0 { index } else { 0 }),
        value(2100, |index| index % 37 * 1_000_003),
        value(600, |_| [5, 1 << 30, 99_999][random.usize(..3)]),
        value(600, |_| random.u32(..50)),
        value(100, |_| random.u32(..)),
    ];
    let split = |file: Vec<u8>| {
        let length = usize::from(u16::from_le_bytes([file[17], file[18]]));
        let (layout, entry) = file[28..].split_at(length);
        let body = &entry[8 + 12 + DIRECTORY.len()..entry.len() - 8];
        [&file[17..19], layout, body].concat()
    };
    values.iter().map(|value| split(persist::to_vec(value).unwrap())).collect()
}

/// Stands for the layout's hash until [`mend`] knows it.
const HASH: [u8; 8] = *b"LAYOUT#1";
/// The start of a value's entry, with one part of that layout.
const DIRECTORY: [u8; 15] = *b"\x01\x00\x00\x01\x00\xfdLAYOUT#1\x00";

pub fn read(input: &[u8]) -> bool {
    let Some((length, rest)) = input.split_first_chunk() else { return false };
    let Some((layout, body)) = rest.split_at_checked(u16::from_le_bytes(*length).into()) else {
        return false;
    };
    let frame =
        |kind: u128, length: usize| ((length as u128) << 8 | kind).to_le_bytes()[..12].to_vec();
    let (layout_frame, entry_frame) =
        (frame(1, layout.len()), frame(2, DIRECTORY.len() + body.len()));
    let preamble = b"\x89PERSIST\x01\0\0\0\0\0\0\0";
    let file = mend(
        &[&preamble[..], &layout_frame, layout, &HASH, &entry_frame, &DIRECTORY, body, &[0; 8]]
            .concat(),
    );

    read_as_values(&in_memory(&file));
    OPTIONS.from_slice::<Everything>(&file).is_ok()
}
