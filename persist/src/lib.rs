//! Save games that always load.

mod codec;
pub mod error;

pub use codec::Options;
pub use error::{Error, ErrorKind, Result};
