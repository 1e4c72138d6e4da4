//! The variants of an enum in a batch. The derive's output calls these.

use std::mem;

use super::{Batch, Values, always_inline};
use crate::codec::Place;
use crate::codec::plan::{Fields, Role};

/// With more variants than this, counting each by itself takes longer than a table does.
const FEW_VARIANTS: usize = 24;

impl<'a> Batch<'a> {
    /// Which variant each value of the enum at `at` is.
    pub fn variants(&self, at: Place, count: usize) -> Option<Variants<'a>> {
        let slots = self.words::<2>(at, count)?;
        let all = || slots.iter().map(|&slot| u16::from_le_bytes(slot));
        let mut counts = vec![0; self.plan[at].part_count as usize];
        if counts.len() <= FEW_VARIANTS && count <= u16::MAX.into() {
            for (wanted, total) in (0..).zip(&mut counts) {
                *total = all().map(|slot| u16::from(slot == wanted)).sum::<u16>().into();
            }
        } else {
            all()
                .try_for_each(|slot| counts.get_mut(usize::from(slot)).map(|total| *total += 1))?;
        }
        let variant = |(part, &count): (Place, &usize)| {
            let variant = &self.plan[part];
            (variant.role == Role::Variant).then_some((variant.fields(), count))
        };
        let stored = Vec::from_iter(self.plan[at].parts().zip(&counts).map(variant));
        let known: usize = stored.iter().flatten().map(|&(_, count)| count).sum();
        (known == count).then_some(Variants { slots, stored })
    }
}

/// The values of an enum in a batch.
#[doc(hidden)]
pub struct Variants<'a> {
    slots: &'a [[u8; 2]],
    stored: Vec<Option<(Fields, usize)>>,
}

impl<'a> Variants<'a> {
    /// The fields of a variant and how many values are of it, if the stored version has it.
    pub fn record(&self, slot: usize) -> Option<(Fields, usize)> {
        self.stored.get(slot).copied().flatten()
    }

    /// The values, each of which `build` makes when it is given the slot of its variant.
    #[inline]
    pub fn values<T, V: Values<T>>(&self, mut build: V) -> impl Values<T> + use<'a, T, V> {
        let slots = self.slots;
        let slot =
            move |index: usize| slots.get(index).map_or(0, |&slot| u16::from_le_bytes(slot).into());
        // The branch on the slot is often guessed wrong. Read a row ahead, it is put right sooner.
        let mut coming = slot(0);
        always_inline!(move |index| build(mem::replace(&mut coming, slot(index + 1))))
    }
}
