//! The container, its indexes, salvage, and a game's load and next save.

use std::collections::HashMap;

use persist::archive::{Archive, Salvage};
use persist::world::{Chunks, Plain, Section};
use persist::{Game, Persist};

use super::{OPTIONS, in_memory, mend, read_as_values};

#[derive(Persist, Default)]
#[persist(name = "fuzz.Weather")]
struct Weather {
    rain: u8,
    name: String,
}

#[derive(Default)]
struct Land {
    weather: Weather,
    heights: HashMap<i16, Vec<u8>>,
}

impl Plain for Land {}

fn game() -> Game<Land, i16> {
    let chunks = Chunks::new().generate(|land: &mut Land, &key, _| {
        land.heights.insert(key, vec![key as u8; 3]);
    });
    let heights = Section::chunk_map(|land: &Land| &land.heights, |land| &mut land.heights);
    Game::with_chunks("fuzz", 2, chunks)
        .without_enrolled()
        .options(OPTIONS)
        .with(Section::field(|land: &Land| &land.weather, |land| &mut land.weather))
        .with(heights.named("fuzz.Heights"))
}

/// One value; files of one and of two commits; and one whose index has two levels.
pub fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = vec![persist::to_vec(&Weather::default()).unwrap()];
    let (mut game, mut land, file) = (game(), Land::default(), in_memory(&[]));
    for chunks in [0..2, 2..3, 3..34] {
        assert!(game.load_chunks(&mut land, chunks).unwrap().is_clean());
        game.save(&land, &file).unwrap();
        seeds.push(file.read().unwrap());
    }
    seeds.push(include_bytes!("../../../../examples/dungeon/saves/release-3.sav").to_vec());
    seeds
}

pub fn read(input: &[u8]) -> bool {
    let file = in_memory(&mend(input));
    read_as_values(&file);
    if let Ok(salvage) = Salvage::scan(&file) {
        let mended = in_memory(&[]);
        if salvage.write_to(&mended).is_ok() {
            let mended = Archive::open(&mended).expect("a salvaged file opens");
            salvage
                .keys()
                .for_each(|key| assert_eq!(mended.read(key).unwrap(), salvage.read(key).unwrap()));
        }
    }

    let (mut game, mut land) = (game(), Land::default());
    if game.load(&mut land, &file).is_ok() {
        game.load_chunks(&mut land, [40]).ok();
        game.save(&land, &file).ok();
        game.save(&land, in_memory(&[])).ok();
    }
    let Ok(archive) = Archive::open(&file) else { return false };
    let previous = archive.previous().ok().flatten();
    let listings = previous.iter().flat_map(|previous| previous.globals().chain(previous.chunks()));
    listings.flatten().for_each(|listing| drop(archive.read(&listing.key)));
    archive
        .globals()
        .chain(archive.chunks())
        .all(|listing| listing.and_then(|own| archive.read(&own.key)).is_ok())
}
