//! Writing a batch of enums, a variant at a time.

use super::Writer;
use super::batch::{BATCH, FEWEST_VALUES};
use super::selection::{Room, Selection};
use crate::codec::plan::Fields;
use crate::codec::{Persist, Place};

/// Writes the values that are selected, which are all of the variant with this slot.
type WriteVariant<'w, 'a> = dyn FnMut(&mut Writer<'a>, u16, Fields, Selection) + 'w;

impl<'a> Writer<'a> {
    /// Writes `values` one by one and returns `true`, if they are too few to sort by variant.
    #[doc(hidden)]
    #[inline]
    pub fn few_variants<T: Persist>(&mut self, at: Place, values: &[&T]) -> bool {
        let are_few = values.len() < FEWEST_VALUES;
        if are_few {
            self.one_by_one::<T, T>(at, values);
        }
        are_few
    }

    /// Says which variant each of `values` is, and gives `write` those of each variant together.
    #[doc(hidden)]
    #[inline]
    pub fn variants<'v, T>(
        &mut self,
        at: Place,
        values: &[&'v T],
        slot_of: impl Fn(&T) -> u16,
        write: impl Fn(&[&'v T], &mut Self, u16, Fields),
    ) {
        let mut slots = [0; BATCH];
        slots.iter_mut().zip(values).for_each(|(slot, value)| *slot = slot_of(value));
        self.each_variant(at, &slots, values.len(), &mut |writer, slot, fields, same| {
            write(same.pick(values, &mut Room::new()), writer, slot, fields);
        });
    }

    /// Like [`variants`](Self::variants), for an enum that has no fields.
    #[doc(hidden)]
    #[inline]
    pub fn bare_variants<T>(&mut self, at: Place, values: &[&T], slot_of: impl Fn(&T) -> u16) {
        self.put_each(at, values.iter().map(|value| slot_of(value).to_le_bytes()));
    }

    /// Writes the first `count` of `slots`, and calls `write` for each variant that has fields.
    fn each_variant(
        &mut self,
        at: Place,
        slots: &[u16; BATCH],
        count: usize,
        write: &mut WriteVariant<'_, 'a>,
    ) {
        self.put_column(at, bytemuck::must_cast_slice(&slots[..count]));
        let variants = self.parts(at);
        let mut unwritten = u128::MAX >> (BATCH - count);
        while unwritten != 0 {
            let wanted = slots[unwritten.trailing_zeros() as usize];
            let same = Selection::of(&slots.map(|slot| u8::from(slot == wanted))).0 & unwritten;
            unwritten ^= same;
            let variant = &self.cells[variants.slot(wanted.into()).index()];
            if variant.part_count > 0 {
                write(self, wanted, variant.fields(), Selection(same));
            }
        }
    }
}
