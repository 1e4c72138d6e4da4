//! Reading many values at one place: in batches where that works, else a row at a time.

use std::cell::{Cell, RefCell};
use std::marker::PhantomData;
use std::mem;

use super::batch::{
    Batch, Claim, Fault, FaultSite, LARGEST_ROW, Shortage, append, push_within_room,
};
use super::{Reader, Refused};
use crate::codec::plan::Role;
use crate::codec::{Persist, Place, stack};
use crate::error::Step;

/// Opening a batch takes about as long as it saves on so many rows.
const FEWEST_ROWS: usize = 16;
const MOST_ROWS: usize = 1024;

/// A list that is being filled. Behind `dyn`, only this much is compiled for each type.
trait Destination {
    fn len(&self) -> usize;

    fn rows(&mut self, reader: &mut Reader<'_>, at: Place, count: usize) -> Result<(), Refused>;

    /// Opens `count` rows, and builds the first `wanted` of them.
    fn batch(
        &mut self,
        batch: &Batch<'_>,
        at: Place,
        count: usize,
        wanted: usize,
    ) -> Option<Result<(), Fault>>;
}

struct List<'a, Form: ?Sized, T>(&'a mut Vec<T>, PhantomData<Form>);

impl<Form: Persist<T> + ?Sized, T> Destination for List<'_, Form, T> {
    fn len(&self) -> usize {
        self.0.len()
    }

    fn rows(&mut self, reader: &mut Reader<'_>, at: Place, count: usize) -> Result<(), Refused> {
        reader.rows::<Form, T>(at, count, self.0)
    }

    fn batch(
        &mut self,
        batch: &Batch<'_>,
        at: Place,
        count: usize,
        wanted: usize,
    ) -> Option<Result<(), Fault>> {
        match &mut Form::read_batch(batch, at, count) {
            Some(values) => Some(append(self.0, values, 0..wanted)),
            None => None,
        }
    }
}

impl Reader<'_> {
    /// Appends `count` values to `values`, which has room for them. It stops after one that is refused.
    #[inline]
    pub(crate) fn many<Form: Persist<T> + ?Sized, T>(
        &mut self,
        at: Place,
        count: usize,
        values: &mut Vec<T>,
    ) -> Result<(), Refused> {
        if const { size_of::<T>() > LARGEST_ROW } {
            stack::with_room(size_of::<T>(), || self.rows::<Form, T>(at, count, values))
        } else if count <= FEWEST_ROWS {
            self.rows::<Form, T>(at, count, values)
        } else {
            self.fill(at, count, &mut List::<Form, T>(values, PhantomData))
        }
    }

    #[inline(never)]
    fn rows<Form: Persist<T> + ?Sized, T>(
        &mut self,
        at: Place,
        mut count: usize,
        values: &mut Vec<T>,
    ) -> Result<(), Refused> {
        while count > 0 {
            push_within_room(values, Form::read(self, at)?);
            count -= 1;
        }
        Ok(())
    }

    fn fill(&mut self, at: Place, count: usize, list: &mut dyn Destination) -> Result<(), Refused> {
        let end = list.len() + count;
        // Shared columns must be read in the order of the rows, and a batch opens them in turn.
        if !self.cells[at.index()].entangled {
            stack::with_room(0, || self.batches(at, end, list))?;
        }
        list.rows(self, at, end - list.len())
    }

    /// Fills `list` towards `end` for as long as batches are of use.
    fn batches(
        &mut self,
        at: Place,
        end: usize,
        list: &mut dyn Destination,
    ) -> Result<(), Refused> {
        let (mut size, mut may_grow) = (4 * FEWEST_ROWS, true);
        // This brings in the first segment of most columns.
        list.rows(self, at, 1)?;
        while end - list.len() >= FEWEST_ROWS / 2 {
            let (before, count) = (list.len(), size.min(end - list.len()));
            match self.try_batch(at, count, count, list) {
                Ok(Ok(())) if may_grow => size = MOST_ROWS.min(4 * size),
                Ok(Ok(())) => {}
                Ok(Err(fault)) => return Err(self.blame(at, fault, list.len() - before, list)),
                Err(None) => break,
                Err(Some(Shortage::Words(short))) if self.cursors[short.index()].is_spent() => {
                    self.top_up(short)?
                }
                // Ever smaller batches lead up to the end of a segment, and single rows across it.
                Err(Some(_)) if count >= FEWEST_ROWS => (size, may_grow) = (count / 2, false),
                Err(Some(_)) => {
                    list.rows(self, at, count)?;
                    (size, may_grow) = (FEWEST_ROWS, true);
                }
            }
        }
        Ok(())
    }

    /// Opens a batch, and moves past it unless one of the `wanted` rows is refused.
    fn try_batch(
        &mut self,
        at: Place,
        count: usize,
        wanted: usize,
        list: &mut dyn Destination,
    ) -> Result<Result<(), Fault>, Option<Shortage>> {
        self.claims.clear();
        let batch = Batch {
            cursors: &self.cursors,
            plan: self.plan,
            claims: RefCell::new(mem::take(&mut self.claims)),
            bytes_left: self.budget.bytes_left,
            allocated: Cell::new(0),
            shortage: Cell::new(None),
        };
        let outcome = list.batch(&batch, at, count, wanted).ok_or(batch.shortage.get());
        self.claims = batch.claims.into_inner();
        if let Ok(Ok(())) = outcome {
            self.budget.bytes_left -= batch.allocated.get();
            for &Claim { at, word_bytes, text_bytes } in &self.claims {
                self.cursors[at.index()].pass(word_bytes, text_bytes);
            }
        }
        outcome
    }

    /// Leaves the reader as the row-wise way would, had it refused the row after `accepted` others.
    #[cold]
    fn blame(
        &mut self,
        at: Place,
        fault: Fault,
        accepted: usize,
        list: &mut dyn Destination,
    ) -> Refused {
        let passed = self.try_batch(at, accepted + 1, 0, list);
        assert!(matches!(passed, Ok(Ok(()))), "the start of a batch is a batch");
        let FaultSite { error, at: mut inner, indices } = *fault.0;
        let (refused, mut indices) = (self.refuse_with(error), indices.into_iter());
        while inner != at && inner != Place::ROOT {
            let cell = &self.plan[inner];
            self.trace(cell.step());
            inner = cell.parent;
            if matches!(self.plan[inner].role, Role::List | Role::Map | Role::Array(_)) {
                self.trace(indices.next().map(Step::Index));
            }
        }
        refused
    }
}
