//! Single values: which types round-trip, what is refused, and how.

mod batches;
mod bulk;
mod determinism;
mod errors;
mod extension;
mod limits;
mod other_crates;
mod properties;
mod serde_fields;
mod sharing;
mod std_types;

use std::fmt::Debug;

use persist::{Error, Persist};

/// Saves a value as one type and loads it as another.
fn convert<T: Persist>(value: &impl Persist) -> Result<T, Error> {
    persist::from_slice(&persist::to_vec(value)?)
}

#[track_caller]
fn reloaded<T: Persist>(value: &T) -> T {
    convert(value).unwrap()
}

#[track_caller]
fn assert_round_trips<T: Persist + PartialEq + Debug>(value: T) {
    assert_eq!(reloaded(&value), value);
}

#[track_caller]
fn failure<T>(result: Result<T, Error>) -> Error {
    result.err().expect("it should have failed")
}
