//! The records of a body, as bytes.

use crate::codec::column::{self, Compression, Encodings, Extent, Input, push_number};
use crate::codec::segment::{ColumnType, Content, Segment};
use crate::{Error, ErrorKind, Result};

/// A record starts with twice the number of its column, or else with one of these odd numbers.
pub(super) const END: u64 = 1;
pub(super) const END_WITH_BUNDLE: u64 = 3;

/// Only segments smaller than this, once decoded, go into the bundle.
pub(super) const SMALL_BYTES: usize = 2 << 10;

/// No small segment's record is longer than this.
pub(super) const LONGEST_BUNDLED_RECORD: usize = 2 * SMALL_BYTES;

/// A segment as it lies in a body.
#[derive(Clone, Copy)]
pub(super) struct Stored<'a> {
    pub column: u32,
    column_type: ColumnType,
    extent: Extent,
    pub bytes: &'a [u8],
}

impl<'a> Stored<'a> {
    /// Reads the rest of a record that started with `head`.
    #[inline]
    pub fn read(head: u64, types: &[ColumnType], input: &mut Input<'a>) -> Result<Self> {
        let heading = Self::read_heading(head, types, input)?;
        Ok(Self { bytes: input.counted_bytes()?, ..heading })
    }

    /// Reads a record up to the count of its bytes, which are left empty.
    #[inline]
    pub fn read_heading(head: u64, types: &[ColumnType], input: &mut Input<'_>) -> Result<Self> {
        if head % 2 == 1 {
            let cause = format!("the save has a record of kind {head}, which this build lacks");
            return Err(Error::new(ErrorKind::TooNew, cause));
        }
        let column = u32::try_from(head / 2).unwrap_or(u32::MAX);
        let Some(&column_type) = types.get(column as usize) else {
            return Err(Error::damaged("a segment belongs to no column"));
        };
        // Sizes that saturate are over every limit.
        let size = |number: u64| usize::try_from(number).unwrap_or(usize::MAX);
        let word_bytes = size(input.number()?).saturating_mul(column_type.width as usize);
        if word_bytes == 0 {
            return Err(Error::damaged("a segment is empty"));
        }
        let is_text = column_type.content == Content::Text;
        let text_bytes = if is_text { size(input.number()?) } else { 0 };
        let extent = Extent { word_bytes, text_bytes };
        Ok(Self { column, column_type, extent, bytes: &[] })
    }

    pub fn decoded_size(&self) -> usize {
        self.extent.word_bytes.saturating_add(self.extent.text_bytes)
    }

    pub fn decode(&self, segment: &mut Segment) -> Result<Encodings> {
        column::decode(self.column_type, self.extent, self.bytes, segment)
    }
}

/// Appends the record of `segment`.
pub(super) fn write(
    column: u32,
    column_type: ColumnType,
    segment: &Segment,
    compression: Compression,
    out: &mut Vec<u8>,
) {
    push_number(out, 2 * u64::from(column));
    push_number(out, (segment.words.len() >> (column_type.width as usize).ilog2()) as u64);
    if column_type.content == Content::Text {
        push_number(out, segment.text.len() as u64);
    }
    // The length comes first but is known last. Its likely room spares moving the bytes.
    let (place, room) = (out.len(), if compression == Compression::Own { 3 } else { 1 });
    out.resize(place + room, 0);
    column::encode(column_type, segment, compression, out);
    let end = out.len();
    push_number(out, (end - place - room) as u64);
    if out.len() - end == room {
        out.copy_within(end.., place);
        out.truncate(end);
    } else {
        let length = out.split_off(end);
        out.splice(place..place + room, length);
    }
}
