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

/// An unoptimised build keeps several copies of a value in each of several frames.
#[inline]
const fn room_for(value_size: usize) -> usize {
    value_size.saturating_mul(24).saturating_add(192 << 10)
}

/// Runs `work` with room for a step that handles values of `value_size` bytes.
#[inline]
pub(crate) fn with_room<R>(value_size: usize, work: impl FnOnce() -> R) -> R {
    with_free_bytes(room_for(value_size), work)
}

/// Like [`with_room`], but free for a type too small to matter.
#[inline]
pub(crate) fn with_room_for<T, R>(work: impl FnOnce() -> R) -> R {
    if const { size_of::<T>() > 2 << 10 } { with_room(size_of::<T>(), work) } else { work() }
}

/// Addresses that are known to be stack, so that a check for room needs no call.
#[derive(Clone, Copy, Default)]
pub(super) struct Stretch {
    bottom: usize,
    top: usize,
}

impl Stretch {
    /// Runs `work` with a stretch that still [has room](Self::has_room) in the functions it calls.
    pub fn secure(value_size: usize, work: &mut dyn FnMut(Self)) {
        // Those functions' own frames come first, and hold the value too.
        let both = value_size.saturating_mul(2).saturating_add(512);
        with_free_bytes(room_for(both), || {
            #[cfg(not(target_family = "wasm"))]
            if let Some(left) = stacker::remaining_stack() {
                let top = position();
                return work(Self { bottom: top.saturating_sub(left), top });
            }
            work(Self { bottom: 0, top: usize::MAX })
        })
    }

    /// `false` on another piece of stack, too.
    #[inline]
    pub fn has_room(self, value_size: usize) -> bool {
        (self.bottom.saturating_add(room_for(value_size))..=self.top).contains(&position())
    }
}

/// An address in the caller's frame.
#[inline(always)]
fn position() -> usize {
    let marker = std::mem::MaybeUninit::<u8>::uninit();
    marker.as_ptr().addr()
}
