//! Bytes at rest: the [`Storage`] trait and its back ends.
//!
//! Most games only pass a path, which converts to a [`Location`]. To keep saves somewhere else,
//! name a file in another back end:
//!
//! ```
//! use std::sync::Arc;
//! use persist::storage::{Location, Memory};
//!
//! let slot = Location::new(Arc::new(Memory::new()), "slot1.sav");
//! slot.write(b"progress")?;
//! assert_eq!(slot.read()?, b"progress");
//! # Ok::<(), persist::Error>(())
//! ```

mod backend;
mod card;
mod conformance;
pub mod disk;
mod folder;
#[cfg(all(feature = "web", target_family = "wasm"))]
mod indexed_db;
mod location;
mod memory;
mod mutex;
#[cfg(all(feature = "s3", not(target_family = "wasm")))]
mod s3;

pub(crate) use backend::no_such_file;
pub use backend::{Blob, Listed, Stamp, Stat, Storage, Update};
pub use card::Card;
pub use conformance::check_conformance;
pub use folder::Folder;
#[cfg(all(feature = "web", target_family = "wasm"))]
pub use indexed_db::IndexedDb;
pub use location::Location;
pub use memory::Memory;
pub(crate) use mutex::lock;
#[cfg(all(feature = "s3", not(target_family = "wasm")))]
pub use {object_store, s3::S3};
