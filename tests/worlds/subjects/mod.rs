//! The worlds that the conformance suite runs on.

mod hecs;
mod town;

pub use town::Town;
