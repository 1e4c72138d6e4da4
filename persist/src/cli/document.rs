//! The parts of a dump that are not saved values. `dump` writes them and `pack` reads them.

use serde::{Deserialize, Serialize};

use crate::archive::Key;
use crate::layout::{Node, NodeId};
use crate::world::region::{Listing, Ownership, Runs};

/// The version of the dump's own shape.
pub(super) const FORMAT: u32 = 1;

/// Declares the members of an object, in the order in which they are written.
macro_rules! members {
    ($name:ident { $($variant:ident = $key:literal),* }) => {
        #[derive(Clone, Copy)]
        pub(super) enum $name { $($variant),* }

        impl $name {
            pub fn all() -> impl Iterator<Item = (&'static str, Self)> + Clone {
                [$(($key, Self::$variant)),*].into_iter()
            }
        }
    };
}

members!(Top { Format = "format", Complete = "complete", Layouts = "layouts", Entries = "entries" });
members!(OfEntry { Key = "key", SaveVersion = "save_version", Contents = "contents", Tables = "tables" });
members!(OfTable { Heading = "about", Rows = "rows" });
members!(OfContents { Entities = "entities", EmptySections = "empty_sections" });
members!(OfRow { Entity = "entity", Value = "value" });

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct LayoutText {
    pub root: NodeId,
    pub types: Vec<Node>,
}

#[derive(Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "expected a key such as \"info\", {\"section\": ..} or {\"chunk\": ..}")]
pub(super) enum KeyText {
    Fixed(FixedKey),
    Section {
        section: String,
    },
    Chunk {
        #[serde(with = "hex")]
        chunk: Vec<u8>,
        /// The game's own key, for the reader.
        #[serde(skip_serializing_if = "Option::is_none")]
        comment: Option<String>,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum FixedKey {
    Value,
    Info,
    Header,
    Record,
}

impl KeyText {
    pub fn new(key: &Key, comment: Option<String>) -> Self {
        match key {
            Key::Value => Self::Fixed(FixedKey::Value),
            Key::Info => Self::Fixed(FixedKey::Info),
            Key::Header => Self::Fixed(FixedKey::Header),
            Key::Record => Self::Fixed(FixedKey::Record),
            Key::Section(name) => Self::Section { section: name.clone() },
            Key::Chunk(bytes) => Self::Chunk { chunk: bytes.clone(), comment },
        }
    }

    pub fn into_key(self) -> Key {
        match self {
            Self::Fixed(FixedKey::Value) => Key::Value,
            Self::Fixed(FixedKey::Info) => Key::Info,
            Self::Fixed(FixedKey::Header) => Key::Header,
            Self::Fixed(FixedKey::Record) => Key::Record,
            Self::Section { section } => Key::Section(section),
            Self::Chunk { chunk, .. } => Key::Chunk(chunk),
        }
    }
}

/// What is said of a table before its rows, or of a section that has none.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Heading {
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// A key of the dump's `layouts`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub layout: Option<String>,
    /// `None` for a table that is not a section of a world.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owners: Option<Owners>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_unreadable: bool,
    /// Ids, each with the reason why that entity's value could not be saved.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<(IdText, String)>,
}

/// An id as a string, which no JSON tool rounds.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(super) struct IdText(u64);

impl TryFrom<String> for IdText {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse().map(Self)
    }
}

impl From<IdText> for String {
    fn from(id: IdText) -> Self {
        id.0.to_string()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Owners {
    /// The world or the chunk.
    Region,
    Entities,
}

impl Heading {
    pub fn new(name: &str, layout: Option<String>, listing: Option<&Listing>) -> Self {
        let owners = listing.map(|listing| match listing.owners {
            Ownership::Nothing | Ownership::Region => Owners::Region,
            Ownership::Entities(_) => Owners::Entities,
        });
        let was_unreadable = listing.is_some_and(|listing| listing.was_unreadable);
        let left_out = listing.iter().flat_map(|listing| &listing.left_out);
        let left_out = left_out.map(|(id, reason)| (IdText(*id), reason.clone())).collect();
        Self { name: name.into(), layout, owners, was_unreadable, left_out }
    }

    /// Its listing while it has no rows.
    pub fn empty_listing(&self) -> Listing {
        let owners = match self.owners {
            Some(Owners::Entities) => Ownership::Entities(Runs::default()),
            Some(Owners::Region) | None => Ownership::Nothing,
        };
        let left_out = self.left_out.iter().map(|(id, reason)| (id.0, reason.clone())).collect();
        Listing { name: self.name.clone(), owners, was_unreadable: self.was_unreadable, left_out }
    }
}
