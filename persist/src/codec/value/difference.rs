//! What changed between two values.

use std::collections::HashMap;
use std::fmt;
use std::hash::Hash;

use super::{NamedFields, Value};
use crate::codec::stack;
use crate::error::{Step, ValuePath};

/// One part of a value that was changed, added or removed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference {
    /// Where it is.
    pub path: ValuePath,
    /// What was there, unless it was added.
    pub old: Option<Value>,
    /// What is there now, unless it was removed.
    pub new: Option<Value>,
}

impl Value {
    /// The smallest parts in which `new` differs from this value.
    ///
    /// Fields are matched by name, map entries by key and list elements by position, so the two may
    /// be of different versions of a type.
    pub fn differences(&self, new: &Value) -> Vec<Difference> {
        let mut search = Search { path: Vec::new(), found: Vec::new() };
        search.compare(self, new);
        search.found
    }
}

struct Search {
    path: Vec<Step>,
    found: Vec<Difference>,
}

impl Search {
    fn compare(&mut self, old: &Value, new: &Value) {
        match (old, new) {
            (Value::Option(Some(old)), Value::Option(Some(new))) => self.compare(old, new),
            (Value::List(old), Value::List(new)) => self.by_position(old, new, Step::Index),
            (Value::Tuple(old), Value::Tuple(new)) => {
                self.by_position(old, new, |index| Step::Field(index.to_string()))
            }
            (Value::Map(old), Value::Map(new)) => {
                self.by_key(old, new, |key| Step::Key(key.to_string()))
            }
            (Value::Struct(old), Value::Struct(new)) => self.fields(old, new),
            (Value::Variant(old), Value::Variant(new)) if old.name == new.name => {
                self.path.push(Step::Variant(new.name.to_string()));
                self.fields(old, new);
                self.path.pop();
            }
            _ if old == new => {}
            (Value::F32(old), Value::F64(new)) if f64::from(*old).to_bits() == new.to_bits() => {}
            _ => match (opened(old), opened(new)) {
                (None, None) => self.report(Some(old), Some(new)),
                (old_content, new_content) => {
                    self.compare(
                        old_content.as_ref().unwrap_or(old),
                        new_content.as_ref().unwrap_or(new),
                    );
                }
            },
        }
    }

    fn fields(&mut self, old: &NamedFields, new: &NamedFields) {
        stack::with_room(0, || {
            self.by_key(&old.fields, &new.fields, |name| Step::Field(name.to_string()))
        });
    }

    fn by_position(&mut self, old: &[Value], new: &[Value], step: fn(usize) -> Step) {
        (0..old.len().max(new.len()))
            .for_each(|index| self.part(step(index), old.get(index), new.get(index)));
    }

    fn by_key<K: Eq + Hash>(
        &mut self,
        old: &[(K, Value)],
        new: &[(K, Value)],
        step: fn(&K) -> Step,
    ) {
        let mut unmatched: HashMap<&K, &Value> =
            new.iter().map(|(key, value)| (key, value)).collect();
        old.iter()
            .for_each(|(key, value)| self.part(step(key), Some(value), unmatched.remove(key)));
        let added = new.iter().filter(|(key, _)| unmatched.contains_key(key));
        added.for_each(|(key, value)| self.part(step(key), None, Some(value)));
    }

    fn part(&mut self, step: Step, old: Option<&Value>, new: Option<&Value>) {
        self.path.push(step);
        match (old, new) {
            (Some(old), Some(new)) => self.compare(old, new),
            _ => self.report(old, new),
        }
        self.path.pop();
    }

    fn report(&mut self, old: Option<&Value>, new: Option<&Value>) {
        self.found.push(Difference {
            path: self.path.iter().cloned().collect(),
            old: old.cloned(),
            new: new.cloned(),
        });
    }
}

/// The parts of a value that is kept as bytes.
fn opened(value: &Value) -> Option<Value> {
    match value {
        Value::Bytes(bytes) => {
            Some(Value::List(bytes.iter().map(|&byte| Value::Unsigned(byte.into())).collect()))
        }
        Value::Serde(bytes) => Value::from_serde_bytes(bytes),
        _ => None,
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        match (&self.old, &self.new) {
            (Some(old), Some(new)) => write!(f, "{old} -> {new}"),
            (Some(old), None) => write!(f, "removed, was {old}"),
            (None, Some(new)) => write!(f, "added, is {new}"),
            (None, None) => Ok(()),
        }
    }
}
