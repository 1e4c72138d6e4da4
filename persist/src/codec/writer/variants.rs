//! Writing a batch of enums, a variant at a time.

use super::Writer;
use super::batch::{BATCH, FEWEST_VALUES, Gathered};
use crate::codec::column::mask_of;
use crate::codec::plan::Fields;
use crate::codec::{Persist, Place};

/// Writes the values that have these indices, and are all of the variant with this slot.
type WriteVariant<'w, 'a> = dyn FnMut(&mut Writer<'a>, u16, Fields, &[u8]) + 'w;

impl<'a> Writer<'a> {
    /// Says which variant each of `values` is, and gives `write` those of each variant together.
    #[doc(hidden)]
    #[inline]
    pub fn variants<'v, T: Persist>(
        &mut self,
        at: Place,
        values: &[&'v T],
        slot_of: impl Fn(&T) -> u16,
        write: impl Fn(&[&'v T], &mut Self, u16, Fields),
    ) {
        if values.len() < FEWEST_VALUES {
            return self.one_by_one::<T, T>(at, values);
        }
        let mut slots = [0; BATCH];
        slots.iter_mut().zip(values).for_each(|(slot, value)| *slot = slot_of(value));
        self.each_variant(at, &slots, values.len(), &mut |writer, slot, fields, indices| {
            let mut same = Gathered::new();
            same.extend(indices.iter().map(|&index| values[usize::from(index)]));
            write(&same, writer, slot, fields);
        });
    }

    /// Writes the first `count` of `slots`, and calls `write` for each variant that has fields.
    fn each_variant(
        &mut self,
        at: Place,
        slots: &[u16; BATCH],
        count: usize,
        write: &mut WriteVariant<'_, 'a>,
    ) {
        self.put(at, bytemuck::must_cast_slice(&slots[..count]));
        let variants = self.parts(at);
        let variant = |slot: u16| &self.cells[variants.slot(slot.into()).index()];
        let mut unwritten = positions(slots, |slot| variant(slot).part_count > 0);
        unwritten &= u128::MAX >> (BATCH - count);
        while unwritten != 0 {
            let wanted = slots[unwritten.trailing_zeros() as usize];
            let same = positions(slots, |slot| slot == wanted) & unwritten;
            unwritten ^= same;
            let mut indices = Gathered::new();
            for (first, mut mask) in [(0, same as u64), (64, (same >> 64) as u64)] {
                while mask != 0 {
                    indices.push(first + mask.trailing_zeros() as u8);
                    mask &= mask - 1;
                }
            }
            write(self, wanted, self.parts(variants.slot(wanted.into())), &indices);
        }
    }
}

/// A bit for each of `slots` that passes `test`.
#[inline]
fn positions(slots: &[u16; BATCH], test: impl Fn(u16) -> bool) -> u128 {
    let [low, high]: [[u8; 64]; 2] = bytemuck::must_cast(slots.map(|slot| u8::from(test(slot))));
    u128::from(mask_of(&low)) | u128::from(mask_of(&high)) << 64
}
