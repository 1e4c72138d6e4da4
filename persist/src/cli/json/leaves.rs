//! Scalars, strings and serde fields, in both directions.

use struson::reader::{JsonReader, ValueType};

use super::input::{invalid, refusal};
use super::{Input, Output};
use crate::codec::Scalar;
use crate::layout::Family;
use crate::{Result, Value};

/// Many JSON tools round a larger number, so it is written as a string.
const LARGEST_EXACT: u128 = (1 << 53) - 1;
/// Above what a serde field may hold, and small enough for the stack.
const SERDE_DEPTH: usize = 200;

impl Output<'_> {
    /// Writes what [`Walker::open`](crate::codec::Walker::open) gives whole.
    #[inline]
    pub(super) fn leaf(&mut self, value: &Value) -> Result<()> {
        match value {
            Value::Bool(value) => self.plain(value),
            Value::Char(value) => self.text(value.encode_utf8(&mut [0; 4])),
            Value::Unsigned(value) => self.unsigned(*value),
            Value::Reference(id) => self.unsigned((*id).into()),
            Value::Signed(value) if is_exact(value.unsigned_abs()) => self.plain(*value as i64),
            Value::Signed(value) => self.text(&value.to_string()),
            Value::F32(value) if is_ordinary((*value).into()) => self.plain(value),
            Value::F64(value) if is_ordinary(*value) => self.plain(value),
            Value::F32(value) if value.is_nan() => self.nan(value.to_bits(), f32::NAN.to_bits()),
            Value::F64(value) if value.is_nan() => self.nan(value.to_bits(), f64::NAN.to_bits()),
            Value::F32(_) | Value::F64(_) => self.text(&value.to_string()),
            Value::Text(text) => self.text(text),
            Value::Serde(bytes) => match Value::from_serde_bytes(bytes) {
                Some(content) => self.serde(&content)?,
                None => self.tagged("messagepack", |json| json.bytes(bytes))?,
            },
            _ => self.raw("null"),
        }
        Ok(())
    }

    #[inline]
    pub fn unsigned(&mut self, value: u128) {
        if is_exact(value) { self.plain(value as u64) } else { self.text(&value.to_string()) }
    }

    fn nan<Bits: PartialEq + std::fmt::LowerHex>(&mut self, bits: Bits, usual: Bits) {
        if bits == usual { self.text("NaN") } else { self.text(&format!("NaN({bits:#x})")) }
    }

    /// No layout says what a serde field holds, so whatever JSON cannot tell apart has a tag.
    fn serde(&mut self, value: &Value) -> Result<()> {
        let tag = match value {
            Value::F32(_) => "f32",
            Value::F64(_) => "f64",
            Value::Unsigned(value) if !is_exact(*value) => "integer",
            Value::Signed(value) if !is_exact(value.unsigned_abs()) => "integer",
            Value::Bytes(bytes) => return self.tagged("bytes", |json| json.bytes(bytes)),
            Value::List(values) => return self.array(values, None, Self::serde),
            Value::Map(entries) => {
                let entry = |json: &mut Self, (key, value): &(Value, Value)| {
                    json.array([key, value], None, Self::serde)
                };
                return self.tagged("map", |json| json.array(entries, None, entry));
            }
            _ => return self.leaf(value),
        };
        self.tagged(tag, |json| json.leaf(value))
    }

    fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        self.array(bytes, None, |json, &byte| json.leaf(&Value::Unsigned(byte.into())))
    }

    fn tagged(&mut self, tag: &str, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.raw("{");
        self.key(tag);
        write(self).map(|()| self.raw("}"))
    }
}

fn is_exact(magnitude: u128) -> bool {
    magnitude <= LARGEST_EXACT
}

/// JavaScript writes `-0.0` back as `0`.
fn is_ordinary(value: f64) -> bool {
    value.is_finite() && value.to_bits() != (-0.0_f64).to_bits()
}

impl Input {
    /// Reads a scalar, whose range is still to be checked.
    #[inline]
    pub(super) fn scalar(&mut self, scalar: Scalar) -> Result<Value> {
        let text = match scalar.family() {
            Family::Bool => return self.0.next_bool().map(Value::Bool).map_err(refusal),
            Family::Char => self.text()?,
            Family::Unsigned | Family::Signed | Family::Float => self.number()?,
        };
        let value = match scalar {
            Scalar::Char => text.parse().ok().map(Value::Char),
            Scalar::F32 => float(text, f32::is_infinite, |bits| {
                Some(f32::from_bits(bits.try_into().ok()?)).filter(|value| value.is_nan())
            })
            .map(Value::F32),
            Scalar::F64 => float(text, f64::is_infinite, |bits| {
                Some(f64::from_bits(bits)).filter(|value| value.is_nan())
            })
            .map(Value::F64),
            _ if text.starts_with('-') => text.parse().ok().map(Value::Signed),
            _ => text.parse().ok().map(Value::Unsigned),
        };
        value.ok_or_else(|| invalid(format!("expected {scalar}, found `{text:.60}`")))
    }

    /// Reads an entity's stable id.
    pub fn id(&mut self) -> Result<u64> {
        let text = self.number()?;
        text.parse().map_err(|_| invalid(format!("expected an entity's id, found `{text:.60}`")))
    }

    /// Reads a serde field, and returns its MessagePack.
    pub(super) fn serde_field(&mut self) -> Result<Vec<u8>> {
        match self.serde(SERDE_DEPTH)? {
            Value::Serde(bytes) => Ok(bytes),
            content => content
                .to_serde_bytes()
                .filter(|bytes| Value::from_serde_bytes(bytes).is_some())
                .ok_or_else(|| invalid("a serde field cannot hold a number or a depth this great")),
        }
    }

    fn serde(&mut self, levels: usize) -> Result<Value> {
        let too_deep = || invalid("a serde field is nested too deeply");
        let levels = levels.checked_sub(1).ok_or_else(too_deep)?;
        match self.peek()? {
            ValueType::Null => self.null().map(|_| Value::Option(None)),
            ValueType::Boolean => self.scalar(Scalar::Bool),
            ValueType::String => self.text().map(|text| Value::Text(text.into())),
            ValueType::Number => self.scalar(Scalar::I64),
            ValueType::Array => self.list(|json| json.serde(levels)).map(Value::List),
            ValueType::Object => self.tagged(|json, tag| match tag {
                "f32" => json.scalar(Scalar::F32),
                "f64" => json.scalar(Scalar::F64),
                "integer" => json.scalar(Scalar::I64),
                "bytes" => json.parsed().map(Value::Bytes),
                "messagepack" => json.parsed().map(Value::Serde),
                "map" => json.list(|json| json.serde_entry(levels)).map(Value::Map),
                _ => Err(invalid("expected `map`, `f32`, `f64`, `integer` or `bytes` here")),
            }),
        }
    }

    fn serde_entry(&mut self, levels: usize) -> Result<(Value, Value)> {
        let pair = <[Value; 2]>::try_from(self.list(|json| json.serde(levels))?);
        pair.map(Into::into).map_err(|_| invalid("expected a key and its value"))
    }

    /// Reads an array into memory.
    pub fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut values = Vec::new();
        self.elements(|json, _| read(json).map(|value| values.push(value)))?;
        Ok(values)
    }
}

fn float<F: std::str::FromStr + Copy>(
    text: &str,
    is_infinite: impl Fn(F) -> bool,
    nan: impl Fn(u64) -> Option<F>,
) -> Option<F> {
    match text.strip_prefix("NaN(0x").and_then(|rest| rest.strip_suffix(')')) {
        Some(bits) => nan(u64::from_str_radix(bits, 16).ok()?),
        // Digits that parse as infinity are out of range.
        None => text.parse().ok().filter(|&value| !is_infinite(value) || text.ends_with("inf")),
    }
}
