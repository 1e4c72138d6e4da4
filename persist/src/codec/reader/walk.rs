//! Reading by the plan alone, with no Rust type to guide it.

use std::sync::Arc;

use super::{Reader, Refused};
use crate::codec::plan::{Cell, Role};
use crate::codec::{Place, stack};
use crate::layout::Scalar;

/// The start of a value. Whatever it contains is read next, from the places that its cell lists.
pub(crate) enum Item {
    /// A scalar's bits, filled up with zeros.
    Scalar(Scalar, u128),
    Text(String),
    Reference(u64),
    /// An option, list, array or map, or the bytes of a serde field: so many of each part.
    Repeated(usize),
    /// A struct or tuple, or the variant that an enum turned out to be: each part of this place, once.
    Record(Place),
}

impl<'a> Reader<'a> {
    /// Starts to read the value at `at`, counting each element as `element_size` bytes.
    pub(crate) fn open(&mut self, at: Place, element_size: usize) -> Result<Item, Refused> {
        let cell = self.cell(at);
        Ok(match cell.role {
            Role::Scalar(scalar) => {
                let mut bits = [0; 16];
                bits[..scalar.size()].copy_from_slice(self.take_bytes(at, scalar.size())?);
                Item::Scalar(scalar, u128::from_le_bytes(bits))
            }
            Role::Text => Item::Text(self.text(at, str::to_owned)?),
            Role::Reference => Item::Reference(u64::from_le_bytes(self.take(at)?)),
            Role::Option => Item::Repeated(self.flag(at)?.into()),
            Role::Serde | Role::List | Role::Map => Item::Repeated(self.length(at, element_size)?),
            Role::Array(length) => self
                .allocate(length as usize, element_size)
                .map(|()| Item::Repeated(length as usize))?,
            Role::Enum => {
                Item::Record(cell.parts.sibling(self.variant(at, cell.fields())?.0.into()))
            }
            Role::Absent | Role::Tuple | Role::Struct | Role::Variant => {
                // A layout can ask for vast numbers of empty fields, with no column to run out of.
                self.allocate(cell.part_count as usize, 1)?;
                Item::Record(at)
            }
        })
    }

    pub(crate) fn cell(&self, at: Place) -> &'a Cell {
        &self.cells[at.index()]
    }

    pub(crate) fn holds_bytes(&self, at: Place) -> bool {
        self.plan.holds_bytes(at)
    }

    /// The name of the struct or enum at `at`.
    pub(crate) fn type_name(&self, at: Place) -> Option<&'a Arc<str>> {
        self.plan.type_name(self.cell(at))
    }

    /// Runs `read` for what the value at `at` contains, within the limit on nesting.
    pub(crate) fn inside<T>(
        &mut self,
        at: Place,
        read: impl FnOnce(&mut Self) -> Result<T, Refused>,
    ) -> Result<T, Refused> {
        if self.cell(at).recursive {
            self.one_level_down(0, read)
        } else {
            stack::with_room(0, || read(self))
        }
    }

    /// Passes over the next value at `at`.
    pub(crate) fn skip(&mut self, at: Place) -> Result<(), Refused> {
        let (container, count) = match self.open(at, 1)? {
            Item::Scalar(..) | Item::Text(_) | Item::Reference(_) => return Ok(()),
            Item::Repeated(count) => (at, count),
            Item::Record(record) => (record, 1),
        };
        let container = self.cell(container);
        self.inside(at, |reader| {
            (0..count).try_for_each(|_| container.parts().try_for_each(|part| reader.skip(part)))
        })
    }

    /// Passes over what is left of a refused value, if later rows are wanted.
    pub(super) fn recover(&mut self, mut rest: impl Iterator<Item = Place>) -> Refused {
        if self.recovering {
            // A failure here ends the recovery, and takes the place of the refusal.
            let _ = rest.try_for_each(|at| self.skip(at));
        }
        Refused(())
    }
}
