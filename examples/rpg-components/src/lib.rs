//! Components for a dungeon crawler.
//!
//! The library derives [`Persist`](persist::Persist) and names no ECS. A game on hecs or Bevy
//! saves these types with no further line, and loads what earlier releases of them saved.
//!
//! ```
//! use rpg_components::Health;
//!
//! let bytes = persist::to_vec(&Health::new(15, 20))?;
//! let health: Health = persist::from_slice(&bytes)?;
//! assert_eq!(health.fraction, 0.75);
//! # Ok::<(), persist::Error>(())
//! ```

mod backpack;
mod health;
mod monster;
mod position;
mod story;
mod target;

pub use backpack::*;
pub use health::*;
pub use monster::*;
pub use position::*;
pub use story::*;
pub use target::*;

#[test]
fn old_saves_still_load() {
    persist::testing::check!(sample("wounded", Health::new(1, 20)));
}
