//! Saves from before a game adopted persist.

use std::collections::BTreeMap;

use persist::{Adoption, Bincode, Persist};

use super::OPTIONS;

#[derive(Persist)]
#[persist(name = "fuzz.Old")]
enum Old {
    Nothing(Vec<()>),
    Named { name: String, letter: char, next: Option<Box<Old>> },
    Many(BTreeMap<u16, Old>, [f32; 2]),
}

pub fn seeds() -> Vec<Vec<u8>> {
    vec![b"\x02\x02\x07\x01\x02hix\x01\x00\x03\xfb\x00\x01\x00\x00\0\0\x80\x3f\0\0\0\0".into()]
}

pub fn read(input: &[u8]) -> bool {
    let load = |format| Adoption::<Old>::bincode(format).options(OPTIONS).from_slice(input).is_ok();
    load(Bincode::V1) | load(Bincode::V2)
}
