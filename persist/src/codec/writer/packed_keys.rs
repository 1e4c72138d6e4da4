//! The quick way to order keys of plain numbers. It gives the same order as the general one.

use super::Writer;
use crate::codec::nature::PackedRow;
use crate::codec::plan::Role;
use crate::codec::{Persist, Place};
use crate::layout::Family;

/// Fewer keys are not worth looking up their columns.
const FEWEST_KEYS: usize = 16;

impl Writer<'_> {
    /// The indices of `keys` in their order, unless that takes the general way.
    #[inline]
    pub(super) fn packed_key_order<'v, Form: Persist<K>, K: 'v>(
        &self,
        place: Place,
        keys: impl ExactSizeIterator<Item = &'v K>,
    ) -> Option<Vec<usize>> {
        let key_bytes = const { Form::NATURE.packed_bytes() };
        if key_bytes == 0 || keys.len() < FEWEST_KEYS {
            return None;
        }
        let mut rows = vec![0; keys.len() * key_bytes];
        for (row, key) in rows.chunks_exact_mut(key_bytes).zip(keys) {
            Form::pack(key, &mut PackedRow(row));
        }
        self.order_rows(place, &rows, key_bytes)
    }

    /// Squeezes each row's numbers, as far as they fit, and its index into one integer to sort.
    fn order_rows(&self, place: Place, rows: &[u8], row_bytes: usize) -> Option<Vec<usize>> {
        let count = rows.len() / row_bytes;
        let index_bits = usize::BITS - count.leading_zeros();
        let mut ranks: Vec<u64> = (0..count as u64).collect();
        let (mut columns, mut numbers) = (Vec::new(), Vec::with_capacity(count));
        self.find_columns(place, 1, &mut columns);
        let (mut offset, mut free_bits) = (0, u64::BITS - index_bits);
        for (place, bytes) in columns {
            let Role::Scalar(scalar) = self.cells[place.index()].role else { return None };
            let is_signed = scalar.family() == Family::Signed;
            for start in (offset..offset + bytes).step_by(scalar.size()) {
                if free_bits == 0 {
                    break;
                }
                let rows = rows.chunks_exact(row_bytes).map(|row| &row[start..]);
                numbers.clear();
                match scalar.size() {
                    1 => numbers.extend(rows.map(|row| ascending::<1>(row, is_signed))),
                    2 => numbers.extend(rows.map(|row| ascending::<2>(row, is_signed))),
                    4 => numbers.extend(rows.map(|row| ascending::<4>(row, is_signed))),
                    8 => numbers.extend(rows.map(|row| ascending::<8>(row, is_signed))),
                    _ => return None,
                }
                free_bits = add_to_ranks(&numbers, free_bits, index_bits, &mut ranks);
            }
            offset += bytes;
        }
        ranks.sort_unstable();
        let has_tie = ranks.windows(2).any(|pair| (pair[0] ^ pair[1]) >> index_bits == 0);
        let index = |rank: u64| (rank & ((1 << index_bits) - 1)) as usize;
        (!has_tie).then(|| ranks.into_iter().map(index).collect())
    }
}

/// The number at the start of `bytes`, moved so that it is not negative.
#[inline]
fn ascending<const SIZE: usize>(bytes: &[u8], is_signed: bool) -> u64 {
    let mut wide = [0; 8];
    wide[..SIZE].copy_from_slice(&bytes[..SIZE]);
    u64::from_le_bytes(wide) ^ (u64::from(is_signed) << (8 * SIZE - 1))
}

/// Puts the highest bits in which `numbers` differ into the highest free bits of `ranks`, and
/// returns how many are still free.
fn add_to_ranks(numbers: &[u64], free_bits: u32, index_bits: u32, ranks: &mut [u64]) -> u32 {
    let (least, most) = numbers
        .iter()
        .fold((u64::MAX, 0), |(least, most), &number| (number.min(least), number.max(most)));
    let Some(highest_bit) = (most - least).checked_ilog2() else { return free_bits };
    let kept = free_bits.min(highest_bit + 1);
    let (dropped, left) = (highest_bit + 1 - kept, free_bits - kept);
    for (rank, number) in ranks.iter_mut().zip(numbers) {
        *rank |= (number - least) >> dropped << (left + index_bits);
    }
    left
}
