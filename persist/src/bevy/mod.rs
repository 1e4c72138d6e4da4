//! Saving a Bevy game: add [`PersistPlugin`], write a [`GameRequest`], and read what came of it.

mod messages;
mod plugin;
mod requests;
mod runner;

pub use messages::{Activity, ChunksLoaded, ChunksUnloaded, LoadFinished, SaveFinished};
pub use plugin::{PersistPlugin, PersistSystems};
pub use requests::{ChunkRequest, GameRequest};

pub use crate::world::adapters::bevy::{AutoId, Restoring};
