//! Finds the segments of a body and checks their sizes, before any is decoded.

use super::record::{END, END_WITH_BUNDLE, LONGEST_BUNDLED_RECORD, Stored};
use super::too_large;
use crate::codec::Options;
use crate::codec::column::{self, Input};
use crate::codec::segment::ColumnType;
use crate::{Error, Result};

/// A bundled record is at most this much longer than its decoded segment.
const RECORD_OVERHEAD: u64 = 64;

pub(super) struct Directory<'a> {
    pub rows: u64,
    pub segments: Vec<Stored<'a>>,
    /// The size of the bundle as stored.
    #[cfg(feature = "cli")]
    pub bundle_bytes: usize,
    pub decoded_size: u64,
}

impl<'a> Directory<'a> {
    /// Reads `body`, with `bundle` as the place for its decompressed bundle.
    pub fn read(
        types: &[ColumnType],
        body: &'a [u8],
        options: Options,
        bundle: &'a mut Vec<u8>,
    ) -> Result<Self> {
        let mut input = Input::new(body);
        let mut segments = Vec::with_capacity(types.len().min(body.len()));
        let end = loop {
            match input.number()? {
                end @ (END | END_WITH_BUNDLE) => break end,
                head => segments.push(Stored::read(head, types, &mut input)?),
            }
        };
        let rows = input.number()?;
        if end == END_WITH_BUNDLE {
            let length = input.count(types.len().saturating_mul(LONGEST_BUNDLED_RECORD))?;
            if (length as u64).saturating_sub(types.len() as u64 * RECORD_OVERHEAD)
                > options.size_limit
            {
                return Err(too_large(options));
            }
            bundle.resize(length, 0);
            column::decompress(input.rest(), bundle)?;
            read_bundle(types, bundle, &mut segments)?;
        } else if !input.is_empty() {
            return Err(Error::damaged("bytes follow the end of an entry"));
        }

        let sizes = segments.iter().map(|stored| stored.decoded_size() as u64);
        let decoded_size = sizes.fold(0, u64::saturating_add);
        if decoded_size > options.size_limit.min(isize::MAX as u64) {
            return Err(too_large(options));
        }
        Ok(Self {
            rows,
            segments,
            #[cfg(feature = "cli")]
            bundle_bytes: input.rest().len(),
            decoded_size,
        })
    }
}

fn read_bundle<'a>(
    types: &[ColumnType],
    bundle: &'a [u8],
    segments: &mut Vec<Stored<'a>>,
) -> Result<()> {
    let mut input = Input::new(bundle);
    let mut last_column = None;
    while !input.is_empty() {
        let stored = Stored::read(input.number()?, types, &mut input)?;
        if last_column.replace(stored.column) >= Some(stored.column) {
            return Err(Error::damaged("the small segments are out of order"));
        }
        segments.push(stored);
    }
    Ok(())
}
