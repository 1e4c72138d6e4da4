//! Numbering the different strings of a segment.

use std::hash::Hash;

use foldhash::{HashMap, HashMapExt};

/// A string of up to so many bytes is hashed and compared with no branch on its length.
const SHORT: usize = 32;

/// A short string, filled up with a byte that UTF-8 lacks.
type Filled = (u128, u128);

pub(super) struct Known<'a> {
    short: HashMap<Filled, u16>,
    long: HashMap<&'a [u8], u16>,
}

impl<'a> Known<'a> {
    pub fn new(capacity: usize) -> Self {
        Self { short: HashMap::with_capacity(capacity), long: HashMap::with_capacity(capacity) }
    }

    /// The number of `string`, which is `new` if it had none. `text` starts with it.
    #[inline]
    pub fn number(&mut self, text: &[u8], string: &'a [u8], new: u16) -> u16 {
        if string.len() > SHORT {
            return self
                .long
                .get(string)
                .copied()
                .unwrap_or_else(|| add(&mut self.long, string, new));
        }
        let filled = match text.first_chunk() {
            Some(start) => fill(start, string.len()),
            None => fill_last(string),
        };
        self.short.get(&filled).copied().unwrap_or_else(|| add(&mut self.short, filled, new))
    }
}

#[inline(never)]
fn add<Key: Hash + Eq>(known: &mut HashMap<Key, u16>, key: Key, number: u16) -> u16 {
    known.insert(key, number);
    number
}

#[inline]
fn fill(start: &[u8; SHORT], length: usize) -> Filled {
    static FILLING: [[u8; SHORT]; 2] = [[0; SHORT], [0xff; SHORT]];
    let filling = &FILLING.as_flattened()[SHORT - length..][..SHORT];
    let half = |at: usize| {
        let read = |bytes: &[u8]| bytemuck::pod_read_unaligned::<u128>(&bytes[at..][..SHORT / 2]);
        read(start) | read(filling)
    };
    (half(0), half(SHORT / 2))
}

#[cold]
fn fill_last(string: &[u8]) -> Filled {
    let mut start = [0; SHORT];
    start[..string.len()].copy_from_slice(string);
    fill(&start, string.len())
}
