//! A whole game's state in memory, and how it is read from a file.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::chunks::{ChunkReader, ChunkState, Content, Stored};
use super::game::adopting::OldSave;
use super::info::Info;
use super::region::{CONTENTS, Listing, Region, SectionData, decode_contents};
use super::task::Progress;
use super::{ChunkKey, StableId};
use crate::archive::{Archive, Entry, Key};
use crate::storage::Location;
use crate::{Error, ErrorKind, Options, Result};

/// A game's whole state, ready to be [restored](crate::Game::restore) any number of times.
///
/// It comes from [`Game::checkpoint`](crate::Game::checkpoint) or [`Game::read`](crate::Game::read).
/// It covers the chunks that are not loaded too, and does not mind what happens to its file.
pub struct Snapshot<K = ()> {
    pub(super) info: Info,
    pub(super) origin: Origin,
    pub(super) header: Option<Entry>,
    pub(super) global: Region,
    pub(super) chunks: Vec<ChunkState<K>>,
    pub(super) stored: Stored,
    /// The global sections that could not be decompressed.
    pub(super) damaged: BTreeMap<String, Error>,
}

pub(super) enum Origin {
    NewGame,
    Checkpoint {
        /// The sections that are dropped from each chunk as it loads.
        purged: BTreeSet<String>,
    },
    /// A save from before the game used persist.
    Adopted(OldSave),
    File {
        location: Location,
        used_previous: bool,
        /// Whether something is damaged that was whole when it was saved.
        has_new_damage: bool,
    },
}

impl<K> Snapshot<K> {
    pub(crate) fn used_previous_commit(&self) -> bool {
        matches!(self.origin, Origin::File { used_previous: true, .. })
    }

    pub(crate) fn has_new_damage(&self) -> bool {
        matches!(self.origin, Origin::File { has_new_damage: true, .. })
    }
}

impl<K> fmt::Debug for Snapshot<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Snapshot");
        fields
            .field("game", &self.info.game)
            .field("version", &self.info.version)
            .finish_non_exhaustive()
    }
}

/// What it takes to read a save away from the game's thread.
pub(super) struct SaveReader<K> {
    pub game: String,
    pub version: u32,
    pub options: Options,
    pub chunks: Option<ChunkReader<K>>,
}

impl<K: ChunkKey> SaveReader<K> {
    /// Reads the newest commit or, if that is damaged and the one before is whole, that one.
    pub fn read(&self, archive: &Archive, progress: &Progress) -> Result<Snapshot<K>> {
        let newest = archive
            .location()
            .naming(|| self.read_commit(archive, archive.fell_back().is_some(), progress));
        let is_damaged = match &newest {
            Ok(snapshot) => snapshot.has_new_damage(),
            Err(error) => error.kind() == ErrorKind::Damaged,
        };
        if is_damaged
            && let Ok(Some(previous)) = archive.previous()
            && let Ok(snapshot) = self.read_commit(&previous, true, progress)
            && !snapshot.has_new_damage()
        {
            return Ok(snapshot);
        }
        progress.advance(1.0).and(newest)
    }

    fn read_commit(
        &self,
        archive: &Archive,
        used_previous: bool,
        progress: &Progress,
    ) -> Result<Snapshot<K>> {
        let info = Info::read(archive, self.options)?;
        info.check(&self.game, self.version)?;
        archive.pin()?;
        let (ids, listings) = read_contents(archive, self.options)?;
        let share = if self.chunks.is_some() { 0.5 } else { 1.0 };
        let (mut sections, mut damaged, mut listed) =
            (Vec::new(), BTreeMap::new(), BTreeSet::new());
        for same_name in listings.chunk_by(|a, b| a.name == b.name) {
            progress.advance(share * sections.len() as f32 / listings.len() as f32)?;
            let name = &same_name[0].name;
            if same_name.iter().any(|listing| listing.owners.rows() > 0) {
                listed.insert(name.as_str());
            }
            match self.read_section(archive, same_name, ids.len()) {
                Ok(read) => sections.extend(read),
                Err(error) if error.kind() == ErrorKind::Damaged => {
                    drop(damaged.insert(name.clone(), error))
                }
                Err(error) => return Err(error),
            }
        }
        let mut has_new_damage = !damaged.is_empty();
        for name in section_names(archive).filter(|name| !listed.contains(name.as_str())) {
            damaged.insert(name, Error::damaged("an earlier save carried it over as it was"));
        }

        let stored = Stored::on(archive.clone());
        let mut chunks = Vec::new();
        if let Some(reader) = &self.chunks {
            let keys = reader.keys_to_load(archive)?;
            chunks = reader.read_valid(&stored, keys, |done| progress.advance(0.5 + 0.5 * done))?;
            has_new_damage |= chunks.iter().any(|chunk| {
                matches!(&chunk.content, Content::Failed(error) if error.kind() == ErrorKind::Damaged)
            });
        }
        let origin =
            Origin::File { location: archive.location().clone(), used_previous, has_new_damage };
        let global = Region { version: info.version, ids, sections };
        Ok(Snapshot { info, origin, header: None, global, chunks, stored, damaged })
    }

    fn read_section(
        &self,
        archive: &Archive,
        listings: &[Listing],
        entities: usize,
    ) -> Result<Vec<SectionData>> {
        let has_rows = listings.iter().any(|listing| listing.owners.rows() > 0);
        let entry =
            if has_rows { archive.read(&Key::Section(listings[0].name.clone()))? } else { None };
        let parts = entry.as_ref().map_or(&[][..], |entry| &entry.parts);
        SectionData::decode_all(listings.iter().cloned(), parts, entities, self.options)
    }
}

pub(super) fn read_contents(
    archive: &Archive,
    options: Options,
) -> Result<(Vec<StableId>, Vec<Listing>)> {
    let entry = archive.read(&Key::Section(CONTENTS.into()))?;
    decode_contents(entry.as_ref().and_then(|entry| entry.parts.first()), options)
}

/// The game's own global sections. A lost page of the index shows when one of its sections is read.
pub(super) fn section_names(archive: &Archive) -> impl Iterator<Item = String> {
    archive.globals().filter_map(|listing| match listing.ok()?.key {
        Key::Section(name) if !name.starts_with(super::registry::RESERVED_PREFIX) => Some(name),
        _ => None,
    })
}
