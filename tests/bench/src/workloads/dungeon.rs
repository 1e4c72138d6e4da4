//! The floors of a roguelike: grids of small structs, nearly all alike and a few with contents.

use fastrand::Rng;
use revision::revisioned;

use super::skewed;

const SIDE: usize = 100;

for_all! {
    pub struct Floor {
        depth: u16,
        rows: Vec<Vec<Tile>>,
    }

    pub struct Tile {
        ground: Ground,
        light: u8,
        is_seen: bool,
        fixture: Option<Box<Fixture>>,
        litter: Vec<Stack>,
    }

    #[derive(Copy)]
    pub enum Ground {
        Rock,
        Paving,
        Moss,
        Water,
        Lava,
    }

    pub enum Fixture {
        Door { is_open: bool, key: Option<u16> },
        Trap { damage: u8, is_found: bool },
        Stairs(i8),
    }

    pub struct Stack {
        item: u16,
        count: u16,
    }
}

/// Makes floors with `count` tiles in all.
pub fn generate(count: usize) -> Vec<Floor> {
    let random = &mut Rng::with_seed(11);
    let floor = |depth: usize| {
        let rows = (count / SIDE - depth * SIDE).min(SIDE);
        Floor { depth: depth as u16, rows: (0..rows).map(|_| row(random)).collect() }
    };
    (0..count.div_ceil(SIDE * SIDE)).map(floor).collect()
}

fn row(random: &mut Rng) -> Vec<Tile> {
    use Ground::{Lava, Moss, Paving, Rock, Water};
    let (mut ground, mut light, mut is_seen) = (Rock, 0_u8, false);
    let tile = |_| {
        if random.u32(..7) == 0 {
            ground = [Rock, Paving, Moss, Water, Lava][skewed(random, 5) as usize];
            is_seen = random.bool();
        }
        let is_open = ground != Rock;
        light = if is_open && random.u32(..15) == 0 { 200 } else { light.saturating_sub(40) };
        let fixture = (is_open && random.u32(..25) == 0).then(|| Box::new(fixture(random)));
        let stacks = if is_open && random.u32(..10) == 0 { random.u32(1..4) } else { 0 };
        let stack = |_| Stack { item: skewed(random, 500) as u16, count: random.u16(1..10) };
        Tile { ground, light, is_seen, fixture, litter: (0..stacks).map(stack).collect() }
    };
    (0..SIDE).map(tile).collect()
}

fn fixture(random: &mut Rng) -> Fixture {
    match random.u32(..10) {
        ..6 => {
            Fixture::Door { is_open: random.bool(), key: random.bool().then(|| random.u16(..40)) }
        }
        6..9 => Fixture::Trap { damage: random.u8(1..30), is_found: random.bool() },
        _ => Fixture::Stairs(if random.bool() { 1 } else { -1 }),
    }
}
