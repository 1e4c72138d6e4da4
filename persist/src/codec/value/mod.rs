//! Any saved value, read by its layout with none of the game's code.

mod difference;
mod display;
mod read;
mod serde_data;
mod write;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::mem::discriminant;
use std::sync::Arc;

pub use difference::Difference;
pub(crate) use read::{ValueRows, read_values};
pub(super) use write::{ValueWriter, bits};

use super::stack;

/// A saved value as data, with the names that the save gives it.
///
/// Floats compare bit for bit, so a value always equals itself. It prints much as Rust would write
/// it, on one line or, with `{:#}`, on several.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Value {
    /// A `bool`.
    Bool(bool),
    /// A `char`.
    Char(char),
    /// An unsigned integer of any width.
    Unsigned(u128),
    /// A signed integer of any width.
    Signed(i128),
    /// An `f32`.
    F32(f32),
    /// An `f64`.
    F64(f64),
    /// A string or path.
    Text(String),
    /// A list or array of `u8`.
    Bytes(Vec<u8>),
    /// A `serde` field, as MessagePack.
    Serde(Vec<u8>),
    /// An entity, by its stable id.
    Reference(u64),
    /// An `Option`.
    Option(Option<Box<Value>>),
    /// Any other list, array or set.
    List(Vec<Value>),
    /// The entries of a map, in saved order.
    Map(Vec<(Value, Value)>),
    /// A tuple.
    Tuple(Vec<Value>),
    /// A struct, under its name in files.
    Struct(NamedFields),
    /// An enum's value, under the name of its variant.
    Variant(NamedFields),
}

/// The fields of a struct or variant. Those of a tuple struct are named by their slots.
pub struct NamedFields {
    /// The name of the struct or variant.
    pub name: Arc<str>,
    /// The fields and their names, in slot order.
    pub fields: Vec<(Arc<str>, Value)>,
}

impl Value {
    /// The field of this name, if this is a struct or variant that has one.
    pub fn field(&self, name: &str) -> Option<&Value> {
        match self {
            Self::Struct(record) | Self::Variant(record) => record.field(name),
            _ => None,
        }
    }

    /// The value with its floats as bits, so that comparing and hashing can be derived.
    fn identity(&self) -> Identity<'_> {
        match self {
            Self::Bool(value) => Identity::Bits((*value).into()),
            Self::Char(value) => Identity::Bits((*value).into()),
            Self::Unsigned(value) => Identity::Bits(*value),
            Self::Signed(value) => Identity::Bits(value.cast_unsigned()),
            Self::F32(value) => Identity::Bits(value.to_bits().into()),
            Self::F64(value) => Identity::Bits(value.to_bits().into()),
            Self::Reference(id) => Identity::Bits((*id).into()),
            Self::Text(text) => Identity::Bytes(text.as_bytes()),
            Self::Bytes(bytes) | Self::Serde(bytes) => Identity::Bytes(bytes),
            Self::Option(value) => {
                Identity::Values(value.as_deref().map_or(&[], std::slice::from_ref))
            }
            Self::List(values) | Self::Tuple(values) => Identity::Values(values),
            Self::Map(entries) => Identity::Entries(entries),
            Self::Struct(record) | Self::Variant(record) => Identity::Fields(record),
        }
    }
}

#[derive(PartialEq, Hash)]
enum Identity<'a> {
    Bits(u128),
    Bytes(&'a [u8]),
    Values(&'a [Value]),
    Entries(&'a [(Value, Value)]),
    Fields(&'a NamedFields),
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        discriminant(self) == discriminant(other) && self.identity() == other.identity()
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.identity().hash(state);
    }
}

impl NamedFields {
    fn field(&self, name: &str) -> Option<&Value> {
        self.fields.iter().find(|field| &*field.0 == name).map(|field| &field.1)
    }
}

// Every level of a recursive value has named fields, so these keep all walks within the stack.

impl Clone for NamedFields {
    fn clone(&self) -> Self {
        stack::with_room(0, || Self { name: Arc::clone(&self.name), fields: self.fields.clone() })
    }
}

impl PartialEq for NamedFields {
    fn eq(&self, other: &Self) -> bool {
        stack::with_room(0, || self.name == other.name && self.fields == other.fields)
    }
}

impl Eq for NamedFields {}

impl Hash for NamedFields {
    fn hash<H: Hasher>(&self, state: &mut H) {
        stack::with_room(0, || (&self.name, &self.fields).hash(state));
    }
}

impl fmt::Debug for NamedFields {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        stack::with_room(0, || {
            f.debug_struct("NamedFields")
                .field("name", &self.name)
                .field("fields", &self.fields)
                .finish()
        })
    }
}

impl Drop for NamedFields {
    fn drop(&mut self) {
        stack::with_room(0, || self.fields.clear());
    }
}
