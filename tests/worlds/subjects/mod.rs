//! The worlds that the conformance suite runs on.

#[cfg(feature = "bevy")]
mod bevy;
mod hecs;
mod shipyard;
mod town;

pub use shipyard::Shipyard;
pub use town::Town;
