//! The buildings of a city builder: copies of a few templates, with identities and some changes.

use std::collections::BTreeMap;

use fastrand::Rng;
use revision::revisioned;

use super::{pick, skewed, vocabulary};

for_all! {
    pub struct Building {
        guid: [u8; 16],
        asset: String,
        description: String,
        cell: (i16, i16),
        colour: [u8; 4],
        outline: Vec<[f32; 2]>,
        upkeep: f64,
        stock: BTreeMap<u16, u32>,
        built_at: u64,
    }
}

pub fn generate(count: usize) -> Vec<Building> {
    let random = &mut Rng::with_seed(9);
    let words = vocabulary(random, "", 500);
    let template = |_| Building {
        guid: [0; 16],
        asset: format!(
            "assets/buildings/{}/{}.glb",
            pick(random, &words[..8]),
            pick(random, &words)
        ),
        description: (0..random.u32(6..20)).map(|_| pick(random, &words) + " ").collect(),
        cell: (0, 0),
        colour: [random.u8(..), random.u8(..), random.u8(..), 255],
        outline: (0..random.u32(4..12))
            .map(|_| [(); 2].map(|()| f32::from(random.u8(..40)) / 4.0))
            .collect(),
        upkeep: f64::from(random.u32(..5000)) / 100.0,
        stock: BTreeMap::new(),
        built_at: 0,
    };
    let templates: Vec<_> = (0..300).map(template).collect();
    let mut now = 1_700_000_000_000;
    let building = |index: usize| {
        now += u64::from(skewed(random, 60_000));
        Building {
            guid: random.u128(..).to_le_bytes(),
            cell: ((index % 150) as i16 * 3 + random.i16(0..2), (index / 150) as i16 * 3),
            stock: (0..skewed(random, 6))
                .map(|_| (random.u16(..40), 10 * skewed(random, 100)))
                .collect(),
            built_at: now,
            ..templates[skewed(random, 300) as usize].clone()
        }
    };
    (0..count).map(building).collect()
}
