//! Which entity of the world each saved entity will be.

use std::ops::Range;

use crate::world::directory::IdIndex;
use crate::world::region::Runs;
use crate::world::{Directory, RestoreMode, StableId, World};
use crate::{Error, Result};

/// What will happen to a saved entity.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fate {
    Existing,
    Missing,
    /// It is spawned, with the others of this group.
    New(usize),
}

/// A [`Fate`] in four bytes: below these two, a group.
const EXISTING: u32 = u32::MAX;
const MISSING: u32 = u32::MAX - 1;

/// The entities of all the regions that are being restored, end to end. A *position* is an index
/// into these lists.
pub struct Placement<W: World> {
    pub ids: Vec<StableId>,
    pub index: IdIndex,
    /// `None` for one that is missing.
    pub entities: Vec<Option<W::Entity>>,
    /// The positions of the entities that the world has already.
    pub existing: Vec<u32>,
    /// The positions of new entities that have the same sections, so that they can be spawned as
    /// one archetype. It is empty until [`group_by`](Self::group_by).
    pub groups: Vec<Vec<u32>>,
    fates: Vec<u32>,
}

impl<W: World> Placement<W> {
    /// Matches `ids` with the entities of `live`, and reserves a handle for each of the rest.
    pub fn new(
        world: &mut W,
        live: &Directory<W>,
        ids: Vec<StableId>,
        mode: RestoreMode,
    ) -> Result<Self> {
        let index = IdIndex::new(&ids).map_err(|error| Error::damaged(error.cause().clone()))?;
        let mut entities: Vec<_> = ids.iter().map(|&id| live.entity(id)).collect();
        let (mut existing, mut wanted) = (Vec::new(), Vec::with_capacity(ids.len()));
        for ((position, entity), &id) in (0..).zip(&entities).zip(&ids) {
            if entity.is_some() { existing.push(position) } else { wanted.push(id) }
        }
        let mut handles = match mode {
            RestoreMode::Replace => world.reserve(&wanted).into_iter(),
            RestoreMode::OntoExisting => Vec::new().into_iter(),
        };
        let fate = |entity: &mut Option<W::Entity>| {
            if entity.is_some() {
                return EXISTING;
            }
            *entity = handles.next();
            if entity.is_some() { 0 } else { MISSING }
        };
        let fates = entities.iter_mut().map(fate).collect();
        Ok(Self { ids, index, entities, existing, groups: Vec::new(), fates })
    }

    /// Splits the new entities by which sections they have. Each item is one section's owners, as
    /// runs with the position of their region.
    pub fn group_by<'a>(&mut self, sections: impl Iterator<Item = Vec<(&'a Runs, usize)>>) {
        let mut count = 1;
        for owners in sections {
            let mut split = vec![None; count as usize];
            for (runs, offset) in owners {
                for range in runs.ranges() {
                    let fates = &mut self.fates[range.start + offset..range.end + offset];
                    for same in fates.chunk_by_mut(|a, b| a == b).filter(|same| same[0] < MISSING) {
                        same.fill(*split[same[0] as usize].get_or_insert_with(|| {
                            count += 1;
                            count - 1
                        }));
                    }
                }
            }
        }
        // Splitting leaves empty groups behind, so the rest are numbered afresh.
        let (mut renumbered, mut first) = (vec![None; count as usize], 0);
        for same in self.fates.chunk_by_mut(|a, b| a == b) {
            let positions = first..first + same.len() as u32;
            first = positions.end;
            if same[0] < MISSING {
                let group = *renumbered[same[0] as usize].get_or_insert_with(|| {
                    self.groups.push(Vec::new());
                    self.groups.len() - 1
                });
                self.groups[group].extend(positions);
                same.fill(group as u32);
            }
        }
    }

    /// Cuts `positions` into stretches with one fate each.
    #[inline]
    pub fn stretches(&self, positions: Range<usize>) -> impl Iterator<Item = (Fate, Range<usize>)> {
        let mut end = positions.start;
        self.fates[positions].chunk_by(|a, b| a == b).map(move |same| {
            end += same.len();
            let fate = match same[0] {
                EXISTING => Fate::Existing,
                MISSING => Fate::Missing,
                group => Fate::New(group as usize),
            };
            (fate, end - same.len()..end)
        })
    }

    #[inline]
    pub fn entity(&self, id: StableId) -> Option<W::Entity> {
        self.entities[self.index.position(id)?]
    }

    /// The ids of the entities whose fate passes `test`.
    pub fn ids_where(&self, test: impl Fn(Fate) -> bool) -> Vec<StableId> {
        let mut ids = Vec::new();
        for (_, positions) in self.stretches(0..self.ids.len()).filter(|(fate, _)| test(*fate)) {
            ids.extend_from_slice(&self.ids[positions]);
        }
        ids
    }

    /// Gives back the handles that were reserved.
    pub fn release(&self, world: &mut W) {
        let reserved = self.entities.iter().zip(&self.fates).filter(|(_, fate)| **fate < MISSING);
        world.despawn(&Vec::from_iter(reserved.filter_map(|(entity, _)| *entity)));
    }
}
