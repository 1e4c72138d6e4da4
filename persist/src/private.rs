//! What the macros' output refers to. It changes without notice.

pub use typeid::of as type_id;

pub use crate::codec::support::{Derived, Origin, Outcome, attempt};
pub use crate::codec::{Fields, Persist, Place, Reader, Refused, Serde, Writer};
pub use crate::layout::{Body, Field, Named, Shape, Slot, Variant};
