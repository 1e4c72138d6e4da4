//! Save games that always load.

extern crate self as persist;

pub mod archive;
pub mod codec;
pub mod error;
mod layout;
pub mod saves;
pub mod storage;
pub mod testing;
pub mod world;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use archive::{from_slice, load, save, to_vec};
pub use codec::{Options, Persist, Value, context};
pub use error::{Error, ErrorKind, Result};
pub use persist_derive::Persist;
pub use saves::{Saves, Slots};
pub use world::{Game, Report, StableId};
