//! The values of one section, in the world at large or in one chunk.

use std::fmt;
use std::sync::Arc;

use crate::archive::{Key, SurveyedPart};
use crate::codec::read_values;
use crate::storage::Location;
use crate::world::region::{Contents, Listing, Ownership};
use crate::{Error, Options, Result, StableId, Value};

/// Values of one type that are stored together: a section of the world or of one chunk, the
/// header, or the only value of a file.
#[derive(Clone)]
pub struct Table {
    pub(super) file: Location,
    pub(super) key: Key,
    pub(super) chunk: Option<Value>,
    pub(super) save_version: u32,
    pub(crate) part: SurveyedPart,
    /// The contents that list it, and its position among their sections.
    pub(super) listing: Option<(Arc<Contents>, usize)>,
    pub(crate) options: Options,
}

/// One value of a [`Table`], as it is stored: no upgrade step or hook has run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// The entity that has the value, unless the world, the chunk or the file has it.
    pub entity: Option<StableId>,
    /// The value.
    pub value: Value,
}

impl Table {
    /// The entry that holds it.
    pub fn key(&self) -> &Key {
        &self.key
    }

    /// The name of its section, if it is one.
    pub fn section(&self) -> Option<&str> {
        match (self.listing(), &self.key) {
            (Some(listing), _) => Some(&listing.name),
            (None, Key::Section(name)) => Some(name),
            (None, _) => Some(self.part.name.as_str()).filter(|name| !name.is_empty()),
        }
    }

    /// The game's key of the chunk that holds it.
    pub fn chunk(&self) -> Option<&Value> {
        self.chunk.as_ref()
    }

    /// The game's save version when it was written.
    pub fn save_version(&self) -> u32 {
        self.save_version
    }

    /// Reads its values.
    pub fn rows(&self) -> Result<Vec<Row>> {
        self.naming(|| {
            read_values(&self.part.layout, &self.part.body.bytes()?, self.options, |values| {
                self.check_row_count(values.rows_left)?;
                let mut entities = self.entities().into_iter().flatten().map(StableId::from_bits);
                values.map(|value| Ok(Row { entity: entities.next(), value: value? })).collect()
            })
        })
    }

    pub(crate) fn listing(&self) -> Option<&Listing> {
        self.listing.as_ref().map(|(contents, position)| &contents.sections[*position])
    }

    /// The id of each row's owner, if they are entities.
    pub(crate) fn entities(&self) -> Option<impl Iterator<Item = u64>> {
        let (contents, _) = self.listing.as_ref()?;
        let Ownership::Entities(runs) = &self.listing()?.owners else { return None };
        Some(runs.positions().map(|position| contents.entities[position]))
    }

    fn check_row_count(&self, rows: u64) -> Result<()> {
        let fits = self.listing().is_none_or(|listing| listing.owners.rows() == rows);
        if fits { Ok(()) } else { Err(wrong_owners()) }
    }

    pub(crate) fn naming<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.file.naming(|| work().map_err(|error| error.in_entry(self)))
    }
}

#[cfg(feature = "cli")]
impl Table {
    /// Reads its values piece by piece.
    pub(crate) fn walk<T>(
        &self,
        walk: impl FnOnce(&mut crate::codec::Walker<'_>) -> Result<T>,
    ) -> Result<T> {
        self.naming(|| {
            let plan = crate::codec::Plan::stored(&self.part.layout)?;
            crate::codec::Walker::over(&plan, &self.part.body, self.options, |walker| {
                self.check_row_count(walker.rows()).and_then(|()| walk(walker))
            })
        })
    }
}

pub(super) fn wrong_owners() -> Error {
    Error::damaged("its values do not match their owners")
}

/// Where it is, such as `chunk (3, -2), section game.Tiles`.
impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.chunk {
            Some(chunk) => write!(f, "chunk {chunk}")?,
            None => write!(f, "{}", self.key)?,
        }
        match self.section().filter(|_| !matches!(self.key, Key::Section(_))) {
            Some(name) => write!(f, ", {}", Key::Section(name.into())),
            None => Ok(()),
        }
    }
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Table").field(&format_args!("{self}")).finish()
    }
}
