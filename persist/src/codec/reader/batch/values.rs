//! The closures that build the values of an open batch.

use std::ops::Range;

use super::{Fault, exhausted};

/// A closure that the optimiser must inline. Unoptimised, that would only make frames larger.
macro_rules! always_inline {
    ($closure:expr) => {
        std::convert::identity(
            #[cfg_attr(not(debug_assertions), inline(always))]
            $closure,
        )
    };
}

pub(crate) use always_inline;

/// Gives the value of a batch that has this index. It is asked for each in turn.
#[doc(hidden)]
pub trait Values<T>: FnMut(usize) -> Result<T, Fault> {}

impl<T, F: FnMut(usize) -> Result<T, Fault>> Values<T> for F {}

/// Like [`Values`], but appends a range of them.
#[doc(hidden)]
pub trait Runs<T>: FnMut(&mut Vec<T>, Range<usize>) -> Result<(), Fault> {}

impl<T, F: FnMut(&mut Vec<T>, Range<usize>) -> Result<(), Fault>> Runs<T> for F {}

/// Turns each of `values` into another type.
#[inline]
pub(crate) fn mapped<T, U>(
    values: Option<impl Values<T>>,
    convert: impl Fn(T) -> U,
) -> Option<impl Values<U>> {
    values.map(|mut values| move |index| values(index).map(&convert))
}

/// Appends the values that have these indices, for which `to` has room.
#[inline(never)]
pub(crate) fn append<T>(
    to: &mut Vec<T>,
    values: &mut impl Values<T>,
    Range { start: mut index, end }: Range<usize>,
) -> Result<(), Fault> {
    while index < end {
        push_within_room(to, values(index)?);
        index += 1;
    }
    Ok(())
}

/// A plain `push` might have to drop `value`, and so keeps it in memory. Copying it from there, so
/// soon after its fields were stored, takes longer than building it.
#[inline(always)]
pub(crate) fn push_within_room<T>(to: &mut Vec<T>, value: T) {
    if to.len() == to.capacity() {
        std::mem::forget(value);
        exhausted();
    }
    to.push(value);
}
