//! The columns of a batch of rows, checked beforehand and lent out as slices.
//!
//! Values are still built a row at a time, with their hooks in the usual order, but no field has to
//! look up its column or ask for more of it. A batch holds only sound data that is already decoded.
//! All else is left to the row-wise way, which also reports the damage.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use bytemuck::Pod;

use super::collections::distinct;
use super::cursor::Cursor;
use crate::codec::budget::cost_of;
use crate::codec::plan::{Fields, Plan, Role};
use crate::codec::support::{Derived, Origin, Outcome, attempt};
use crate::codec::{Persist, Place};
use crate::{Error, Result};

/// The lists of one batch allocate no more than this, so they need not ask whether they may.
const MOST_BYTES: u64 = 4 << 20;
/// A larger value gains nothing, and needs the row-wise way's care for the stack.
pub(super) const LARGEST_ROW: usize = 2 << 10;
const LARGEST_INLINED: usize = 96;
/// With more variants than this, counting each by itself takes longer than a table does.
const FEW_VARIANTS: usize = 24;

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
pub(super) fn push_within_room<T>(to: &mut Vec<T>, value: T) {
    if to.len() == to.capacity() {
        std::mem::forget(value);
        exhausted();
    }
    to.push(value);
}

/// A refusal of a value in a batch.
#[doc(hidden)]
pub struct Fault(pub(super) Box<FaultSite>);

pub(super) struct FaultSite {
    pub error: Error,
    pub at: Place,
    /// The index in each list or array around it, innermost first.
    pub indices: Vec<usize>,
}

impl Fault {
    #[cold]
    pub fn new(at: Place, error: Error) -> Self {
        Self(Box::new(FaultSite { error, at, indices: Vec::new() }))
    }

    #[cold]
    pub fn not_stored() -> Self {
        Self::new(Place::ROOT, Error::damaged("a value has a part that its version lacks"))
    }

    #[cold]
    pub(crate) fn in_element(mut self, index: usize) -> Self {
        self.0.indices.push(index);
        self
    }

    /// Blames the value at `at` for a failure.
    #[inline]
    pub fn unless<T>(at: Place, result: Result<T>) -> Result<T, Self> {
        match result {
            Ok(value) => Ok(value),
            Err(error) => Err(Self::new(at, error)),
        }
    }
}

/// What a batch takes from the front of one column.
pub(super) struct Claim {
    pub at: Place,
    pub word_bytes: usize,
    pub text_bytes: usize,
}

/// Why fewer rows, or the same ones a little later, might do.
#[derive(Clone, Copy)]
pub(super) enum Shortage {
    /// The segment of this place ends too soon.
    Words(Place),
    Memory,
}

#[doc(hidden)]
pub struct Batch<'a> {
    pub(super) cursors: &'a [Cursor],
    pub(super) plan: &'a Plan,
    pub(super) claims: RefCell<Vec<Claim>>,
    /// What the limit on size still allows.
    pub(super) bytes_left: u64,
    pub(super) allocated: Cell<u64>,
    pub(super) shortage: Cell<Option<Shortage>>,
}

impl<'a> Batch<'a> {
    #[inline]
    pub fn parts(&self, at: Place) -> Fields {
        self.plan[at].fields()
    }

    /// Opens a field, unless the stored version lacks it or is later than `last_version`.
    #[inline]
    pub fn optional<Form: Persist<T> + 'a, T: 'a>(
        &'a self,
        record: Option<(Fields, usize)>,
        slot: u32,
        last_version: u32,
    ) -> Option<impl Values<T>> {
        let stored = record.filter(|(fields, _)| {
            fields.version() <= last_version && self.plan[fields.slot(slot)].role != Role::Absent
        });
        let mut values = match stored {
            Some((fields, count)) => Some(Form::read_batch(self, fields.slot(slot), count)?),
            None => None,
        };
        Some(always_inline!(move |index| match &mut values {
            Some(values) => values(index),
            None => Err(Fault::not_stored()),
        }))
    }

    /// Passes on the values of a struct or enum. A small one takes longer to return than to build,
    /// so its code is copied to whoever asks.
    #[inline]
    pub fn record<T>(mut values: impl Values<T>) -> impl Values<T> {
        #[inline(never)]
        fn by_call<T>(values: &mut impl Values<T>, index: usize) -> Result<T, Fault> {
            values(index)
        }

        always_inline!(move |index| match const { size_of::<T>() <= LARGEST_INLINED } {
            true => values(index),
            false => by_call(&mut values, index),
        })
    }

    /// Turns each value that was saved for a field into a `T`.
    #[inline]
    pub fn converted<Saved, T, O: Outcome<T>>(
        record: Option<(Fields, usize)>,
        slot: u32,
        mut saved: impl Values<Saved>,
        convert: impl Fn(Saved) -> O,
    ) -> impl Values<T> {
        let at = record.map_or(Place::ROOT, |(fields, _)| fields.slot(slot));
        move |index| saved(index).and_then(|saved| Fault::unless(at, attempt(|| convert(saved))))
    }

    /// Runs the hooks of each value that `build` gives.
    #[inline]
    pub fn finished<T: Derived>(&'a self, at: Place, mut build: impl Values<T>) -> impl Values<T> {
        let origin = Origin::stored(self.plan, at);
        always_inline!(move |index| {
            let mut value = build(index)?;
            Fault::unless(at, value.finish(origin)).map(|()| value)
        })
    }

    fn bytes(&self, at: Place, count: usize, size: usize) -> Option<&'a [u8]> {
        let word_bytes = count.checked_mul(size)?;
        let Some(bytes) = self.cursors[at.index()].rest().get(..word_bytes) else {
            self.shortage.set(Some(Shortage::Words(at)));
            return None;
        };
        self.claims.borrow_mut().push(Claim { at, word_bytes, text_bytes: 0 });
        Some(bytes)
    }

    #[inline]
    pub(crate) fn words<const N: usize>(&self, at: Place, count: usize) -> Option<&'a [[u8; N]]> {
        self.bytes(at, count, N).map(|bytes| bytes.as_chunks().0)
    }

    /// Numbers, or arrays of them.
    #[inline]
    pub(crate) fn numbers<T: Pod>(&self, at: Place, count: usize) -> Option<impl Values<T> + 'a> {
        let bytes = self.bytes(at, count, size_of::<T>())?;
        Some(move |index: usize| {
            // An index of this width cannot overflow, which spares a check.
            let start = index as u32 as usize * size_of::<T>();
            match bytes.get(start..start + size_of::<T>()) {
                Some(bytes) => Ok(bytemuck::pod_read_unaligned(bytes)),
                None => exhausted(),
            }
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
            numbers.extend(words.map(bytemuck::pod_read_unaligned::<T>));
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

    /// The lengths of lists and their sum, which is counted as an allocation.
    fn lengths(
        &self,
        at: Place,
        count: usize,
        element_size: usize,
    ) -> Option<(&'a [[u8; 4]], usize)> {
        let lengths = self.words(at, count)?;
        let total = sum(lengths);
        self.allocate(total, element_size).map(|()| (lengths, total as usize))
    }

    #[inline]
    pub(crate) fn lists<Form: Persist<T> + 'a, T: 'a>(
        &'a self,
        at: Place,
        count: usize,
    ) -> Option<impl Values<Vec<T>>> {
        self.lists_of::<Form, T>(at, self.parts(at).slot(0), count)
    }

    /// Sets, or maps if `Form` is a pair at the place of the map. `len` is as for `Reader::set`.
    pub(crate) fn keyed<Form: Persist<T> + 'a, T: 'a, C: FromIterator<T>>(
        &'a self,
        at: Place,
        count: usize,
        len: fn(&C) -> usize,
    ) -> Option<impl Values<C>> {
        let item = if self.plan[at].role == Role::Map { at } else { self.parts(at).slot(0) };
        let mut lists = self.lists_of::<Form, T>(at, item, count)?;
        Some(move |index| Fault::unless(at, distinct(lists(index)?, len)))
    }

    pub(crate) fn boxes<Form: Persist<T> + 'a, T: 'a>(
        &'a self,
        at: Place,
        count: usize,
    ) -> Option<Box<dyn Values<T> + 'a>> {
        self.allocate(count as u64, size_of::<T>()).filter(|()| size_of::<T>() <= LARGEST_ROW)?;
        // Without `dyn`, the type of a recursive type's batch would contain itself.
        Some(Box::new(Form::read_batch(self, at, count)?))
    }

    #[inline]
    fn lists_of<Form: Persist<T> + 'a, T: 'a>(
        &'a self,
        at: Place,
        element: Place,
        count: usize,
    ) -> Option<impl Values<Vec<T>>> {
        if const { size_of::<T>() > LARGEST_ROW } {
            return None;
        }
        let (lengths, total) = self.lengths(at, count, size_of::<T>())?;
        let mut append = Form::read_runs(self, element, total)?;
        let mut end = 0;
        Some(move |index| {
            let length = u32::from_le_bytes(word(lengths, index)) as usize;
            if length == 0 {
                return Ok(Vec::new());
            }
            end += length;
            list(&mut append, end - length..end).map(Vec::from)
        })
    }

    fn allocate(&self, count: u64, size: usize) -> Option<()> {
        self.allocated.update(|bytes| bytes.saturating_add(cost_of(count, size)));
        if self.allocated.get() > MOST_BYTES.min(self.bytes_left) {
            self.shortage.set(Some(Shortage::Memory));
            return None;
        }
        Some(())
    }

    #[inline]
    pub(crate) fn texts(&self, at: Place, count: usize) -> Option<impl Values<Box<str>> + 'a> {
        let (lengths, mut text) = self.lengths_and_text(at, count)?;
        Some(move |index| Ok(split_off(&mut text, u32::from_le_bytes(word(lengths, index)))))
    }

    fn lengths_and_text(&self, at: Place, count: usize) -> Option<(&'a [[u8; 4]], &'a str)> {
        let lengths = self.words(at, count)?;
        let text = self.cursors[at.index()].rest_of_text().get(..sum(lengths).try_into().ok()?)?;
        self.claims.borrow_mut().push(Claim { at, word_bytes: 0, text_bytes: text.len() });
        Some((lengths, text))
    }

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

    /// The place of the elements of the array at `at`, unless it was shorter when it was saved.
    pub(crate) fn whole_array(&self, at: Place, length: usize) -> Option<Place> {
        let cell = &self.plan[at];
        matches!(cell.role, Role::Array(stored) if stored as usize == length).then_some(cell.parts)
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

    /// Gives the slot of the variant of the value that has this index.
    #[inline]
    pub fn slots(&self) -> impl Fn(usize) -> u16 + use<'a> {
        let slots = self.slots;
        move |index| u16::from_le_bytes(word(slots, index))
    }
}

// The next two return boxes, which unlike vectors and strings come back in registers.

#[inline(never)]
fn list<T>(append: &mut impl Runs<T>, indices: Range<usize>) -> Result<Box<[T]>, Fault> {
    let mut elements = Vec::with_capacity(indices.len());
    match append(&mut elements, indices) {
        Ok(()) => Ok(elements.into_boxed_slice()),
        Err(fault) => Err(fault.in_element(elements.len())),
    }
}

#[inline(never)]
fn split_off(text: &mut &str, length: u32) -> Box<str> {
    // The ends of all strings were checked when their segment was decoded.
    let (string, rest) = text.split_at(length as usize);
    *text = rest;
    string.into()
}

/// One of `words`. A batch has as many as its rows ask for.
#[inline(always)]
pub(crate) fn word<T: Copy>(words: &[T], index: usize) -> T {
    match words.get(index) {
        Some(&word) => word,
        None => exhausted(),
    }
}

#[cold]
fn exhausted() -> ! {
    unreachable!("more values were read than had been counted")
}

fn sum(lengths: &[[u8; 4]]) -> u64 {
    lengths.iter().map(|&length| u64::from(u32::from_le_bytes(length))).sum()
}
