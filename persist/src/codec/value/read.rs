//! From columns to `Value`s.

use std::sync::Arc;

use super::{NamedFields, Value};
use crate::Result;
use crate::codec::plan::{Plan, Role};
use crate::codec::reader::Item;
use crate::codec::segment::Source;
use crate::codec::{Options, Place, Reader, Refused, Scalar, body};
use crate::layout::{Family, Layout};

/// Gives `read` the rows of an entry's body, which are decoded only as they are asked for.
pub(crate) fn read_values<R>(
    layout: &Layout,
    body: &[u8],
    options: Options,
    read: impl FnOnce(&mut ValueRows<'_>) -> Result<R>,
) -> Result<R> {
    let plan = Plan::stored(layout)?;
    body::decompress(&plan.columns, body, options, |rows, source| {
        read(&mut ValueRows::new(&plan, source, rows, options)?)
    })
}

/// The rows of an entry. After an error there are no more.
pub(crate) struct ValueRows<'a> {
    pub reader: Reader<'a>,
    pub rows_left: u64,
}

impl<'a> ValueRows<'a> {
    pub(in crate::codec) fn new(
        plan: &'a Plan,
        source: &'a mut dyn Source,
        rows: u64,
        options: Options,
    ) -> Result<Self> {
        let mut reader = Reader::new(plan, source, options, None, false);
        reader
            .allocate(usize::try_from(rows).unwrap_or(usize::MAX), 1)
            .map_err(|refused| reader.explain(refused))?;
        Ok(Self { reader, rows_left: rows })
    }

    /// Reads the next row in any way, such as [`Reader::skip`].
    pub fn next_with<T>(
        &mut self,
        read: impl FnOnce(&mut Reader<'a>, Place) -> Result<T, Refused>,
    ) -> Option<Result<T>> {
        self.rows_left = self.rows_left.checked_sub(1)?;
        Some(read(&mut self.reader, Place::ROOT).map_err(|refused| {
            self.rows_left = 0;
            self.reader.explain(refused)
        }))
    }
}

impl Iterator for ValueRows<'_> {
    type Item = Result<Value>;

    fn next(&mut self) -> Option<Result<Value>> {
        self.next_with(Reader::value)
    }
}

impl Reader<'_> {
    /// Reads whatever stands at `at`.
    pub(crate) fn value(&mut self, at: Place) -> Result<Value, Refused> {
        let cell = self.cell(at);
        let element_size =
            if self.holds_bytes(at) { 1 } else { size_of::<Value>() * cell.part_count as usize };
        let item = self.open(at, element_size)?;
        self.opened_value(at, item)
    }

    /// Reads the rest of the value that started with `item`.
    pub(crate) fn opened_value(&mut self, at: Place, item: Item) -> Result<Value, Refused> {
        let cell = self.cell(at);
        match item {
            Item::Scalar(scalar, bits) => self.scalar_value(scalar, bits),
            Item::Text(text) => Ok(Value::Text(text)),
            Item::Reference(id) => Ok(Value::Reference(id)),
            Item::Repeated(count) => self.inside(at, |reader| match cell.role {
                Role::Option if count == 0 => Ok(Value::Option(None)),
                Role::Option => Ok(Value::Option(Some(Box::new(reader.value(cell.parts)?)))),
                Role::Serde => reader.numbers(cell.parts, count).map(Value::Serde),
                Role::Map => reader.items(cell.parts, count, Self::entry).map(Value::Map),
                _ if reader.holds_bytes(at) => reader.numbers(cell.parts, count).map(Value::Bytes),
                _ => reader.items(cell.parts, count, Self::value).map(Value::List),
            }),
            Item::Record(record) => self.inside(at, |reader| reader.record_value(record)),
        }
    }

    pub(crate) fn scalar_value(&mut self, scalar: Scalar, bits: u128) -> Result<Value, Refused> {
        let unused_bits = 128 - 8 * scalar.size();
        let value = match scalar.family() {
            Family::Bool => (bits <= 1).then_some(Value::Bool(bits == 1)),
            Family::Char => char::from_u32(bits as u32).map(Value::Char),
            Family::Unsigned => Some(Value::Unsigned(bits)),
            Family::Signed => {
                Some(Value::Signed((bits << unused_bits).cast_signed() >> unused_bits))
            }
            Family::Float if scalar == Scalar::F32 => Some(Value::F32(f32::from_bits(bits as u32))),
            Family::Float => Some(Value::F64(f64::from_bits(bits as u64))),
        };
        value.ok_or_else(|| self.damaged(&format!("{bits} is not a `{scalar}`")))
    }

    fn entry(&mut self, key: Place) -> Result<(Value, Value), Refused> {
        Ok((self.member(key, Self::value)?, self.member(key.sibling(1), Self::value)?))
    }

    fn record_value(&mut self, at: Place) -> Result<Value, Refused> {
        let record = self.cell(at);
        self.allocate(record.part_count as usize, size_of::<(Arc<str>, Value)>())?;
        let mut fields = Vec::with_capacity(record.part_count as usize);
        for part in record.parts() {
            if self.cell(part).role != Role::Absent {
                fields.push((Arc::clone(&self.cell(part).name), self.member(part, Self::value)?));
            }
        }
        Ok(match (record.role, self.type_name(at)) {
            (Role::Variant, _) => {
                Value::Variant(NamedFields { name: Arc::clone(&record.name), fields })
            }
            (_, Some(name)) => Value::Struct(NamedFields { name: Arc::clone(name), fields }),
            (_, None) => Value::Tuple(fields.into_iter().map(|(_, value)| value).collect()),
        })
    }
}
