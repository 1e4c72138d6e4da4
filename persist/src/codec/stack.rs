//! Keeps deep values from overflowing the stack, whatever the size of their types.

/// Runs `work`, on a new piece of stack if this one has fewer than `bytes` left.
#[cfg(not(target_family = "wasm"))]
#[inline]
pub(crate) fn with_free_bytes<R>(bytes: usize, work: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(bytes, bytes.saturating_add(2 << 20), work)
}

/// A browser's call stack cannot be extended.
#[cfg(target_family = "wasm")]
#[inline]
pub(crate) fn with_free_bytes<R>(_bytes: usize, work: impl FnOnce() -> R) -> R {
    work()
}

/// Runs `work` with room for a step that handles values of `value_size` bytes.
#[inline]
pub(crate) fn with_room<R>(value_size: usize, work: impl FnOnce() -> R) -> R {
    // An unoptimised build keeps several copies of a value in each of several frames.
    with_free_bytes(value_size.saturating_mul(24).saturating_add(192 << 10), work)
}

/// Like [`with_room`], but free for a type too small to matter.
#[inline]
pub(crate) fn with_room_for<T, R>(work: impl FnOnce() -> R) -> R {
    if const { size_of::<T>() > 2 << 10 } { with_room(size_of::<T>(), work) } else { work() }
}
