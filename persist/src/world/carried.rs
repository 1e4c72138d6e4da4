//! Per-entity data that this build cannot read, kept for the next save.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;

use super::StableId;
use super::region::{Runs, SectionData};

/// A section that this build does not know or cannot read, from
/// [`Game::carried`](crate::Game::carried).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CarriedSection {
    /// Its name in saves.
    pub name: String,
    /// How many of its values are carried; 0 if it is damaged.
    pub values: usize,
}

/// The carried rows of each loaded entity, so that they can go wherever the entity goes.
#[derive(Default)]
pub(super) struct CarriedRows {
    by_owner: HashMap<StableId, Vec<Row>>,
    sources: u64,
}

struct Row {
    source: Arc<Source>,
    number: u32,
}

struct Source {
    /// Keeps sections of the same name in the order in which they were saved.
    serial: u64,
    data: SectionData,
}

impl CarriedRows {
    /// Takes a section whose rows belong to `owners`, in order.
    pub fn add(&mut self, data: SectionData, owners: impl Iterator<Item = StableId>) {
        self.sources += 1;
        let source = Arc::new(Source { serial: self.sources, data });
        for (number, owner) in (0..).zip(owners) {
            self.by_owner
                .entry(owner)
                .or_default()
                .push(Row { source: Arc::clone(&source), number });
        }
    }

    /// The sections that hold the carried rows of `ids`.
    pub fn of(&self, ids: &[StableId]) -> Vec<SectionData> {
        if self.by_owner.is_empty() {
            return Vec::new();
        }
        let mut picks: BTreeMap<u64, (&Source, Runs, Vec<u32>)> = BTreeMap::new();
        for (position, id) in ids.iter().enumerate() {
            for Row { source, number } in self.by_owner.get(id).into_iter().flatten() {
                let fresh = || (&**source, Runs::default(), Vec::new());
                let (_, owners, rows) = picks.entry(source.serial).or_insert_with(fresh);
                owners.push(position, 1);
                rows.push(*number);
            }
        }
        picks.into_values().map(|(source, owners, rows)| source.data.pick(owners, rows)).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.by_owner.is_empty()
    }

    pub fn forget(&mut self, owners: &[StableId]) {
        if !self.is_empty() {
            owners.iter().for_each(|owner| drop(self.by_owner.remove(owner)));
        }
    }

    pub fn retain_owners(&mut self, is_alive: impl Fn(StableId) -> bool) {
        self.by_owner.retain(|&owner, _| is_alive(owner));
    }

    pub fn purge(&mut self, name: &str) {
        self.by_owner.retain(|_, rows| {
            rows.retain(|row| row.source.data.name() != name);
            !rows.is_empty()
        });
    }

    /// The section of each row.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.by_owner.values().flatten().map(|row| row.source.data.name())
    }
}
