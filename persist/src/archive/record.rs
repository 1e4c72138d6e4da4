//! Records: self-delimiting, checksummed runs of bytes.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use crate::storage::Blob;
use crate::{Error, ErrorKind, Result};

pub(super) const FRAME_BYTES: usize = 12;
const HASH_BYTES: usize = 8;
const OVERHEAD: u64 = (FRAME_BYTES + HASH_BYTES) as u64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Layout = 1,
    Entry = 2,
    Page = 3,
    Commit = 4,
}

/// Where a record is, and what it must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Extent {
    pub offset: u64,
    /// Of the payload alone.
    pub length: u64,
    pub hash: u64,
}

/// The start of a record.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    code: u8,
    pub length: u64,
}

/// The bytes at an extent, which may be damaged.
pub(super) struct Stored {
    kind: Kind,
    extent: Extent,
    bytes: Vec<u8>,
}

impl Kind {
    pub fn hash(self, payload: &[u8]) -> u64 {
        xxh3_64_with_seed(payload, self as u64)
    }

    /// The [`hash`](Self::hash) of a payload that lies in pieces.
    pub fn hash_of_pieces(self, pieces: &[&[u8]]) -> u64 {
        let mut hasher = Xxh3::with_seed(self as u64);
        pieces.iter().for_each(|piece| hasher.update(piece));
        hasher.digest()
    }
}

impl Extent {
    /// The size of the whole record.
    pub fn size(&self) -> u64 {
        self.length.saturating_add(OVERHEAD)
    }

    pub fn end(&self) -> u64 {
        self.offset.saturating_add(self.size())
    }
}

impl Frame {
    pub fn new(kind: Kind, length: usize) -> Self {
        Self { code: kind as u8, length: length as u64 }
    }

    /// The check covers the offset, so that a save stored inside a save never passes for records.
    pub fn to_bytes(self, offset: u64) -> [u8; FRAME_BYTES] {
        let word = (self.length << 8 | u64::from(self.code)).to_le_bytes();
        let mut bytes = [0; FRAME_BYTES];
        bytes[..8].copy_from_slice(&word);
        bytes[8..].copy_from_slice(&(xxh3_64_with_seed(&word, offset) as u32).to_le_bytes());
        bytes
    }

    /// Reads the frame that `bytes` start with, if it passes its check at `offset`.
    pub fn parse(bytes: &[u8], offset: u64) -> Option<Self> {
        let word = u64::from_le_bytes(*bytes.first_chunk()?);
        let frame = Self { code: word as u8, length: word >> 8 };
        bytes.starts_with(&frame.to_bytes(offset)).then_some(frame)
    }

    /// Whether `bytes` start with a known kind and a length under a terabyte.
    pub fn is_plausible(bytes: &[u8]) -> bool {
        matches!(bytes, [1..=4, _, _, _, _, _, 0, 0, ..])
    }

    /// The size of the whole record.
    pub fn record_size(self) -> u64 {
        self.length + OVERHEAD
    }

    pub fn kind(self) -> Result<Kind> {
        let known = [Kind::Layout, Kind::Entry, Kind::Page, Kind::Commit];
        let kind = known.into_iter().find(|kind| *kind as u8 == self.code);
        kind.ok_or_else(|| unknown(format!("record kind {}", self.code)))
    }
}

/// Adds a record to a file in memory. `fill` appends the payload; its result follows the hash.
pub(super) fn append<R>(
    file: &mut Vec<u8>,
    kind: Kind,
    fill: impl FnOnce(&mut Vec<u8>) -> R,
) -> (u64, R) {
    let offset = file.len();
    file.extend_from_slice(&[0; FRAME_BYTES]);
    let filled = fill(file);
    let (frame, payload) = file[offset..].split_at_mut(FRAME_BYTES);
    frame.copy_from_slice(&Frame::new(kind, payload.len()).to_bytes(offset as u64));
    let hash = kind.hash(payload);
    // Doubling a large, full buffer for these few bytes would copy it.
    file.reserve_exact(HASH_BYTES);
    file.extend_from_slice(&hash.to_le_bytes());
    (hash, filled)
}

/// Checks the record that `bytes` start with, which lies at `offset` in its file.
pub(super) fn parse(bytes: &[u8], offset: u64) -> Result<(Kind, Extent, &[u8])> {
    let rest = bytes.get(FRAME_BYTES..).ok_or_else(cut_short)?;
    let frame = Frame::parse(bytes, offset).ok_or_else(|| wrong_checksum(offset))?;
    let length = usize::try_from(frame.length).map_err(|_| cut_short())?;
    let (payload, rest) = rest.split_at_checked(length).ok_or_else(cut_short)?;
    let hash = u64::from_le_bytes(*rest.first_chunk().ok_or_else(cut_short)?);
    let kind = frame.kind()?;
    if kind.hash(payload) != hash {
        return Err(wrong_checksum(offset));
    }
    Ok((kind, Extent { offset, length: frame.length, hash }, payload))
}

impl Stored {
    /// The caller has checked that `extent` lies within the file, which bounds the allocation.
    pub fn read(blob: &dyn Blob, kind: Kind, extent: Extent) -> Result<Self> {
        Ok(Self { kind, extent, bytes: blob.read_range(extent.offset, extent.size())? })
    }

    pub fn payload(&self) -> Result<&[u8]> {
        match parse(&self.bytes, self.extent.offset) {
            Ok((kind, extent, payload)) if (kind, extent) == (self.kind, self.extent) => {
                Ok(payload)
            }
            Err(error) if error.kind() == ErrorKind::Damaged => Err(error),
            _ => Err(wrong_checksum(self.extent.offset)),
        }
    }

    /// The bytes where the payload should be, whatever has become of them.
    pub fn verbatim(&self) -> &[u8] {
        let rest = self.bytes.get(FRAME_BYTES..).unwrap_or_default();
        &rest[..rest.len().min(self.extent.length as usize)]
    }
}

/// Appends a part of the envelope: a page, a commit, or the start of an entry.
pub(super) fn encode(value: &impl Serialize, out: &mut Vec<u8>) {
    bincode::serde::encode_into_std_write(value, out, bincode::config::standard())
        .expect("numbers and slices always encode into a vector");
}

/// Reads what [`encode`] wrote, and returns the bytes after it too.
///
/// `T` borrows its text and bytes, so that a wrong length allocates nothing.
pub(super) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<(T, &'a [u8])> {
    match bincode::serde::borrow_decode_from_slice(bytes, bincode::config::standard()) {
        Ok((value, length)) => Ok((value, &bytes[length..])),
        Err(_) => Err(malformed()),
    }
}

/// Separates damage, which the caller works around, from failures that end the job.
pub(super) fn unless_damaged<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::Damaged => Ok(None),
        other => other.map(Some),
    }
}

pub(super) fn cut_short() -> Error {
    Error::damaged("it is cut short")
}

pub(super) fn malformed() -> Error {
    Error::damaged("a record passes its checksum, but breaks the format's rules")
}

pub(super) fn unknown(feature: String) -> Error {
    Error::new(ErrorKind::TooNew, format!("the save uses {feature}, which needs a later persist"))
}

pub(super) fn wrong_checksum(offset: u64) -> Error {
    Error::damaged(format!("the record at byte {offset} fails its checksum"))
}
