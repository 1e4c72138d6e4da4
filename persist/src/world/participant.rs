//! What a hand-written section implements.

use std::borrow::Borrow;
use std::cell::OnceCell;
use std::slice;

use super::directory::IdIndex;
use super::{StableId, World};
use crate::Result;

/// Saves one value for the whole world. Add it with [`Section::custom`](super::Section::custom).
///
/// ```
/// use persist::{Result, world::Participant};
///
/// struct Weather { rain: f32 }
/// struct Rainfall;
///
/// impl Participant<Weather> for Rainfall {
///     type Saved = f32;
///
///     fn capture(&self, world: &Weather, save: impl FnOnce(&f32)) -> Result<()> {
///         save(&world.rain);
///         Ok(())
///     }
///
///     fn restore(&self, world: &mut Weather, saved: Option<f32>) {
///         world.rain = saved.unwrap_or(0.0);
///     }
/// }
/// ```
pub trait Participant<W>: Send + Sync + 'static {
    /// What goes into the save. It gives the section its version, and its default name.
    type Saved: 'static;

    /// Calls `save` if there is something to save. An error or a panic fails the whole save.
    fn capture(&self, world: &W, save: impl FnOnce(&Self::Saved)) -> Result<()>;

    /// Takes back the value, which is upgraded and valid; `None` if `capture` saved nothing.
    fn restore(&self, world: &mut W, saved: Option<Self::Saved>);

    /// Called instead of `restore` for a new game, and when the save has no such section or this
    /// build cannot read it. It must not leave the last game's state.
    fn reset(&self, world: &mut W) {
        self.restore(world, None);
    }

    /// A number that takes a new value whenever the saved state changes. While it stays the same,
    /// the last capture is used again.
    fn revision(&self, _world: &W) -> Option<u64> {
        None
    }
}

/// Saves a value for each entity that has one: state that lies outside the ECS, or that is saved
/// in another form. Add it with [`Section::per_entity`](super::Section::per_entity).
pub trait EntityParticipant<W: World>: Send + Sync + 'static {
    /// What goes into the save. It gives the section its version, and its default name.
    type Saved: 'static;

    /// Writes the value of each of [`Rows::entities`] that has one. An error or a panic fails the
    /// whole save.
    fn capture(&self, world: &W, rows: &mut Rows<'_, W, Self::Saved>) -> Result<()>;

    /// Takes back one entity's value. `None` says that the entity must no longer have one.
    fn restore(&self, world: &mut W, entity: W::Entity, saved: Option<Self::Saved>);

    /// Called just before a restore or an unload despawns `entity`.
    fn forget(&self, world: &mut W, entity: W::Entity) {
        self.restore(world, entity, None);
    }

    /// Called after each run of calls to `restore` or to `forget`, for work that needs them all.
    fn finish(&self, _world: &mut W) {}

    /// As [`Stores::count_without_id`](super::Stores::count_without_id).
    fn count_without_id(&self, _world: &W) -> usize {
        0
    }

    /// As [`Stores::batch`](super::Stores::batch).
    fn batch(&self, _batch: &mut W::Batch, _values: &mut Vec<Self::Saved>) {}

    /// As [`Participant::revision`].
    fn revision(&self, _world: &W) -> Option<u64> {
        None
    }
}

/// Saves one value for each chunk, such as its terrain. Add it with
/// [`Section::per_chunk`](super::Section::per_chunk).
pub trait ChunkParticipant<W, K>: Send + Sync + 'static {
    /// What goes into the save. It gives the section its version, and its default name.
    type Saved: 'static;

    /// Calls `save` if the chunk has something to save. An error or a panic fails the whole save.
    fn capture(&self, world: &W, key: &K, save: impl FnOnce(&Self::Saved)) -> Result<()>;

    /// Takes back one chunk's value; `None` if it has none, and when it is unloaded.
    fn restore(&self, world: &mut W, key: &K, saved: Option<Self::Saved>);

    /// The chunks that have a value. Only loaded chunks are saved, so a save reports the others.
    fn keys(&self, _world: &W) -> Vec<K> {
        Vec::new()
    }
}

/// The entities of the world, or of one chunk, that are being captured.
pub(super) struct Owners<W: World> {
    pub ids: Vec<StableId>,
    /// Left empty for a whole world until someone asks, since a column copy has no use for it.
    entities: OnceCell<Vec<W::Entity>>,
    whole_world: bool,
}

impl<W: World> Owners<W> {
    pub fn whole_world(world: &W) -> Self {
        let mut ids = Vec::new();
        world.for_each_saved(|_, id| ids.push(id));
        Self { ids, entities: OnceCell::new(), whole_world: true }
    }

    pub fn of(members: impl IntoIterator<Item = (StableId, W::Entity)>) -> Self {
        let (ids, entities): (Vec<_>, Vec<_>) = members.into_iter().unzip();
        Self { ids, entities: entities.into(), whole_world: false }
    }

    /// The same entities in the order of `index`, if it has them all.
    pub fn in_order(self, world: &W, index: &IdIndex) -> Self {
        if self.ids.is_sorted_by_key(|&id| index.position(id)) {
            return self;
        }
        let mut members =
            Vec::from_iter(self.ids.iter().copied().zip(self.entities(world).iter().copied()));
        members.sort_unstable_by_key(|&(id, _)| index.position(id));
        Self::of(members)
    }

    pub fn entities(&self, world: &W) -> &[W::Entity] {
        self.entities.get_or_init(|| {
            let mut entities = Vec::with_capacity(self.ids.len());
            world.for_each_saved(|entity, _| entities.push(entity));
            entities
        })
    }
}

/// Takes the values of one section, for the entities that are being captured.
pub struct Rows<'a, W: World, T> {
    pub(super) world: &'a W,
    pub(super) owners: &'a Owners<W>,
    pub(super) sink: &'a mut dyn FnMut(usize, &[T]),
}

impl<'a, W: World, T> Rows<'a, W, T> {
    /// Writes what `value_of` returns for each of the [entities](Self::entities).
    pub fn write_each<V: Borrow<T>>(&mut self, mut value_of: impl FnMut(W::Entity) -> Option<V>) {
        for (position, &entity) in self.entities().iter().enumerate() {
            if let Some(value) = value_of(entity) {
                self.write(position, slice::from_ref(value.borrow()));
            }
        }
    }

    /// Writes the values of consecutive [entities](Self::entities), the first of which is at
    /// position `first`. Positions must ascend from one call to the next.
    pub fn write(&mut self, first: usize, values: &[T]) {
        (self.sink)(first, values);
    }

    /// The entities to capture.
    pub fn entities(&self) -> &'a [W::Entity] {
        self.owners.entities(self.world)
    }

    /// Whether the entities are all that [`World::for_each_saved`] visits, in its order. An ECS
    /// that stores columns can then write them whole.
    pub fn is_whole_world(&self) -> bool {
        self.owners.whole_world
    }
}
