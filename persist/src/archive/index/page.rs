//! Reading, checking and writing one page of an index.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::archive::output::Output;
use crate::archive::record::{self, Extent, Kind, Stored, malformed};
use crate::storage::{Blob, lock};

/// Each changed entry rewrites a page, so small pages keep scattered changes cheap.
pub(super) const PAGE_ITEMS: usize = 32;
const MAX_HEIGHT: u8 = 16;
/// About a megabyte, whatever the size of the file.
const CACHED_PAGES: usize = 512;

/// An item as a page's record holds it.
type StoredItem<'a> = (&'a [u8], Link);

/// A pointer to an entry, a layout or a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(in crate::archive) struct Link {
    pub extent: Extent,
    /// For a page, the weight of all its items. A commit's live size is so known without a walk.
    below: u64,
}

#[derive(Clone, Debug)]
pub(in crate::archive) struct Item {
    /// For a link to a page, that page's first key.
    pub key: Box<[u8]>,
    pub link: Link,
}

#[derive(Default)]
pub(super) struct Page {
    /// 0 where the items are entries or layouts.
    pub height: u8,
    /// All keys end to end, since most pages are read for one lookup.
    keys: Vec<u8>,
    items: Vec<(Range<usize>, Link)>,
}

/// The pages of one file.
pub(in crate::archive) struct Pages {
    pub blob: Arc<dyn Blob>,
    cache: Mutex<HashMap<Extent, Arc<Page>>>,
}

impl Link {
    pub fn to_leaf(extent: Extent) -> Self {
        Self { extent, below: 0 }
    }

    pub fn weight(&self) -> u64 {
        self.extent.size().saturating_add(self.below)
    }
}

fn weight_of(items: &[StoredItem]) -> u64 {
    items.iter().fold(0, |sum, (_, link)| sum.saturating_add(link.weight()))
}

impl Page {
    pub fn empty(height: u8) -> Self {
        Self { height, ..Self::default() }
    }

    pub fn key(&self, position: usize) -> Option<&[u8]> {
        self.items.get(position).map(|(key, _)| &self.keys[key.clone()])
    }

    pub fn link(&self, position: usize) -> Link {
        self.items[position].1
    }

    pub fn item(&self, position: usize) -> Option<Item> {
        Some(Item { key: self.key(position)?.into(), link: self.link(position) })
    }

    pub fn items(&self) -> impl Iterator<Item = Item> {
        (0..).map_while(|position| self.item(position))
    }

    /// The last item whose key is not above `key`.
    pub fn position_of(&self, key: &[u8]) -> Option<usize> {
        self.items.partition_point(|(own, _)| self.keys[own.clone()] <= *key).checked_sub(1)
    }

    /// Writes a page of at least one item, and returns the item that points to it.
    pub fn write(height: u8, items: &[Item], output: &mut Output<'_>) -> Result<Item> {
        let stored: Vec<_> = items.iter().map(|item| (&*item.key, item.link)).collect();
        let mut payload = Vec::new();
        record::encode(&(height, &stored), &mut payload);
        let extent = output.record(Kind::Page, &[&payload], Kind::Page.hash(&payload))?;
        Ok(Item { key: items[0].key.clone(), link: Link { extent, below: weight_of(&stored) } })
    }

    /// Links point backwards and weights add up, so no file can make a walk loop or outgrow it.
    fn parse(payload: &[u8], link: Link) -> Result<Self> {
        let ((height, items), rest): ((u8, Vec<StoredItem>), _) = record::decode(payload)?;
        let well_formed = rest.is_empty()
            && height <= MAX_HEIGHT
            && !items.is_empty()
            && items.is_sorted_by(|(left, _), (right, _)| left < right)
            && items.iter().all(|(_, below)| below.extent.end() <= link.extent.offset)
            && weight_of(&items) == link.below;
        if !well_formed {
            return Err(malformed());
        }
        let mut keys = Vec::with_capacity(items.iter().map(|(key, _)| key.len()).sum());
        let items = items.into_iter().map(|(key, link)| {
            keys.extend_from_slice(key);
            (keys.len() - key.len()..keys.len(), link)
        });
        Ok(Self { height, items: items.collect(), keys })
    }
}

impl Pages {
    pub fn new(blob: Arc<dyn Blob>) -> Self {
        Self { blob, cache: Mutex::default() }
    }

    pub(super) fn root(&self, root: Link, commit: Extent) -> Result<Arc<Page>> {
        if root.extent.end().max(root.weight()) > commit.offset {
            return Err(malformed());
        }
        self.read(root)
    }

    /// The page that an item points to. All keys in `parent` lie before `until`, if that is known.
    pub(super) fn child(
        &self,
        parent: &Page,
        position: usize,
        until: Option<&[u8]>,
    ) -> Result<Arc<Page>> {
        let page = self.read(parent.link(position))?;
        let until = parent.key(position + 1).or(until);
        let fits = page.height + 1 == parent.height
            && page.key(0) == parent.key(position)
            && (until.is_none() || page.key(page.items.len() - 1) < until);
        if fits { Ok(page) } else { Err(malformed()) }
    }

    fn read(&self, link: Link) -> Result<Arc<Page>> {
        if let Some(page) = lock(&self.cache).get(&link.extent) {
            return Ok(page.clone());
        }
        let stored = Stored::read(&*self.blob, Kind::Page, link.extent)?;
        let page = Arc::new(Page::parse(stored.payload()?, link)?);
        let mut cache = lock(&self.cache);
        if cache.len() >= CACHED_PAGES {
            // The few pages above the leaves serve many lookups, so they go last.
            cache.retain(|_, page| page.height > 0);
            if cache.len() >= CACHED_PAGES / 2 {
                cache.clear();
            }
        }
        cache.insert(link.extent, page.clone());
        Ok(page)
    }
}
