//! Asks the processor for memory before it is needed. Any address will do, and no result depends
//! on it.

const LINE_BYTES: usize = 64;
/// About so much can be under way at once. Asking for more would wait for the first to arrive.
const BURST_BYTES: usize = 16 * LINE_BYTES;

/// Fetches the start of `value`.
#[inline(always)]
pub(super) fn start_of<T: ?Sized>(value: &T) {
    fetch(std::ptr::from_ref(value).cast());
}

/// Fetches the memory a little after `values`. The lists of a tree that was built or loaded depth
/// first lie in about the order in which they are written, but too unevenly for the processor.
#[inline(always)]
pub(super) fn beyond<T>(values: &[T]) {
    lines(values.as_ptr().wrapping_byte_add(2 * BURST_BYTES).cast(), BURST_BYTES / 4, fetch);
}

/// Takes the memory that `buffer` will soon grow into from the core that last read it.
#[inline(always)]
pub(super) fn room_after(buffer: &[u8], bytes: usize) {
    let start = buffer.as_ptr_range().end.wrapping_add(BURST_BYTES / 4);
    lines(start, bytes.min(BURST_BYTES), branches::prefetch_write_data::<u8, 0>);
}

/// The memory in which the next batch probably lies. Only the first column of a batch has to wait
/// for its rows, so they are fetched piece by piece during the columns of the batch before.
pub(super) struct NextBatch {
    start: *const u8,
    bytes: usize,
}

impl NextBatch {
    pub const UNKNOWN: Self = Self { start: std::ptr::null(), bytes: 0 };

    #[inline]
    pub fn at<T>(start: &[T], count: usize) -> Self {
        Self { start: start.as_ptr().cast(), bytes: count.saturating_mul(size_of::<T>()) }
    }

    #[inline]
    pub fn fetch_some(&mut self) {
        let bytes = self.bytes.min(BURST_BYTES);
        lines(self.start, bytes, fetch);
        *self = Self { start: self.start.wrapping_add(bytes), bytes: self.bytes - bytes };
    }
}

#[inline(always)]
fn fetch(address: *const u8) {
    branches::prefetch_read_data::<u8, 0>(address);
}

#[inline(always)]
fn lines(start: *const u8, bytes: usize, ask_for: impl Fn(*const u8)) {
    let mut offset = 0;
    while offset < bytes {
        ask_for(start.wrapping_add(offset));
        offset += LINE_BYTES;
    }
}
