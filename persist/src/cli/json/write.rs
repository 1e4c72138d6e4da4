//! From columns to JSON, with no more than one scalar in memory.

use super::{Output, SOME, fields, may_be_null, room_for_one};
use crate::codec::{Opened, Place, Plan, Role, Walker};
use crate::error::Step;
use crate::{Result, Value};

/// A value of up to this many scalars stays on one line.
const SCALARS_PER_LINE: u32 = 16;
/// In a preview, a longer string is cut.
const PREVIEW_CHARACTERS: usize = 2000;

/// Writes the values of one table.
pub(in crate::cli) struct ValuePrinter<'a, 'w, 'o> {
    pub walker: &'a mut Walker<'w>,
    pub json: &'a mut Output<'o>,
    /// The most scalars that each place can hold.
    weights: Vec<u32>,
    /// For a preview, the length at which the output should end.
    limit: Option<u64>,
}

impl<'a, 'w, 'o> ValuePrinter<'a, 'w, 'o> {
    pub fn new(walker: &'a mut Walker<'w>, json: &'a mut Output<'o>, limit: Option<u64>) -> Self {
        Self { weights: weights(walker.plan()), walker, json, limit }
    }

    #[inline]
    pub fn value(&mut self, at: Place) -> Result<()> {
        match self.walker.open(at)? {
            Opened::Whole(Value::Text(text)) if self.limit.is_some() => {
                let cut = text.char_indices().nth(PREVIEW_CHARACTERS);
                self.json.text(&cut.map_or(text.clone(), |(end, _)| format!("{}…", &text[..end])));
                Ok(())
            }
            Opened::Whole(value) => self.json.leaf(&value),
            Opened::Repeated(count) => self.inside(at, |printer| printer.repeated(at, count)),
            Opened::Record(record) => self.inside(at, |printer| printer.record(record)),
        }
    }

    /// Writes an array of `count` items, each made of the `parts` of a container.
    pub fn array(
        &mut self,
        count: u64,
        per_line: Option<usize>,
        parts: impl Iterator<Item = Place>,
        mut write: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let end = room_for_one(self.json, self.limit.filter(|_| per_line.is_some()));
        let mut items = self.json.open("[", per_line);
        for index in 0..count {
            self.json.next(&mut items)?;
            if index > 0 && self.json.length() > end {
                self.json.elision(count - index);
                parts.into_iter().try_for_each(|part| self.walker.pass(part, count - index))?;
                break;
            }
            write(self).map_err(|error| error.within(Step::Index(index as usize)))?;
        }
        self.json.close(items, "]");
        Ok(())
    }

    fn inside(&mut self, at: Place, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        Walker::inside(self, |printer| printer.walker, at, write)
    }

    fn repeated(&mut self, at: Place, count: usize) -> Result<()> {
        let plan = self.walker.plan();
        let (cell, element) = (&plan[at], plan[at].parts);
        let weight = self.weights[element.index()];
        let per_line = match cell.role {
            Role::Option if count == 0 => return self.json.leaf(&Value::Option(None)),
            Role::Option if may_be_null(plan, element) => {
                return self.tagged(SOME, |printer| printer.value(element));
            }
            Role::Option => return self.value(element),
            Role::Map => Some(1),
            _ if (count as u64) * u64::from(weight) <= SCALARS_PER_LINE.into() => None,
            _ if matches!(plan[element].role, Role::Scalar(_)) => Some(SCALARS_PER_LINE as usize),
            _ => Some(1),
        };
        self.array(count as u64, per_line, cell.parts(), |printer| match cell.role {
            Role::Map => printer.parts(at, None),
            _ => printer.value(element),
        })
    }

    fn record(&mut self, record: Place) -> Result<()> {
        let plan = self.walker.plan();
        let cell = &plan[record];
        let per_line = (self.weights[record.index()] > SCALARS_PER_LINE).then_some(1);
        match cell.role {
            Role::Variant if fields(plan, record).next().is_none() => {
                self.json.text(&cell.name);
                Ok(())
            }
            Role::Variant => self
                .tagged(&cell.name, |printer| printer.parts(record, per_line))
                .map_err(|error| error.at(cell.step())),
            _ => self.parts(record, per_line),
        }
    }

    /// Writes a struct or variant as an object, and a tuple or a map's entry as an array.
    fn parts(&mut self, record: Place, per_line: Option<usize>) -> Result<()> {
        let plan = self.walker.plan();
        let is_named = matches!(plan[record].role, Role::Struct | Role::Variant);
        let mut items = self.json.open(if is_named { "{" } else { "[" }, per_line);
        for field in fields(plan, record) {
            self.json.next(&mut items)?;
            if is_named {
                self.json.key(&plan[field].name);
            }
            self.value(field).map_err(|error| error.at(plan[field].step()))?;
        }
        self.json.close(items, if is_named { "}" } else { "]" });
        Ok(())
    }

    fn tagged(&mut self, tag: &str, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.json.raw("{");
        self.json.key(tag);
        write(self).map(|()| self.json.raw("}"))
    }
}

/// Parts come after their containers, except shared ones, which count as large.
fn weights(plan: &Plan) -> Vec<u32> {
    let mut weights = vec![u32::MAX; plan.cells.len()];
    for (index, cell) in plan.cells.iter().enumerate().rev() {
        let parts = cell.parts().map(|part| weights[part.index()]);
        let sum = parts.clone().fold(0, u32::saturating_add);
        weights[index] = match cell.role {
            Role::Absent => 0,
            Role::List | Role::Map | Role::Serde => u32::MAX,
            Role::Array(length) => sum.saturating_mul(length).max(1),
            Role::Enum => parts.max().unwrap_or(1),
            _ => sum.max(1),
        };
    }
    weights
}
