//! The ways in which a list of values can reach persist.

use std::collections::HashMap;

use persist::world::{Chunks, Plain, Section};
use persist::{Game, Options, Persist};

use super::Row;
use crate::peers::{Compression, Peer};
use crate::race::{Lap, Race, timed};
use crate::worlds::{self, through_memory};

/// How many chunks a list is cut into.
const CHUNKS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Threads {
    Default,
    One,
}

impl Threads {
    pub fn options(self) -> Options {
        Options::new().threads(self == Self::Default)
    }

    /// The name of a contender that runs like this.
    pub fn name(self, name: &str) -> String {
        if self == Self::One { format!("{name}, one thread") } else { name.to_owned() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contender {
    List(Threads),
    Field,
    File,
    Hecs,
    Bevy,
    Chunks,
    /// `Clone`, in both directions.
    Copy,
    Peer(Peer, Compression),
}

impl Contender {
    pub fn name(self) -> String {
        match self {
            Self::List(threads) => threads.name("persist"),
            Self::Field => "as a field".to_owned(),
            Self::File => "`save` to disk".to_owned(),
            Self::Hecs => "hecs world".to_owned(),
            Self::Bevy => "Bevy world".to_owned(),
            Self::Chunks => format!("{CHUNKS} chunks"),
            Self::Copy => "`clone`".to_owned(),
            Self::Peer(peer, _) => peer.name(),
        }
    }
}

pub fn in_memory<T: Persist + PartialEq>(value: &T, threads: Threads) -> Lap {
    let options = threads.options();
    Lap::in_memory(
        value,
        |value| options.to_vec(value).unwrap(),
        |bytes| options.from_slice(bytes).unwrap(),
    )
}

pub fn enter_file<'a, T: Persist + PartialEq>(race: &mut Race<'a, Contender>, value: &'a T) {
    let folder = tempfile::tempdir().unwrap();
    race.enter(Contender::File, move || {
        let file = folder.path().join("slot.sav");
        let ((), save) = timed(|| persist::save(&file, value).unwrap());
        let (loaded, load) = timed(|| persist::load::<T>(&file).unwrap());
        assert!(loaded == *value, "the loaded file differs from the saved value");
        Lap { save, load, bytes: file.metadata().unwrap().len() }
    });
}

#[derive(PartialEq, Persist)]
struct Root<T> {
    turn: u64,
    values: Vec<T>,
}

/// Enters every way but `to_vec` on the list itself.
pub fn enter_others<'a, T: Row>(race: &mut Race<'a, Contender>, values: &'a Vec<T>) {
    let root = Root { turn: 1, values: values.clone() };
    race.enter(Contender::Field, move || in_memory(&root, Threads::Default));
    enter_file(race, values);
    race.enter(Contender::Hecs, worlds::hecs::as_components(values));
    #[cfg(feature = "bevy")]
    race.enter(Contender::Bevy, worlds::bevy::as_components(values));
    race.enter(Contender::Chunks, as_chunks(values));
    race.enter(Contender::Copy, move || {
        let time = timed(|| values.clone()).1;
        Lap { save: time, load: time, bytes: 0 }
    });
}

#[derive(PartialEq)]
struct Land<T>(HashMap<usize, Vec<T>>);

impl<T: 'static> Plain for Land<T> {}

fn as_chunks<T: Row>(values: &[T]) -> impl FnMut() -> Lap {
    let pieces = values.chunks(values.len().div_ceil(CHUNKS)).map(<[T]>::to_vec);
    let land = Land(pieces.enumerate().collect());
    let new_game = || {
        let section = Section::chunk_map(|land: &Land<T>| &land.0, |land| &mut land.0);
        let chunks = Chunks::new().generate(|_, _, _| {});
        Game::with_chunks("bench", 1, chunks).without_enrolled().with(section.named("values"))
    };
    move || {
        let (mut game, mut loaded) = (new_game(), Land(HashMap::new()));
        assert!(game.load_chunks(&mut loaded, land.0.keys().copied()).unwrap().is_clean());
        let lap = through_memory(game, &land, new_game(), &mut loaded);
        assert!(loaded == land, "the loaded chunks differ from the saved ones");
        lap
    }
}
