//! Working memory that each thread uses again, since fresh pages cost more than most encodings.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};

/// A thread keeps at most this many buffers, of at most [`KEPT_BYTES`] each.
const KEPT_BUFFERS: usize = 12;
const KEPT_BYTES: usize = 320 << 10;

thread_local! {
    static SPARE: RefCell<Vec<Vec<u8>>> = const { RefCell::new(Vec::new()) };
}

/// Borrowed bytes of arbitrary content.
pub(super) struct Scratch {
    buffer: Vec<u8>,
    length: usize,
}

impl Scratch {
    pub fn new(length: usize) -> Self {
        let spare = SPARE.try_with(|spare| spare.borrow_mut().pop());
        let mut buffer = spare.ok().flatten().unwrap_or_default();
        if buffer.len() < length {
            buffer = vec![0; length];
        }
        Self { buffer, length }
    }
}

impl Deref for Scratch {
    type Target = [u8];

    #[inline]
    fn deref(&self) -> &[u8] {
        &self.buffer[..self.length]
    }
}

impl DerefMut for Scratch {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u8] {
        &mut self.buffer[..self.length]
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        // This fails only while the thread ends, when there is no next use.
        let _ = SPARE.try_with(|spare| {
            let mut spare = spare.borrow_mut();
            if spare.len() < KEPT_BUFFERS && self.buffer.len() <= KEPT_BYTES {
                spare.push(std::mem::take(&mut self.buffer));
            }
        });
    }
}
