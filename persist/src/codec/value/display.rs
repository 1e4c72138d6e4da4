//! Values as text for people: in differences, and in the records of fixtures.

use std::fmt::{self, Display, Formatter};

use super::{NamedFields, Value};
use crate::codec::stack;
use crate::error::Printable;

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Printer { indent: f.alternate().then_some(0) }.value(self, f)
    }
}

#[derive(Clone, Copy)]
struct Printer {
    /// `None` keeps everything on one line.
    indent: Option<usize>,
}

/// An item between brackets, with the name or key before its colon.
enum Label<'a> {
    None,
    Name(&'a str),
    Key(&'a Value),
}

impl Printer {
    fn value(self, value: &Value, f: &mut Formatter<'_>) -> fmt::Result {
        let unlabelled = |value| (Label::None, value);
        match value {
            Value::Bool(value) => write!(f, "{value}"),
            Value::Char(value) => write!(f, "{value:?}"),
            Value::Unsigned(value) => write!(f, "{value}"),
            Value::Signed(value) => write!(f, "{value}"),
            Value::F32(value) if value.is_nan() => write!(f, "NaN({:#x})", value.to_bits()),
            Value::F64(value) if value.is_nan() => write!(f, "NaN({:#x})", value.to_bits()),
            Value::F32(value) => write!(f, "{value:?}"),
            Value::F64(value) => write!(f, "{value:?}"),
            Value::Text(text) => write!(f, "{text:?}"),
            Value::Bytes(bytes) => write!(f, "{bytes:?}"),
            Value::Serde(bytes) => match Value::from_serde_bytes(bytes) {
                Some(content) => self.value(&content, f),
                None => write!(f, "serde({bytes:?})"),
            },
            Value::Reference(id) => write!(f, "#{id}"),
            Value::Option(None) => f.write_str("None"),
            Value::Option(Some(value)) => {
                f.write_str("Some(")?;
                self.value(value, f)?;
                f.write_str(")")
            }
            Value::List(values) => self.items(("[", "]"), values.iter().map(unlabelled), f),
            Value::Tuple(values) => self.items(("(", ")"), values.iter().map(unlabelled), f),
            Value::Map(entries) => self.items(
                ("{", "}"),
                entries.iter().map(|(key, value)| (Label::Key(key), value)),
                f,
            ),
            Value::Struct(record) | Value::Variant(record) => {
                stack::with_room(0, || self.record(record, f))
            }
        }
    }

    fn record(self, record: &NamedFields, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}", Printable(&record.name))?;
        let fields = record.fields.iter();
        match record.fields.as_slice() {
            [] => Ok(()),
            [(name, _), ..] if name.starts_with(|first: char| first.is_ascii_digit()) => {
                self.items(("(", ")"), fields.map(|(_, value)| (Label::None, value)), f)
            }
            _ => self.items((" {", "}"), fields.map(|(name, value)| (Label::Name(name), value)), f),
        }
    }

    fn items<'a>(
        self,
        (open, close): (&str, &str),
        items: impl Iterator<Item = (Label<'a>, &'a Value)> + Clone,
        f: &mut Formatter<'_>,
    ) -> fmt::Result {
        let needs_lines =
            items.clone().any(|(label, value)| !matches!(label, Label::None) || !is_plain(value));
        let inner = Self { indent: self.indent.filter(|_| needs_lines).map(|indent| indent + 4) };
        f.write_str(open)?;
        for (index, (label, value)) in items.enumerate() {
            match inner.indent {
                Some(indent) => write!(f, "\n{}", " ".repeat(indent))?,
                None if index > 0 => f.write_str(", ")?,
                None => {}
            }
            match label {
                Label::None => {}
                Label::Name(name) => write!(f, "{}: ", Printable(name))?,
                Label::Key(key) => write!(f, "{key}: ")?,
            }
            inner.value(value, f)?;
            f.write_str(if inner.indent.is_some() { "," } else { "" })?;
        }
        match self.indent.filter(|_| needs_lines) {
            Some(indent) => write!(f, "\n{}{close}", " ".repeat(indent)),
            None => f.write_str(close),
        }
    }
}

fn is_plain(value: &Value) -> bool {
    match value {
        Value::Option(value) => value.as_deref().is_none_or(is_plain),
        Value::Struct(record) | Value::Variant(record) => record.fields.is_empty(),
        Value::List(_) | Value::Tuple(_) | Value::Map(_) | Value::Serde(_) => false,
        _ => true,
    }
}
