//! The characters of a role-playing game: strings and nested lists.

use fastrand::Rng;
use revision::revisioned;

use super::{between, name, pick, skewed, vocabulary};

for_all! {
    pub struct Player {
        name: String,
        guild: Option<String>,
        level: u8,
        experience: u64,
        gold: u32,
        position: [f32; 3],
        inventory: Vec<Item>,
        quests: Vec<Quest>,
    }

    pub struct Item {
        kind: String,
        count: u16,
        durability: Option<u16>,
        enchantments: Vec<u8>,
    }

    pub struct Quest {
        id: u32,
        is_done: bool,
        progress: Vec<u16>,
    }
}

pub fn generate(count: usize) -> Vec<Player> {
    let random = &mut Rng::with_seed(2);
    let (guilds, kinds) = (vocabulary(random, "Order of ", 60), vocabulary(random, "item.", 400));
    let player = |_| {
        let level = random.u8(1..=60);
        let mut quest = 0;
        let next_quest = |random: &mut Rng| {
            quest += random.u32(1..40);
            let progress = (0..random.u32(1..4)).map(|_| skewed(random, 30) as u16).collect();
            Quest { id: quest, is_done: random.u32(..4) > 0, progress }
        };
        Player {
            name: name(random),
            guild: random.bool().then(|| pick(random, &guilds)),
            level,
            experience: u64::from(level).pow(3) * 20 + random.u64(..1000),
            gold: skewed(random, 1_000_000),
            position: [(); 3].map(|()| between(random, -500.0, 500.0)),
            inventory: list(random, 5..40, |random| item(random, &kinds)),
            quests: list(random, 0..20, next_quest),
        }
    };
    (0..count).map(player).collect()
}

fn item(random: &mut Rng, kinds: &[String]) -> Item {
    let is_gear = random.u32(..3) == 0;
    Item {
        kind: pick(random, kinds),
        count: if is_gear { 1 } else { 1 + skewed(random, 99) as u16 },
        durability: is_gear.then(|| random.u16(1..=500)),
        enchantments: list(random, if is_gear { 0..4 } else { 0..1 }, |random| random.u8(..24)),
    }
}

fn list<T>(
    random: &mut Rng,
    lengths: std::ops::Range<u32>,
    mut element: impl FnMut(&mut Rng) -> T,
) -> Vec<T> {
    (0..random.u32(lengths)).map(|_| element(random)).collect()
}
