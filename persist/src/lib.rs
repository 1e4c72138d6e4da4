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
/// ```
/// use persist::Persist;
///
/// #[derive(Persist)]
/// #[persist(version = 3, upgrade(to = 3, with = fold_shield))]
/// #[persist(retired(slot = 1, field = shield, ty = u16, until = 3))]
/// struct Health {
///     current: u32,
///     #[persist(since = 2, default = 100)]
///     max: u32,
/// }
///
/// fn fold_shield(old: HealthV2) -> HealthV3 {
///     HealthV3 { current: old.current + u32::from(old.shield), max: old.max }
/// }
///
/// let health = Health::try_from(HealthV1 { current: 10, shield: 5 })?;
/// assert_eq!((health.current, health.max), (15, 100));
/// # Ok::<(), persist::Error>(())
/// ```
///
/// `docs/evolving.md` lists every attribute, and has a recipe for each kind of change.
///
pub use persist_derive::Persist;
pub use saves::{Saves, Slots};
pub use world::{Game, Report, StableId};

#[test]
fn old_saves_still_load() {
    testing::check!();
}
