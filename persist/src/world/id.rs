//! The identity of an entity across saves.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::codec::{Nature, Persist, Place, Reader, Refused, Shape, Writer};

/// Authored ids have this bit, and allocated ones count up from 1 below it.
const AUTHORED: u64 = 1 << 63;
/// Allocated ids end here. The ids from here to the authored ones stand in for lost targets.
pub(super) const FIRST_STAND_IN: u64 = 1 << 62;

/// Marks an entity as saved, and names it in every save and every ECS.
///
/// It is also how a library that names no ECS refers to an entity.
///
/// ```
/// use persist::{StableId, world::IdAllocator};
///
/// const FRONT_DOOR: StableId = StableId::authored(1);
/// assert_ne!(IdAllocator::default().allocate(), FRONT_DOOR);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StableId(u64);

impl StableId {
    /// The id of an object that was placed in a level. No allocated id ever equals it.
    ///
    /// # Panics
    /// If `number` is 2^63 or more.
    pub const fn authored(number: u64) -> Self {
        assert!(number < AUTHORED, "an authored id must be below 2^63");
        Self(AUTHORED | number)
    }

    /// Whether the id came from [`authored`](Self::authored).
    pub const fn is_authored(self) -> bool {
        self.0 >= AUTHORED
    }

    pub(super) fn is_allocated(self) -> bool {
        self.0 < FIRST_STAND_IN
    }

    pub(super) fn is_stand_in(self) -> bool {
        !self.is_allocated() && !self.is_authored()
    }

    /// The number that stands for this id in a save, for a script or a network message.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The id that [`to_bits`](Self::to_bits) came from.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

impl fmt::Display for StableId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_stand_in() {
            return f.write_str("nobody");
        }
        let prefix = if self.is_authored() { "authored " } else { "" };
        write!(f, "{prefix}#{}", self.0 & !AUTHORED)
    }
}

impl fmt::Debug for StableId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Persist for StableId {
    const SHAPE: &'static Shape = &Shape::Reference;
    const NATURE: Nature = Nature::Closed;

    #[inline]
    fn write(value: &Self, writer: &mut Writer<'_>, at: Place) {
        u64::write(&value.0, writer, at);
    }

    fn write_batch(values: &[&Self], writer: &mut Writer<'_>, at: Place) {
        writer.column::<u64, u64, _>(at, values, |id| &id.0);
    }

    #[inline]
    fn read(reader: &mut Reader<'_>, at: Place) -> Result<Self, Refused> {
        reader.stable_id(at).map(Self)
    }
}

/// Gives out ids for entities that are spawned in play. Clones share one counter.
///
/// [`Game::ids`](crate::Game::ids) returns the one that is saved with the game.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "bevy", derive(bevy_ecs::resource::Resource))]
pub struct IdAllocator {
    last: Arc<AtomicU64>,
}

impl IdAllocator {
    /// An id that no entity of this playthrough has had.
    pub fn allocate(&self) -> StableId {
        StableId(self.last.fetch_add(1, Ordering::Relaxed) + 1)
    }

    pub(super) fn last(&self) -> u64 {
        self.last.load(Ordering::Relaxed)
    }

    pub(super) fn continue_from(&self, last: u64) {
        self.last.store(last, Ordering::Relaxed);
    }

    /// Skips past ids that were made by another allocator.
    pub(super) fn skip_past(&self, last: u64) {
        self.last.fetch_max(last, Ordering::Relaxed);
    }
}
