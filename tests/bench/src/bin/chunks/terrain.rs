//! The chunks of the benchmark: rolling ground with ore, light, and a few creatures.

use persist::Persist;

const SIDE: usize = 16;
const BLOCKS: usize = SIDE * SIDE * SIDE;
const CREATURES: usize = 12;

#[derive(Persist, bincode::Encode, bincode::Decode, PartialEq, Debug)]
pub struct Chunk {
    blocks: Vec<u16>,
    /// Four bits a block.
    light: Vec<u8>,
    creatures: Vec<Creature>,
}

#[derive(Persist, bincode::Encode, bincode::Decode, PartialEq, Debug)]
struct Creature {
    id: u64,
    position: [f32; 3],
    species: u16,
    health: u16,
}

impl Chunk {
    pub const DECODED_BYTES: usize = 2 * BLOCKS + BLOCKS / 2 + CREATURES * size_of::<Creature>();

    /// The chunk with this number, as it is after so many saves.
    pub fn generate(number: u32, turn: u32) -> Self {
        let mut random = fastrand::Rng::with_seed(u64::from(turn) << 32 | u64::from(number));
        let mut height = 8_usize;
        let heights = [(); SIDE * SIDE].map(|()| {
            height = (height + [0, 1, 1, 1, 1, 2][random.usize(..6)]).clamp(5, 14) - 1;
            height
        });
        let depth =
            |index: usize| heights[index % (SIDE * SIDE)].checked_sub(index / (SIDE * SIDE));
        let blocks = (0..BLOCKS).map(|index| match depth(index) {
            None => 0,
            Some(0) => 2,
            Some(1..=2) => 3,
            Some(_) if random.u8(..25) == 0 => random.u16(10..18),
            Some(_) => 1,
        });
        let blocks = blocks.collect();
        let light_at = |index| if depth(index).is_none() { 15 } else { 0 };
        let light = (0..BLOCKS / 2).map(|pair| light_at(2 * pair) << 4 | light_at(2 * pair + 1));
        let creatures = (0..CREATURES).map(|index| Creature {
            id: u64::from(number) * 64 + index as u64,
            position: [(); 3].map(|()| random.f32() * SIDE as f32),
            species: random.u16(..6),
            health: if random.bool() { 20 } else { random.u16(1..20) },
        });
        Self { blocks, light: light.collect(), creatures: creatures.collect() }
    }
}
