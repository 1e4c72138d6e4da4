//! The data that is saved. Each generator is seeded, so every run sees the same values.

/// Derives what every contender needs.
macro_rules! for_all {
    ($($item:item)*) => {$(
        #[derive(Clone, Debug, PartialEq, bitcode::Encode, bitcode::Decode)]
        #[derive(rkyv::Archive, rkyv::Serialize, rkyv::Deserialize)]
        #[derive(serde::Serialize, serde::Deserialize, savefile::prelude::Savefile, persist::Persist)]
        #[revisioned(revision = 1)]
        $item
    )*};
}

pub mod colonists;
pub mod dungeon;
pub mod events;
pub mod maps;
pub mod players;
pub mod real_world;
pub mod replay;
pub mod settings;
pub mod towns;
pub mod tree;
pub mod units;
pub mod voxels;

use fastrand::Rng;

pub fn between(random: &mut Rng, least: f32, most: f32) -> f32 {
    // Rounding from a double fills the whole mantissa, as a game's arithmetic does.
    (f64::from(least) + random.f64() * f64::from(most - least)) as f32
}

/// A number below `limit`, the small ones much more often.
pub fn skewed(random: &mut Rng, limit: u32) -> u32 {
    (random.f64().powi(3) * f64::from(limit)) as u32
}

/// A name that can be pronounced.
pub fn name(random: &mut Rng) -> String {
    let syllable = |random: &mut Rng| {
        let letters = [&b"bdfgklmnprstvz"[..], b"aeiou", b"lnrs"];
        let letters = letters.map(|choices| char::from(choices[random.usize(..choices.len())]));
        String::from_iter(&letters[..random.usize(2..=3)])
    };
    (0..random.u32(2..=4)).map(|_| syllable(random)).collect()
}

fn vocabulary(random: &mut Rng, prefix: &str, size: usize) -> Vec<String> {
    (0..size).map(|_| format!("{prefix}{}", name(random))).collect()
}

/// One of `words`, the first ones much more often.
fn pick(random: &mut Rng, words: &[String]) -> String {
    words[skewed(random, words.len() as u32) as usize].clone()
}
