//! Reading a file of either form while its values stay on the disk.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::entry::{Directory, missing_layout};
use super::head::{Form, HEAD_BYTES, PREAMBLE_BYTES};
use super::record::{self, Kind, malformed, wrong_checksum};
use super::{Archive, Key, Part, Span};
use crate::layout::Layout;
use crate::storage::Location;
use crate::{Error, Result};

/// Enough for the directory of nearly any entry.
const FIRST_READ_BYTES: u64 = 4 << 10;

/// What [`Archive`] is to a game, for tools: no entry is ever in memory as a whole.
pub(crate) struct Survey {
    pub location: Location,
    pub file: Span,
    /// `None` for a file of one value.
    pub archive: Option<Archive>,
}

/// An entry whose checksum holds.
pub(crate) struct SurveyedEntry {
    pub save_version: u32,
    pub parts: Vec<SurveyedPart>,
}

#[derive(Clone)]
pub(crate) struct SurveyedPart {
    pub name: String,
    pub layout: Arc<Layout>,
    pub body: Span,
}

impl Survey {
    pub fn open(location: Location) -> Result<Self> {
        let (file, archive) = location.naming(|| {
            let blob = location.open()?;
            blob.pin()?;
            let head = blob.read_range(0, HEAD_BYTES as u64)?;
            let archive = match Form::of(&head)? {
                Form::Single => None,
                Form::Archive => Some(Archive::from_blob(&location, blob.clone())?),
            };
            let size = blob.stat()?.size;
            Ok((Span::of_file(blob, size), archive))
        })?;
        Ok(Self { location, file, archive })
    }

    /// Every key, in order. Each lost page of the index is one error.
    pub fn keys(&self) -> impl Iterator<Item = Result<Key>> {
        let listings = self.archive.iter().flat_map(|file| file.globals().chain(file.chunks()));
        let value = self.archive.is_none().then_some(Ok(Key::Value));
        value.into_iter().chain(listings.map(|listing| Ok(listing?.key)))
    }

    pub fn entry(&self, key: &Key) -> Result<Option<SurveyedEntry>> {
        let entry = match &self.archive {
            Some(archive) => self.indexed_entry(archive, key),
            None => (*key == Key::Value).then(|| self.only_entry()).transpose(),
        };
        self.location.naming(|| entry.map_err(|error| error.in_entry(key)))
    }

    fn indexed_entry(&self, archive: &Archive, key: &Key) -> Result<Option<SurveyedEntry>> {
        let Some(commit) = archive.commit() else { return Ok(None) };
        let Some(extent) = commit.get(key.space(), &key.to_bytes())? else { return Ok(None) };
        match self.file.record(extent.offset)? {
            (Kind::Entry, found, payload) if found == extent => {
                SurveyedEntry::of(&payload, key, |hash| archive.layout(commit, hash)).map(Some)
            }
            _ => Err(wrong_checksum(extent.offset)),
        }
    }

    fn only_entry(&self) -> Result<SurveyedEntry> {
        let (mut layouts, mut offset) = (BTreeMap::new(), PREAMBLE_BYTES as u64);
        loop {
            let (kind, extent, payload) = self.file.record(offset)?;
            offset = extent.end();
            match kind {
                Kind::Layout => {
                    layouts.insert(extent.hash, Arc::new(Layout::from_bytes(&payload.bytes()?)?));
                }
                Kind::Entry if offset == self.file.size() => {
                    let layout = |hash| layouts.get(&hash).cloned().ok_or_else(missing_layout);
                    return SurveyedEntry::of(&payload, &Key::Value, layout);
                }
                Kind::Entry => return Err(Error::damaged("bytes follow its end")),
                Kind::Page | Kind::Commit => return Err(malformed()),
            }
        }
    }
}

impl SurveyedEntry {
    fn of(payload: &Span, key: &Key, layout: impl Fn(u64) -> Result<Arc<Layout>>) -> Result<Self> {
        let mut front = payload.read(0..payload.size().min(FIRST_READ_BYTES))?;
        while record::decode::<Directory>(&front).is_err() && (front.len() as u64) < payload.size()
        {
            front = payload.read(0..payload.size().min(8 * front.len() as u64))?;
        }
        let (directory, rest) = record::decode::<Directory>(&front)?;
        if directory.key != key.to_bytes() {
            return Err(malformed());
        }
        let bodies = payload.part((front.len() - rest.len()) as u64..payload.size())?;
        let ends = directory.parts.iter().skip(1).map(|part| part.start).chain([bodies.size()]);
        let parts = directory.parts.iter().zip(ends).map(|(part, end)| {
            let body = bodies.part(part.start..end).map_err(|_| malformed())?;
            Ok(SurveyedPart { name: part.name.into(), layout: layout(part.layout)?, body })
        });
        Ok(Self { save_version: directory.save_version, parts: parts.collect::<Result<_>>()? })
    }
}

impl SurveyedPart {
    pub fn load(&self) -> Result<Part> {
        let (name, layout) = (self.name.clone(), Arc::clone(&self.layout));
        Ok(Part::new(name, layout, self.body.bytes()?.into_owned()))
    }
}
