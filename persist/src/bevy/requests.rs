//! What a game asks of the plugin.

use bevy_ecs::message::Message;

use crate::saves::{Record, To};
use crate::storage::Location;
use crate::world::SaveTo;

/// Asks for a save or a load. Requests take effect in the order in which they were written.
///
/// ```
/// use bevy_ecs::prelude::*;
/// use persist::bevy::GameRequest;
///
/// fn quick_save(mut commands: Commands) {
///     commands.write_message(GameRequest::save("quick.sav"));
/// }
/// ```
#[derive(Message, Clone, Debug)]
pub struct GameRequest(pub(super) Action);

#[derive(Clone, Debug)]
pub(super) enum Action {
    Save(SaveTo),
    SaveRecord(Destination),
    Load(Location),
    Resume { record: Box<Record>, mode: String },
    StartNew,
}

impl GameRequest {
    /// Saves to a file, and ends in a [`SaveFinished`](super::SaveFinished).
    pub fn save(to: impl Into<SaveTo>) -> Self {
        Self(Action::Save(to.into()))
    }

    /// Loads a file, and ends in a [`LoadFinished`](super::LoadFinished).
    pub fn load(file: impl Into<Location>) -> Self {
        Self(Action::Load(file.into()))
    }

    /// Does a [`Game::start_new`](crate::Game::start_new), and ends in a
    /// [`LoadFinished`](super::LoadFinished).
    pub fn start_new() -> Self {
        Self(Action::StartNew)
    }

    /// Saves the active run of the [`Saves`](crate::Saves) resource, and ends in a
    /// [`SaveFinished`](super::SaveFinished).
    pub fn save_record(to: To<'_>) -> Self {
        Self(Action::SaveRecord(match to {
            To::Quick => Destination::Quick,
            To::Auto => Destination::Auto,
            To::Manual(name) => Destination::Manual(name.to_owned()),
            To::Over(record) => Destination::Over(Box::new(record.clone())),
        }))
    }

    /// Loads a record of the [`Saves`](crate::Saves) resource and makes its run the active one. It
    /// ends in a [`LoadFinished`](super::LoadFinished).
    pub fn resume(record: &Record, mode: &str) -> Self {
        Self(Action::Resume { record: Box::new(record.clone()), mode: mode.to_owned() })
    }
}

/// A [`To`] that can wait in a queue.
#[derive(Clone, Debug)]
pub(super) enum Destination {
    Quick,
    Auto,
    Manual(String),
    Over(Box<Record>),
}

impl Destination {
    pub fn borrowed(&self) -> To<'_> {
        match self {
            Self::Quick => To::Quick,
            Self::Auto => To::Auto,
            Self::Manual(name) => To::Manual(name),
            Self::Over(record) => To::Over(record),
        }
    }
}

/// Asks for chunks to be streamed. These follow the [`GameRequest`]s of the same frame.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub enum ChunkRequest<K> {
    /// Reads chunks in the background and adds them. It ends in a [`ChunksLoaded`](super::ChunksLoaded).
    Load(Vec<K>),
    /// Takes chunks out of the world. It ends in a [`ChunksUnloaded`](super::ChunksUnloaded).
    Unload(Vec<K>),
}
