//! Unsigned integers, read from and written to little-endian bytes in ways that vectorise.

use std::ops::{BitOr, BitXor, Shl, Shr};

pub(super) trait Word:
    Copy
    + Ord
    + Default
    + From<u8>
    + Into<u64>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Shl<usize, Output = Self>
    + Shr<usize, Output = Self>
{
    const SIZE: usize;
    const SIGN: Self;
    /// A word as it lies in a column.
    type Cell: Copy + PartialEq + 'static;

    fn cells(bytes: &[u8]) -> &[Self::Cell];
    fn cells_mut(bytes: &mut [u8]) -> &mut [Self::Cell];
    fn load(cell: Self::Cell) -> Self;
    fn cell(self) -> Self::Cell;
    fn truncate(number: u64) -> Self;
    fn wrapping_add(self, other: Self) -> Self;
    fn wrapping_sub(self, other: Self) -> Self;
    fn rotate_left(self, bits: u32) -> Self;
    fn rotate_right(self, bits: u32) -> Self;

    #[inline]
    fn all(bytes: &[u8]) -> impl ExactSizeIterator<Item = Self> + Clone {
        Self::cells(bytes).iter().map(|&cell| Self::load(cell))
    }

    #[inline]
    fn at(bytes: &[u8], index: usize) -> Self {
        Self::load(Self::cells(bytes)[index])
    }

    #[inline]
    fn store_all(bytes: &mut [u8], words: impl Iterator<Item = Self>) {
        for (cell, word) in Self::cells_mut(bytes).iter_mut().zip(words) {
            *cell = word.cell();
        }
    }

    #[inline]
    fn low_byte(self) -> u8 {
        self.into() as u8
    }

    /// How many bits are left without the leading zeros.
    #[inline]
    fn bit_length(self) -> u32 {
        u64::BITS - self.into().leading_zeros()
    }
}

macro_rules! words {
    ($($word:ty),*) => {$(
        impl Word for $word {
            const SIZE: usize = size_of::<Self>();
            const SIGN: Self = 1 << (Self::BITS - 1);
            type Cell = [u8; size_of::<Self>()];

            #[inline]
            fn cells(bytes: &[u8]) -> &[Self::Cell] {
                bytes.as_chunks().0
            }
            #[inline]
            fn cells_mut(bytes: &mut [u8]) -> &mut [Self::Cell] {
                bytes.as_chunks_mut().0
            }
            #[inline]
            fn load(cell: Self::Cell) -> Self {
                Self::from_le_bytes(cell)
            }
            #[inline]
            fn cell(self) -> Self::Cell {
                self.to_le_bytes()
            }
            #[inline]
            fn truncate(number: u64) -> Self {
                number as Self
            }
            #[inline]
            fn wrapping_add(self, other: Self) -> Self {
                self.wrapping_add(other)
            }
            #[inline]
            fn wrapping_sub(self, other: Self) -> Self {
                self.wrapping_sub(other)
            }
            #[inline]
            fn rotate_left(self, bits: u32) -> Self {
                self.rotate_left(bits)
            }
            #[inline]
            fn rotate_right(self, bits: u32) -> Self {
                self.rotate_right(bits)
            }
        }
    )*};
}

words!(u8, u16, u32, u64);

/// Mixes `number` so that the result's `bits` bits depend on all of it.
#[inline]
pub(super) fn hash(number: u64, bits: u32) -> usize {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    ((number ^ (number >> 32)).wrapping_mul(GOLDEN_RATIO) >> (u64::BITS - bits)) as usize
}

/// An irregular offset below `room`, since samples at even steps could fall in time with the data.
#[inline]
pub(super) fn scatter(index: usize, room: usize) -> usize {
    (hash((index as u64).pow(2), 12) * room) >> 12
}

/// A bit for each of `flags`, which are 0 or 1.
#[inline]
pub(in crate::codec) fn mask_of(flags: &[u8; 64]) -> u64 {
    // Multiplying by this gathers the lowest bits of eight bytes in the highest byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let bytes = u64::all(flags).map(|eight| eight.wrapping_mul(GATHER) >> 56);
    bytes.enumerate().fold(0, |mask, (index, byte)| mask | byte << (8 * index))
}
