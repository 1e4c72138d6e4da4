//! Cubes of 32 blocks a side: hills of stone, soil and grass under air, with scattered ore.

use fastrand::Rng;
use revision::revisioned;

const SIDE: i32 = 32;

for_all! {
    pub struct VoxelChunk {
        position: [i32; 3],
        blocks: Vec<u16>,
    }
}

/// Makes chunks with `count` blocks in all.
pub fn generate(count: usize) -> Vec<VoxelChunk> {
    let random = &mut Rng::with_seed(3);
    let volume = SIDE.pow(3) as usize;
    let chunk = |index: usize| {
        let length = volume.min(count - index * volume) as i32;
        let position = [index as i32 / 2 % 16, index as i32 % 2, index as i32 / 32];
        let [left, bottom, back] = position.map(|coordinate| coordinate * SIDE);
        let place =
            |at: i32| [left + at % SIDE, bottom + at / SIDE / SIDE, back + at / SIDE % SIDE];
        VoxelChunk { position, blocks: (0..length).map(|at| block(random, place(at))).collect() }
    };
    (0..count.div_ceil(volume)).map(chunk).collect()
}

fn block(random: &mut Rng, [x, y, z]: [i32; 3]) -> u16 {
    const AIR: u16 = 0;
    const STONE: u16 = 1;
    const GRASS: u16 = 2;
    const SOIL: u16 = 3;
    const ORES: [u16; 4] = [14, 15, 56, 573];
    let (x, z) = (x as f32, z as f32);
    let height =
        36.0 + 9.0 * (x / 23.0).sin() * (z / 31.0).cos() + 3.0 * ((x + 2.0 * z) / 11.0).sin();
    match height as i32 - y {
        ..0 => AIR,
        0 => GRASS,
        1..4 => SOIL,
        _ if random.u32(..100) == 0 => ORES[random.usize(..ORES.len())],
        _ => STONE,
    }
}
