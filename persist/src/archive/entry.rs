//! Entries, and the payload of their records.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use super::Key;
use super::record::{self, Kind, Stored, malformed};
use crate::codec::{Columns, Pieces};
use crate::layout::Layout;
use crate::storage::lock;
use crate::{Error, ErrorKind, Options, Persist, Result, codec};

/// What a file holds under one [`Key`], still encoded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// The game's save version when this entry was written. An untouched entry keeps its own.
    pub save_version: u32,
    /// Usually one; a chunk has one for each of its sections.
    pub parts: Vec<Part>,
}

/// Encoded values of one type, with that type's layout.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    /// What tells it from the entry's other parts. It may be empty.
    pub name: String,
    pub(crate) layout: Arc<Layout>,
    /// Shared, since a save keeps its parts in case it has to be tried again.
    pub(crate) body: Arc<Pieces>,
}

/// A hash of an entry's key and content, which is the same in every file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Fingerprint(pub(super) u64);

/// The start of an entry's payload. The bodies follow it.
#[derive(Serialize, Deserialize)]
pub(super) struct Directory<'a> {
    pub key: &'a [u8],
    pub save_version: u32,
    pub parts: Vec<PartHeading<'a>>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct PartHeading<'a> {
    pub name: &'a str,
    /// The hash of its layout's record.
    pub layout: u64,
    /// Where its body starts. The last one's length is implied, so it can be encoded in place.
    pub start: u64,
}

/// An entry's payload, borrowed from its record.
pub(super) struct EntryView<'a> {
    pub directory: Directory<'a>,
    bodies: &'a [u8],
}

/// The layouts of one file that have been parsed, by hash.
#[derive(Default)]
pub(super) struct Layouts(Mutex<HashMap<u64, Arc<Layout>>>);

impl Layouts {
    pub fn get(&self, hash: u64, read: impl FnOnce() -> Result<Stored>) -> Result<Arc<Layout>> {
        if let Some(layout) = lock(&self.0).get(&hash) {
            return Ok(layout.clone());
        }
        let layout = Arc::new(Layout::from_bytes(read()?.payload()?)?);
        Ok(lock(&self.0).entry(hash).or_insert(layout).clone())
    }
}

impl Entry {
    /// Encodes one value as an entry.
    pub fn of<T: Persist>(value: &T, save_version: u32, options: Options) -> Result<Self> {
        Ok(Self { save_version, parts: vec![Part::of("", value, options)?] })
    }

    /// Decodes an entry that holds one value.
    pub fn decode<T: Persist>(&self, options: Options) -> Result<T> {
        match self.parts.as_slice() {
            [part] => part.decode(options),
            parts => Err(not_one_value(parts.len())),
        }
    }

    /// The part with this name.
    pub fn part(&self, name: &str) -> Option<&Part> {
        self.parts.iter().find(|part| part.name == name)
    }

    /// What [`Archive::fingerprint`](super::Archive::fingerprint) gives if it holds this entry.
    pub fn fingerprint(&self, key: &Key) -> Fingerprint {
        Fingerprint(Kind::Entry.hash_of_pieces(&self.payload(&key.to_bytes()).pieces()))
    }

    pub(super) fn payload(&self, key: &[u8]) -> Payload<'_> {
        let mut end = 0;
        let parts = self.parts.iter().map(|part| {
            let start = end;
            end += part.size();
            PartHeading { name: &part.name, layout: part.layout_hash(), start }
        });
        let directory = Directory { key, save_version: self.save_version, parts: parts.collect() };
        let mut payload = Payload { directory: Vec::new(), parts: &self.parts };
        record::encode(&directory, &mut payload.directory);
        payload
    }
}

/// An entry's payload, with no copy of its bodies.
pub(super) struct Payload<'a> {
    directory: Vec<u8>,
    parts: &'a [Part],
}

impl Payload<'_> {
    pub fn pieces(&self) -> Vec<&[u8]> {
        let bodies = self.parts.iter().flat_map(|part| part.body.iter());
        [self.directory.as_slice()].into_iter().chain(bodies).collect()
    }
}

impl Part {
    pub(crate) fn new(
        name: impl Into<String>,
        layout: Arc<Layout>,
        body: impl Into<Pieces>,
    ) -> Self {
        Self { name: name.into(), layout, body: Arc::new(body.into()) }
    }

    /// Encodes one value as a part.
    pub fn of<T: Persist>(name: impl Into<String>, value: &T, options: Options) -> Result<Self> {
        let mut body = Vec::new();
        let layout = codec::encode(value, options, &mut body)?;
        Ok(Self::new(name, layout, body))
    }

    /// Decodes a part that holds one value.
    pub fn decode<T: Persist>(&self, options: Options) -> Result<T> {
        codec::decode(&self.layout, &self.body.joined(), options)
    }

    /// If nobody else has `columns`, their memory is freed as the part grows.
    pub(crate) fn of_columns(name: &str, columns: Arc<Columns>, options: Options) -> Result<Self> {
        let layout = Arc::clone(columns.layout());
        let body = match Arc::try_unwrap(columns) {
            Ok(columns) => columns.into_compressed(options)?,
            Err(columns) => columns.compress(options)?,
        };
        Ok(Self::new(name, layout, body))
    }

    pub(crate) fn columns(&self, options: Options) -> Result<Columns> {
        Columns::decompress(Arc::clone(&self.layout), &self.body.joined(), options)
    }

    /// The bytes that it takes in a file, without its layout.
    pub fn size(&self) -> u64 {
        self.body.size()
    }

    pub(super) fn layout_hash(&self) -> u64 {
        Kind::Layout.hash(self.layout.bytes())
    }
}

impl<'a> EntryView<'a> {
    pub fn parse(payload: &'a [u8]) -> Result<Self> {
        let (directory, bodies): (Directory, _) = record::decode(payload)?;
        let starts = directory.parts.iter().map(|part| part.start);
        if !starts.chain([bodies.len() as u64]).is_sorted() {
            return Err(malformed());
        }
        Ok(Self { directory, bodies })
    }

    pub fn body(&self, index: usize) -> &'a [u8] {
        let parts = &self.directory.parts;
        let end = parts.get(index + 1).map_or(self.bodies.len(), |next| next.start as usize);
        &self.bodies[parts[index].start as usize..end]
    }

    pub fn to_entry(&self, mut layout: impl FnMut(u64) -> Result<Arc<Layout>>) -> Result<Entry> {
        let parts = self.directory.parts.iter().enumerate().map(|(index, part)| {
            Ok(Part::new(part.name, layout(part.layout)?, self.body(index).to_vec()))
        });
        let parts = parts.collect::<Result<_>>()?;
        Ok(Entry { save_version: self.directory.save_version, parts })
    }
}

pub(super) fn not_one_value(parts: usize) -> Error {
    Error::new(ErrorKind::Mismatch, format!("the entry has {parts} parts, not one value"))
}

pub(super) fn missing_layout() -> Error {
    Error::damaged("the layout that it names is missing")
}
