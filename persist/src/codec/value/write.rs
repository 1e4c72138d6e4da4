//! From `Value`s to columns, refusing whatever does not fit the layout.

use std::collections::HashSet;

use super::{NamedFields, Value};
use crate::codec::plan::{Plan, Role};
use crate::codec::{Place, Scalar, Writer};
use crate::error::Step;
use crate::layout::{Family, Layout, Node};
use crate::{Error, ErrorKind, Result};

/// Writes values by the plan of a layout taken by itself.
pub(in crate::codec) struct ValueWriter<'a> {
    pub layout: &'a Layout,
    pub plan: &'a Plan,
}

impl ValueWriter<'_> {
    pub fn write(&self, value: &Value, writer: &mut Writer<'_>, at: Place) -> Result<()> {
        writer.inside(at, |writer| self.content(value, writer, at))?;
        writer.end_row()
    }

    fn content(&self, value: &Value, writer: &mut Writer<'_>, at: Place) -> Result<()> {
        let cell = &self.plan[at];
        let misfit = || {
            invalid(format!("expected {}, found {}", self.layout.spell(cell.node), summary(value)))
        };
        let holds_bytes = self.plan.holds_bytes(at);
        match (cell.role, value) {
            (Role::Scalar(scalar), _) => writer
                .put(at, &bits(scalar, value).ok_or_else(misfit)?.to_le_bytes()[..scalar.size()]),
            (Role::Text, Value::Text(text)) => writer.text(at, text),
            (Role::Reference, Value::Reference(id)) => writer.put(at, &id.to_le_bytes()),
            (Role::Option, Value::Option(value)) => {
                writer.put(at, &[value.is_some().into()]);
                return value.iter().try_for_each(|value| self.write(value, writer, cell.parts));
            }
            (Role::Serde, Value::Serde(bytes))
            | (Role::List | Role::Array(_), Value::Bytes(bytes))
                if holds_bytes =>
            {
                self.start(writer, at, bytes.iter())?;
                writer.put(cell.parts, bytes);
            }
            (Role::List | Role::Array(_), Value::List(values)) => {
                self.start(writer, at, values.iter())?;
                for (index, value) in values.iter().enumerate() {
                    self.write(value, writer, cell.parts)
                        .map_err(|error| error.within(Step::Index(index)))?;
                }
            }
            (Role::Map, Value::Map(entries)) => {
                self.start(writer, at, entries.iter().map(|(key, _)| key))?;
                for (index, (key, value)) in entries.iter().enumerate() {
                    let written = self.members([key, value].into_iter().zip(cell.parts()), writer);
                    written.map_err(|error| error.within(Step::Index(index)))?;
                }
            }
            (Role::Tuple, Value::Tuple(values)) if values.len() == cell.part_count as usize => {
                self.members(values.iter().zip(cell.parts()), writer)?;
            }
            (Role::Struct, Value::Struct(record)) => self.record(record, writer, at)?,
            (Role::Enum, Value::Variant(record)) => {
                let is_named = |&(_, at): &(u16, Place)| {
                    self.plan[at].role == Role::Variant && self.plan[at].name == record.name
                };
                let (slot, variant) =
                    (0..=u16::MAX).zip(cell.parts()).find(is_named).ok_or_else(misfit)?;
                writer.put(at, &slot.to_le_bytes());
                self.record(record, writer, variant)
                    .map_err(|error| error.at(self.plan[variant].step()))?;
            }
            _ => return Err(misfit()),
        }
        Ok(())
    }

    /// Checks the number of a container's elements, and that the keys of a set or map differ.
    fn start<K: Eq + std::hash::Hash>(
        &self,
        writer: &mut Writer<'_>,
        at: Place,
        keys: impl ExactSizeIterator<Item = K>,
    ) -> Result<()> {
        let count = keys.len();
        match self.layout.node(self.plan[at].node) {
            Node::Array(_, length) if *length as usize == count => return Ok(()),
            Node::Array(_, length) => {
                return Err(invalid(format!("expected {length} elements, found {count}")));
            }
            Node::Set(_) | Node::Map(..) => {
                let distinct = keys.collect::<HashSet<_>>().len();
                if distinct < count {
                    return Err(invalid("two keys are equal".into()));
                }
            }
            _ => {}
        }
        writer.length(at, count, 1);
        writer.end_row()
    }

    fn record(&self, record: &NamedFields, writer: &mut Writer<'_>, at: Place) -> Result<()> {
        let places: Vec<Place> =
            self.plan[at].parts().filter(|&part| self.plan[part].role != Role::Absent).collect();
        let values = places.iter().enumerate().map(|(position, &part)| {
            let name = &self.plan[part].name;
            let in_order =
                record.fields.get(position).filter(|field| field.0 == *name).map(|field| &field.1);
            in_order
                .or_else(|| record.field(name))
                .ok_or_else(|| invalid(format!("the field `{name}` is missing")))
        });
        let values = values.collect::<Result<Vec<_>>>()?;
        if record.fields.len() > places.len() {
            let unknown = record
                .fields
                .iter()
                .find(|(name, _)| places.iter().all(|&part| self.plan[part].name != *name));
            let problem = unknown.map_or("a field is given twice".into(), |(name, _)| {
                format!("there is no field `{name}`")
            });
            return Err(invalid(problem));
        }
        self.members(values.into_iter().zip(places), writer)
    }

    fn members<'v>(
        &self,
        mut members: impl Iterator<Item = (&'v Value, Place)>,
        writer: &mut Writer<'_>,
    ) -> Result<()> {
        members.try_for_each(|(value, at)| {
            self.write(value, writer, at).map_err(|error| error.at(self.plan[at].step()))
        })
    }
}

/// The bits of `value` as a `scalar`, if it is one and in range.
pub(in crate::codec) fn bits(scalar: Scalar, value: &Value) -> Option<u128> {
    let unused_bits = 128 - 8 * scalar.size();
    let unsigned = |value: u128| (value <= u128::MAX >> unused_bits).then_some(value);
    let signed = |value: i128| {
        ((value << unused_bits) >> unused_bits == value).then_some(value.cast_unsigned())
    };
    match (scalar.family(), value) {
        (Family::Bool, Value::Bool(value)) => Some((*value).into()),
        (Family::Char, Value::Char(value)) => Some((*value).into()),
        (Family::Unsigned, Value::Unsigned(value)) => unsigned(*value),
        (Family::Unsigned, Value::Signed(value)) => unsigned((*value).try_into().ok()?),
        (Family::Signed, Value::Signed(value)) => signed(*value),
        (Family::Signed, Value::Unsigned(value)) => signed((*value).try_into().ok()?),
        (_, Value::F32(value)) if scalar == Scalar::F32 => Some(value.to_bits().into()),
        (_, Value::F64(value)) if scalar == Scalar::F64 => Some(value.to_bits().into()),
        _ => None,
    }
}

fn summary(value: &Value) -> String {
    match value {
        Value::Bytes(_) | Value::List(_) => "a list".into(),
        Value::Map(_) => "a map".into(),
        Value::Tuple(values) => format!("a tuple of {}", values.len()),
        Value::Option(_) => "an option".into(),
        Value::Serde(_) => "a serde field".into(),
        Value::Text(_) => "a string".into(),
        Value::Struct(record) | Value::Variant(record) => format!("`{}`", record.name),
        _ => value.to_string(),
    }
}

fn invalid(cause: String) -> Error {
    Error::new(ErrorKind::Invalid, cause)
}
