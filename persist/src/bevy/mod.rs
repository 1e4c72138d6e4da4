//! Saving a Bevy game.

pub use crate::world::adapters::bevy::{AutoId, Restoring};
