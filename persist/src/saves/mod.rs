//! A player's saves: everything behind the Continue, Save and Load menus.
//!
//! [`Saves`] keeps quick saves, autosaves, named saves and ended runs. [`Slots`] is the same with
//! nothing but numbers.

mod bundle;
mod clock;
mod commit;
mod garbage;
mod index;
mod label;
mod listing;
mod names;
mod record;
mod removal;
mod resume;
mod resume_error;
mod retention;
mod run;
mod setup;
mod slots;
mod state;
mod state_file;
mod store;
mod writing;

pub use garbage::Garbage;
pub use label::{Kind, RunId};
pub use record::{Held, Record};
pub use removal::CleanUp;
#[cfg(feature = "bevy")]
pub(crate) use resume::ReadRecord;
pub use resume::Resumed;
pub use resume_error::ResumeError;
pub use setup::Saves;
pub use slots::Slots;
pub use state::State;
pub use state_file::StateFile;
pub use writing::{Saved, To};
