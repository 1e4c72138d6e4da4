/// Limits and switches for reading and writing.
///
/// The writer applies the same limits as the reader, so it never makes a save that a reader with
/// the same options would refuse for its size or depth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    pub(crate) size_limit: u64,
    pub(crate) depth_limit: u32,
    pub(crate) threads: bool,
}

impl Options {
    /// The defaults: 2 GiB an entry, 512 levels, and worker threads for large values.
    pub const fn new() -> Self {
        Self { size_limit: 2 << 30, depth_limit: 512, threads: true }
    }

    /// Sets how many bytes one entry may take once decoded.
    #[must_use]
    pub const fn size_limit(mut self, bytes: u64) -> Self {
        self.size_limit = bytes;
        self
    }

    /// Sets how many values of recursive types may lie inside one another.
    #[must_use]
    pub const fn depth_limit(mut self, levels: u32) -> Self {
        self.depth_limit = levels;
        self
    }

    /// With `false`, all encoding stays on the calling thread. The bytes are the same either way.
    #[must_use]
    pub const fn threads(mut self, allowed: bool) -> Self {
        self.threads = allowed;
        self
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}
