//! The file: a header, checksummed entries and atomic commits.
//!
//! Games rarely need this layer. It is for tools, and for code that manages entries by itself.
//!
//! ```
//! use std::sync::Arc;
//! use persist::Options;
//! use persist::archive::{Archive, Entry, Key, Target};
//! use persist::storage::{Location, Memory};
//!
//! let slot = Location::new(Arc::new(Memory::new()), "slot1.sav");
//! let (key, tiles) = (Key::Chunk(vec![4, 2]), vec![7_u16; 256]);
//! let entry = Entry::of(&tiles, 1, Options::new())?;
//! Target::lock(&slot)?.commit(None, |changes| changes.put(&key, &entry))?;
//!
//! let entry = Archive::open(&slot)?.read(&key)?.expect("the chunk was saved");
//! assert_eq!(entry.decode::<Vec<u16>>(Options::new())?, tiles);
//! # Ok::<(), persist::Error>(())
//! ```

mod adoption;
mod changes;
mod commit;
mod entry;
mod file;
mod head;
mod index;
mod key;
mod output;
mod reader;
mod record;
mod salvage;
mod scan;
mod single;
mod span;
mod survey;
mod target;
mod value;

#[cfg(feature = "cli")]
pub(crate) use adoption::explain_not_a_save;
pub use adoption::{Adoption, Bincode};
pub use changes::{Changes, Progress};
pub use entry::{Entry, Fingerprint, Part};
pub use head::Revision;
pub use key::Key;
pub use reader::{Archive, ListedEntry};
pub use salvage::{Loss, Salvage};
pub(crate) use span::Span;
pub(crate) use survey::{Survey, SurveyedPart};
pub use target::{Committed, Target};
pub use value::{from_slice, load, save, to_vec};
