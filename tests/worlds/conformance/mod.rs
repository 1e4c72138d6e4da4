//! What must hold on every kind of world. Implement [`Subject`] and call [`run_on`] to add one.

pub mod identity;
pub mod mods;
pub mod restoring;
pub mod streaming;
pub mod types;

use std::fmt::Debug;
use std::hash::Hash;
use std::sync::Arc;

use persist::storage::{Location, Memory};
use persist::world::{ChunkKey, Directory, Holds, Section, Stores, World};
use persist::{Game, Persist, StableId};
use types::*;

/// What a game does with its world that a save never has to.
pub trait Subject:
    World<Entity: Debug>
    + Default
    + Stores<Health>
    + Stores<Spot>
    + Stores<Sprite>
    + Stores<Links<Self::Reference>>
    + Stores<Follows>
    + Stores<Pet<Self::Reference>>
    + Holds<Clock>
    + Holds<Siege>
{
    /// The entity type as a component holds it.
    type Reference: Persist + Copy + Eq + Hash + Debug + Send + Sync + 'static;

    fn create(&mut self, id: Option<StableId>) -> Self::Entity;
    fn is_alive(&mut self, entity: Self::Entity) -> bool;
    /// How many entities there are. Only changes in it are looked at.
    fn population(&mut self) -> usize;
    fn spot(&self, entity: Self::Entity) -> Option<Spot>;
    fn reference(entity: Self::Entity) -> Self::Reference;
    fn target(reference: Self::Reference) -> Self::Entity;
}

/// Shorthands for the tests, through the public traits.
pub trait Play: Subject {
    fn add<T, K: ChunkKey>(
        &mut self,
        game: &Game<Self, K>,
        component: T,
    ) -> (StableId, Self::Entity)
    where
        Self: Stores<T>,
    {
        let id = game.ids().allocate();
        let entity = self.create(Some(id));
        self.set(entity, component);
        (id, entity)
    }

    fn set<T>(&mut self, entity: Self::Entity, component: T)
    where
        Self: Stores<T>,
    {
        Stores::<T>::remove_component(self, entity);
        self.insert_component(entity, component);
    }

    fn find(&self, id: StableId) -> Option<Self::Entity> {
        Directory::of(self).unwrap().entity(id)
    }

    /// The component of the entity with this id.
    fn read<T: Clone>(&mut self, id: StableId) -> Option<T>
    where
        Self: Stores<T>,
    {
        let (entity, mut found) = (self.find(id)?, None);
        self.modify_component(entity, |value: &mut T| found = Some(value.clone()));
        found
    }

    fn single<T: Clone>(&self) -> Option<T>
    where
        Self: Holds<T>,
    {
        let mut found = None;
        self.read_resource(|value: &T| found = Some(value.clone())).unwrap();
        found
    }

    fn saved_ids(&self) -> Vec<StableId> {
        let mut ids = Vec::new();
        self.for_each_saved(|_, id| ids.push(id));
        ids.sort();
        ids
    }
}

impl<W: Subject> Play for W {}

pub fn slot() -> Location {
    Location::new(Arc::new(Memory::new()), "slot.sav")
}

pub fn game<W: Subject>() -> Game<W> {
    with_base_sections(Game::new("suite", 1))
}

pub fn with_base_sections<W: Subject, K: ChunkKey>(game: Game<W, K>) -> Game<W, K> {
    game.without_enrolled()
        .with(Section::component::<Health>())
        .with(Section::component::<Spot>())
        .with(Section::component::<Links<W::Reference>>())
        .with(Section::component::<Follows>())
        .with(Section::resource_or(Clock::default))
}

pub fn with_mod<W: Subject, K: ChunkKey>(game: Game<W, K>) -> Game<W, K> {
    game.with(Section::component::<Pet<W::Reference>>()).with(Section::resource::<Siege>())
}

/// Loads `file` into a fresh world, and expects all to be well.
pub fn loaded<W: Subject, K: ChunkKey>(game: &mut Game<W, K>, file: &Location) -> W {
    let mut world = W::default();
    let report = game.load(&mut world, file).unwrap();
    assert!(report.is_clean(), "{report}");
    world
}

macro_rules! tests {
    ($world:ty, $($module:ident: [$($test:ident,)*])*) => {
        $($(
            #[test]
            fn $test() {
                $crate::conformance::$module::$test::<$world>();
            }
        )*)*
    };
}

/// Makes a module that runs the whole suite on one kind of world.
macro_rules! run_on {
    ($name:ident, $world:ty) => {
        mod $name {
            $crate::conformance::tests!($world,
                restoring: [
                    a_fresh_world_gets_every_entity_and_resource,
                    a_restore_in_place_undoes_play_and_keeps_handles,
                    what_is_not_saved_is_left_alone,
                    a_resource_never_keeps_the_last_games_value,
                    an_authored_scene_gets_values_and_no_entities,
                    a_checkpoint_is_restored_many_times,
                    one_impossible_entry_is_refused_and_all_else_loads,
                    a_strict_restore_changes_nothing_unless_all_is_well,
                    a_caller_can_look_before_it_applies,
                    a_loaded_game_has_no_unsaved_changes_until_it_is_played,
                ]
                identity: [
                    references_are_remapped_in_a_world_whose_handles_overlap,
                    a_dangling_reference_is_noted_and_never_comes_alive,
                    ids_go_on_after_a_load_as_they_would_have_without_it,
                    two_entities_with_one_id_are_an_error,
                    a_save_crosses_to_hecs_and_back,
                ]
                mods: [
                    a_removed_mods_data_survives_and_follows_its_owners,
                    carried_data_can_be_purged,
                    one_games_carried_data_never_reaches_the_next,
                ]
                streaming: [
                    an_unloaded_chunk_leaves_the_world_and_comes_back_as_it_was,
                    an_item_that_moves_exists_once_whenever_the_game_crashes,
                    a_checkpoint_covers_chunks_that_are_not_loaded,
                    a_monster_in_an_unloaded_chunk_and_that_chunk_both_survive,
                    references_between_loaded_chunks_are_remapped,
                    a_stable_id_into_an_unloaded_chunk_survives_any_number_of_saves,
                    a_pet_takes_its_removed_mods_data_to_another_chunk,
                ]
            );
        }
    };
}

pub(crate) use {run_on, tests};
