//! What `#[derive(Persist)]` and each of its attributes do.
//!
//! An earlier release of a type is played by a second type with the same `name`.

mod conversions;
mod evolution;
mod generics;
mod hooks;
mod hygiene;
mod shapes;
mod snapshots;
mod undeclared;
mod unsaved_variants;

use std::fmt::Debug;

use persist::{Error, Persist};

/// Saves with one release and loads with another.
fn try_reload<New: Persist>(old: &impl Persist) -> Result<New, Error> {
    persist::from_slice(&persist::to_vec(old).unwrap())
}

#[track_caller]
fn reload<New: Persist>(old: &impl Persist) -> New {
    try_reload(old).unwrap()
}

#[track_caller]
fn round_trip<T: Persist + PartialEq + Debug>(value: &T) {
    assert_eq!(&reload::<T>(value), value);
}
