//! The encodings of one segment.
//!
//! Each encoding turns a sequence of words into a few parameters and shorter or simpler sequences,
//! which are encoded in turn. `choice` picks one from a sample, and `words` drives the recursion.

mod choice;
mod delta;
mod dictionary;
mod encoding;
mod entropy;
mod input;
mod known_strings;
mod lanes;
mod packed;
mod planes;
mod repeats;
mod runs;
mod scratch;
#[cfg(test)]
pub(super) mod tests;
mod text;
mod word;
mod words;
mod zstandard;

#[cfg(all(test, feature = "cli"))]
pub(crate) use encoding::Encoding;
pub(crate) use encoding::Encodings;
pub(super) use input::{Input, push_number};
pub(super) use word::mask_of;
pub(super) use words::Compression;
pub(super) use zstandard::{Effort, compress, decompress};

use super::segment::{ColumnType, Content, Segment, Width};
use super::spare;
use crate::{Error, Result};
use words::Context;

/// The decoded size of a segment, which is stored in front of its encoded bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Extent {
    pub word_bytes: usize,
    pub text_bytes: usize,
}

/// Appends the encoded form of `segment`.
pub(super) fn encode(
    column: ColumnType,
    segment: &Segment,
    compression: Compression,
    out: &mut Vec<u8>,
) {
    let context = Context::new(column, compression);
    match (column.content, column.width) {
        (Content::Text, _) => text::encode(segment, context, out),
        (_, Width::One) => words::encode_blocks::<u8>(&segment.words, context, out),
        (_, Width::Two) => words::encode_blocks::<u16>(&segment.words, context, out),
        (_, Width::Four) => words::encode_blocks::<u32>(&segment.words, context, out),
        (_, Width::Eight) => words::encode_blocks::<u64>(&segment.words, context, out),
    }
}

/// Replaces `segment` with what `stored` encodes, and tells which encodings that took.
pub(super) fn decode(
    column: ColumnType,
    extent: Extent,
    stored: &[u8],
    segment: &mut Segment,
) -> Result<Encodings> {
    let input = &mut Input::new(stored);
    spare::resize(&mut segment.words, extent.word_bytes);
    segment.text.clear();
    match (column.content, column.width) {
        (Content::Text, _) => text::decode(input, extent.text_bytes, segment),
        (_, Width::One) => words::decode_blocks::<u8>(input, &mut segment.words),
        (_, Width::Two) => words::decode_blocks::<u16>(input, &mut segment.words),
        (_, Width::Four) => words::decode_blocks::<u32>(input, &mut segment.words),
        (_, Width::Eight) => words::decode_blocks::<u64>(input, &mut segment.words),
    }?;
    if !input.is_empty() {
        return Err(Error::damaged("bytes follow the end of a segment"));
    }
    Ok(input.encodings)
}
