//! Save games that always load.

extern crate self as persist;

pub mod codec;
pub mod error;
mod layout;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use codec::{Options, Persist, context};
pub use error::{Error, ErrorKind, Result};
