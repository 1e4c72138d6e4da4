//! Reading JSON as it comes, with the members of objects in any order.

use std::collections::BTreeMap;
use std::io::{Cursor, Read};

use serde::de::DeserializeOwned;
use struson::reader::{
    JsonReader, JsonReaderPosition, JsonStreamReader, ReaderError, ReaderSettings, TransferError,
    ValueType,
};
use struson::writer::{JsonStreamWriter, JsonWriter};

use crate::error::Step;
use crate::{Error, ErrorKind, Result};

pub(in crate::cli) struct Input(pub(super) JsonStreamReader<Box<dyn Read>>);

impl Input {
    pub fn new(text: impl Read + 'static) -> Self {
        // The layout bounds the nesting, and says what range each number has.
        let settings = ReaderSettings {
            track_path: false,
            max_nesting_depth: None,
            restrict_number_values: false,
            ..ReaderSettings::default()
        };
        Self(JsonStreamReader::new_custom(Box::new(text), settings))
    }

    /// Checks that nothing follows the document.
    pub fn finish(self) -> Result<()> {
        self.0.consume_trailing_whitespace().map_err(refusal)
    }

    pub fn peek(&mut self) -> Result<ValueType> {
        self.0.peek().map_err(refusal)
    }

    pub fn text(&mut self) -> Result<&str> {
        self.0.next_str().map_err(refusal)
    }

    /// The digits of a number, which may stand in a string.
    pub fn number(&mut self) -> Result<&str> {
        match self.peek()? {
            ValueType::String => self.text(),
            _ => self.0.next_number_as_str().map_err(refusal),
        }
    }

    /// Takes a `null`, if that is what comes.
    pub fn null(&mut self) -> Result<bool> {
        let is_null = self.peek()? == ValueType::Null;
        is_null.then(|| self.0.next_null()).transpose().map_err(refusal)?;
        Ok(is_null)
    }

    /// Reads a small part of the document that has a Rust type.
    pub fn parsed<T: DeserializeOwned>(&mut self) -> Result<T> {
        // By way of a tree, since a line and column within the copy would mislead.
        let parsed = serde_json::from_slice(&self.copy()?).and_then(serde_json::from_value);
        parsed.map_err(|error| invalid(error.to_string()))
    }

    /// Calls `read` for each element of an array, and counts them.
    pub fn elements(
        &mut self,
        mut read: impl FnMut(&mut Self, usize) -> Result<()>,
    ) -> Result<usize> {
        self.0.begin_array().map_err(refusal)?;
        let mut count = 0;
        while self.0.has_next().map_err(refusal)? {
            read(self, count).map_err(|error| error.within(Step::Index(count)))?;
            count += 1;
        }
        self.0.end_array().map_err(refusal).map(|()| count)
    }

    /// Like [`elements`](Self::elements), for an array that must have this many.
    pub fn tuple(
        &mut self,
        length: usize,
        mut read: impl FnMut(&mut Self, usize) -> Result<()>,
    ) -> Result<()> {
        let count = self.elements(|json, index| match index < length {
            true => read(json, index),
            false => json.0.skip_value().map_err(refusal),
        })?;
        if count != length {
            return Err(invalid(format!("expected {length} elements, found {count}")));
        }
        Ok(())
    }

    /// Calls `read` for each member of an object, as they come, and counts them.
    pub fn entries(
        &mut self,
        mut read: impl FnMut(&mut Self, &str) -> Result<()>,
    ) -> Result<usize> {
        self.0.begin_object().map_err(refusal)?;
        let mut count = 0;
        while self.0.has_next().map_err(refusal)? {
            let name = self.0.next_name_owned().map_err(refusal)?;
            read(self, &name).map_err(|error| error.within(Step::Field(name)))?;
            count += 1;
        }
        self.0.end_object().map_err(refusal).map(|()| count)
    }

    /// Reads an object whose one member is named for the kind of its value.
    pub fn tagged<T>(&mut self, read: impl FnOnce(&mut Self, &str) -> Result<T>) -> Result<T> {
        let not_one = || invalid("expected an object with exactly one member");
        let (mut read, mut value) = (Some(read), None);
        self.entries(|json, tag| {
            value = Some(read.take().ok_or_else(not_one)?(json, tag)?);
            Ok(())
        })?;
        value.ok_or_else(not_one)
    }

    /// Reads an object that has exactly these members, and gives them to `read` in this order.
    ///
    /// A member that comes before its turn waits in memory.
    pub fn members<'n, T: Copy>(
        &mut self,
        expected: impl Iterator<Item = (&'n str, T)> + Clone,
        mut read: impl FnMut(&mut Self, T) -> Result<()>,
    ) -> Result<()> {
        self.0.begin_object().map_err(refusal)?;
        let mut early: BTreeMap<&str, Vec<u8>> = BTreeMap::new();
        for (position, (name, member)) in expected.clone().enumerate() {
            while !early.contains_key(name) {
                if !self.0.has_next().map_err(refusal)? {
                    return Err(invalid(format!("the field `{name}` is missing")));
                }
                let found = self.0.next_name().map_err(refusal)?;
                if found == name {
                    break;
                }
                let mut later = expected.clone().skip(position).map(|(name, _)| name);
                match later.find(|name| *name == found && !early.contains_key(name)) {
                    Some(name) => early.insert(name, self.copy()?),
                    None => return Err(stray(found, expected)),
                };
            }
            let result = match early.remove(name) {
                Some(text) => read(&mut Self::new(Cursor::new(text)), member),
                None => read(self, member),
            };
            result.map_err(|error| error.within(Step::Field(name.into())))?;
        }
        if self.0.has_next().map_err(refusal)? {
            return Err(stray(self.0.next_name().map_err(refusal)?, expected));
        }
        self.0.end_object().map_err(refusal)
    }

    fn copy(&mut self) -> Result<Vec<u8>> {
        let mut writer = JsonStreamWriter::new(Vec::new());
        self.0.transfer_to(&mut writer).map_err(|error| match error {
            TransferError::ReaderError(error) => refusal(error),
            TransferError::WriterError(error) => error.into(),
        })?;
        Ok(writer.finish_document()?)
    }
}

fn stray<'n, T>(found: &str, mut expected: impl Iterator<Item = (&'n str, T)>) -> Error {
    if expected.any(|(name, _)| name == found) {
        invalid(format!("the field `{found}` is given twice"))
    } else {
        invalid(format!("there is no field `{found}`"))
    }
}

fn describe(kind: ValueType) -> &'static str {
    match kind {
        ValueType::Array => "an array",
        ValueType::Object => "an object",
        ValueType::String => "a string",
        ValueType::Number => "a number",
        ValueType::Boolean => "true or false",
        ValueType::Null => "null",
    }
}

pub(super) fn refusal(error: ReaderError) -> Error {
    let place = |position: JsonReaderPosition| {
        let place = position.line_pos.map(|at| (at.line + 1, at.column + 1));
        place.map(|(line, column)| format!(" at line {line}, column {column}")).unwrap_or_default()
    };
    match error {
        ReaderError::SyntaxError(error) => {
            invalid(format!("this is not JSON{}: {}", place(error.location), words(error.kind)))
        }
        ReaderError::UnexpectedValueType { expected, actual, .. } => {
            invalid(format!("expected {}, found {}", describe(expected), describe(actual)))
        }
        ReaderError::IoError { error, location } => {
            Error::new(ErrorKind::Io, format!("it cannot be read{}: {error}", place(location)))
        }
        other => invalid(other.to_string()),
    }
}

/// Turns `MissingComma` into `missing comma`.
fn words(name: impl ToString) -> String {
    let spaced = |letter: char| letter.is_uppercase().then_some(' ').into_iter().chain([letter]);
    name.to_string().chars().flat_map(spaced).collect::<String>().trim_start().to_lowercase()
}

pub(in crate::cli) fn invalid(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::Invalid, cause.into())
}
