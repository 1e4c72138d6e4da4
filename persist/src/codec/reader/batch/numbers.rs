//! Numbers and flags in a batch.

use std::array;
use std::ops::Range;

use bytemuck::{Pod, pod_read_unaligned};

use super::{Batch, Runs, Values, exhausted};
use crate::codec::Place;

impl<'a> Batch<'a> {
    #[inline]
    pub(crate) fn numbers<T: Pod>(&self, at: Place, count: usize) -> Option<impl Values<T> + 'a> {
        let bytes = self.bytes(at, count, size_of::<T>())?;
        Some(move |index| Ok(pod_read_unaligned(nth::<T>(bytes, index))))
    }

    /// Arrays of numbers. A short one is built from its elements, which then stay in registers.
    #[inline]
    pub(crate) fn arrays<T: Pod, const N: usize>(
        &self,
        at: Place,
        count: usize,
    ) -> Option<impl Values<[T; N]> + 'a> {
        let bytes = self.bytes(at, count, size_of::<[T; N]>())?;
        Some(move |index| {
            let bytes = nth::<[T; N]>(bytes, index);
            Ok(match const { N <= 4 } {
                true => array::from_fn(|index| pod_read_unaligned(nth::<T>(bytes, index))),
                false => pod_read_unaligned(bytes),
            })
        })
    }

    #[inline]
    pub(crate) fn runs_of_numbers<T: Pod>(
        &self,
        at: Place,
        count: usize,
    ) -> Option<impl Runs<T> + 'a> {
        let bytes = self.bytes(at, count, size_of::<T>())?;
        Some(move |numbers: &mut Vec<T>, Range { start, end }| {
            let words =
                bytes[start * size_of::<T>()..end * size_of::<T>()].chunks_exact(size_of::<T>());
            numbers.extend(words.map(pod_read_unaligned::<T>));
            Ok(())
        })
    }

    /// Yes-or-no values, and how many say yes.
    pub(crate) fn flags(&self, at: Place, count: usize) -> Option<(&'a [u8], usize)> {
        let flags = self.bytes(at, count, 1)?;
        let (highest, sum) = flags.iter().fold((0, 0_u32), |(highest, sum), &flag| {
            (flag.max(highest), sum.wrapping_add(flag.into()))
        });
        (highest <= 1).then_some((flags, sum as usize))
    }
}

/// The bytes of one of the `T`s that `bytes` holds.
#[inline(always)]
fn nth<T>(bytes: &[u8], index: usize) -> &[u8] {
    // An index of this width cannot overflow, which spares a check.
    let start = index as u32 as usize * size_of::<T>();
    match bytes.get(start..start + size_of::<T>()) {
        Some(bytes) => bytes,
        None => exhausted(),
    }
}
