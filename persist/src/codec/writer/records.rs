//! Writing structs, enums and what stands behind pointers and locks.

use super::{Validation, Writer};
use crate::codec::budget::Entered;
use crate::codec::plan::Fields;
use crate::codec::stack::{self, Stretch};
use crate::codec::{Persist, Place};
use crate::{Error, ErrorKind, Result};

impl Writer<'_> {
    /// Starts a struct or enum, which [`leave`](Self::leave) ends. After `None` there is nothing
    /// left to do: it has been written on a new piece of stack, or the save has failed.
    #[doc(hidden)]
    #[inline]
    pub fn enter<Form: Persist<T> + ?Sized, T>(
        &mut self,
        at: Place,
        value: &T,
    ) -> Option<(Entered, Fields)> {
        let cell = &self.cells[at.index()];
        let is_recursive = const { Form::NATURE.is_open() } && cell.recursive;
        if is_recursive && self.failure.is_some() {
            return None;
        }
        let entered = self.budget.enter(is_recursive, size_of::<T>());
        if const { Form::NATURE.is_open() } && entered.is_none() {
            self.with_more_stack(at, size_of::<T>(), &|writer| Form::write(value, writer, at));
        }
        Some((entered?, cell.fields()))
    }

    #[doc(hidden)]
    #[inline]
    pub fn leave(&mut self, entered: Entered) {
        self.budget.leave(entered);
    }

    /// Calls `again` with room on the stack, unless it was the limit on nesting that stopped it.
    #[cold]
    fn with_more_stack(&mut self, at: Place, value_size: usize, again: &dyn Fn(&mut Self)) {
        if self.succeeded(at, self.budget.check_depth()) {
            Stretch::secure(value_size, &mut |stretch| {
                let outer = std::mem::replace(&mut self.budget.stack, stretch);
                again(self);
                self.budget.stack = outer;
            });
        }
    }

    /// Runs `write` for a value that has no Rust type, within the limit on nesting.
    pub(crate) fn inside(
        &mut self,
        at: Place,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let recursive = self.cells[at.index()].recursive;
        if recursive {
            self.budget.descend()?;
        }
        stack::with_room(0, || write(self))?;
        if recursive {
            self.budget.ascend();
        }
        Ok(())
    }

    /// Says which variant the value is, and opens that variant.
    #[doc(hidden)]
    #[inline]
    pub fn variant(&mut self, at: Place, variants: Fields, slot: u16) -> Fields {
        self.put(at, &slot.to_le_bytes());
        self.cells[variants.slot(slot.into()).index()].fields()
    }

    /// Runs a type's `validate`, when the caller has asked whether the value would load.
    #[doc(hidden)]
    #[inline]
    pub fn check(&mut self, validate: impl FnOnce() -> Result<()>) {
        if self.validation == Validation::Passing && validate().is_err() {
            self.validation = Validation::Failed;
        }
    }

    /// The places inside a struct, enum or container.
    #[doc(hidden)]
    #[inline]
    pub fn parts(&self, at: Place) -> Fields {
        self.cells[at.index()].fields()
    }

    /// Writes what a lock guards. `try_lock` returns `None` while the lock is taken.
    pub(crate) fn locked<L, G>(
        &mut self,
        at: Place,
        lock: &L,
        try_lock: impl Fn() -> Option<G>,
        write: impl FnOnce(G, &mut Self),
    ) {
        let address = std::ptr::from_ref(lock).addr();
        let guard = match try_lock() {
            Some(guard) => guard,
            None if self.failure.is_some() => return,
            None if self.held_locks.contains(&address) => {
                return self.fail(at, self.budget.too_deep());
            }
            None => match wait_for(try_lock) {
                Some(guard) => guard,
                None => {
                    return self
                        .fail(at, Error::new(ErrorKind::Busy, "a lock in the value stays locked"));
                }
            },
        };
        self.held_locks.push(address);
        write(guard, self);
        self.held_locks.pop();
    }
}

/// Waits a few seconds at most, since the holder may be this very thread.
fn wait_for<G>(try_lock: impl Fn() -> Option<G>) -> Option<G> {
    let attempts = if cfg!(target_family = "wasm") { 0 } else { 20_000 };
    (0..attempts).find_map(|_| {
        std::thread::sleep(std::time::Duration::from_micros(100));
        try_lock()
    })
}
