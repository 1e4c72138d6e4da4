//! Looks through a serde value for what would come back wrong with no error.

use std::any::type_name;
use std::fmt::Display;

use serde::ser::{self, Serialize};

use super::MAX_DEPTH;

/// The entity types of the built-in adapters, as `(crate, type)`. serde sees them as plain `u64`.
const ENTITY_TYPES: [(&str, &str); 2] = [("hecs::", "::Entity"), ("bevy_ecs::", "::Entity")];

pub(super) fn audit<T: Serialize>(value: &T) -> Result<(), String> {
    Auditor { depth: 0, in_some: false, type_name: "" }.part(value).map_err(|Finding(text)| text)
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Finding(String);

impl ser::Error for Finding {
    fn custom<T: Display>(message: T) -> Self {
        Self(message.to_string())
    }
}

type Verdict = Result<(), Finding>;

#[derive(Clone, Copy)]
struct Auditor {
    depth: usize,
    /// The value stands directly in a `Some`, which MessagePack does not mark.
    in_some: bool,
    /// The Rust type of the value, perhaps with pointers around it.
    type_name: &'static str,
}

impl Auditor {
    fn part<T: Serialize + ?Sized>(self, value: &T) -> Verdict {
        if self.depth >= MAX_DEPTH {
            return Err(Finding(format!(
                "a `serde` field is nested more than {MAX_DEPTH} levels deep"
            )));
        }
        value.serialize(Self { depth: self.depth + 1, type_name: type_name::<T>(), ..self })
    }

    fn contained(self) -> Self {
        Self { in_some: false, ..self }
    }

    fn nothing(self) -> Verdict {
        if self.in_some {
            return Err(Finding(
                "a `serde` field holds `Some(None)` or `Some(())`, which would load as `None`"
                    .into(),
            ));
        }
        Ok(())
    }
}

macro_rules! harmless {
    ($($method:ident($($argument:ty),*);)*) => {$(
        fn $method(self, $(_: $argument),*) -> Verdict {
            Ok(())
        }
    )*};
}

macro_rules! opens {
    ($($method:ident($($argument:ty),*);)*) => {$(
        fn $method(self, $(_: $argument),*) -> Result<Self, Finding> {
            Ok(self.contained())
        }
    )*};
}

type Name = &'static str;

impl ser::Serializer for Auditor {
    type Ok = ();
    type Error = Finding;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    harmless! {
        serialize_bool(bool); serialize_char(char); serialize_f32(f32); serialize_f64(f64);
        serialize_i8(i8); serialize_i16(i16); serialize_i32(i32); serialize_i64(i64); serialize_i128(i128);
        serialize_u8(u8); serialize_u16(u16); serialize_u32(u32); serialize_u128(u128);
        serialize_str(&str); serialize_bytes(&[u8]);
        serialize_unit_struct(Name); serialize_unit_variant(Name, u32, Name);
    }

    opens! {
        serialize_seq(Option<usize>); serialize_map(Option<usize>); serialize_tuple(usize);
        serialize_struct(Name, usize); serialize_struct_variant(Name, u32, Name, usize);
        serialize_tuple_struct(Name, usize); serialize_tuple_variant(Name, u32, Name, usize);
    }

    fn serialize_u64(self, _: u64) -> Verdict {
        let innermost =
            self.type_name.rsplit(['<', '&', ' ']).next().unwrap_or_default().trim_end_matches('>');
        if ENTITY_TYPES
            .iter()
            .any(|(origin, name)| innermost.starts_with(origin) && innermost.ends_with(name))
        {
            return Err(Finding(format!(
                "a `serde` field holds a `{innermost}`, which would point at another entity after loading: \
                 derive `Persist` on the type that holds it, or hold a `StableId`"
            )));
        }
        Ok(())
    }

    fn serialize_none(self) -> Verdict {
        self.nothing()
    }

    fn serialize_unit(self) -> Verdict {
        self.nothing()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Verdict {
        Self { in_some: true, ..self }.part(value)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, value: &T) -> Verdict {
        self.part(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: Name,
        _: u32,
        _: Name,
        value: &T,
    ) -> Verdict {
        self.contained().part(value)
    }
}

macro_rules! compounds {
    ($($trait:ident { $($method:ident($($name:ty)?)),* })*) => {$(
        impl ser::$trait for Auditor {
            type Ok = ();
            type Error = Finding;

            $(fn $method<T: Serialize + ?Sized>(&mut self, $(_: $name,)? value: &T) -> Verdict {
                self.part(value)
            })*

            fn end(self) -> Verdict {
                Ok(())
            }
        }
    )*};
}

compounds! {
    SerializeSeq { serialize_element() }
    SerializeTuple { serialize_element() }
    SerializeTupleStruct { serialize_field() }
    SerializeTupleVariant { serialize_field() }
    SerializeMap { serialize_key(), serialize_value() }
    SerializeStruct { serialize_field(Name) }
    SerializeStructVariant { serialize_field(Name) }
}
