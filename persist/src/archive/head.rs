//! The first bytes of a file: what it is and, in an archive, where its last two commits are.

use xxhash_rust::xxh3::xxh3_64;

use super::record::{Extent, Frame, cut_short, unknown};
use crate::{Error, ErrorKind, Result};

const MAGIC: [u8; 8] = *b"\x89PERSIST";
const FORMAT: u8 = 1;
pub(super) const PREAMBLE_BYTES: usize = 16;
const SLOT_BYTES: usize = 32;
pub(super) const HEAD_BYTES: usize = PREAMBLE_BYTES + 2 * SLOT_BYTES;

/// Identifies what a file holds. It differs after each commit, and a copy of the file shares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Revision(pub(crate) u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    /// Layouts and one entry.
    Single = 0,
    /// Two slots, and then commits.
    Archive = 1,
}

impl Revision {
    /// A commit's hash covers all that it holds.
    pub(super) fn of_commit(commit: Extent) -> Self {
        Self(xxh3_64(&slot_bytes(commit)))
    }

    pub(super) fn of_file(bytes: &[u8]) -> Self {
        Self(xxh3_64(bytes))
    }
}

fn checked_preamble(fields: [u8; 4]) -> [u8; PREAMBLE_BYTES] {
    let mut bytes = [0; PREAMBLE_BYTES];
    bytes[..8].copy_from_slice(&MAGIC);
    bytes[8..12].copy_from_slice(&fields);
    let check = xxh3_64(&bytes[..12]) as u32;
    bytes[12..].copy_from_slice(&check.to_le_bytes());
    bytes
}

impl Form {
    pub fn preamble(self) -> [u8; PREAMBLE_BYTES] {
        checked_preamble([FORMAT, self as u8, 0, 0])
    }

    /// Identifies a file by its first [`HEAD_BYTES`] bytes or more.
    pub fn of(file: &[u8]) -> Result<Self> {
        let not_a_save = || Error::new(ErrorKind::NotASave, "this is not a save made by persist");
        let Some(found) = file.first_chunk::<PREAMBLE_BYTES>() else {
            let starts_right = file.iter().zip(MAGIC).all(|(found, magic)| *found == magic);
            return Err(if starts_right { cut_short() } else { not_a_save() });
        };
        let fields = [found[8], found[9], found[10], found[11]];
        let expected = checked_preamble(fields);
        if *found != expected {
            // Any part that is still whole tells a damaged save from another program's file.
            let rest = &file[PREAMBLE_BYTES..];
            let ours = found[..8] == MAGIC
                || found[8..] == expected[8..]
                || Frame::parse(rest, PREAMBLE_BYTES as u64).is_some()
                || slots(file).iter().any(Option::is_some);
            let damaged = || Error::damaged("its first bytes fail their checksum");
            return Err(if ours { damaged() } else { not_a_save() });
        }
        match fields {
            [FORMAT, 0, 0, 0] => Ok(Self::Single),
            [FORMAT, 1, 0, 0] => Ok(Self::Archive),
            [FORMAT, form, 0, 0] => Err(unknown(format!("container form {form}"))),
            [FORMAT, _, low, high] => Err(unknown(format!("flags 0x{high:02x}{low:02x}"))),
            [format, ..] => Err(unknown(format!("format {format}"))),
        }
    }
}

fn slot_bytes(commit: Extent) -> [u8; SLOT_BYTES] {
    let mut bytes = [0; SLOT_BYTES];
    let words = [commit.offset, commit.length, commit.hash].map(u64::to_le_bytes);
    bytes[..24].copy_from_slice(words.as_flattened());
    bytes[24..].copy_from_slice(&xxh3_64(words.as_flattened()).to_le_bytes());
    bytes
}

/// The commit in each slot of an archive's head; `None` for a slot that fails its check.
pub(super) fn slots(head: &[u8]) -> [Option<Extent>; 2] {
    [PREAMBLE_BYTES, PREAMBLE_BYTES + SLOT_BYTES].map(|start| {
        let bytes = head.get(start..start + SLOT_BYTES)?;
        let word = |index: usize| u64::from_le_bytes(bytes.as_chunks().0[index]);
        let commit = Extent { offset: word(0), length: word(1), hash: word(2) };
        (slot_bytes(commit) == bytes).then_some(commit)
    })
}

/// The head of an archive whose slots hold these commits.
pub(super) fn archive_head([first, second]: [Extent; 2]) -> Vec<u8> {
    [&Form::Archive.preamble()[..], &slot_bytes(first), &slot_bytes(second)].concat()
}
