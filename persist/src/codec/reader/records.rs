//! Reading structs, enums and tuples.

use super::{Reader, Refused};
use crate::codec::plan::{Fields, Role};
use crate::codec::stack::{self, Stretch};
use crate::codec::support::{Derived, Origin, Outcome};
use crate::codec::{Persist, Place};

#[doc(hidden)]
impl Reader<'_> {
    /// Runs `read` for a struct or enum, one level down if it is recursive. Where the stack is
    /// short, `again` starts the value anew on another piece.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn record<Form: Persist<T> + ?Sized, T>(
        &mut self,
        at: Place,
        again: fn(&mut Reader<'_>, Place) -> Result<T, Refused>,
        read: impl FnOnce(&mut Self, Fields) -> Result<T, Refused>,
    ) -> Result<T, Refused> {
        let cell = &self.cells[at.index()];
        if const { !Form::NATURE.is_open() } {
            return read(self, cell.fields());
        }
        let Some(entered) = self.budget.enter(cell.recursive, size_of::<T>()) else {
            let mut value = Err(Refused(()));
            self.with_more_stack(size_of::<T>(), &mut |reader| value = again(reader, at));
            return value;
        };
        let value = read(self, cell.fields());
        self.budget.leave(entered);
        value
    }

    /// Calls `again` with room on the stack, unless it was the limit on nesting that stopped it.
    #[cold]
    fn with_more_stack(&mut self, value_size: usize, again: &mut dyn FnMut(&mut Self)) {
        if let Err(error) = self.budget.check_depth() {
            self.abort(error);
            return;
        }
        Stretch::secure(value_size, &mut |stretch| {
            let outer = std::mem::replace(&mut self.budget.stack, stretch);
            again(self);
            self.budget.stack = outer;
        });
    }

    #[inline]
    pub(crate) fn one_level_down<T>(
        &mut self,
        value_size: usize,
        read: impl FnOnce(&mut Self) -> Result<T, Refused>,
    ) -> Result<T, Refused> {
        self.budget.descend().map_err(|error| self.abort(error))?;
        stack::with_room(value_size, || {
            let value = read(self);
            self.budget.ascend();
            value
        })
    }

    /// Reads which variant the value is, and opens that variant.
    #[inline]
    pub fn variant(&mut self, at: Place, variants: Fields) -> Result<(u16, Fields), Refused> {
        let slot = u16::from_le_bytes(self.take(at)?);
        let in_range = u32::from(slot) < self.cells[at.index()].part_count;
        match self.cells.get(variants.slot(slot.into()).index()) {
            Some(variant) if in_range && variant.role == Role::Variant => {
                Ok((slot, variant.fields()))
            }
            _ => Err(self.unknown_variant()),
        }
    }

    #[cold]
    pub fn unknown_variant(&mut self) -> Refused {
        self.damaged("a value is of a variant that its enum does not have")
    }

    #[inline]
    pub fn field<Form: Persist<T>, T>(&mut self, at: Place) -> Result<T, Refused> {
        match Form::read(self, at) {
            Ok(value) => Ok(value),
            Err(_) => Err(self.abandon_record(at)),
        }
    }

    /// Like [`field`](Self::field), with one copy for all records, which keeps builds short.
    #[inline(never)]
    pub fn field_by_call<Form: Persist<T>, T>(&mut self, at: Place) -> Result<T, Refused> {
        self.field::<Form, T>(at)
    }

    /// Reads a field that may be an array, lengthened since it was saved.
    #[inline(never)]
    pub fn field_over<Form: Persist<T>, T>(
        &mut self,
        at: Place,
        filler: impl FnOnce() -> Option<T>,
    ) -> Result<T, Refused> {
        self.member(at, |reader, at| Form::read_over(reader, at, filler))
    }

    /// Reads a field that is saved through a conversion.
    #[inline]
    pub fn converted<Saved: Persist, T, O: Outcome<T>>(
        &mut self,
        at: Place,
        convert: impl FnOnce(Saved) -> O,
    ) -> Result<T, Refused> {
        self.member(at, |reader, at| reader.convert(at, convert))
    }

    /// Reads a `parent(last)` field, whose hooks its child runs.
    #[inline]
    pub fn unfinished<T: Derived>(&mut self, at: Place) -> Result<T, Refused> {
        self.member(at, T::build)
    }

    /// Builds a value and runs its hooks.
    #[inline]
    pub fn finished<T: Derived>(&mut self, at: Place) -> Result<T, Refused> {
        let mut value = T::build(self, at)?;
        self.accept(value.finish(Origin::stored(self.plan, at)))?;
        Ok(value)
    }

    /// Passes over a retired field. Unless it shares columns with other places, that costs nothing.
    #[inline]
    pub fn discard(&mut self, at: Place) -> Result<(), Refused> {
        if self.cells[at.index()].entangled { self.member(at, Self::skip) } else { Ok(()) }
    }

    #[inline]
    pub(crate) fn member<T>(
        &mut self,
        at: Place,
        read: impl FnOnce(&mut Self, Place) -> Result<T, Refused>,
    ) -> Result<T, Refused> {
        match read(self, at) {
            Ok(value) => Ok(value),
            Err(_) => Err(self.abandon_record(at)),
        }
    }

    /// After a member is refused, names it in the error and passes over the members after it.
    #[cold]
    #[inline(never)]
    fn abandon_record(&mut self, refused: Place) -> Refused {
        let (plan, member) = (self.plan, &self.plan[refused]);
        let record = &plan[member.parent];
        self.trace(member.step());
        self.trace(record.step().filter(|_| record.role == Role::Variant));
        self.recover(record.parts().filter(|part| part.index() > refused.index()))
    }

    /// The places inside a struct, enum or container.
    #[inline]
    pub fn parts(&self, at: Place) -> Fields {
        self.cells[at.index()].fields()
    }
}
