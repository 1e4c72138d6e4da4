//! Runs of a file's bytes, which are read only when they are needed.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use xxhash_rust::xxh3::Xxh3;

use super::record::{Extent, FRAME_BYTES, Frame, Kind, cut_short, wrong_checksum};
use crate::Result;
use crate::storage::Blob;

/// A record of up to this size is read at once and kept. A larger one is read in such blocks.
const BLOCK_BYTES: u64 = 1 << 20;

#[derive(Clone)]
pub(crate) struct Span {
    holder: Holder,
    range: Range<u64>,
}

#[derive(Clone)]
enum Holder {
    File(Arc<dyn Blob>),
    Memory(Arc<Vec<u8>>),
}

impl Span {
    pub(super) fn of_file(blob: Arc<dyn Blob>, size: u64) -> Self {
        Self { holder: Holder::File(blob), range: 0..size }
    }

    pub fn size(&self) -> u64 {
        self.range.end - self.range.start
    }

    pub fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        self.read(0..self.size())
    }

    pub fn read(&self, range: Range<u64>) -> Result<Cow<'_, [u8]>> {
        let Range { start, end } = self.part(range)?.range;
        match &self.holder {
            Holder::Memory(bytes) => Ok(bytes[start as usize..end as usize].into()),
            Holder::File(blob) => {
                let bytes = blob.read_range(start, end - start)?;
                if bytes.len() as u64 == end - start { Ok(bytes.into()) } else { Err(cut_short()) }
            }
        }
    }

    pub(super) fn part(&self, range: Range<u64>) -> Result<Self> {
        if range.start > range.end || range.end > self.size() {
            return Err(cut_short());
        }
        let range = self.range.start + range.start..self.range.start + range.end;
        Ok(Self { holder: self.holder.clone(), range })
    }

    /// Checks the record at `offset` of a whole file, and returns its payload.
    pub(super) fn record(&self, offset: u64) -> Result<(Kind, Extent, Self)> {
        let start = offset.saturating_add(FRAME_BYTES as u64);
        let frame = Frame::parse(&self.read(offset..start)?, offset);
        let frame = frame.ok_or_else(|| wrong_checksum(offset))?;
        let mut rest = self.part(start..offset.saturating_add(frame.record_size()))?;
        if rest.size() <= BLOCK_BYTES {
            let bytes = Arc::new(rest.bytes()?.into_owned());
            rest = Self { range: 0..rest.size(), holder: Holder::Memory(bytes) };
        }
        let (kind, payload) = (frame.kind()?, rest.part(0..frame.length)?);
        let hash = payload.hash(kind)?;
        if *rest.read(frame.length..rest.size())? != hash.to_le_bytes() {
            return Err(wrong_checksum(offset));
        }
        Ok((kind, Extent { offset, length: frame.length, hash }, payload))
    }

    /// What [`Kind::hash`] gives for these bytes.
    fn hash(&self, kind: Kind) -> Result<u64> {
        let mut hasher = Xxh3::with_seed(kind as u64);
        self.blocks().try_for_each(|block| block.map(|block| hasher.update(&block)))?;
        Ok(hasher.digest())
    }

    #[cfg(feature = "cli")]
    pub fn has_same_bytes(&self, other: &Self) -> Result<bool> {
        if self.size() != other.size() {
            return Ok(false);
        }
        self.blocks()
            .zip(other.blocks())
            .try_fold(true, |same, (own, other)| Ok(same && own? == other?))
    }

    fn blocks(&self) -> impl Iterator<Item = Result<Cow<'_, [u8]>>> {
        let starts = (0..self.size()).step_by(BLOCK_BYTES as usize);
        starts.map(|start| self.read(start..self.size().min(start + BLOCK_BYTES)))
    }
}

#[cfg(feature = "cli")]
impl crate::codec::body::BodyBytes for Span {
    fn size(&self) -> u64 {
        self.size()
    }

    fn read(&self, range: Range<u64>) -> Result<Cow<'_, [u8]>> {
        self.read(range)
    }
}
