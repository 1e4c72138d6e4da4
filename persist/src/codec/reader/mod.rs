//! Builds values from columns.

pub(super) mod batch;
mod batching;
mod collections;
mod cursor;
mod records;
mod walk;
#[cfg(feature = "cli")]
pub(crate) mod walker;

use std::mem;

use batch::Claim;
pub(super) use collections::{STACK_ARRAY_BYTES, try_array};
use cursor::Cursor;
pub(crate) use walk::Item;

use super::budget::Budget;
use super::plan::{Cell, Plan};
use super::references::{ReferenceMap, References};
use super::segment::Source;
use super::support::{Outcome, attempt};
use super::{Options, Persist, Place};
use crate::error::Step;
use crate::{Error, ErrorKind, Result};

/// Says that a value could not be read. The reason is with the [`Reader`]; pass this on with `?`.
#[derive(Debug)]
pub struct Refused(());

/// Puts values together from columns. See [`Persist`] for its use.
pub struct Reader<'a> {
    /// One for each place, and then the feeders.
    cursors: Vec<Cursor>,
    cells: &'a [Cell],
    plan: &'a Plan,
    source: &'a mut dyn Source,
    budget: Budget,
    references: References<'a>,
    /// Kept from batch to batch for its capacity.
    claims: Vec<Claim>,
    /// Whether later rows are wanted, so that the rest of a refused row must be passed over.
    /// It ends with any failure that leaves the columns out of step.
    recovering: bool,
    failure: Option<Error>,
}

impl<'a> Reader<'a> {
    pub(super) fn new(
        plan: &'a Plan,
        source: &'a mut dyn Source,
        options: Options,
        references: Option<&'a mut (dyn ReferenceMap + '_)>,
        recovering: bool,
    ) -> Self {
        Self {
            cursors: vec![Cursor::default(); plan.cells.len() + plan.feeder_count],
            cells: &plan.cells,
            plan,
            source,
            budget: Budget::new(options),
            references: References::new(references),
            claims: Vec::new(),
            recovering,
            failure: None,
        }
    }

    /// Reads a `Saved` and turns it into a `T` with `convert`, which may return a `Result`.
    #[inline]
    pub fn convert<Saved: Persist, T, O: Outcome<T>>(
        &mut self,
        at: Place,
        convert: impl FnOnce(Saved) -> O,
    ) -> Result<T, Refused> {
        let saved = Saved::read(self, at)?;
        self.accept(attempt(|| convert(saved)))
    }

    /// Reads a stable id, and returns the bits of the entity that has it in the target world.
    #[inline]
    pub fn reference(&mut self, at: Place) -> Result<u64, Refused> {
        let id = u64::from_le_bytes(self.take(at)?);
        let entity = self.references.translate(id, at);
        self.accept(entity)
    }

    /// Reads a stable id as it stands, and notes it if nobody has that id.
    #[inline]
    pub(crate) fn stable_id(&mut self, at: Place) -> Result<u64, Refused> {
        let id = u64::from_le_bytes(self.take(at)?);
        self.references.check(id, at);
        Ok(id)
    }

    /// Refuses a value that has been read in full, as [`ErrorKind::Invalid`].
    #[cold]
    pub fn refuse(&mut self, reason: impl std::fmt::Display) -> Refused {
        self.refuse_with(super::support::refusal(&reason))
    }

    #[doc(hidden)]
    #[inline]
    pub fn accept<T>(&mut self, result: Result<T>) -> Result<T, Refused> {
        result.map_err(|error| self.refuse_with(error))
    }

    #[cold]
    fn refuse_with(&mut self, error: Error) -> Refused {
        self.failure = Some(error);
        Refused(())
    }

    /// Gives up on this row and all later ones.
    #[cold]
    pub(super) fn abort(&mut self, error: Error) -> Refused {
        self.recovering = false;
        self.refuse_with(error)
    }

    #[cold]
    pub(super) fn damaged(&mut self, cause: &str) -> Refused {
        self.abort(Error::damaged(cause))
    }

    /// Adds a step to the path of the failure, on its way out.
    #[cold]
    pub(super) fn trace(&mut self, step: Option<Step>) -> Refused {
        if let Some(step) = step {
            self.failure = self.failure.take().map(|error| error.within(step));
        }
        Refused(())
    }

    /// Counts an allocation before it is made.
    #[inline]
    pub(super) fn allocate(&mut self, count: usize, size: usize) -> Result<(), Refused> {
        self.budget.allocate(count as u64, size).map_err(|error| self.abort(error))
    }

    #[cold]
    pub(super) fn out_of_memory(&mut self) -> Refused {
        self.abort(Error::new(ErrorKind::Limit, "there is not enough memory for the value"))
    }

    /// The error behind a refusal.
    #[cold]
    pub(super) fn explain(&mut self, _: Refused) -> Error {
        let reused = || {
            Error::new(ErrorKind::Misuse, "a `Persist` type returned a refusal that it had kept")
        };
        self.failure.take().unwrap_or_else(reused)
    }

    /// Whether the next row can be read.
    pub(super) fn is_in_step(&self) -> bool {
        self.recovering
    }

    pub(super) fn take_dangling(&mut self) -> Vec<Place> {
        mem::take(&mut self.references.dangling)
    }

    #[inline]
    pub(super) fn has_dangling(&self) -> bool {
        !self.references.dangling.is_empty()
    }
}
