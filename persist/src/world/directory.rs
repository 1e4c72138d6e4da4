//! Finding entities by their ids.

use foldhash::HashMap;

use super::{StableId, World};
use crate::{Error, ErrorKind, Result};

/// How many allocated ids the dense table may span for each one that is in use.
const SLOTS_PER_ID: u64 = 16;
const VACANT: u32 = u32::MAX;

/// The position of each id in a list.
///
/// Allocated ids lie close together, and the newest are the likeliest to be alive, so those are
/// found in a table with no hashing.
pub(super) struct IdIndex {
    first_dense: u64,
    dense: Vec<u32>,
    sparse: HashMap<StableId, u32>,
    last_allocated: u64,
}

impl IdIndex {
    /// Fails if an id occurs twice.
    pub fn new(ids: &[StableId]) -> Result<Self> {
        Self::of(ids.iter().copied())
    }

    pub fn of(ids: impl ExactSizeIterator<Item = StableId> + Clone) -> Result<Self> {
        if ids.len() >= VACANT as usize {
            return Err(Error::new(
                ErrorKind::Limit,
                "a save holds fewer than 2^32 loaded entities",
            ));
        }
        let (lowest, last_allocated) = allocated_range(ids.clone());
        let first_dense =
            lowest.max(last_allocated.saturating_sub(SLOTS_PER_ID * ids.len() as u64));
        let dense = vec![VACANT; (last_allocated + 1).saturating_sub(first_dense) as usize];
        let mut index = Self { first_dense, dense, sparse: HashMap::default(), last_allocated };
        for (position, id) in (0..).zip(ids) {
            let taken = match index.slot(id) {
                Some(slot) => std::mem::replace(&mut index.dense[slot], position) != VACANT,
                None => index.sparse.insert(id, position).is_some(),
            };
            if taken {
                return Err(Error::new(
                    ErrorKind::Misuse,
                    format!("two entities have the stable id {id}"),
                ));
            }
        }
        Ok(index)
    }

    #[inline]
    fn slot(&self, id: StableId) -> Option<usize> {
        let offset = id.to_bits().checked_sub(self.first_dense)?;
        (offset < self.dense.len() as u64).then_some(offset as usize)
    }

    #[inline]
    pub fn position(&self, id: StableId) -> Option<usize> {
        let position = match self.slot(id) {
            Some(slot) => self.dense[slot],
            None => *self.sparse.get(&id)?,
        };
        (position != VACANT).then_some(position as usize)
    }

    /// The highest allocated id in the list, or 0.
    pub fn last_allocated(&self) -> u64 {
        self.last_allocated
    }
}

/// The lowest and the highest of those `ids` that were allocated. With none, the highest is 0.
pub(super) fn allocated_range(ids: impl Iterator<Item = StableId>) -> (u64, u64) {
    let allocated = ids.filter(|id| id.is_allocated()).map(StableId::to_bits);
    allocated.fold((u64::MAX, 0), |(low, high), id| (low.min(id), high.max(id)))
}

/// The entity that has each [`StableId`], at one moment.
///
/// Making one visits every saved entity, so keep it until entities are spawned or despawned.
pub struct Directory<W: World> {
    pub(super) ids: Vec<StableId>,
    pub(super) entities: Vec<W::Entity>,
    pub(super) index: IdIndex,
}

impl<W: World> Directory<W> {
    /// Lists the entities of `world`. It fails if two have the same id.
    pub fn of(world: &W) -> Result<Self> {
        let (mut ids, mut entities) = (Vec::new(), Vec::new());
        world.for_each_saved(|entity, id| {
            ids.push(id);
            entities.push(entity);
        });
        Ok(Self { index: IdIndex::new(&ids)?, ids, entities })
    }

    /// The entity with this id; `None` if it was despawned or its chunk is not loaded.
    pub fn entity(&self, id: StableId) -> Option<W::Entity> {
        self.index.position(id).map(|position| self.entities[position])
    }
}
