//! Writing records to the end of a file.

use xxhash_rust::xxh3::Xxh3Default;

use super::record::{Extent, Frame, Kind};
use crate::Result;
use crate::storage::Update;

const BUFFER_BYTES: usize = 256 << 10;

pub(super) struct Output<'a> {
    /// `None` when only the size is wanted.
    update: Option<&'a mut dyn Update>,
    buffer: Vec<u8>,
    end: u64,
    seal: Xxh3Default,
}

impl<'a> Output<'a> {
    /// Continues a file of `length` bytes.
    pub fn new(update: Option<&'a mut dyn Update>, length: u64) -> Self {
        Self { update, buffer: Vec::new(), end: length, seal: Xxh3Default::new() }
    }

    /// Writes a record from the pieces of its payload. A damaged one is given the `hash` that it
    /// should have, and stays damaged.
    pub fn record(&mut self, kind: Kind, payload: &[&[u8]], hash: u64) -> Result<Extent> {
        let (offset, length) = (self.end, payload.iter().map(|piece| piece.len()).sum());
        self.write(&Frame::new(kind, length).to_bytes(offset))?;
        payload.iter().try_for_each(|piece| self.write(piece))?;
        self.write(&hash.to_le_bytes())?;
        Ok(Extent { offset, length: length as u64, hash })
    }

    /// The hash of all bytes since the last call of [`start_commit`](Self::start_commit).
    pub fn seal(&self) -> u64 {
        self.seal.digest()
    }

    pub fn start_commit(&mut self) {
        self.seal.reset();
    }

    pub fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.seal.update(bytes);
        self.end += bytes.len() as u64;
        if self.buffer.len() + bytes.len() > BUFFER_BYTES {
            self.flush()?;
        }
        match &mut self.update {
            Some(update) if bytes.len() > BUFFER_BYTES => update.write(bytes)?,
            Some(_) => self.buffer.extend_from_slice(bytes),
            None => {}
        }
        Ok(())
    }

    pub fn flush(&mut self) -> Result<()> {
        if let Some(update) = &mut self.update
            && !self.buffer.is_empty()
        {
            update.write(&self.buffer)?;
            self.buffer.clear();
        }
        Ok(())
    }
}
