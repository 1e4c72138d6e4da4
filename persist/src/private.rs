//! What the macros' output refers to. It changes without notice.

pub use std::option::Option::{self, None, Some};
pub use std::primitive::usize;
pub use std::result::Result::{self, Err, Ok};

pub use inventory;
pub use persist_derive::check_package;
pub use typeid::of as type_id;

pub use crate::codec::defaults::{Filler, HasDefault};
pub use crate::codec::snapshot::{CloneField, TakeSnapshot, Upgrade, finish_snapshot, keep_parent};
pub use crate::codec::support::{Derived, Origin, Outcome, attempt, other_variant};
pub use crate::codec::{
    Batch, Fault, Fields, Nature, Persist, Place, Reader, Refused, Serde, Values, Writer,
};
pub use crate::layout::{Body, Field, Named, Shape, Slot, Variant};
pub use crate::testing::support::*;
#[cfg(feature = "bevy")]
pub use crate::world::adapters::bevy::enrol as bevy;
pub use crate::world::enrol as enrolment;
pub use crate::{__enrol as enrol, Error};
