//! What a game knows beside its live world. Loading or starting another game replaces all of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use super::capture::Reusable;
use super::carried::CarriedRows;
use super::chunks::{CapturedChunk, LoadedChunk, Stored};
use super::references::Absentees;
use super::region::{Region, SectionData};
use super::snapshot::Origin;
use super::{CarriedSection, ChunkKey, Snapshot};
use crate::Error;
use crate::archive::{Archive, Entry, Revision};

pub(super) struct Playthrough<K> {
    pub created_in: u32,
    /// `None` leaves the base's header as it is.
    pub header: Option<Entry>,
    /// Shared with saves that are under way. One that lands after another game was loaded changes
    /// only its own playthrough.
    pub stored: Arc<Mutex<Stored>>,
    pub loaded: HashMap<K, LoadedChunk>,
    /// Whether entities were loaded, which must then be saved even if no section has a use for them.
    pub has_entities: bool,
    pub carried_rows: CarriedRows,
    /// The carried sections of the world at large.
    pub carried: Vec<SectionData>,
    /// Global sections that stay in the base as they are, since they cannot even be decompressed.
    pub damaged: BTreeMap<String, Error>,
    /// Sections that are dropped from each chunk as it loads.
    pub purged: BTreeSet<String>,
    pub absentees: Absentees,
    pub reusable: Reusable,
    /// Whether a file has been marked to be set aside. One copy is enough for a playthrough.
    pub has_noted_original: bool,
}

impl<K> Playthrough<K> {
    pub fn new(created_in: u32) -> Self {
        Self {
            created_in,
            header: None,
            stored: Arc::default(),
            loaded: HashMap::default(),
            has_entities: false,
            carried_rows: CarriedRows::default(),
            carried: Vec::new(),
            damaged: BTreeMap::new(),
            purged: BTreeSet::new(),
            absentees: Absentees::default(),
            reusable: Reusable::default(),
            has_noted_original: false,
        }
    }

    /// The state of `snapshot`, before its regions are restored. `latest` is the commit that the
    /// game last loaded or saved, if that is known.
    pub fn resume(snapshot: &Snapshot<K>, latest: Option<Revision>) -> Self {
        let (mut stored, mut play) = (snapshot.stored.clone(), Self::new(snapshot.info.created_in));
        if let Origin::Checkpoint { purged } = &snapshot.origin {
            stored.is_base_superseded = stored.base.as_ref().map(Archive::revision) != latest;
            play.purged.clone_from(purged);
        }
        Self {
            header: snapshot.header.clone(),
            stored: Arc::new(Mutex::new(stored)),
            damaged: snapshot.damaged.clone(),
            ..play
        }
    }

    /// Notes that these regions are on their way to a file.
    pub fn await_save(&mut self, global: &Region, chunks: &[(K, CapturedChunk)])
    where
        K: ChunkKey,
    {
        for data in global.sections.iter().filter(|data| !data.is_empty()) {
            self.damaged.remove(data.name());
        }
        for (key, captured) in chunks {
            self.loaded.entry(key.clone()).and_modify(|loaded| loaded.await_save(captured));
        }
    }

    pub fn carried_sections(&self) -> Vec<CarriedSection> {
        let mut values: BTreeMap<&str, usize> =
            self.damaged.keys().map(|name| (name.as_str(), 0)).collect();
        let singles =
            self.carried.iter().chain(self.loaded.values().flat_map(|chunk| &chunk.carried));
        for name in singles.map(SectionData::name).chain(self.carried_rows.names()) {
            *values.entry(name).or_default() += 1;
        }
        values
            .into_iter()
            .map(|(name, values)| CarriedSection { name: name.to_owned(), values })
            .collect()
    }

    pub fn purge(&mut self, name: &str) {
        self.carried_rows.purge(name);
        self.carried.retain(|data| data.name() != name);
        self.damaged.remove(name);
        for chunk in self.loaded.values_mut() {
            let mut carried = std::mem::take(&mut chunk.carried);
            carried.retain(|data| data.name() != name);
            // A fresh record has no stamp, so the chunk is captured again.
            *chunk = LoadedChunk::new(chunk.stored_key.clone(), carried);
        }
        self.purged.insert(name.to_owned());
    }
}
