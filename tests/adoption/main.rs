//! Saves that a game wrote before it used persist.

mod bad_files;
mod files;
mod releases;
mod values;
mod worlds;
