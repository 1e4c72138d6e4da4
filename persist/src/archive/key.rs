use std::fmt;

use super::record::{Kind, malformed, unknown};
use crate::Result;
use crate::error::Printable;

/// The name of an entry in a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Key {
    /// The only entry of a file made by [`to_vec`](crate::to_vec) or [`save`](crate::save).
    Value,
    /// What persist knows of the game: its id, its versions, the last id that it allocated.
    Info,
    /// The game's own header, for its menus.
    Header,
    /// A global section, by name.
    Section(String),
    /// A chunk, by the bytes of the game's key.
    Chunk(Vec<u8>),
    /// What a list of saves shows the file as: its kind, its run, its times.
    Record,
}

/// An archive has an index for each of these, so that none slows down a search of another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Space {
    Layouts,
    Globals,
    Chunks,
}

impl Space {
    pub const ALL: [Self; 3] = [Self::Layouts, Self::Globals, Self::Chunks];

    /// The kind of record that its index points to.
    pub fn kind(self) -> Kind {
        if self == Self::Layouts { Kind::Layout } else { Kind::Entry }
    }
}

impl Key {
    pub(super) const VALUE_BYTES: &[u8] = &[0];

    pub(super) fn space(&self) -> Space {
        if matches!(self, Self::Chunk(_)) { Space::Chunks } else { Space::Globals }
    }

    pub(super) fn to_bytes(&self) -> Vec<u8> {
        match self {
            Self::Value => Self::VALUE_BYTES.to_vec(),
            Self::Info => vec![1],
            Self::Header => vec![2],
            Self::Section(name) => [&[3], name.as_bytes()].concat(),
            Self::Chunk(key) => [&[4], key.as_slice()].concat(),
            Self::Record => vec![5],
        }
    }

    pub(super) fn from_bytes(bytes: &[u8]) -> Result<Self> {
        match bytes {
            Self::VALUE_BYTES => Ok(Self::Value),
            [1] => Ok(Self::Info),
            [2] => Ok(Self::Header),
            [3, name @ ..] => {
                Ok(Self::Section(str::from_utf8(name).map_err(|_| malformed())?.into()))
            }
            [4, key @ ..] => Ok(Self::Chunk(key.to_vec())),
            [5] => Ok(Self::Record),
            [tag @ 6..=u8::MAX, ..] => Err(unknown(format!("entry kind {tag}"))),
            _ => Err(malformed()),
        }
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Value => f.write_str("value"),
            Self::Info => f.write_str("game info"),
            Self::Header => f.write_str("header"),
            Self::Record => f.write_str("record"),
            Self::Section(name) => write!(f, "section {}", Printable(name)),
            Self::Chunk(key) => {
                f.write_str("chunk ")?;
                key.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
            }
        }
    }
}
