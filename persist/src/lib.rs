//! Save games that always load.
//!
//! ```
//! use persist::Persist;
//!
//! #[derive(Persist)]
//! #[persist(version = 2)]
//! struct Hero {
//!     name: String,
//!     #[persist(since = 2, default = 1)]
//!     level: u32,
//! }
//!
//! let bytes = persist::to_vec(&Hero { name: "Wren".into(), level: 3 })?;
//! assert_eq!(persist::from_slice::<Hero>(&bytes)?.level, 3);
//! # Ok::<(), persist::Error>(())
//! ```
//!
//! | to | use |
//! |---|---|
//! | make a type saveable, and change it safely | [`#[derive(Persist)]`](macro@Persist) |
//! | save one value | [`save`] and [`load`], or [`to_vec`] and [`from_slice`] |
//! | save a world: an ECS's, or a plain struct | [`Game`] |
//! | run the Continue, Save and Load menus | [`Saves`], or [`Slots`] |
//!
//! The modules hold what those need now and then. The manual is in the repository's `docs` folder.

extern crate self as persist;

pub mod archive;
#[cfg(feature = "bevy")]
pub mod bevy;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod codec;
pub mod error;
pub mod inspect;
mod layout;
pub mod saves;
pub mod storage;
pub mod testing;
pub mod world;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use archive::{Adoption, Bincode, from_slice, load, save, to_vec};
pub use codec::{Options, Persist, Value, context};
pub use error::{Error, ErrorKind, Result};
pub use persist_derive::Persist;
pub use saves::{Saves, Slots};
pub use world::{Game, Report, StableId};
