//! A commit: the three indexes that make up one state of an archive.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::head::HEAD_BYTES;
use super::index::{Gap, Index, Link, Pages, Walk};
use super::key::Space;
use super::output::Output;
use super::record::{self, Extent, Kind, Stored, cut_short, malformed};
use crate::Result;

/// The root of one index and its gaps, as a commit's record holds them.
type StoredIndex<'a> = (Option<Link>, Vec<(&'a [u8], Option<&'a [u8]>)>);

pub(super) struct Commit {
    /// Its hash covers every record below it, so equal extents mean equal bytes in equal places.
    pub extent: Extent,
    pub pages: Arc<Pages>,
    indexes: [Index; 3],
}

impl Commit {
    pub fn read(pages: Arc<Pages>, extent: Extent, file_size: u64) -> Result<Self> {
        if extent.end() > file_size {
            return Err(cut_short());
        }
        let record = Stored::read(&*pages.blob, Kind::Commit, extent)?;
        let (stored, seal): ([StoredIndex; 3], _) = record::decode(record.payload()?)?;
        if seal.len() != size_of::<u64>() {
            return Err(malformed());
        }
        let [layouts, globals, chunks] = stored.map(|(root, gaps)| {
            let gaps = gaps.into_iter();
            let gaps =
                gaps.map(|(from, until)| Gap { from: from.into(), until: until.map(Box::from) });
            Index::open(&pages, root, gaps.collect(), extent)
        });
        Ok(Self { extent, indexes: [layouts?, globals?, chunks?], pages })
    }

    pub fn write(
        indexes: [(Option<Link>, &BTreeSet<Gap>); 3],
        output: &mut Output<'_>,
    ) -> Result<Extent> {
        let stored: [StoredIndex; 3] = indexes.map(|(root, gaps)| {
            (root, gaps.iter().map(|gap| (&*gap.from, gap.until.as_deref())).collect())
        });
        let mut payload = Vec::new();
        record::encode(&stored, &mut payload);
        payload.extend(output.seal().to_le_bytes());
        let extent = output.record(Kind::Commit, &[&payload], Kind::Commit.hash(&payload))?;
        output.start_commit();
        Ok(extent)
    }

    /// Whether a commit's record says that the bytes leading up to it have this hash.
    pub fn has_seal(payload: &[u8], seal: u64) -> bool {
        payload.ends_with(&seal.to_le_bytes())
    }

    pub fn index(&self, space: Space) -> &Index {
        &self.indexes[space as usize]
    }

    pub fn get(&self, space: Space, key: &[u8]) -> Result<Option<Extent>> {
        self.index(space).get(&self.pages, key)
    }

    pub fn walk(&self, space: Space) -> Walk<'_> {
        self.index(space).walk(&self.pages)
    }

    pub fn stored(&self, space: Space, extent: Extent) -> Result<Stored> {
        Stored::read(&*self.pages.blob, space.kind(), extent)
    }

    /// The bytes of the file that this commit needs.
    pub fn live_size(&self) -> u64 {
        let indexed: u64 = self.indexes.iter().map(Index::live_size).sum();
        HEAD_BYTES as u64 + indexed + self.extent.size()
    }
}
