//! Values to columns and back.

mod options;
mod segment;

pub use options::Options;
