//! Worlds that are too large to be loaded whole.

mod cache;
mod key;
mod loaded;
mod reader;
mod relink;
mod spill;

use std::fmt;
use std::path::PathBuf;

use cache::CacheLimits;
pub(super) use cache::{Cache, Stored};
pub(crate) use key::CHUNK_LIST;
pub use key::ChunkKey;
pub(super) use key::{ErasedKey, any_key, encode_list, read_key, read_stored_list};
pub(super) use loaded::{CapturedChunk, LoadedChunk, Residents, Stamp};
pub(super) use reader::{ChunkReader, ChunkState, Content};
pub(super) use relink::Linker;

use super::{IdAllocator, World};
use crate::Options;

type Locate<W, K> = dyn Fn(&W, <W as World>::Entity) -> Option<K> + Send + Sync;
type Generate<W, K> = dyn Fn(&mut W, &K, &IdAllocator) + Send + Sync;
type Hook<W, K> = dyn Fn(&mut W, &K, u32, u32) + Send + Sync;
type Revision<W, K> = dyn Fn(&W, &K) -> u64 + Send + Sync;

/// How a world is cut into chunks with keys of type `K`, for
/// [`Game::with_chunks`](crate::Game::with_chunks).
///
/// ```
/// use std::collections::HashMap;
/// use persist::{Game, world::{Chunks, Plain, Section}};
///
/// #[derive(Default)]
/// struct Land { heights: HashMap<(i32, i32), Vec<u8>> }
/// impl Plain for Land {}
///
/// let chunks = Chunks::new().generate(|land: &mut Land, &key, _ids| {
///     land.heights.insert(key, vec![0; 256]);
/// });
/// let heights = Section::chunk_map(|land: &Land| &land.heights, |land| &mut land.heights);
/// let mut game = Game::with_chunks("hills", 1, chunks).with(heights.named("hills.Heights"));
///
/// let mut land = Land::default();
/// assert!(game.load_chunks(&mut land, [(0, 0), (0, 1)])?.is_clean());
/// game.unload_chunks(&mut land, [(0, 0)])?;
/// assert_eq!(land.heights.len(), 1);
/// # Ok::<(), persist::Error>(())
/// ```
#[must_use]
pub struct Chunks<W: World, K> {
    locator: Option<Box<Locate<W, K>>>,
    pub(super) generator: Option<Box<Generate<W, K>>>,
    pub(super) hooks: Vec<Box<Hook<W, K>>>,
    revision: Option<Box<Revision<W, K>>>,
    starting: Vec<K>,
    pub(super) cache: CacheLimits,
}

impl<W: World, K: ChunkKey> Chunks<W, K> {
    /// Chunks that hold no entities and have no generator.
    pub fn new() -> Self {
        let (locator, generator, hooks, revision, starting, cache) = Default::default();
        Self { locator, generator, hooks, revision, starting, cache }
    }

    /// Says which chunk a saved entity is in now; `None` for one that belongs to the world at
    /// large, such as the player. So does one whose chunk is not loaded, until that chunk is.
    pub fn locate(
        mut self,
        chunk_of: impl Fn(&W, W::Entity) -> Option<K> + Send + Sync + 'static,
    ) -> Self {
        self.locator = Some(Box::new(chunk_of));
        self
    }

    /// Makes a chunk that has never been saved. With no generator, loading one is an error.
    pub fn generate(
        mut self,
        generator: impl Fn(&mut W, &K, &IdAllocator) + Send + Sync + 'static,
    ) -> Self {
        self.generator = Some(Box::new(generator));
        self
    }

    /// Sets the chunks of a new game, which are also loaded with a save that lists none.
    pub fn starting(mut self, keys: impl IntoIterator<Item = K>) -> Self {
        self.starting = keys.into_iter().collect();
        self
    }

    /// Adds a hook that runs for each chunk that is restored, before the game's own. It gets the
    /// save version that wrote that chunk, and this game's.
    pub fn after_load(
        mut self,
        hook: impl Fn(&mut W, &K, u32, u32) + Send + Sync + 'static,
    ) -> Self {
        self.hooks.push(Box::new(hook));
        self
    }

    /// For a game that tracks changes: a number that takes a new value whenever anything saved in
    /// the chunk changes. While it stays the same and no entity comes or goes, the chunk is not
    /// even captured.
    pub fn revision(mut self, revision: impl Fn(&W, &K) -> u64 + Send + Sync + 'static) -> Self {
        self.revision = Some(Box::new(revision));
        self
    }

    /// Sets how many compressed bytes of unloaded, unsaved chunks stay in memory; 64 MiB by default.
    /// The rest go to temporary files. In a browser, all stay in memory.
    pub fn cache_limit(mut self, bytes: u64) -> Self {
        self.cache.memory = bytes;
        self
    }

    /// Sets the folder for those files, in place of the system's.
    pub fn spill_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.cache.folder = Some(folder.into());
        self
    }

    pub(super) fn reader(&self, options: Options) -> ChunkReader<K> {
        ChunkReader {
            starting: self.starting.clone(),
            generates: self.generator.is_some(),
            options,
        }
    }
}

impl<W: World, K: ChunkKey> Default for Chunks<W, K> {
    fn default() -> Self {
        Self::new()
    }
}

/// Chunks that have been read, for [`Game::apply_chunks`](crate::Game::apply_chunks).
pub struct FetchedChunks<K>(pub(super) Vec<ChunkState<K>>);

impl<K: fmt::Debug> fmt::Debug for FetchedChunks<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.0.iter().map(|chunk| &chunk.key)).finish()
    }
}
