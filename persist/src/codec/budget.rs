//! The limits, counted in the same way by the writer and the reader.

use super::Options;
use crate::error::Cause;
use crate::{Error, ErrorKind, Result};

/// An element of no size still takes time, so it is counted as this many bytes.
const EMPTY_ELEMENT_COST: usize = 16;

pub(super) struct Budget {
    options: Options,
    pub bytes_left: u64,
    levels_left: u32,
}

impl Budget {
    pub fn new(options: Options) -> Self {
        Self { options, bytes_left: options.size_limit, levels_left: options.depth_limit }
    }

    pub fn size_limit(&self) -> u64 {
        self.options.size_limit
    }

    /// Counts an allocation of `count` elements of `size` bytes.
    #[inline]
    pub fn allocate(&mut self, count: u64, size: usize) -> Result<()> {
        let size = if size == 0 { EMPTY_ELEMENT_COST } else { size };
        let left = self.bytes_left.checked_sub(count.saturating_mul(size as u64));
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

    #[cold]
    pub fn too_large(&self) -> Error {
        Error::new(ErrorKind::Limit, Cause::TooLarge { limit: self.options.size_limit })
    }

    #[cold]
    pub fn too_deep(&self) -> Error {
        Error::new(ErrorKind::Limit, Cause::TooDeep { limit: self.options.depth_limit })
    }
}
