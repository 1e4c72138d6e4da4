//! Finding every record of a file without the help of its head or its index.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Key;
use super::entry::EntryView;
use super::record::{self, Extent, FRAME_BYTES, Frame, Kind, unless_damaged};
use crate::Result;
use crate::storage::Blob;

const SEARCH_BYTES: usize = 64 << 10;

#[derive(Default)]
pub(super) struct Scan {
    /// By hash.
    pub layouts: BTreeMap<u64, Extent>,
    /// The whole records of each key, oldest first.
    pub entries: BTreeMap<Key, Vec<Extent>>,
    /// Oldest first.
    pub commits: Vec<Extent>,
    pub damaged: Vec<DamagedRun>,
}

/// Bytes that are not a whole record.
pub(super) struct DamagedRun {
    pub bytes: Range<u64>,
    pub held: Held,
}

/// What damaged bytes once were, as far as they still show it.
pub(super) enum Held {
    Entry(Key),
    /// A layout, a page or a commit.
    Envelope,
    Unknown,
}

impl Scan {
    /// Reads all of `bytes`, one record at a time.
    pub fn of(blob: &dyn Blob, bytes: Range<u64>) -> Result<Self> {
        let mut scan = Self::default();
        let mut offset = bytes.start;
        while offset < bytes.end {
            let start = blob.read_range(offset, FRAME_BYTES as u64)?;
            let (end, damage) = match Frame::parse(&start, offset) {
                Some(frame) => {
                    let end = bytes.end.min(offset + frame.record_size());
                    (end, scan.add(frame.kind()?, &blob.read_range(offset, end - offset)?, offset)?)
                }
                None => (next_frame(blob, offset + 1..bytes.end)?, Some(Held::Unknown)),
            };
            scan.damaged.extend(damage.map(|held| DamagedRun { bytes: offset..end, held }));
            offset = end;
        }
        Ok(scan)
    }

    /// Notes a whole record, or says what a damaged one was.
    fn add(&mut self, kind: Kind, bytes: &[u8], offset: u64) -> Result<Option<Held>> {
        let key_in = |payload| Key::from_bytes(EntryView::parse(payload)?.directory.key);
        match (kind, unless_damaged(record::parse(bytes, offset))?) {
            (Kind::Layout, Some((_, extent, _))) => self.layouts.extend([(extent.hash, extent)]),
            (Kind::Commit, Some((_, extent, _))) => self.commits.push(extent),
            (Kind::Page, Some(_)) => {}
            (Kind::Entry, Some((_, extent, payload))) => match unless_damaged(key_in(payload))? {
                Some(key) => self.entries.entry(key).or_default().push(extent),
                None => return Ok(Some(Held::Unknown)),
            },
            (Kind::Entry, None) => {
                let key = key_in(bytes.get(FRAME_BYTES..).unwrap_or_default());
                return Ok(Some(key.map_or(Held::Unknown, Held::Entry)));
            }
            (_, None) => return Ok(Some(Held::Envelope)),
        }
        Ok(None)
    }
}

/// Where the first frame within `bytes` starts, or else their end.
fn next_frame(blob: &dyn Blob, bytes: Range<u64>) -> Result<u64> {
    for start in bytes.clone().step_by(SEARCH_BYTES) {
        let window = blob.read_range(start, (SEARCH_BYTES + FRAME_BYTES - 1) as u64)?;
        let mut places = (start..bytes.end).zip(window.windows(FRAME_BYTES));
        // In a long search, a 32-bit check alone would pass now and then by chance.
        let found = places.find(|&(offset, bytes)| {
            Frame::is_plausible(bytes) && Frame::parse(bytes, offset).is_some()
        });
        if let Some((offset, _)) = found {
            return Ok(offset);
        }
    }
    Ok(bytes.end)
}
