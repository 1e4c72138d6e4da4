//! The buffers of full segments, kept from one use to the next, since fresh pages cost as much as
//! encoding them does.

use std::sync::{Mutex, PoisonError};

use super::segment::SEGMENT_BYTES;

/// The process keeps at most 6 MiB.
const MOST_BUFFERS: usize = 48;

/// A column that has needed more than this is likely to fill a segment.
pub(super) const FEWEST_BYTES: usize = SEGMENT_BYTES / 8;

static SPARE: Mutex<Vec<Vec<u8>>> = Mutex::new(Vec::new());

/// A buffer with room for exactly a segment, and with old content.
pub(super) fn take() -> Option<Vec<u8>> {
    SPARE.lock().unwrap_or_else(PoisonError::into_inner).pop()
}

#[inline]
pub(super) fn keep(buffer: Vec<u8>) {
    if buffer.capacity() == SEGMENT_BYTES {
        let mut spare = SPARE.lock().unwrap_or_else(PoisonError::into_inner);
        if spare.len() < MOST_BUFFERS {
            spare.push(buffer);
        }
    }
}

/// Gives `buffer` this `length`, with any content.
#[inline]
pub(super) fn resize(buffer: &mut Vec<u8>, length: usize) {
    if length > buffer.capacity() && (FEWEST_BYTES..=SEGMENT_BYTES).contains(&length) {
        let is_nearly_full = length > SEGMENT_BYTES / 2;
        *buffer = take().unwrap_or_else(|| {
            Vec::with_capacity(if is_nearly_full { SEGMENT_BYTES } else { length })
        });
    }
    buffer.resize(length, 0);
}

/// An empty buffer to replace one of this `length`, with room for `needed` bytes and for more up
/// to a segment's.
pub(super) fn larger(length: usize, needed: usize) -> Vec<u8> {
    const FIRST_CAPACITY: usize = 16;
    let capacity = (4 * length).clamp(FIRST_CAPACITY, SEGMENT_BYTES).max(needed);
    let spare = (FEWEST_BYTES..=SEGMENT_BYTES).contains(&needed).then(take).flatten();
    let mut buffer = spare.unwrap_or_else(|| Vec::with_capacity(capacity));
    buffer.clear();
    buffer
}
