//! The columns of a batch of rows, checked beforehand and lent out as slices.
//!
//! Values are still built a row at a time, with their hooks in the usual order, but no field has to
//! look up its column or ask for more of it. A batch holds only sound data that is already decoded.
//! All else is left to the row-wise way, which also reports the damage.

mod collections;
mod fault;
mod numbers;
mod records;
mod values;
mod variants;

use std::cell::{Cell, RefCell};

pub use fault::Fault;
pub(super) use fault::FaultSite;
pub(super) use values::push_within_room;
pub use values::{Runs, Values};
pub(crate) use values::{always_inline, append, mapped};

use super::cursor::Cursor;
use crate::codec::Place;
use crate::codec::budget::cost_of;
use crate::codec::plan::{Fields, Plan};

/// The lists of one batch allocate no more than this, so they need not ask whether they may.
const MOST_BYTES: u64 = 4 << 20;
/// A larger value gains nothing, and needs the row-wise way's care for the stack.
pub(super) const LARGEST_ROW: usize = 2 << 10;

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

    fn allocate(&self, count: u64, size: usize) -> Option<()> {
        self.allocated.update(|bytes| bytes.saturating_add(cost_of(count, size)));
        if self.allocated.get() > MOST_BYTES.min(self.bytes_left) {
            self.shortage.set(Some(Shortage::Memory));
            return None;
        }
        Some(())
    }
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
