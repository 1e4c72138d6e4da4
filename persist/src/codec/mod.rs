//! Values to columns and back.

pub(crate) mod body;
mod column;
mod options;
mod segment;

pub use options::Options;
