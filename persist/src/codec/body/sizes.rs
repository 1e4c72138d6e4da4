//! What each column of a body costs.

use super::directory::Directory;
use super::paged::{BodyBytes, Pages};
use super::record::Stored;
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

/// Decodes all of `body`, and returns its row count and the size of each column.
pub(crate) fn sizes(
    types: &[ColumnType],
    body: &dyn BodyBytes,
    options: Options,
) -> Result<(u64, Vec<ColumnSize>)> {
    let mut sizes = vec![ColumnSize::default(); types.len()];
    let mut segment = Segment::default();
    let mut add = |stored: &Stored<'_>, bytes: u64| {
        let size = &mut sizes[stored.column as usize];
        stored.decode(&mut segment)?.iter().for_each(|encoding| size.encodings.insert(encoding));
        size.decoded += stored.decoded_size() as u64;
        size.stored += bytes;
        Ok(())
    };

    let (mut pages, end) = Pages::find(types, body, options)?;
    for column in 0..types.len() as u32 {
        while pages.next(column, |stored| add(stored, stored.bytes.len() as u64))?.is_some() {}
    }
    let mut bundle = Vec::new();
    let Directory { rows, segments, bundle_bytes, .. } =
        Directory::read(types, &end, options, &mut bundle)?;
    let unpacked: u64 = segments.iter().map(|stored| stored.bytes.len() as u64).sum();
    for stored in &segments {
        add(stored, stored.bytes.len() as u64 * bundle_bytes as u64 / unpacked.max(1))?;
    }
    Ok((rows, sizes))
}
