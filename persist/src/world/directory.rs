//! Finding entities by their ids.

use foldhash::{HashMap, HashSet};

use super::{StableId, World};
use crate::{Error, ErrorKind, Result};

/// How many allocated ids the dense table may span for each one that is in use.
const SLOTS_PER_ID: u64 = 16;
const VACANT: u32 = u32::MAX;

/// The ids that have a place in a table.
///
/// Allocated ids lie close together, and the newest are the likeliest to be alive, so those are
/// found with no hashing.
#[derive(Clone, Copy)]
struct Dense {
    first: u64,
    length: usize,
    last_allocated: u64,
}

impl Dense {
    fn of(ids: impl ExactSizeIterator<Item = StableId>) -> Result<Self> {
        let count = ids.len();
        if count >= VACANT as usize {
            let cause = "a save holds fewer than 2^32 loaded entities";
            return Err(Error::new(ErrorKind::Limit, cause));
        }
        let (lowest, last_allocated) = allocated_range(ids);
        let first = lowest.max(last_allocated.saturating_sub(SLOTS_PER_ID * count as u64));
        let length = (last_allocated + 1).saturating_sub(first) as usize;
        Ok(Self { first, length, last_allocated })
    }

    #[inline]
    fn slot(self, id: StableId) -> Option<usize> {
        let offset = id.to_bits().checked_sub(self.first)?;
        (offset < self.length as u64).then_some(offset as usize)
    }
}

/// Fails as [`IdIndex::new`] would, but needs only a bit or two for each slot.
pub(super) fn check_distinct(
    mut ids: impl ExactSizeIterator<Item = StableId> + Clone,
) -> Result<()> {
    let dense = Dense::of(ids.clone())?;
    let words = dense.length.div_ceil(64).next_power_of_two();
    let (mut seen, mut sparse) = (vec![0_u64; words], HashSet::default());
    let is_repeated = |&id: &StableId| match dense.slot(id) {
        Some(slot) => {
            // Neighbours go to different words, so that none waits for the one before to be stored.
            let (bits, bit) = (&mut seen[slot & (words - 1)], 1 << (slot >> words.ilog2()));
            std::mem::replace(bits, *bits | bit) & bit != 0
        }
        None => !sparse.insert(id),
    };
    ids.find(is_repeated).map_or(Ok(()), |id| Err(repeated(id)))
}

fn repeated(id: StableId) -> Error {
    Error::new(ErrorKind::Misuse, format!("two entities have the stable id {id}"))
}

/// The position of each id in a list.
pub(super) struct IdIndex {
    dense: Dense,
    table: Vec<u32>,
    sparse: HashMap<StableId, u32>,
}

impl IdIndex {
    /// Fails if an id occurs twice.
    pub fn new(ids: &[StableId]) -> Result<Self> {
        let dense = Dense::of(ids.iter().copied())?;
        let (mut table, mut sparse) = (vec![VACANT; dense.length], HashMap::default());
        for (position, &id) in (0..).zip(ids) {
            let is_taken = match dense.slot(id) {
                Some(slot) => std::mem::replace(&mut table[slot], position) != VACANT,
                None => sparse.insert(id, position).is_some(),
            };
            if is_taken {
                return Err(repeated(id));
            }
        }
        Ok(Self { dense, table, sparse })
    }

    #[inline]
    pub fn position(&self, id: StableId) -> Option<usize> {
        let position = match self.dense.slot(id) {
            Some(slot) => self.table[slot],
            None => *self.sparse.get(&id)?,
        };
        (position != VACANT).then_some(position as usize)
    }

    /// The highest allocated id in the list, or 0.
    pub fn last_allocated(&self) -> u64 {
        self.dense.last_allocated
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_repeated_id_is_refused_whatever_the_size_of_the_table() {
        for count in [1, 63, 64, 65, 128, 129, 200, 257] {
            // With the widest step, the oldest ids lie outside the table.
            for step in [1, 3, 2 * SLOTS_PER_ID] {
                let ids = Vec::from_iter((1..=count).map(|n| StableId::from_bits(n * step)));
                check_distinct(ids.iter().copied()).unwrap();
                for &id in &ids {
                    let error = check_distinct([&ids[..], &[id]].concat().into_iter()).unwrap_err();
                    assert_eq!(error.to_string(), repeated(id).to_string());
                }
            }
        }
    }
}
