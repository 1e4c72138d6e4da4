//! The limits, counted in the same way by the writer and the reader.

use super::Options;
use super::stack::Stretch;
use crate::error::Cause;
use crate::{Error, ErrorKind, Result};

/// An element of no size still takes time, so it is counted as this many bytes.
const EMPTY_ELEMENT_COST: usize = 16;

/// What `count` elements of `size` bytes count as.
#[inline]
pub(super) fn cost_of(count: u64, size: usize) -> u64 {
    count.saturating_mul(if size == 0 { EMPTY_ELEMENT_COST } else { size } as u64)
}

pub(super) struct Budget {
    options: Options,
    pub bytes_left: u64,
    levels_left: u32,
    pub stack: Stretch,
}

/// The levels of nesting, none or one, that were taken on entering a struct or enum.
#[must_use]
pub struct Entered(u32);

impl Budget {
    pub fn new(options: Options) -> Self {
        let (bytes_left, levels_left) = (options.size_limit, options.depth_limit);
        Self { options, bytes_left, levels_left, stack: Stretch::default() }
    }

    pub fn size_limit(&self) -> u64 {
        self.options.size_limit
    }

    /// Counts an allocation of `count` elements of `size` bytes.
    #[inline]
    pub fn allocate(&mut self, count: u64, size: usize) -> Result<()> {
        let left = self.bytes_left.checked_sub(cost_of(count, size));
        self.bytes_left = left.ok_or_else(|| self.too_large())?;
        Ok(())
    }

    #[inline]
    pub fn descend(&mut self) -> Result<()> {
        self.levels_left = self.levels_left.checked_sub(1).ok_or_else(|| self.too_deep())?;
        Ok(())
    }

    #[inline]
    pub fn ascend(&mut self) {
        self.levels_left += 1;
    }

    /// Like [`descend`](Self::descend) if `is_recursive`, but `None` also when the stack is short.
    #[inline]
    pub fn enter(&mut self, is_recursive: bool, value_size: usize) -> Option<Entered> {
        if is_recursive {
            self.levels_left =
                self.levels_left.checked_sub(1).filter(|_| self.stack.has_room(value_size))?;
        }
        Some(Entered(is_recursive.into()))
    }

    #[inline]
    pub fn leave(&mut self, entered: Entered) {
        self.levels_left += entered.0;
    }

    /// Fails if the limit on nesting has been reached.
    pub fn check_depth(&self) -> Result<()> {
        if self.levels_left == 0 { Err(self.too_deep()) } else { Ok(()) }
    }

    #[cold]
    pub fn too_large(&self) -> Error {
        Error::new(ErrorKind::Limit, Cause::TooLarge { limit: self.options.size_limit })
    }

    #[cold]
    pub fn too_deep(&self) -> Error {
        Error::new(ErrorKind::Limit, Cause::TooDeep { limit: self.options.depth_limit })
    }
}
