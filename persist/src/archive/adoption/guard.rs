//! Stands between bincode and whatever it is reading, to bound the time, memory and stack.

use std::cell::Cell;
use std::fmt;

use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, VariantAccess, Visitor,
};

use crate::Options;
use crate::codec::stack;

/// Every other element takes a byte of the file, so only those like `()` can outnumber its bytes.
const EMPTY_ELEMENTS: usize = 1 << 20;
/// One level of a recursive type is several of serde's: a variant, a list, an option.
const NESTING_PER_LEVEL: u32 = 8;

pub(super) struct Guard {
    elements_left: Cell<usize>,
    bytes_left: Cell<u64>,
    nesting_left: Cell<u32>,
}

/// A seed, a deserializer, a visitor or an accessor, which guards whatever it hands on.
pub(super) struct Guarded<'g, T> {
    inner: T,
    guard: &'g Guard,
    /// Whether the file says how many elements there are, so that they go on the heap.
    is_collection: bool,
}

impl Guard {
    pub fn new(file_size: usize, options: Options) -> Self {
        Self {
            elements_left: file_size.saturating_add(EMPTY_ELEMENTS).into(),
            bytes_left: options.size_limit.into(),
            nesting_left: options
                .depth_limit
                .saturating_add(1)
                .saturating_mul(NESTING_PER_LEVEL)
                .into(),
        }
    }

    pub fn over<T>(&self, inner: T) -> Guarded<'_, T> {
        Guarded { inner, guard: self, is_collection: false }
    }

    fn over_collection<T>(&self, inner: T) -> Guarded<'_, T> {
        Guarded { inner, guard: self, is_collection: true }
    }
}

impl<'g, T> Guarded<'g, T> {
    /// Counts the elements that `access` announces, and guards it.
    fn announced<A, E: Error>(&self, access: A, count: Option<usize>) -> Result<Guarded<'g, A>, E> {
        if self.is_collection {
            let count = count.unwrap_or(0);
            let too_many = || E::custom(format!("it is too short for a list of {count} elements"));
            let left = &self.guard.elements_left;
            left.set(left.get().checked_sub(count).ok_or_else(too_many)?);
        }
        Ok(Guarded { inner: access, guard: self.guard, is_collection: self.is_collection })
    }

    fn element<'de, S: DeserializeSeed<'de>, E: Error>(
        &self,
        seed: S,
    ) -> Result<Guarded<'g, S>, E> {
        if self.is_collection {
            let too_large = || E::custom("its value is larger than the size limit");
            let left = &self.guard.bytes_left;
            left.set(left.get().checked_sub(size_of::<S::Value>() as u64).ok_or_else(too_large)?);
        }
        Ok(self.guard.over(seed))
    }

    fn deeper<R, E: Error>(self, read: impl FnOnce(T) -> Result<R, E>) -> Result<R, E> {
        let (left, before) = (&self.guard.nesting_left, self.guard.nesting_left.get());
        left.set(before.checked_sub(1).ok_or_else(|| E::custom("its value is nested too deeply"))?);
        let value = stack::with_room(size_of::<R>(), || read(self.inner));
        left.set(before);
        value
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Guarded<'_, S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        self.inner.deserialize(self.guard.over(deserializer))
    }
}

macro_rules! leaves {
    ($($method:ident $(as $other:ident)?),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
            leaves!(@call self.inner, visitor, $($other)? $method)
        }
    )*};
    (@call $inner:expr, $visitor:ident, $method:ident $($_replaced:ident)?) => {
        $inner.$method($visitor)
    };
}

macro_rules! containers {
    ($($method:ident($($argument:ident: $type:ty),*) $over:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, $($argument: $type,)* visitor: V) -> Result<V::Value, Self::Error> {
            let visitor = self.guard.$over(visitor);
            self.deeper(|inner| inner.$method($($argument,)* visitor))
        }
    )*};
}

impl<'de, D: Deserializer<'de>> Deserializer<'de> for Guarded<'_, D> {
    type Error = D::Error;

    leaves!(deserialize_any, deserialize_ignored_any, deserialize_identifier, deserialize_unit);
    leaves!(deserialize_bool, deserialize_char, deserialize_f32, deserialize_f64);
    leaves!(deserialize_u8, deserialize_u16, deserialize_u32, deserialize_u64, deserialize_u128);
    leaves!(deserialize_i8, deserialize_i16, deserialize_i32, deserialize_i64, deserialize_i128);
    // The owning forms allocate the stated length before they look for that many bytes.
    leaves!(deserialize_str, deserialize_string as deserialize_str);
    leaves!(deserialize_bytes, deserialize_byte_buf as deserialize_bytes);

    containers!(
        deserialize_seq() over_collection,
        deserialize_map() over_collection,
        deserialize_option() over,
        deserialize_tuple(length: usize) over,
        deserialize_unit_struct(name: &'static str) over,
        deserialize_newtype_struct(name: &'static str) over,
        deserialize_tuple_struct(name: &'static str, length: usize) over,
        deserialize_struct(name: &'static str, fields: &'static [&'static str]) over,
        deserialize_enum(name: &'static str, variants: &'static [&'static str]) over
    );

    fn is_human_readable(&self) -> bool {
        self.inner.is_human_readable()
    }
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Guarded<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.expecting(f)
    }

    fn visit_unit<E: Error>(self) -> Result<V::Value, E> {
        self.inner.visit_unit()
    }

    fn visit_none<E: Error>(self) -> Result<V::Value, E> {
        self.inner.visit_none()
    }

    fn visit_some<D: Deserializer<'de>>(self, content: D) -> Result<V::Value, D::Error> {
        self.inner.visit_some(self.guard.over(content))
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, content: D) -> Result<V::Value, D::Error> {
        self.inner.visit_newtype_struct(self.guard.over(content))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, elements: A) -> Result<V::Value, A::Error> {
        let count = elements.size_hint();
        let elements = self.announced(elements, count)?;
        self.inner.visit_seq(elements)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<V::Value, A::Error> {
        let count = entries.size_hint();
        let entries = self.announced(entries, count)?;
        self.inner.visit_map(entries)
    }

    fn visit_enum<A: EnumAccess<'de>>(self, variant: A) -> Result<V::Value, A::Error> {
        self.inner.visit_enum(self.guard.over(variant))
    }
}

impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Guarded<'_, A> {
    type Error = A::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        let seed = self.element(seed)?;
        self.inner.next_element_seed(seed)
    }

    fn size_hint(&self) -> Option<usize> {
        self.inner.size_hint()
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Guarded<'_, A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        let seed = self.element(seed)?;
        self.inner.next_key_seed(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        let seed = self.element(seed)?;
        self.inner.next_value_seed(seed)
    }

    fn size_hint(&self) -> Option<usize> {
        self.inner.size_hint()
    }
}

impl<'de, 'g, A: EnumAccess<'de>> EnumAccess<'de> for Guarded<'g, A> {
    type Error = A::Error;
    type Variant = Guarded<'g, A::Variant>;

    fn variant_seed<S: DeserializeSeed<'de>>(
        self,
        seed: S,
    ) -> Result<(S::Value, Self::Variant), A::Error> {
        self.inner.variant_seed(seed).map(|(tag, content)| (tag, self.guard.over(content)))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Guarded<'_, A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.inner.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        self.inner.newtype_variant_seed(self.guard.over(seed))
    }

    containers!(
        tuple_variant(length: usize) over,
        struct_variant(fields: &'static [&'static str]) over
    );
}
