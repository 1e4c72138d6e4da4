//! The content of a `serde` field as a `Value`.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde::ser::{self, Serialize, Serializer};

use super::Value;
use crate::codec::serde_field;

impl Value {
    /// What a `serde` field's MessagePack holds, with structs as maps and nil as `None`.
    /// `None` unless [`to_serde_bytes`](Self::to_serde_bytes) gives the same bytes back.
    pub(crate) fn from_serde_bytes(bytes: &[u8]) -> Option<Self> {
        let Owned(value) = serde_field::decode(bytes).ok()?;
        (value.to_serde_bytes()? == bytes).then_some(value)
    }

    /// `None` for a value that MessagePack has no form for.
    pub(crate) fn to_serde_bytes(&self) -> Option<Vec<u8>> {
        rmp_serde::to_vec(&Borrowed(self)).ok()
    }
}

struct Borrowed<'a>(&'a Value);

impl Serialize for Borrowed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Value::Option(None) => serializer.serialize_none(),
            Value::Bool(value) => serializer.serialize_bool(*value),
            Value::Unsigned(value) => {
                serializer.serialize_u64((*value).try_into().map_err(ser::Error::custom)?)
            }
            Value::Signed(value) => {
                serializer.serialize_i64((*value).try_into().map_err(ser::Error::custom)?)
            }
            Value::F32(value) => serializer.serialize_f32(*value),
            Value::F64(value) => serializer.serialize_f64(*value),
            Value::Text(text) => serializer.serialize_str(text),
            Value::Bytes(bytes) => serializer.serialize_bytes(bytes),
            Value::List(values) => serializer.collect_seq(values.iter().map(Borrowed)),
            Value::Map(entries) => serializer
                .collect_map(entries.iter().map(|(key, value)| (Borrowed(key), Borrowed(value)))),
            _ => Err(ser::Error::custom("not MessagePack data")),
        }
    }
}

struct Owned(Value);

impl<'de> Deserialize<'de> for Owned {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue).map(Owned)
    }
}

struct AnyValue;

macro_rules! visits {
    ($($method:ident($type:ty) => $variant:ident,)*) => {$(
        fn $method<E: de::Error>(self, value: $type) -> Result<Value, E> {
            Ok(Value::$variant(value.into()))
        }
    )*};
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("MessagePack data")
    }

    visits! {
        visit_bool(bool) => Bool,
        visit_u64(u64) => Unsigned,
        visit_i64(i64) => Signed,
        visit_f32(f32) => F32,
        visit_f64(f64) => F64,
        visit_str(&str) => Text,
        visit_bytes(&[u8]) => Bytes,
    }

    fn visit_unit<E: de::Error>(self) -> Result<Value, E> {
        Ok(Value::Option(None))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<Value, A::Error> {
        let elements = std::iter::from_fn(|| elements.next_element().transpose());
        elements
            .map(|element| element.map(|Owned(value)| value))
            .collect::<Result<_, _>>()
            .map(Value::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let entries = std::iter::from_fn(|| entries.next_entry().transpose());
        entries
            .map(|entry| entry.map(|(Owned(key), Owned(value))| (key, value)))
            .collect::<Result<_, _>>()
            .map(Value::Map)
    }
}
