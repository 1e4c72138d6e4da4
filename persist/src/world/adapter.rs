//! What an ECS or a plain struct implements in order to be saved.

use std::hash::Hash;

use super::{Rows, StableId};
use crate::Result;

/// A world whose entities can be saved. Each adapter in this crate uses this trait and no other way in.
///
/// Add [`Stores`] for its components and [`Holds`] for its resources. A struct with no entities
/// implements [`Plain`] instead.
pub trait World: Sized + 'static {
    /// The world's own handle to an entity.
    type Entity: Copy + Eq + Hash + 'static;

    /// Where [`Stores::batch`] gathers the components of new entities; `()` if they are inserted
    /// one at a time.
    type Batch: Default;

    /// The number that the entity type's `Persist` implementation gives to `Writer::reference`.
    fn entity_to_bits(entity: Self::Entity) -> u64;

    /// Calls `visit` for each entity that has a [`StableId`].
    fn for_each_saved(&self, visit: impl FnMut(Self::Entity, StableId));

    /// The id of the entity with these [bits](Self::entity_to_bits), if it is alive and has one.
    fn stable_id(&self, bits: u64) -> Option<StableId>;

    /// Sets aside a handle for each id. Each is then passed to `spawn` or to `despawn`.
    fn reserve(&mut self, ids: &[StableId]) -> Vec<Self::Entity>;

    /// Gives reserved entities their ids and their batched components.
    fn spawn(&mut self, groups: Vec<NewEntities<Self>>);

    /// Called after `spawn` and the component sections, and before any other section. Until then
    /// an ECS may hold changes back, so that each entity gets all of its components at once.
    fn settle(&mut self) {}

    /// Ends entities for good, so that their handles never mean a live entity again. It must end
    /// no other entity that has a [`StableId`].
    fn despawn(&mut self, entities: &[Self::Entity]);

    /// Called with `true` before a restore or an unload changes the world and with `false` after
    /// it, so that the engine's observers can tell it from play.
    fn set_restoring(&mut self, _restoring: bool) {}
}

/// Reserved entities that have the same saved components.
#[non_exhaustive]
pub struct NewEntities<W: World> {
    /// The handles, from [`World::reserve`].
    pub entities: Vec<W::Entity>,
    /// The id of each.
    pub ids: Vec<StableId>,
    /// What [`Stores::batch`] took: for each type, a value for each entity, in the same order.
    pub batch: W::Batch,
}

/// A world that can keep a `T` on each entity.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot store `{T}` as a component",
    note = "hecs needs `Send + Sync`, and Bevy needs its own `Component` trait"
)]
pub trait Stores<T>: World {
    /// Writes the `T` of each of [`Rows::entities`] that has one.
    fn capture_components(&self, rows: &mut Rows<'_, Self, T>);

    /// Calls `change` on the entity's `T`, if it has one.
    fn modify_component(&mut self, entity: Self::Entity, change: impl FnOnce(&mut T));

    /// Adds a `T` to an entity that has none.
    fn insert_component(&mut self, entity: Self::Entity, value: T);

    /// Removes the entity's `T`, if it has one.
    fn remove_component(&mut self, entity: Self::Entity);

    /// How many entities have a `T` and no [`StableId`].
    fn count_without_id(&self) -> usize;

    /// May take all of `values` into `batch`, to insert them in [`World::spawn`]. Values that it
    /// leaves are inserted one at a time.
    fn batch(_batch: &mut Self::Batch, _values: &mut Vec<T>) {}

    /// As [`Participant::revision`](super::Participant::revision), for an ECS that tracks changes.
    fn component_revision(&self) -> Option<u64> {
        None
    }
}

/// A world that can keep a single `T`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot hold `{T}` as a resource",
    note = "hecs needs `Send + Sync`, and Bevy needs its own `Resource` trait",
    note = "for a field of a plain struct, use `Section::field`"
)]
pub trait Holds<T>: World {
    /// Calls `read` on the `T`, if there is one.
    fn read_resource(&self, read: impl FnOnce(&T)) -> Result<()>;

    /// Calls `change` on the `T`, if there is one.
    fn modify_resource(&mut self, change: impl FnOnce(&mut T));

    /// Adds a `T` to a world that has none.
    fn insert_resource(&mut self, value: T);

    /// Removes the `T`, if there is one.
    fn remove_resource(&mut self);
}

/// Makes a struct with no entities a [`World`].
///
/// ```
/// use persist::{Game, Persist, world::{Plain, Section}};
///
/// #[derive(Persist, Default)]
/// #[persist(name = "arcade.Score")]
/// struct Score(u32);
///
/// struct Arcade { score: Score }
/// impl Plain for Arcade {}
///
/// let game = Game::<Arcade>::new("arcade", 1)
///     .with(Section::field(|arcade: &Arcade| &arcade.score, |arcade| &mut arcade.score));
/// ```
pub trait Plain: 'static {}

impl<T: Plain> World for T {
    type Entity = StableId;
    type Batch = ();

    fn entity_to_bits(entity: StableId) -> u64 {
        entity.to_bits()
    }

    fn for_each_saved(&self, _visit: impl FnMut(StableId, StableId)) {}

    fn stable_id(&self, _bits: u64) -> Option<StableId> {
        None
    }

    // With no handles, a restore reports the entities of a save as missing.
    fn reserve(&mut self, _ids: &[StableId]) -> Vec<StableId> {
        Vec::new()
    }

    fn spawn(&mut self, _groups: Vec<NewEntities<Self>>) {}

    fn despawn(&mut self, _entities: &[StableId]) {}
}
