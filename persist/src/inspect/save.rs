//! A save's entries, with each section matched to the entities that own its rows.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::Table;
use crate::archive::{Key, Survey, SurveyedPart};
use crate::codec::Columns;
use crate::layout::Layout;
use crate::storage::Location;
use crate::world::CHUNK_LIST;
use crate::world::region::{CONTENTS, Contents, Listing, Ownership};
use crate::{Error, Options, Result, Value};

/// A save of one value, a world or a chunked world, from any game and any version of it.
pub struct AnySave {
    pub(crate) survey: Survey,
    pub(crate) options: Options,
    world_contents: OnceLock<Option<Arc<Contents>>>,
    chunk_key_layout: OnceLock<Option<Arc<Layout>>>,
}

/// The tables of one entry.
#[derive(Default)]
pub(crate) struct OpenEntry {
    #[cfg(feature = "cli")]
    pub save_version: u32,
    pub tables: Vec<Table>,
    /// The list of entities of the chunk or the world, if this entry holds one, and its own table.
    pub contents: Option<(Arc<Contents>, Table)>,
}

/// Where a world keeps its [`Contents`].
pub(crate) fn contents_key() -> Key {
    Key::Section(CONTENTS.into())
}

impl AnySave {
    /// Opens a save. No value is read until it is asked for.
    pub fn open(file: impl Into<Location>) -> Result<Self> {
        let (world_contents, chunk_key_layout) = Default::default();
        let survey = Survey::open(file.into())?;
        Ok(Self { survey, options: Options::new(), world_contents, chunk_key_layout })
    }

    /// Sets the limits on the size and depth of each table.
    #[must_use]
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Every table: the world's first, and then each chunk's. A damaged entry is one error.
    pub fn tables(&self) -> impl Iterator<Item = Result<Table>> {
        let fell_back = self.fell_back().cloned().map(Err);
        let entries = self.survey.keys().map(|key| self.entry(&key?));
        fell_back.into_iter().chain(entries.flat_map(|entry| match entry {
            Ok(entry) => entry.tables.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        }))
    }

    /// Why the newest commit is not the one that is read.
    pub(crate) fn fell_back(&self) -> Option<&Error> {
        self.survey.archive.as_ref()?.fell_back()
    }

    /// A key that the save lacks gives no tables.
    pub(crate) fn entry(&self, key: &Key) -> Result<OpenEntry> {
        self.open_entry(key).map_err(|error| {
            error.renaming_entry(self.label(key)).in_file(self.survey.location.path())
        })
    }

    /// What people call an entry: a chunk goes by the game's own key.
    pub(crate) fn label(&self, key: &Key) -> String {
        self.chunk_key(key).map_or_else(|| key.to_string(), |key| format!("chunk {key}"))
    }

    pub(crate) fn chunk_key(&self, key: &Key) -> Option<Value> {
        let Key::Chunk(bytes) = key else { return None };
        let layout = self.chunk_key_layout.get_or_init(|| {
            let list = self.survey.entry(&Key::Section(CHUNK_LIST.into())).ok()??;
            Some(Arc::clone(&list.parts.first()?.layout))
        });
        let columns = Columns::row_from_plain_bytes(layout.clone()?, bytes).ok()?;
        columns.read_values(self.options, |rows| rows.next().transpose()).ok()?
    }

    fn open_entry(&self, key: &Key) -> Result<OpenEntry> {
        let Some(entry) = self.survey.entry(key)? else {
            return Ok(OpenEntry::default());
        };
        let table = |part: SurveyedPart| Table {
            file: self.survey.location.clone(),
            key: key.clone(),
            chunk: None,
            save_version: entry.save_version,
            part,
            listing: None,
            options: self.options,
        };
        let chunk = self.chunk_key(key);
        let tables =
            entry.parts.into_iter().map(|part| Table { chunk: chunk.clone(), ..table(part) });
        let mut tables: Vec<Table> = tables.collect();

        let may_hold_contents = matches!(key, Key::Chunk(_)) || *key == contents_key();
        let mut contents = None;
        if may_hold_contents && tables.first().is_some_and(|first| first.part.name == CONTENTS) {
            let own = tables.remove(0);
            contents = Some((Arc::new(own.part.load()?.decode(self.options)?), own));
        }
        match (key, &contents) {
            (Key::Chunk(_), Some((contents, _))) => assign(&mut tables, contents, None)?,
            (Key::Section(name), None) if name != CONTENTS => {
                if let Some(contents) = self.world_contents().filter(|all| lists(all, name)) {
                    assign(&mut tables, &contents, Some(name))?;
                }
            }
            _ => {}
        }
        Ok(OpenEntry {
            #[cfg(feature = "cli")]
            save_version: entry.save_version,
            tables,
            contents,
        })
    }

    /// `None` also if it is damaged, which shows when that entry is read.
    pub(crate) fn world_contents(&self) -> Option<Arc<Contents>> {
        let read = || Some(self.open_entry(&contents_key()).ok()?.contents?.0);
        self.world_contents.get_or_init(read).clone()
    }
}

fn lists(contents: &Contents, name: &str) -> bool {
    contents.sections.iter().any(|listing| listing.name == name && listing.owners.rows() > 0)
}

/// Gives each table its listing: one of those that have rows, and this name if there is one.
fn assign(tables: &mut [Table], contents: &Arc<Contents>, name: Option<&str>) -> Result<()> {
    let listings = contents.sections.iter().enumerate().filter(|(_, listing)| {
        listing.owners.rows() > 0 && name.is_none_or(|name| name == listing.name)
    });
    let listings: Vec<_> = listings.collect();
    let overruns = |(_, listing): &(usize, &Listing)| matches!(&listing.owners, Ownership::Entities(runs) if !runs.fit(contents.entities.len()));
    if listings.len() != tables.len() || listings.iter().any(overruns) {
        return Err(super::table::wrong_owners());
    }
    for (table, (position, _)) in tables.iter_mut().zip(listings) {
        table.listing = Some((Arc::clone(contents), position));
    }
    Ok(())
}

impl fmt::Debug for AnySave {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AnySave").field("file", &self.survey.location).finish_non_exhaustive()
    }
}
