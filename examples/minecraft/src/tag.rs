//! Minecraft's own dynamic values, and the way from them to typed ones.

use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail};
use fastnbt::Value;
use persist::Persist;

/// Named tags.
pub type Compound = BTreeMap<String, Tag>;

/// A value of Minecraft's NBT format.
#[derive(Clone, Debug, PartialEq, Persist)]
pub enum Tag {
    /// Also a flag.
    Byte(i8),
    /// Two bytes.
    Short(i16),
    /// Four bytes.
    Int(i32),
    /// Eight bytes.
    Long(i64),
    /// Four bytes.
    Float(f32),
    /// Eight bytes.
    Double(f64),
    /// Text.
    String(String),
    /// Bytes with no tag each.
    ByteArray(Vec<i8>),
    /// Ints with no tag each.
    IntArray(Vec<i32>),
    /// Longs with no tag each.
    LongArray(Vec<i64>),
    /// Tags of one kind.
    List(Vec<Tag>),
    /// Tags by name.
    Compound(Compound),
}

impl From<Value> for Tag {
    fn from(value: Value) -> Self {
        match value {
            Value::Byte(number) => Self::Byte(number),
            Value::Short(number) => Self::Short(number),
            Value::Int(number) => Self::Int(number),
            Value::Long(number) => Self::Long(number),
            Value::Float(number) => Self::Float(number),
            Value::Double(number) => Self::Double(number),
            Value::String(text) => Self::String(text),
            Value::ByteArray(array) => Self::ByteArray(array.into_inner()),
            Value::IntArray(array) => Self::IntArray(array.into_inner()),
            Value::LongArray(array) => Self::LongArray(array.into_inner()),
            Value::List(list) => Self::List(list.into_iter().map(Self::from).collect()),
            Value::Compound(fields) => {
                Self::Compound(fields.into_iter().map(|(name, tag)| (name, tag.into())).collect())
            }
        }
    }
}

pub(crate) trait FromTag: Sized {
    fn from_tag(tag: Tag) -> Result<Self>;
}

/// A compound whose known fields are taken out one by one.
pub(crate) struct Fields(Compound);

impl Fields {
    pub fn of(tag: Tag) -> Result<Self> {
        match tag {
            Tag::Compound(fields) => Ok(Self(fields)),
            _ => bail!("expected a compound"),
        }
    }

    pub fn optional<T: FromTag>(&mut self, name: &str) -> Result<Option<T>> {
        self.0.remove(name).map(T::from_tag).transpose().with_context(|| format!("in `{name}`"))
    }

    pub fn required<T: FromTag>(&mut self, name: &str) -> Result<T> {
        let missing = || anyhow!("`{name}` is missing; is the world older than Minecraft 1.18?");
        self.optional(name)?.ok_or_else(missing)
    }

    pub fn rest(self) -> Compound {
        self.0
    }
}

macro_rules! from_variants {
    ($($variant:ident: $type:ty),*) => {$(
        impl FromTag for $type {
            fn from_tag(tag: Tag) -> Result<Self> {
                match tag {
                    Tag::$variant(value) => Ok(value),
                    _ => bail!(concat!("expected a tag of the kind ", stringify!($variant))),
                }
            }
        }
    )*};
}

from_variants!(Byte: i8, Short: i16, Int: i32, Long: i64, Float: f32, Double: f64, String: String);

impl FromTag for Tag {
    fn from_tag(tag: Tag) -> Result<Self> {
        Ok(tag)
    }
}

impl FromTag for bool {
    fn from_tag(tag: Tag) -> Result<Self> {
        Ok(i8::from_tag(tag)? != 0)
    }
}

impl<T: FromTag> FromTag for Vec<T> {
    fn from_tag(tag: Tag) -> Result<Self> {
        match tag {
            Tag::List(tags) => tags.into_iter().map(T::from_tag).collect(),
            Tag::ByteArray(array) => array.into_iter().map(Tag::Byte).map(T::from_tag).collect(),
            Tag::IntArray(array) => array.into_iter().map(Tag::Int).map(T::from_tag).collect(),
            Tag::LongArray(array) => array.into_iter().map(Tag::Long).map(T::from_tag).collect(),
            _ => bail!("expected a list or an array"),
        }
    }
}

impl<T: FromTag, const N: usize> FromTag for [T; N] {
    fn from_tag(tag: Tag) -> Result<Self> {
        Vec::from_tag(tag)?.try_into().map_err(|_| anyhow!("expected {N} elements"))
    }
}

impl<T: FromTag> FromTag for BTreeMap<String, T> {
    fn from_tag(tag: Tag) -> Result<Self> {
        let fields = Fields::of(tag)?.rest().into_iter();
        fields.map(|(name, tag)| Ok((name, T::from_tag(tag)?))).collect()
    }
}
