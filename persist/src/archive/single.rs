//! Files of one entry: the preamble, its layouts, and the entry.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::entry::{EntryView, missing_layout};
use super::head::{Form, PREAMBLE_BYTES};
use super::record::{self, Kind, malformed};
use super::{Entry, Key};
use crate::layout::Layout;
use crate::{Error, ErrorKind, Result};

/// A file of one entry whose every checksum holds.
pub(super) struct SingleFile<'a> {
    layouts: BTreeMap<u64, &'a [u8]>,
    pub entry: EntryView<'a>,
}

impl<'a> SingleFile<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Self> {
        Self::expect_form(file)?;
        let mut layouts = BTreeMap::new();
        let mut offset = PREAMBLE_BYTES as u64;
        loop {
            let (kind, extent, payload) = record::parse(&file[offset as usize..], offset)?;
            offset = extent.end();
            match kind {
                Kind::Layout => layouts.insert(extent.hash, payload),
                Kind::Entry if offset == file.len() as u64 => {
                    return Ok(Self { layouts, entry: EntryView::parse(payload)? });
                }
                Kind::Entry => return Err(Error::damaged("bytes follow its end")),
                Kind::Page | Kind::Commit => return Err(malformed()),
            };
        }
    }

    pub fn expect_form(head: &[u8]) -> Result<()> {
        match Form::of(head)? {
            Form::Single => Ok(()),
            Form::Archive => Err(Error::new(
                ErrorKind::Mismatch,
                "this is a whole saved game, not one value: load it with `Game::load`",
            )),
        }
    }

    pub fn layout_bytes(&self, hash: u64) -> Result<&'a [u8]> {
        self.layouts.get(&hash).copied().ok_or_else(missing_layout)
    }
}

impl Entry {
    /// Makes a file of this entry alone, with its layouts and checksums.
    ///
    /// For an entry of one value at save version 0, these are the bytes of [`to_vec`](crate::to_vec).
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut file = Form::Single.preamble().to_vec();
        let mut written = BTreeSet::new();
        for part in self.parts.iter().filter(|part| written.insert(part.layout_hash())) {
            record::append(&mut file, Kind::Layout, |out| out.extend(part.layout.bytes()));
        }
        let payload = self.payload(Key::VALUE_BYTES);
        record::append(&mut file, Kind::Entry, |out| {
            payload.pieces().into_iter().for_each(|piece| out.extend_from_slice(piece))
        });
        file
    }

    /// Reads a file of one entry.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let file = SingleFile::parse(bytes)?;
        let layouts = file.layouts.iter();
        let layouts =
            layouts.map(|(hash, bytes)| Ok((*hash, Arc::new(Layout::from_bytes(bytes)?))));
        let layouts: BTreeMap<_, _> = layouts.collect::<Result<_>>()?;
        file.entry.to_entry(|hash| layouts.get(&hash).cloned().ok_or_else(missing_layout))
    }
}
