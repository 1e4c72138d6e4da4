//! Sorting keys as single integers, each of which has the start of a key above that key's index.

use std::cmp::Ordering;

/// Fewer ranks are sorted sooner by comparing them.
const FEWEST_FOR_RADIX: usize = 64;
/// From so many on, two bytes leave too many ranks tied.
const FEWEST_FOR_THREE_BYTES: usize = 1 << 15;

pub(super) struct Ranks {
    ranks: Vec<u64>,
    index_bits: u32,
    /// The bits between the keys so far and the indices.
    free_bits: u32,
}

impl Ranks {
    /// Where the keys belong to several collections, `owners` numbers that of each in ascending
    /// order, and they are sorted within those. Else it is empty.
    pub fn new(count: usize, owners: &[u8]) -> Self {
        let index_bits = usize::BITS - count.leading_zeros();
        let (ranks, free_bits) = ((0..count as u64).collect(), u64::BITS - index_bits);
        let mut ranks = Self { ranks, index_bits, free_bits };
        if !owners.is_empty() {
            ranks.refine(owners.iter().map(|&owner| owner.into()));
        }
        ranks
    }

    pub fn is_full(&self) -> bool {
        self.free_bits == 0
    }

    /// Appends to each key's rank the highest bits in which `numbers` differ, as far as they fit.
    #[inline]
    pub fn refine(&mut self, numbers: impl Iterator<Item = u64> + Clone) {
        let (least, most) = (numbers.clone())
            .fold((u64::MAX, 0), |(least, most), number| (number.min(least), number.max(most)));
        let Some(highest_bit) = (most - least).checked_ilog2().filter(|_| !self.is_full()) else {
            return;
        };
        let kept = self.free_bits.min(highest_bit + 1);
        self.free_bits -= kept;
        let (dropped, shift) = (highest_bit + 1 - kept, self.free_bits + self.index_bits);
        for (rank, number) in self.ranks.iter_mut().zip(numbers) {
            *rank |= (number - least) >> dropped << shift;
        }
    }

    /// The indices in the order of their keys, unless two keys are equal. `compare` is asked about
    /// those whose ranks are tied.
    pub fn order(mut self, compare: impl Fn(usize, usize) -> Ordering) -> Option<Vec<usize>> {
        sort(&mut self.ranks);
        let index = |rank: &u64| (rank & ((1 << self.index_bits) - 1)) as usize;
        let (mut order, mut end) = (Vec::from_iter(self.ranks.iter().map(index)), 0);
        for tied in self.ranks.chunk_by(|one, other| (one ^ other) >> self.index_bits == 0) {
            end += tied.len();
            if tied.len() > 1 {
                let tied = &mut order[end - tied.len()..end];
                tied.sort_unstable_by(|&one, &other| compare(one, other));
                if tied.windows(2).any(|pair| compare(pair[0], pair[1]).is_eq()) {
                    return None;
                }
            }
        }
        Some(order)
    }
}

/// A radix sort by the highest bytes leaves little for comparisons to do.
fn sort(ranks: &mut [u64]) {
    let unsorted_bits = match ranks.len() {
        ..FEWEST_FOR_RADIX => return ranks.sort_unstable(),
        FEWEST_FOR_RADIX..FEWEST_FOR_THREE_BYTES => {
            radsort::sort_by_key(ranks, |rank| (rank >> 48) as u16);
            48
        }
        _ => {
            radsort::sort_by_key(ranks, |rank| (rank >> 40) as u32);
            40
        }
    };
    let close = ranks.chunk_by_mut(|one, other| (one ^ other) >> unsorted_bits == 0);
    close.filter(|close| close.len() > 1).for_each(<[u64]>::sort_unstable);
}
