//! Values to columns and back. You need this module only to implement [`Persist`] by hand, or to
//! lend a [`Context`] to hooks with no [`Game`](crate::Game).

pub(crate) mod body;
mod budget;
mod column;
mod columns;
mod context;
pub(crate) mod defaults;
mod nature;
mod options;
mod persist;
mod plan;
mod reader;
mod references;
mod rows;
mod segment;
mod serde_field;
mod single;
pub(crate) mod snapshot;
mod spare;
pub(crate) mod stack;
pub(crate) mod support;
#[cfg(test)]
mod tests;
mod types;
pub(crate) mod value;
mod writer;

pub(crate) use body::{Errand, Pieces, run_errands};
pub(crate) use columns::Columns;
pub use context::{Context, context};
#[doc(hidden)]
pub use nature::Nature;
pub use options::Options;
#[doc(hidden)]
pub use plan::Fields;
pub use plan::Place;
#[cfg(feature = "cli")]
pub(crate) use plan::Plan;
pub(crate) use plan::Role;
#[doc(hidden)]
pub use reader::batch::{Batch, Fault, Values};
#[cfg(feature = "cli")]
pub(crate) use reader::walker::{Opened, Walker};
pub use reader::{Reader, Refused};
pub(crate) use references::{ReferenceMap, Translated};
pub(crate) use rows::{RowError, RowReader, RowWriter};
pub use serde_field::Serde;
pub(crate) use serde_field::encode as serde_bytes;
pub(crate) use single::{
    check, check_via, decode, encode, encode_loadable, layout_of, parse_layout,
};
pub use value::Value;
pub(crate) use value::{ValueRows, read_values};
pub use writer::Writer;
pub(crate) use writer::filler::Filler;

pub use self::persist::Persist;
pub use crate::layout::{Scalar, Shape};
