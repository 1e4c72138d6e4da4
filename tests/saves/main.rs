//! A player's saves: records, retention, holding, collection, slots and bug reports.

mod bundles;
mod collection;
mod failures;
mod held;
mod index;
mod model;
mod newer_types;
mod records;
mod resuming;
mod rotation;
mod slots;
mod support;
mod worlds;
