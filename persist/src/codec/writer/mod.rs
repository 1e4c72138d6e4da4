//! Spreads values over columns.

mod batch;
mod collections;
pub(crate) mod filler;
mod number_keys;
mod pieces;
mod prefetch;
mod ranks;
mod records;
mod selection;
mod small_maps;
mod sorting;
mod variants;

use std::mem;

use prefetch::NextBatch;

use super::budget::Budget;
use super::plan::{Cell, Plan};
use super::references::{ReferenceMap, References};
use super::segment::{ColumnType, SEGMENT_BYTES, Segment, Sink};
use super::support::{Outcome, attempt};
use super::{Options, Persist, Place};
use crate::{Error, Result};

/// Takes values apart into columns. See [`Persist`] for its use.
pub struct Writer<'a> {
    /// The unfinished segment of each place. No buffer has room beyond `SEGMENT_BYTES`, so that
    /// where segments are cut depends on the data alone.
    segments: Vec<Segment>,
    cells: &'a [Cell],
    plan: &'a Plan,
    sink: &'a mut dyn Sink,
    budget: Budget,
    /// Counts the bytes of finished segments, which the reader limits too.
    column_budget: Budget,
    references: References<'a>,
    /// Where a batch's words for one column are gathered. A segment's memory was last used by
    /// another core, and takes one long copy much sooner than many short ones.
    block: Vec<u8>,
    next_batch: NextBatch,
    /// While keys are being put in order, everything that is written goes here instead.
    sort_keys: Option<Vec<u8>>,
    /// The addresses of the locks around the value being written.
    held_locks: Vec<usize>,
    validation: Validation,
    failure: Option<Error>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Validation {
    Off,
    Passing,
    Failed,
}

impl<'a> Writer<'a> {
    pub(super) fn new(
        plan: &'a Plan,
        sink: &'a mut dyn Sink,
        options: Options,
        references: Option<&'a mut (dyn ReferenceMap + '_)>,
        validation: Validation,
    ) -> Self {
        Self {
            segments: vec![Segment::default(); plan.cells.len()],
            cells: &plan.cells,
            plan,
            sink,
            budget: Budget::new(options),
            column_budget: Budget::new(options),
            references: References::new(references),
            block: Vec::new(),
            next_batch: NextBatch::UNKNOWN,
            sort_keys: None,
            held_locks: Vec::new(),
            validation,
            failure: None,
        }
    }

    /// Writes a value that is saved as a `Saved`, which `convert` returns, perhaps in a `Result`.
    #[inline]
    pub fn converted<Saved: Persist, O: Outcome<Saved>>(
        &mut self,
        at: Place,
        convert: impl FnOnce() -> O,
    ) {
        match attempt(convert) {
            Ok(saved) => Saved::write(&saved, self, at),
            Err(error) => self.fail(at, error),
        }
    }

    /// Writes an ECS's entity, given as bits, as the stable id of that entity.
    /// The shape is [`Shape::Reference`](super::Shape::Reference).
    #[inline]
    pub fn reference(&mut self, at: Place, entity: u64) {
        match self.references.translate(entity, at) {
            Ok(id) => self.put(at, &id.to_le_bytes()),
            Err(error) => self.fail(at, error),
        }
    }

    /// Makes the save fail with `error`, which gets the path to `at`.
    #[cold]
    pub fn fail(&mut self, at: Place, error: Error) {
        self.failure.get_or_insert_with(|| error.at(self.plan.path(at).steps().cloned()));
    }

    /// Whether `result` was fine; if not, the save fails.
    #[inline]
    fn succeeded(&mut self, at: Place, result: Result<()>) -> bool {
        result.map_err(|error| self.fail(at, error)).is_ok()
    }

    /// Counts what a reader will allocate. `false` means that there is no point in going on.
    #[inline]
    pub(super) fn allocate(&mut self, at: Place, count: usize, size: usize) -> bool {
        let counted = self.budget.allocate(count as u64, size);
        self.succeeded(at, counted) && self.failure.is_none()
    }

    #[inline]
    pub(super) fn put(&mut self, at: Place, bytes: &[u8]) {
        match self.segments.get_mut(at.index()) {
            Some(Segment { words, .. }) if words.capacity() - words.len() >= bytes.len() => {
                words.extend_from_slice(bytes);
                prefetch::room_after(words, 1);
            }
            _ => self.put_slowly(at, bytes),
        }
    }

    #[cold]
    #[inline(never)]
    fn put_slowly(&mut self, at: Place, mut bytes: &[u8]) {
        if self.sort_keys.is_some() {
            return self.put_in_sort_key(at, bytes);
        }
        loop {
            let segment = &mut self.segments[at.index()];
            let (now, later) = bytes.split_at(bytes.len().min(SEGMENT_BYTES - segment.words.len()));
            segment.grow_words(segment.words.len() + now.len());
            segment.words.extend_from_slice(now);
            if later.is_empty() {
                return;
            }
            self.flush_whole_rows(at);
            bytes = later;
        }
    }

    /// Ends a full segment where its lanes do, so that each lane keeps its meaning in the next.
    fn flush_whole_rows(&mut self, at: Place) {
        let row_bytes = self.cells[at.index()].column.map_or(1, |column| {
            let ColumnType { width, lanes, .. } = self.plan.columns[column as usize];
            width as usize * usize::from(lanes)
        });
        let rest = self.segments[at.index()].words.split_off(SEGMENT_BYTES / row_bytes * row_bytes);
        self.flush_and_go_on(at);
        self.put(at, &rest);
    }

    /// The place of the numbers that make up a plain type at `at`.
    #[inline]
    fn numbers_in<Form: Persist<T> + ?Sized, T>(&self, mut at: Place) -> Place {
        for _ in 0..const { Form::NATURE.plain_depth() } {
            at = self.parts(at).slot(0);
        }
        at
    }

    #[inline]
    pub(super) fn text(&mut self, at: Place, text: &str) {
        match self.segments.get_mut(at.index()) {
            Some(segment)
                if segment.words.len() < segment.words.capacity()
                    && segment.text.len() + text.len()
                        <= segment.text.capacity().min(SEGMENT_BYTES) =>
            {
                segment.words.extend_from_slice(&(text.len() as u32).to_le_bytes());
                segment.text.push_str(text);
            }
            _ => self.text_slowly(at, text),
        }
    }

    #[inline(never)]
    fn text_slowly(&mut self, at: Place, text: &str) {
        if let Some(keys) = &mut self.sort_keys {
            // No UTF-8 has this byte, so it ends the string without doubt.
            keys.extend_from_slice(text.as_bytes());
            return keys.push(0xff);
        }
        let length = u32::try_from(text.len())
            .ok()
            .filter(|&length| u64::from(length) <= self.column_budget.bytes_left);
        let Some(length) = length else { return self.fail(at, self.budget.too_large()) };
        if self.segments[at.index()].text.len() + text.len() > SEGMENT_BYTES {
            self.flush_and_go_on(at);
        }
        self.put(at, &length.to_le_bytes());
        self.segments[at.index()].push_text(text);
    }

    /// A column that has filled one segment is likely to fill another as far.
    fn flush_and_go_on(&mut self, at: Place) {
        let segment = &self.segments[at.index()];
        let (word_room, text_room) = (segment.words.capacity(), segment.text.capacity());
        self.flush(at);
        let segment = &mut self.segments[at.index()];
        segment.grow_words(word_room);
        segment.grow_text(text_room.min(SEGMENT_BYTES));
    }

    fn flush(&mut self, at: Place) {
        let segment = &mut self.segments[at.index()];
        let Some(column) = self.cells[at.index()].column.filter(|_| !segment.words.is_empty())
        else {
            return;
        };
        let counted = self.column_budget.allocate(segment.decoded_size() as u64, 1);
        if counted.is_ok() && self.failure.is_none() {
            self.sink.accept(column, segment);
        } else {
            *segment = Segment::default();
        }
        self.succeeded(at, counted);
    }

    /// Ends a row. After an error the columns are out of step, and must be thrown away.
    #[inline]
    pub(super) fn end_row(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }

    pub(super) fn take_dangling(&mut self) -> Vec<Place> {
        mem::take(&mut self.references.dangling)
    }

    #[inline]
    pub(super) fn has_dangling(&self) -> bool {
        !self.references.dangling.is_empty()
    }

    /// Hands over what is left of each column.
    pub(super) fn finish(mut self) -> Result<Validation> {
        (0..self.cells.len() as u32).for_each(|index| self.flush(Place::ROOT.sibling(index)));
        self.end_row().map(|()| self.validation)
    }
}
