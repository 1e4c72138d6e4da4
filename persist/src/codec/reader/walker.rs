//! Reading a value piece by piece, so that it may be far larger than memory.

use super::{Item, Reader, Refused};
use crate::Result;
use crate::codec::body::{self, BodyBytes};
use crate::codec::plan::{Cell, Plan, Role};
use crate::codec::{Options, Place, Scalar, Value, stack};
use crate::layout::Family;

const BLOCK_BYTES: usize = 4 << 10;

/// The rows of one body. Each starts at [`Place::ROOT`].
pub(crate) struct Walker<'a> {
    reader: Reader<'a>,
    rows: u64,
}

/// The start of a value.
pub(crate) enum Opened {
    /// A scalar, a string, a reference or a serde field.
    Whole(Value),
    /// An option, list, array or map: so many of each of its parts follow.
    Repeated(usize),
    /// A struct or tuple, or the variant of an enum: each part of this place follows, once.
    Record(Place),
}

impl<'a> Walker<'a> {
    pub fn over<R>(
        plan: &Plan,
        body: &dyn BodyBytes,
        options: Options,
        walk: impl FnOnce(&mut Walker<'_>) -> Result<R>,
    ) -> Result<R> {
        body::read_in_pages(&plan.columns, body, options, |rows, source| {
            let mut reader = Reader::new(plan, source, options, None, false);
            reader.budget.allocate(rows, least_size(&plan[Place::ROOT]))?;
            walk(&mut Walker { reader, rows })
        })
    }

    pub fn rows(&self) -> u64 {
        self.rows
    }

    pub fn plan(&self) -> &'a Plan {
        self.reader.plan
    }

    #[inline]
    pub fn open(&mut self, at: Place) -> Result<Opened> {
        let cell = self.reader.cell(at);
        if cell.role == Role::Serde {
            return self.value(at).map(Opened::Whole);
        }
        let element_size = self.element_size(cell);
        self.explaining(|reader| match reader.open(at, element_size)? {
            Item::Repeated(count) => Ok(Opened::Repeated(count)),
            Item::Record(record) => Ok(Opened::Record(record)),
            whole => reader.opened_value(at, whole).map(Opened::Whole),
        })
    }

    /// Runs `walk` for what the value at `at` contains, within the limit on nesting.
    /// The walker is part of `user`, which `walk` needs as a whole.
    #[inline]
    pub fn inside<User>(
        user: &mut User,
        walker: impl Fn(&mut User) -> &mut Self,
        at: Place,
        walk: impl FnOnce(&mut User) -> Result<()>,
    ) -> Result<()> {
        let recursive = walker(user).reader.cell(at).recursive;
        if recursive {
            walker(user).reader.budget.descend()?;
        }
        stack::with_room(0, || walk(user))?;
        if recursive {
            walker(user).reader.budget.ascend();
        }
        Ok(())
    }

    /// Reads all of the value at `at`, which the caller will soon drop.
    pub fn value(&mut self, at: Place) -> Result<Value> {
        self.briefly(|reader| reader.value(at))
    }

    /// Reads the rest of a value that is not a list or map.
    pub fn rest(&mut self, at: Place, opened: Opened) -> Result<Value> {
        let item = match opened {
            Opened::Whole(value) => return Ok(value),
            Opened::Repeated(count) => Item::Repeated(count),
            Opened::Record(record) => Item::Record(record),
        };
        self.briefly(|reader| reader.opened_value(at, item))
    }

    /// Checks the next `count` values at `at`, and passes over them.
    ///
    /// It goes column by column, except where the depth of each value has to be counted.
    pub fn pass(&mut self, at: Place, count: u64) -> Result<()> {
        let cell = self.reader.cell(at);
        let (rounds, count) = if cell.recursive { (count, 1) } else { (count.min(1), count) };
        let passed = (0..rounds).try_for_each(|_| {
            Self::inside(self, |walker| walker, at, |walker| walker.pass_together(at, count))
        });
        passed.map_err(|error| error.at(cell.step()))
    }

    /// Checks that no column has values left.
    pub fn expect_end(&mut self) -> Result<()> {
        self.reader.expect_end()
    }

    fn pass_together(&mut self, at: Place, count: u64) -> Result<()> {
        let cell = self.reader.cell(at);
        let size = self.element_size(cell);
        let parts_each = match cell.role {
            Role::Absent => 0,
            Role::Scalar(scalar) => return self.pass_scalars(at, scalar, count),
            Role::Reference => return self.pass_scalars(at, Scalar::U64, count),
            Role::Text => self.sum(count, |reader| reader.text(at, |_| 0))?,
            Role::Option => self.sum(count, |reader| reader.flag(at).map(u64::from))?,
            Role::Serde | Role::List | Role::Map => {
                self.sum(count, |reader| reader.length(at, size).map(|length| length as u64))?
            }
            Role::Array(length) => {
                let elements = count.saturating_mul(length.into());
                self.reader.budget.allocate(elements, size).map(|()| elements)?
            }
            Role::Tuple | Role::Struct | Role::Variant => {
                // Shared types can hold vast numbers of empty fields, with no column to run out of.
                self.reader.budget.allocate(cell.part_count.into(), 1).map(|()| count)?
            }
            Role::Enum => return self.pass_variants(at, count),
        };
        cell.parts().try_for_each(|part| self.pass(part, parts_each))
    }

    fn pass_variants(&mut self, at: Place, count: u64) -> Result<()> {
        let cell = self.reader.cell(at);
        let next_slot = |reader: &mut Reader<'_>| Ok(reader.variant(at, cell.fields())?.0);
        if count == 1 {
            let slot = self.explaining(next_slot)?;
            return self.pass(cell.parts.sibling(slot.into()), 1);
        }
        let mut counts = vec![0; cell.part_count as usize];
        for _ in 0..count {
            counts[usize::from(self.explaining(next_slot)?)] += 1;
        }
        cell.parts().zip(counts).try_for_each(|(variant, count)| self.pass(variant, count))
    }

    fn pass_scalars(&mut self, at: Place, scalar: Scalar, count: u64) -> Result<()> {
        if count == 1 || matches!(scalar.family(), Family::Bool | Family::Char) {
            return (0..count).try_for_each(|_| self.open(at).map(drop));
        }
        let mut left = count.saturating_mul(scalar.size() as u64);
        while left > 0 {
            let block = left.min(BLOCK_BYTES as u64) as usize;
            left -= self.explaining(|reader| reader.numbers::<u8>(at, block))?.len() as u64;
        }
        Ok(())
    }

    #[inline]
    fn element_size(&self, container: &Cell) -> usize {
        container.parts().next().map_or(0, |element| least_size(self.reader.cell(element)))
    }

    fn sum(
        &mut self,
        count: u64,
        mut read: impl FnMut(&mut Reader<'a>) -> Result<u64, Refused>,
    ) -> Result<u64> {
        self.explaining(|reader| (0..count).map(|_| read(reader)).sum())
    }

    /// The limit holds for each value while it lives, and after that counts its parts as bytes.
    fn briefly(
        &mut self,
        read: impl FnOnce(&mut Reader<'a>) -> Result<Value, Refused>,
    ) -> Result<Value> {
        let before = self.reader.budget.bytes_left;
        let value = self.explaining(read)?;
        let spent = before - self.reader.budget.bytes_left;
        self.reader.budget.bytes_left = before - spent / size_of::<Value>() as u64;
        Ok(value)
    }

    #[inline]
    fn explaining<T>(
        &mut self,
        read: impl FnOnce(&mut Reader<'a>) -> Result<T, Refused>,
    ) -> Result<T> {
        read(&mut self.reader).map_err(|refused| self.reader.explain(refused))
    }
}

/// What the game's own reader counts for a value here, at the least.
fn least_size(cell: &Cell) -> usize {
    usize::from(cell.column.is_some() || cell.part_count > 0)
}
