//! An entry's body: the encoded segments of all its columns, and its row count.

mod directory;
mod errands;
#[cfg(feature = "cli")]
mod paged;
mod pieces;
mod record;
mod sink;
#[cfg(feature = "cli")]
mod sizes;
mod source;
mod task;
#[cfg(test)]
mod tests;
mod workers;

pub(crate) use errands::{Errand, run_errands};
#[cfg(feature = "cli")]
pub(crate) use paged::{BodyBytes, read_in_pages};
pub(crate) use pieces::Pieces;
pub(crate) use sink::compress;
#[cfg(feature = "cli")]
pub(crate) use sizes::{ColumnSize, sizes};
pub(crate) use source::decompress;

use super::Options;
use crate::error::Cause;
use crate::{Error, ErrorKind};

#[cold]
fn too_large(options: Options) -> Error {
    Error::new(ErrorKind::Limit, Cause::TooLarge { limit: options.size_limit })
}
