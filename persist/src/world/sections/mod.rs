//! The named parts of a save, and how each is made.

mod builtin;
mod names;
mod per_entity;
mod single;

use std::any::{TypeId, type_name};
use std::collections::HashMap;
use std::hash::BuildHasher;
use std::marker::PhantomData;

use builtin::{ChunkMap, Component, EntityMap, Field, Resource, Retired};
pub(super) use names::{may_refer, upgrades};
pub(super) use per_entity::{EntitySection, Input, Notes, Staging};
pub(super) use single::{IsLoaded, SingleSection};

use super::{ChunkKey, ChunkParticipant, EntityParticipant, Holds, Participant, Stores, World};
use crate::Result;
use crate::codec::{Persist, Shape, check_via};
use crate::layout::Layout;

/// One named, versioned part of a save, for [`Game::with`](crate::Game::with).
///
/// Types marked `component` or `resource` have one already. Make one for anything else, or to
/// give an enrolled type a name or an order.
///
/// ```
/// use persist::{Game, Persist, world::{Plain, Section}};
///
/// struct Quiz { asked: Vec<u32> }
/// impl Plain for Quiz {}
///
/// let asked = Section::field(|quiz: &Quiz| &quiz.asked, |quiz| &mut quiz.asked);
/// let game = Game::new("quiz", 1).with(asked.named("quiz.Asked"));
/// ```
#[must_use]
pub struct Section<W: World, K = ()> {
    pub(super) binding: Binding<W>,
    key: PhantomData<fn(K)>,
}

/// Fails with `TooNew` or `Mismatch` unless values with this layout can be read.
pub(super) type LayoutCheck = fn(&Layout) -> Result<()>;

/// A section with its value and key types erased.
pub(super) struct Binding<W: World> {
    pub info: SectionInfo,
    pub type_id: TypeId,
    pub earlier_names: Vec<String>,
    pub after: Vec<String>,
    pub api_version: Option<u32>,
    pub retired: bool,
    pub is_component: bool,
    pub shape: &'static Shape,
    pub check: LayoutCheck,
    pub kind: Kind<W>,
}

pub(super) enum Kind<W: World> {
    World(Box<dyn SingleSection<W>>),
    Entity(Box<dyn EntitySection<W>>),
    Chunk(Box<dyn SingleSection<W>>),
}

/// One line of [`Game::sections`](crate::Game::sections).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SectionInfo {
    /// Its name in saves.
    pub name: String,
    /// The version of its type.
    pub version: u32,
    /// The Rust type: the component, the resource or the participant.
    pub rust_type: &'static str,
}

impl<W: World, K> Section<W, K> {
    /// A component: a generic instance, or any type in a world that has no built-in adapter.
    pub fn component<T: Persist + 'static>() -> Self
    where
        W: Stores<T>,
    {
        Self::component_via::<T, T>()
    }

    /// Another crate's component, saved as `Form` describes it.
    pub fn component_via<T: 'static, Form: Persist<T> + 'static>() -> Self
    where
        W: Stores<T>,
    {
        let section = per_entity::erase::<W, _, Form>(Component::<T, Form>(PhantomData));
        let mut section = Self::new::<T, T, Form>(Kind::Entity(section));
        section.binding.is_component = true;
        section
    }

    /// A resource. A save that lacks it removes it.
    pub fn resource<T: Persist + 'static>() -> Self
    where
        W: Holds<T>,
    {
        Self::new::<T, T, T>(Kind::World(single::of_world(Resource::<T> { initial: None })))
    }

    /// A resource that is set to `initial` in a new game, and when a save has no section for it.
    pub fn resource_or<T: Persist + 'static>(initial: fn() -> T) -> Self
    where
        W: Holds<T>,
    {
        Self::new::<T, T, T>(Kind::World(single::of_world(Resource { initial: Some(initial) })))
    }

    /// A field of a plain struct. A save that lacks it sets it to its default.
    pub fn field<T: Persist + Default + 'static>(
        get: fn(&W) -> &T,
        get_mut: fn(&mut W) -> &mut T,
    ) -> Self {
        Self::new::<T, T, T>(Kind::World(single::of_world(Field { get, get_mut })))
    }

    /// A map in a plain struct that has a value for some of its entities.
    pub fn entity_map<T: Persist + 'static, S: BuildHasher + 'static>(
        get: fn(&W) -> &HashMap<W::Entity, T, S>,
        get_mut: fn(&mut W) -> &mut HashMap<W::Entity, T, S>,
    ) -> Self {
        let map = EntityMap(Field { get, get_mut });
        Self::new::<T, T, T>(Kind::Entity(per_entity::erase::<W, _, T>(map)))
    }

    /// A map in a plain struct that has a value for each loaded chunk.
    pub fn chunk_map<T: Persist + 'static, S: BuildHasher + 'static>(
        get: fn(&W) -> &HashMap<K, T, S>,
        get_mut: fn(&mut W) -> &mut HashMap<K, T, S>,
    ) -> Self
    where
        K: ChunkKey,
    {
        Self::new::<T, T, T>(Kind::Chunk(single::of_chunk(ChunkMap(Field { get, get_mut }))))
    }

    /// A hand-written section with one value for the world.
    pub fn custom<P: Participant<W, Saved: Persist>>(participant: P) -> Self {
        Self::new::<P, P::Saved, P::Saved>(Kind::World(single::of_world(participant)))
    }

    /// A hand-written section with a value for each entity.
    pub fn per_entity<P: EntityParticipant<W, Saved: Persist>>(participant: P) -> Self {
        let section = per_entity::erase::<W, P, P::Saved>(participant);
        Self::new::<P, P::Saved, P::Saved>(Kind::Entity(section))
    }

    /// A hand-written section with a value for each chunk.
    pub fn per_chunk<P: ChunkParticipant<W, K, Saved: Persist>>(participant: P) -> Self
    where
        K: ChunkKey,
    {
        Self::new::<P, P::Saved, P::Saved>(Kind::Chunk(single::of_chunk(participant)))
    }

    /// A component that the game no longer has. `consume` gets each value that an older save or
    /// chunk holds, after every other section is restored. The values are never saved again.
    pub fn retired<T: Persist + 'static>(
        consume: impl Fn(&mut W, W::Entity, T) + Send + Sync + 'static,
    ) -> Self {
        let section = per_entity::erase::<W, _, T>(Retired(Box::new(consume)));
        let mut section = Self::new::<T, T, T>(Kind::Entity(section));
        section.binding.retired = true;
        section
    }

    /// Gives it a name other than its type's.
    pub fn named(mut self, name: impl Into<String>) -> Self {
        self.binding.info.name = name.into();
        self.binding.earlier_names.clear();
        self
    }

    /// Adds a name under which older saves hold it. Call it after [`named`](Self::named).
    pub fn was(mut self, name: impl Into<String>) -> Self {
        self.binding.earlier_names.push(name.into());
        self
    }

    /// Restores it after the section with this name, if the game has one.
    pub fn after(mut self, name: impl Into<String>) -> Self {
        self.binding.after.push(name.into());
        self
    }

    /// States the [API version](crate::Game::api_version) that it was written for. In a game that
    /// states another, it never runs: its saved data is carried, and each report says what it needs.
    pub fn api_version(mut self, version: u32) -> Self {
        self.binding.api_version = Some(version);
        self
    }

    /// A second section for the same Rust type, which is renamed and left out along with this one.
    #[cfg(feature = "bevy")]
    pub(super) fn companion(&self, named: fn(String) -> Self, suffix: &str) -> Self {
        let extend = |name: &String| format!("{name}.{suffix}");
        let mut companion = named(extend(&self.binding.info.name));
        companion.binding.earlier_names = self.binding.earlier_names.iter().map(extend).collect();
        companion.binding.type_id = self.binding.type_id;
        companion
    }

    fn new<Owner: 'static, T, Form: Persist<T>>(kind: Kind<W>) -> Self {
        let mut names = names::of(Form::SHAPE).into_iter();
        let version = if let Shape::Named(named) = Form::SHAPE { named.version } else { 1 };
        let name = names.next().unwrap_or_default();
        let binding = Binding {
            info: SectionInfo { name, version, rust_type: type_name::<Owner>() },
            type_id: TypeId::of::<Owner>(),
            earlier_names: names.collect(),
            after: Vec::new(),
            api_version: None,
            retired: false,
            is_component: false,
            shape: Form::SHAPE,
            check: check_via::<Form, T>,
            kind,
        };
        Self { binding, key: PhantomData }
    }
}
