//! Writing many values a column at a time, which is up to twice as fast as row by row.
//!
//! Each column gets the same words in the same order either way. The loops that are compiled for
//! each field of each type use no iterators, which would make builds much longer.

use std::borrow::Borrow;
use std::slice;

use super::Writer;
use super::prefetch::{self, NextBatch};
use super::selection::{Room, Selection};
use crate::codec::{Persist, Place};

/// So many values are taken apart together. They stay in the nearest cache meanwhile.
pub(super) const BATCH: usize = 128;
/// Fewer values are written sooner one by one.
pub(super) const FEWEST_VALUES: usize = 8;
/// A longer array of numbers is copied straight to its segment.
const WIDEST_GATHERED: usize = 128;

impl Writer<'_> {
    /// Whether `count` values at `at` gain from being written in batches.
    #[inline]
    pub(super) fn batches(&self, at: Place, count: usize) -> bool {
        count >= FEWEST_VALUES && self.batch_size(at) > 1
    }

    #[inline]
    fn batch_size(&self, at: Place) -> usize {
        // Shared columns and sort keys take their words in the order of the rows.
        if self.cells[at.index()].entangled || self.sort_keys.is_some() { 1 } else { BATCH }
    }

    /// Gives `values` to `write`, a batch at a time.
    // Through a pointer, `write` is optimised once, and not again inside each of its callers.
    #[inline(never)]
    pub(super) fn in_batches<T>(
        &mut self,
        at: Place,
        values: &[T],
        write: fn(&[&T], &mut Writer<'_>, Place),
    ) {
        let Some(first) = values.first() else { return };
        let (mut room, size) = (Room::new(), self.batch_size(at));
        let (room, mut rest) = (room.take(first, values.len().min(size)), values);
        while !rest.is_empty() && self.failure.is_none() {
            let mut count = 0;
            while count < room.len() && count < rest.len() {
                room[count] = &rest[count];
                count += 1;
            }
            rest = &rest[count..];
            if !rest.is_empty() {
                self.next_batch = NextBatch::at(rest, count);
            }
            write(&room[..count], self, at);
        }
    }

    /// Writes a batch of a type that has no fields to take in turn.
    #[inline]
    pub(crate) fn one_by_one<Form: Persist<T> + ?Sized, T>(&mut self, at: Place, values: &[&T]) {
        if const { Form::NATURE.is_plain() } {
            self.plain_column::<Form, T, _, _>(at, values, |value| value);
        } else {
            values.iter().for_each(|value| Form::write(value, self, at));
        }
    }

    /// Writes one field of each of `rows`.
    #[inline]
    pub(crate) fn column<'v, Form: Persist<T> + ?Sized, T: 'v, Row>(
        &mut self,
        at: Place,
        rows: &[&'v Row],
        field: impl Fn(&'v Row) -> &'v T + Copy,
    ) {
        if const { Form::NATURE.is_plain() } {
            self.plain_column::<Form, T, Row, _>(at, rows, field);
        } else if let [first, ..] = rows {
            let (mut room, mut index) = (Room::new(), 0);
            let fields = room.take(field(first), rows.len());
            while index < rows.len() {
                fields[index] = field(rows[index]);
                index += 1;
            }
            Form::write_batch(fields, self, at);
        }
    }

    /// Like [`column`](Self::column), for a field that may have to be worked out.
    #[inline]
    pub(crate) fn computed_column<'v, Form: Persist<T>, T, Row, Field: Borrow<T>>(
        &mut self,
        at: Place,
        rows: &[&'v Row],
        field: impl Fn(&'v Row) -> Field + Copy,
    ) {
        if const { Form::NATURE.is_plain() } {
            self.plain_column::<Form, T, Row, Field>(at, rows, field);
        } else {
            let fields = Vec::from_iter(rows.iter().map(|row| field(row)));
            Form::write_batch(&Vec::from_iter(fields.iter().map(Field::borrow)), self, at);
        }
    }

    #[inline]
    fn plain_column<'v, Form: Persist<T> + ?Sized, T, Row, Field: Borrow<T>>(
        &mut self,
        at: Place,
        rows: &[&'v Row],
        field: impl Fn(&'v Row) -> Field + Copy,
    ) {
        let mut index = 0;
        if const { size_of::<T>() > WIDEST_GATHERED } {
            let at = self.numbers_in::<Form, T>(at);
            while index < rows.len() {
                self.put(at, Form::bytes(slice::from_ref(field(rows[index]).borrow())));
                index += 1;
            }
        } else {
            let block = &mut self.block(BATCH * size_of::<T>())[..BATCH * size_of::<T>()];
            while index < rows.len() {
                gather::<Form, T>(block, index, field(rows[index]).borrow());
                index += 1;
            }
            self.put_gathered::<Form, T>(at, rows.len());
        }
    }

    #[inline(never)]
    fn put_gathered<Form: Persist<T> + ?Sized, T>(&mut self, at: Place, count: usize) {
        self.put_block(self.numbers_in::<Form, T>(at), count * size_of::<T>());
    }

    /// Room in which to gather the words of one column.
    #[inline(never)]
    pub(super) fn block(&mut self, bytes: usize) -> &mut [u8] {
        if self.block.len() < bytes {
            self.block.resize(bytes, 0);
        }
        &mut self.block[..bytes]
    }

    #[inline(never)]
    pub(super) fn put_block(&mut self, at: Place, bytes: usize) {
        let block = std::mem::take(&mut self.block);
        self.put_column(at, &block[..bytes]);
        self.block = block;
    }

    /// Adds what one batch has for one column.
    #[inline(never)]
    pub(super) fn put_column(&mut self, at: Place, bytes: &[u8]) {
        self.put(at, bytes);
        if let Some(segment) = self.segments.get(at.index()) {
            prefetch::room_after(&segment.words, bytes.len());
        }
        self.next_batch.fetch_some();
    }

    #[inline]
    pub(super) fn put_each<const N: usize>(
        &mut self,
        at: Place,
        words: impl ExactSizeIterator<Item = [u8; N]>,
    ) {
        let bytes = words.len() * N;
        self.block(bytes).as_chunks_mut().0.iter_mut().zip(words).for_each(|(to, word)| *to = word);
        self.put_block(at, bytes);
    }

    /// Writes a batch of options.
    #[inline]
    pub(crate) fn options<Form: Persist<T>, T>(&mut self, at: Place, values: &[&Option<T>]) {
        let (mut flags, mut room) = ([0; BATCH], Room::new());
        flags.iter_mut().zip(values).for_each(|(flag, value)| *flag = value.is_some().into());
        self.put_column(at, &flags[..values.len()]);
        let filled = Selection::of(&flags).pick(values, &mut room);
        self.column::<Form, T, _>(self.parts(at).slot(0), filled, |value| {
            value.as_ref().expect("the empty ones were left out")
        });
    }

    /// Writes a batch of lists whose elements lie side by side.
    #[inline]
    pub(crate) fn slices<'v, Form: Persist<T>, T: 'v, List>(
        &mut self,
        at: Place,
        lists: &[&'v List],
        elements: impl Fn(&'v List) -> &'v [T],
    ) {
        let (mut lengths, mut room) = ([0; BATCH], Room::new());
        let mut all_bits = 0;
        lengths.iter_mut().zip(lists).for_each(|(length, list)| {
            *length = elements(list).len() as u32;
            all_bits |= elements(list).len();
        });
        if u32::try_from(all_bits).is_err() {
            return lists.iter().for_each(|list| self.slice::<Form, T>(at, elements(list)));
        }
        if let Some(element) = self.lengths(at, &lengths[..lists.len()], size_of::<T>()) {
            let filled = Selection::of(&lengths.map(|length| u8::from(length > 0)));
            let slices = filled.pick(lists, &mut room).iter().map(|list| elements(list));
            slices.clone().for_each(prefetch::start_of);
            self.concatenation::<Form, T>(element, slices);
        }
    }

    /// Writes the elements of each of `slices`.
    #[inline]
    pub(crate) fn concatenation<'v, Form: Persist<T>, T: 'v>(
        &mut self,
        at: Place,
        slices: impl ExactSizeIterator<Item = &'v [T]> + Clone,
    ) {
        if const { Form::NATURE.is_plain() } {
            let pieces = slices.map(Form::bytes);
            return self.put_pieces(self.numbers_in::<Form, T>(at), pieces);
        }
        let Some(first) = slices.clone().find_map(<[T]>::first) else { return };
        let total = slices.clone().map(|slice| slice.len().min(BATCH)).sum::<usize>();
        let (mut room, mut count) = (Room::new(), 0);
        let room = room.take(first, total.min(self.batch_size(at)));
        for mut rest in slices {
            while !rest.is_empty() && self.failure.is_none() {
                let taken = rest.len().min(room.len() - count);
                room[count..].iter_mut().zip(rest).for_each(|(place, value)| *place = value);
                (rest, count) = (&rest[taken..], count + taken);
                if count == room.len() {
                    if count == BATCH {
                        self.next_batch = NextBatch::at(rest, count);
                    }
                    Form::write_batch(room, self, at);
                    count = 0;
                }
            }
        }
        if count > 0 {
            Form::write_batch(&room[..count], self, at);
        }
    }
}

/// With a block of known length and the remainder, this needs no check.
#[inline]
fn gather<Form: Persist<T> + ?Sized, T>(block: &mut [u8], index: usize, value: &T) {
    let size = size_of::<T>();
    block[index % BATCH * size..][..size].copy_from_slice(Form::bytes(slice::from_ref(value)));
}
