//! Writes the saves that `.ci/time-commands` times, into the current folder.

use std::collections::HashMap;

use persist::world::{Chunks, Plain, Section};
use persist::{Game, Persist, Result};

/// About 16 bytes in a save, since its place and health are random.
#[derive(Persist)]
#[persist(name = "war.Unit")]
struct Unit {
    id: u64,
    place: [f32; 3],
    health: u32,
    order: Order,
}

#[derive(Persist)]
#[persist(name = "war.Order")]
enum Order {
    Hold,
    Attack { target: u32 },
}

#[derive(Default)]
struct Land(HashMap<u32, Vec<Unit>>);

impl Plain for Land {}

const UNITS: u64 = 32_000_000;
const CHUNKS: u32 = 20_000;

fn units(count: u64, seed: u64) -> Vec<Unit> {
    let mut random = fastrand::Rng::with_seed(seed);
    let unit = |id| Unit {
        id,
        place: [(); 3].map(|()| 1000.0 * random.f32()),
        health: random.u32(..),
        order: if id % 4 == 0 { Order::Attack { target: random.u32(..) } } else { Order::Hold },
    };
    (0..count).map(unit).collect()
}

/// Each `-2` save differs from its first in one field of every entry.
fn main() -> Result<()> {
    for (name, count) in [("small", 40), ("value", UNITS)] {
        let mut units = units(count, 0);
        persist::save(format!("{name}.sav"), &units)?;
        units[0].health ^= 1;
        persist::save(format!("{name}-2.sav"), &units)?;
    }

    let chunks = Chunks::new().generate(|land: &mut Land, &key, _| {
        land.0.insert(key, units(UNITS / u64::from(CHUNKS), key.into()));
    });
    let section = Section::chunk_map(|land: &Land| &land.0, |land| &mut land.0).named("war.Units");
    let (mut game, mut land) = (Game::with_chunks("war", 1, chunks).with(section), Land::default());
    assert!(game.load_chunks(&mut land, 0..CHUNKS)?.is_clean());
    game.save(&land, "world.sav")?;
    land.0.values_mut().for_each(|units| units[0].health ^= 1);
    game.save(&land, "world-2.sav").map(drop)
}
