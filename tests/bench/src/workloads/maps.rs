//! The look-up tables of a region, in hash maps with the standard hasher.

use std::collections::HashMap;
use std::hint::black_box;

use fastrand::Rng;
use revision::revisioned;

use super::{name, skewed};

const ENTRIES_A_REGION: usize = 25_000;

for_all! {
    pub struct Tables {
        tiles: HashMap<(i32, i32), u16>,
        accounts: HashMap<u64, Account>,
        counters: HashMap<String, u32>,
    }

    pub struct Account {
        balance: u32,
        reputation: i16,
    }
}

/// Makes tables with about `count` entries in all.
pub fn generate(count: usize) -> Vec<Tables> {
    let random = &mut Rng::with_seed(5);
    let entries = count.min(ENTRIES_A_REGION);
    let tile = |random: &mut Rng| {
        ((random.i32(-200..200), random.i32(-200..200)), skewed(random, 300) as u16)
    };
    let account = |random: &mut Rng| {
        let account =
            Account { balance: skewed(random, 100_000), reputation: random.i16(-100..=100) };
        (random.u64(..1 << 32), account)
    };
    let tables = |_| Tables {
        tiles: (0..entries * 2 / 5).map(|_| tile(random)).collect(),
        accounts: (0..entries * 2 / 5).map(|_| account(random)).collect(),
        counters: (0..entries / 5).map(|_| (name(random), skewed(random, 1000))).collect(),
    };
    (0..count / entries).map(tables).collect()
}

/// What a peer would have to do as well, to give the same bytes for the same value.
pub fn sort(regions: &[Tables]) {
    for tables in regions {
        sort_entries(&tables.tiles);
        sort_entries(&tables.accounts);
        sort_entries(&tables.counters);
    }
}

pub fn sort_entries<K: Ord, V>(map: &HashMap<K, V>) {
    let mut entries: Vec<_> = map.iter().collect();
    entries.sort_unstable_by_key(|&(key, _)| key);
    black_box(entries);
}
