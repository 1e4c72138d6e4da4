//! What the plugin tells a game.

use bevy_ecs::message::Message;
use bevy_ecs::resource::Resource;

use crate::saves::Record;
use crate::world::SaveReport;
use crate::{Report, Result};

/// A save is safely stored, or has failed. There is one for each request, in their order.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct SaveFinished {
    /// What the save left out, or why there is none.
    pub result: Result<SaveReport>,
    /// The new record, after a [`save_record`](super::GameRequest::save_record).
    pub record: Option<Record>,
}

/// A game has been loaded, resumed or started. There is one for each request, in their order.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct LoadFinished {
    /// What was restored. After an error, the world is as it was.
    pub result: Result<Report>,
    /// After a [`resume`](super::GameRequest::resume) of a damaged record, the save that it
    /// replaced, if that one is whole.
    pub previous: Option<Record>,
}

/// The outcome of a [`ChunkRequest::Load`](super::ChunkRequest::Load).
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct ChunksLoaded<K> {
    /// The chunks that were asked for.
    pub keys: Vec<K>,
    /// What was restored. After an error, none of them was added.
    pub result: Result<Report>,
}

/// The outcome of a [`ChunkRequest::Unload`](super::ChunkRequest::Unload).
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct ChunksUnloaded<K> {
    /// The chunks that were asked for.
    pub keys: Vec<K>,
    /// What their kept state leaves out. After an error, all are still loaded.
    pub result: Result<SaveReport>,
}

/// What is under way, for a spinner or a loading bar.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Activity {
    /// The progress of the oldest unfinished save, from 0 to 1.
    pub saving: Option<f32>,
    /// The same for a game or chunks that are being read.
    pub loading: Option<f32>,
}
