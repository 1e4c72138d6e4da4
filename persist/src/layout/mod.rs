//! What a type looks like at each version, and whether two layouts agree.

mod agreement;
mod describe;
mod scalar;
mod shape;
mod table;

pub(crate) use agreement::agree;
pub(crate) use scalar::Family;
pub use scalar::Scalar;
pub use shape::{Body, Field, Named, Shape, Slot, Variant};
pub(crate) use table::{Layout, Node, NodeId, StoredField, StoredVariant};
