//! References to the values of a batch, or to some of them.

use std::mem::MaybeUninit;

use super::batch::{BATCH, FEWEST_VALUES};
use crate::codec::column::mask_of;

/// Where the references of one batch are gathered.
pub(super) struct Room<'v, T> {
    few: MaybeUninit<[&'v T; FEWEST_VALUES]>,
    some: MaybeUninit<[&'v T; BATCH / 4]>,
    many: MaybeUninit<[&'v T; BATCH]>,
}

impl<'v, T> Room<'v, T> {
    #[inline]
    pub fn new() -> Self {
        Self {
            few: MaybeUninit::uninit(),
            some: MaybeUninit::uninit(),
            many: MaybeUninit::uninit(),
        }
    }

    /// Room for `count` references, which a short list does not pay a whole batch's time for.
    #[inline(never)]
    pub fn take(&mut self, any: &'v T, count: usize) -> &mut [&'v T] {
        if count <= FEWEST_VALUES {
            &mut self.few.write([any; FEWEST_VALUES])[..count]
        } else if count <= BATCH / 4 {
            &mut self.some.write([any; BATCH / 4])[..count]
        } else {
            &mut self.many.write([any; BATCH])[..count]
        }
    }
}

/// A bit for each value of a batch. Values are picked this way since a branch on each could seldom
/// be predicted.
#[derive(Clone, Copy)]
pub(super) struct Selection(pub u128);

impl Selection {
    /// `flags` are 0 or 1.
    pub fn of(flags: &[u8; BATCH]) -> Self {
        let [low, high]: &[[u8; 64]; 2] = bytemuck::must_cast_ref(flags);
        Self(u128::from(mask_of(low)) | u128::from(mask_of(high)) << 64)
    }

    #[inline]
    pub fn pick<'r, 'v, T>(self, values: &[&'v T], room: &'r mut Room<'v, T>) -> &'r [&'v T] {
        let Some(any) = values.first() else { return &[] };
        let (picked, mut count) = (room.take(any, self.0.count_ones() as usize), 0);
        for (first, mut mask) in [(0, self.0 as u64), (64, (self.0 >> 64) as u64)] {
            while mask != 0 {
                picked[count] = values[first + mask.trailing_zeros() as usize];
                (count, mask) = (count + 1, mask & (mask - 1));
            }
        }
        picked
    }
}
