//! What each column of a body costs.

use super::directory::Directory;
use crate::Result;
use crate::codec::Options;
use crate::codec::column::Encodings;
use crate::codec::segment::{ColumnType, Segment};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct ColumnSize {
    /// Its bytes in the body. Columns that were compressed together share theirs in proportion.
    pub stored: u64,
    pub decoded: u64,
    pub encodings: Encodings,
}

/// Decodes all of `body`, and returns the size of each column.
pub(crate) fn sizes(
    types: &[ColumnType],
    body: &[u8],
    options: Options,
) -> Result<Vec<ColumnSize>> {
    let mut bundle = Vec::new();
    let Directory { segments, bundled, bundle_bytes, .. } =
        Directory::read(types, body, options, &mut bundle)?;
    let first_bundled = segments.len() - bundled;
    let unpacked: usize = segments[first_bundled..].iter().map(|stored| stored.bytes.len()).sum();

    let mut sizes = vec![ColumnSize::default(); types.len()];
    let mut segment = Segment::default();
    for (index, stored) in segments.iter().enumerate() {
        let size = &mut sizes[stored.column as usize];
        stored.decode(&mut segment)?.iter().for_each(|encoding| size.encodings.insert(encoding));
        size.decoded += stored.decoded_size() as u64;
        let bytes = stored.bytes.len() as u64;
        let share = || bytes * bundle_bytes as u64 / unpacked as u64;
        size.stored += if index < first_bundled { bytes } else { share() };
    }
    Ok(sizes)
}
