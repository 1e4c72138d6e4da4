//! Reading any save as [`Value`](crate::Value)s, with none of the game's code.
//!
//! ```
//! use persist::{Persist, Value, inspect::AnySave};
//!
//! #[derive(Persist)]
//! struct Settings { volume: u8 }
//!
//! # let folder = tempfile::tempdir()?;
//! # let file = folder.path().join("settings.sav");
//! persist::save(&file, &Settings { volume: 7 })?;
//! for table in AnySave::open(&file)?.tables() {
//!     for row in table?.rows()? {
//!         assert_eq!(row.value.field("volume"), Some(&Value::Unsigned(7)));
//!     }
//! }
//! # Ok::<(), persist::Error>(())
//! ```

mod save;
mod table;

pub use save::AnySave;
#[cfg(feature = "cli")]
pub(crate) use save::{OpenEntry, contents_key};
pub use table::{Row, Table};

pub use crate::codec::value::{Difference, NamedFields};
