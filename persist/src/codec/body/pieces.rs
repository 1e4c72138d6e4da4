//! A body in memory that need not lie in one place.

use std::borrow::Cow;

use super::sink::BodySink;
use crate::Result;
use crate::codec::segment::{ColumnType, SEGMENT_BYTES, Segment, Sink};
use crate::codec::{Options, spare};

/// The bytes of a body. Those of a large capture move into the buffers that its segments leave, so
/// that compressing it takes no further memory.
#[derive(Debug)]
pub(crate) struct Pieces {
    full: Vec<Vec<u8>>,
    last: Vec<u8>,
}

impl Pieces {
    /// The body of `rows` rows that have these segments.
    pub fn compress(
        types: &[ColumnType],
        segments: impl Iterator<Item = (u32, Segment)>,
        rows: u64,
        options: Options,
    ) -> Result<Self> {
        let (mut full, mut last) = (Vec::new(), Vec::new());
        let mut sink = BodySink::new(types, options, &mut last);
        for (column, mut segment) in segments {
            sink.accept(column, &mut segment);
            drop(segment);
            cut(sink.out, &mut full);
        }
        sink.finish(rows)?;
        Ok(Self { full, last })
    }

    pub fn iter(&self) -> impl Iterator<Item = &[u8]> {
        self.full.iter().chain([&self.last]).map(Vec::as_slice)
    }

    pub fn size(&self) -> u64 {
        self.iter().map(|piece| piece.len() as u64).sum()
    }

    pub fn joined(&self) -> Cow<'_, [u8]> {
        if self.full.is_empty() {
            Cow::Borrowed(&self.last)
        } else {
            Vec::from_iter(self.iter()).concat().into()
        }
    }
}

/// Moves the start of `bytes` to `full`, in pieces of a segment's size.
fn cut(bytes: &mut Vec<u8>, full: &mut Vec<Vec<u8>>) {
    let whole = bytes.len() / SEGMENT_BYTES * SEGMENT_BYTES;
    for piece in bytes[..whole].chunks(SEGMENT_BYTES) {
        let mut buffer = spare::take().unwrap_or_default();
        piece.clone_into(&mut buffer);
        full.push(buffer);
    }
    bytes.drain(..whole);
}

impl From<Vec<u8>> for Pieces {
    fn from(last: Vec<u8>) -> Self {
        Self { full: Vec::new(), last }
    }
}

impl PartialEq for Pieces {
    fn eq(&self, other: &Self) -> bool {
        self.joined() == other.joined()
    }
}

impl Eq for Pieces {}
