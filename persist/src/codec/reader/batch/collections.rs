//! Lists, maps, arrays, boxes and strings in a batch.

use std::ops::Range;

use super::{Batch, Claim, Fault, LARGEST_ROW, Runs, Values, word};
use crate::codec::plan::Role;
use crate::codec::reader::collections::distinct;
use crate::codec::{Persist, Place};

impl<'a> Batch<'a> {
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
        self.erased::<Form, T>(at, count)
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

    /// The place of the elements of the array at `at`, unless it was shorter when it was saved.
    pub(crate) fn whole_array(&self, at: Place, length: usize) -> Option<Place> {
        let cell = &self.plan[at];
        matches!(cell.role, Role::Array(stored) if stored as usize == length).then_some(cell.parts)
    }

    #[inline]
    pub(crate) fn texts<Pointer: for<'t> From<&'t str>>(
        &self,
        at: Place,
        count: usize,
    ) -> Option<impl Values<Pointer> + 'a> {
        let (lengths, mut text) = self.lengths_and_text(at, count)?;
        Some(move |index| Ok(split_off(&mut text, u32::from_le_bytes(word(lengths, index)))))
    }

    fn lengths_and_text(&self, at: Place, count: usize) -> Option<(&'a [[u8; 4]], &'a str)> {
        let lengths = self.words(at, count)?;
        let text = self.cursors[at.index()].rest_of_text().get(..sum(lengths).try_into().ok()?)?;
        self.claims.borrow_mut().push(Claim { at, word_bytes: 0, text_bytes: text.len() });
        Some((lengths, text))
    }
}

// The next two return pointers, which unlike vectors and strings come back in registers.

#[inline(never)]
fn list<T>(append: &mut impl Runs<T>, indices: Range<usize>) -> Result<Box<[T]>, Fault> {
    let mut elements = Vec::with_capacity(indices.len());
    match append(&mut elements, indices) {
        Ok(()) => Ok(elements.into_boxed_slice()),
        Err(fault) => Err(fault.in_element(elements.len())),
    }
}

#[inline(never)]
fn split_off<Pointer: for<'t> From<&'t str>>(text: &mut &str, length: u32) -> Pointer {
    // The ends of all strings were checked when their segment was decoded.
    let (string, rest) = text.split_at(length as usize);
    *text = rest;
    string.into()
}

fn sum(lengths: &[[u8; 4]]) -> u64 {
    lengths.iter().map(|&length| u64::from(u32::from_le_bytes(length))).sum()
}
