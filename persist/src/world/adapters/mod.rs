//! The ECSs that are saved with no adapter of the game's own.

#[cfg(feature = "bevy")]
pub mod bevy;
#[cfg(feature = "hecs")]
mod hecs;
