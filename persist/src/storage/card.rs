use std::num::NonZeroU32;
use std::path::PathBuf;
use std::pin::Pin;
use std::sync::{Arc, Mutex};

use super::{Blob, Listed, Storage, Update, lock};
use crate::error::Cause;
use crate::{Error, ErrorKind, Result};

/// A fixed number of blocks on another back end, like a console's memory card.
///
/// Each file takes whole blocks. A new save must fit beside the one it replaces, and nothing
/// reaches the medium until that is known; otherwise the error is `Full`. Files are always written
/// whole, so they hold no dead space.
///
/// ```
/// use std::num::NonZeroU32;
/// use persist::storage::{Card, Memory, Storage};
///
/// let card = Card::new(Memory::new(), 15, NonZeroU32::new(8192).unwrap());
/// card.update("slot1.sav")?.replace_with(&[7; 10_000])?;
/// assert_eq!(card.room()?, Some(13 * 8192));
/// # Ok::<(), persist::Error>(())
/// ```
#[derive(Clone)]
pub struct Card {
    medium: Arc<dyn Storage>,
    blocks: u64,
    block_size: u64,
    /// Held from counting the free blocks until they are taken.
    allocating: Arc<Mutex<()>>,
}

struct CardUpdate {
    card: Card,
    update: Box<dyn Update>,
    /// The new file, while it is no larger than the whole card.
    pending: Vec<u8>,
    size: u64,
}

impl Card {
    /// Limits `medium` to `blocks` blocks of `block_size` bytes.
    pub fn new(medium: impl Storage + 'static, blocks: u32, block_size: NonZeroU32) -> Self {
        let (blocks, block_size) = (blocks.into(), block_size.get().into());
        Self { medium: Arc::new(medium), blocks, block_size, allocating: Arc::default() }
    }

    fn free_bytes(&self) -> Result<u64> {
        let files = self.medium.list()?;
        let used = files.iter().map(|file| file.stat.size.div_ceil(self.block_size)).sum();
        Ok(self.blocks.saturating_sub(used) * self.block_size)
    }
}

impl Storage for Card {
    fn open(&self, name: &str) -> Result<Arc<dyn Blob>> {
        self.medium.open(name)
    }

    fn update(&self, name: &str) -> Result<Box<dyn Update>> {
        let update = self.medium.update(name)?;
        Ok(Box::new(CardUpdate { card: self.clone(), update, pending: Vec::new(), size: 0 }))
    }

    fn list(&self) -> Result<Vec<Listed>> {
        self.medium.list()
    }

    fn room(&self) -> Result<Option<u64>> {
        self.free_bytes().map(Some)
    }

    fn tidy(&self) -> Result<()> {
        self.medium.tidy()
    }

    fn settled(&self) -> Pin<Box<dyn Future<Output = Result<()>> + Send>> {
        self.medium.settled()
    }

    fn path_of(&self, name: &str) -> PathBuf {
        self.medium.path_of(name)
    }
}

impl Update for CardUpdate {
    fn current(&self) -> Option<Arc<dyn Blob>> {
        self.update.current()
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        // Counting goes on past the capacity, so that the error can say how much is needed.
        self.size += bytes.len() as u64;
        if self.size <= self.card.blocks * self.card.block_size {
            self.pending.extend_from_slice(bytes);
        }
        Ok(())
    }

    fn commit(mut self: Box<Self>, head: &[u8]) -> Result<Arc<dyn Blob>> {
        let _allocating = lock(&self.card.allocating);
        let needed = self.size.next_multiple_of(self.card.block_size);
        let free = self.card.free_bytes()?;
        if needed > free {
            return Err(Error::new(ErrorKind::Full, Cause::NoRoom { needed, free }));
        }
        self.update.write(&self.pending)?;
        self.update.commit(head)
    }

    fn delete(self: Box<Self>) -> Result<()> {
        self.update.delete()
    }
}
