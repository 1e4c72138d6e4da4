//! Writing a value piece by piece, as a parser comes upon the pieces.

use std::collections::HashSet;

use super::{Validation, Writer};
use crate::codec::plan::{Plan, Role};
use crate::codec::value::bits;
use crate::codec::{Options, Place, Value, body, stack};
use crate::layout::Layout;
use crate::{Error, ErrorKind, Result};

/// Takes the rows of one body. Each starts at [`Place::ROOT`], and fields come in slot order.
///
/// A list's length is known only after its elements. That suits columns, unless the list may
/// contain itself, when inner lists share its column. Its words are then held back until it ends.
pub(crate) struct Filler<'a> {
    pub layout: &'a Layout,
    pub plan: &'a Plan,
    writer: Writer<'a>,
    held: Vec<(Place, Word)>,
    holders: usize,
    /// Whether each place may lie inside itself, once that has been asked.
    cyclic: Vec<Option<bool>>,
}

#[derive(Hash)]
enum Word {
    Number { bytes: [u8; 16], size: u8 },
    Length(usize),
    Text(String),
    Bytes(Vec<u8>),
}

impl Filler<'_> {
    /// Returns the body of the rows that `fill` writes and counts.
    pub fn body(
        layout: &Layout,
        options: Options,
        fill: impl FnOnce(&mut Filler<'_>) -> Result<u64>,
    ) -> Result<Vec<u8>> {
        let (plan, mut body) = (Plan::stored(layout)?, Vec::new());
        body::compress(&plan.columns, options, &mut body, |sink| {
            let writer = Writer::new(&plan, sink, options, None, Validation::Off);
            let (held, cyclic) = (Vec::new(), vec![None; plan.cells.len()]);
            let mut filler = Filler { layout, plan: &plan, writer, held, holders: 0, cyclic };
            let rows = fill(&mut filler)?;
            filler.writer.finish().map(|_| rows)
        })?;
        Ok(body)
    }

    /// Writes a scalar, a string, a reference or a serde field, if it fits its place.
    #[inline]
    pub fn whole(&mut self, at: Place, value: Value) -> Result<()> {
        let cell = &self.plan[at];
        match (cell.role, value) {
            (Role::Text, Value::Text(text)) => self.put(at, Word::Text(text)),
            (Role::Reference, Value::Reference(id)) => self.number(at, id.into(), 8),
            (Role::Serde, Value::Serde(bytes)) => {
                self.put(at, Word::Length(bytes.len()))?;
                self.put(cell.parts, Word::Bytes(bytes))
            }
            (Role::Scalar(scalar), value) if let Some(bits) = bits(scalar, &value) => {
                self.number(at, bits, scalar.size())
            }
            (_, value) => Err(self.misfit(at, value)),
        }
    }

    /// Says whether an option holds a value.
    pub fn option(&mut self, at: Place, is_some: bool) -> Result<()> {
        self.number(at, is_some.into(), 1)
    }

    /// Says which variant an enum is.
    pub fn variant(&mut self, at: Place, variant: Place) -> Result<()> {
        self.number(at, (variant.index() - self.plan[at].parts.index()) as u128, 2)
    }

    /// Writes a list, array or map. `fill` writes its elements and counts them.
    pub fn repeated(
        &mut self,
        at: Place,
        fill: impl FnOnce(&mut Self) -> Result<usize>,
    ) -> Result<()> {
        if let Role::Array(length) = self.plan[at].role {
            let count = fill(self)?;
            let cause = || format!("expected {length} elements, found {count}");
            let fits = count == length as usize;
            return fits.then_some(()).ok_or_else(|| Error::new(ErrorKind::Invalid, cause()));
        }
        if self.holders == 0 && !self.is_cyclic(at) {
            let count = fill(self)?;
            return self.put(at, Word::Length(count));
        }
        self.holding(|filler| {
            let position = filler.held.len();
            filler.held.push((at, Word::Length(0)));
            filler.held[position].1 = Word::Length(fill(filler)?);
            Ok(())
        })
    }

    /// Runs `fill` for what the value at `at` contains, within the limit on nesting.
    #[inline]
    pub fn inside(&mut self, at: Place, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let recursive = self.plan[at].recursive;
        if recursive {
            self.writer.budget.descend()?;
        }
        stack::with_room(0, || fill(self))?;
        if recursive {
            self.writer.budget.ascend();
        }
        Ok(())
    }

    /// Runs `fill`, and returns a hash of what it wrote, by which equal keys are found.
    #[cfg(feature = "cli")]
    pub fn key(&mut self, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<u128> {
        self.holding(|filler| {
            let (start, mut hasher) = (filler.held.len(), xxhash_rust::xxh3::Xxh3Default::new());
            fill(filler)?;
            std::hash::Hash::hash(&filler.held[start..], &mut hasher);
            Ok(hasher.digest128())
        })
    }

    /// Refuses what was found at `at`.
    #[cold]
    pub fn misfit(&self, at: Place, found: impl std::fmt::Display) -> Error {
        let expected = self.layout.spell(self.plan[at].node);
        Error::new(ErrorKind::Invalid, format!("expected {expected}, found {found}"))
    }

    fn is_cyclic(&mut self, at: Place) -> bool {
        let plan = self.plan;
        *self.cyclic[at.index()].get_or_insert_with(|| {
            let (mut seen, mut unvisited) = (HashSet::new(), vec![at]);
            while let Some(outer) = unvisited.pop() {
                let parts = plan[outer].parts();
                let may_lead_back =
                    |part: &Place| plan[*part].entangled || plan[*part].role == Role::Variant;
                unvisited.extend(parts.filter(may_lead_back).filter(|part| seen.insert(*part)));
            }
            seen.contains(&at)
        })
    }

    fn holding<T>(&mut self, fill: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.holders += 1;
        let filled = fill(self)?;
        self.holders -= 1;
        if self.holders == 0 {
            self.held.drain(..).try_for_each(|(at, word)| word.write(&mut self.writer, at))?;
        }
        Ok(filled)
    }

    #[inline]
    fn number(&mut self, at: Place, bits: u128, size: usize) -> Result<()> {
        self.put(at, Word::Number { bytes: bits.to_le_bytes(), size: size as u8 })
    }

    #[inline]
    fn put(&mut self, at: Place, word: Word) -> Result<()> {
        if self.holders == 0 {
            return word.write(&mut self.writer, at);
        }
        self.held.push((at, word));
        Ok(())
    }
}

impl Word {
    #[inline]
    fn write(self, writer: &mut Writer<'_>, at: Place) -> Result<()> {
        match self {
            Self::Number { bytes, size } => writer.put(at, &bytes[..size.into()]),
            Self::Length(length) => _ = writer.length(at, length, 1),
            Self::Text(text) => writer.text(at, &text),
            Self::Bytes(bytes) => writer.put(at, &bytes),
        }
        writer.end_row()
    }
}
