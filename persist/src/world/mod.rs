//! Saving and restoring whole worlds: an ECS's, or a plain struct.
//!
//! [`Game`] is the way in. The rest of this module is for what a game adds to it:
//!
//! - [`Section`] and the participant traits, for state that is not a derived component or resource;
//! - [`World`], [`Stores`] and [`Holds`], or [`Plain`], for a world with no built-in adapter;
//! - [`Chunks`], for a world that is streamed;
//! - [`Report`] and [`SaveReport`], which say what happened.

mod adapter;
pub(crate) mod adapters;
mod capture;
mod carried;
mod chunks;
pub(crate) mod commit;
mod directory;
#[doc(hidden)]
pub mod enrol;
mod game;
mod id;
pub(crate) mod info;
mod participant;
mod playthrough;
mod references;
pub(crate) mod region;
mod registry;
pub(crate) mod replacing;
mod report;
mod restore;
mod sections;
mod snapshot;
pub(crate) mod task;
pub(crate) mod workers;

pub use adapter::{Holds, NewEntities, Plain, Stores, World};
pub use carried::CarriedSection;
pub(crate) use chunks::CHUNK_LIST;
pub use chunks::{ChunkKey, Chunks, FetchedChunks};
pub use commit::SaveTo;
pub use directory::Directory;
pub use game::Game;
pub use id::{IdAllocator, StableId};
pub use info::SaveInfo;
pub use participant::{ChunkParticipant, EntityParticipant, Participant, Rows};
pub use report::{
    ChunkReport, ChunkStatus, Dangling, Owner, Refusal, Report, SaveReport, SectionReport, Status,
    Upgrade,
};
pub use restore::{Prepared, RestoreMode};
pub use sections::{Section, SectionInfo};
pub use snapshot::Snapshot;
pub use task::{Job, Task};
pub use workers::Event;
