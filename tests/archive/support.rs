//! A plain model of an archive's content, and ways to get at files.

use std::collections::BTreeMap;
use std::sync::Arc;

use persist::archive::{Archive, Changes, Committed, Entry, Key, Target};
use persist::storage::{Location, Memory};
use persist::{Options, Result};

/// Each entry holds one `Vec<u8>`.
pub type Content = BTreeMap<Key, Vec<u8>>;

/// Keys with their new bytes, or `None` to remove them.
pub type Edits = Vec<(Key, Option<Vec<u8>>)>;

pub fn chunk(number: u32) -> Key {
    Key::Chunk(number.to_be_bytes().to_vec())
}

/// Bytes that do not compress, so that they can be found in a file.
pub fn noise(seed: u64, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

/// Edits that set these chunks to `size` bytes, which depend on the chunk and the day.
pub fn chunks_of_day(day: u64, numbers: impl IntoIterator<Item = u32>, size: usize) -> Edits {
    let edit = |number| (chunk(number), Some(noise(day << 32 | u64::from(number), size)));
    numbers.into_iter().map(edit).collect()
}

pub fn entry(bytes: &Vec<u8>) -> Entry {
    Entry::of(bytes, 1, Options::new()).unwrap()
}

pub fn in_memory() -> Location {
    Location::new(Arc::new(Memory::new()), "slot.sav")
}

pub fn holding(bytes: &[u8]) -> Location {
    let file = in_memory();
    file.write(bytes).unwrap();
    file
}

pub fn applying(edits: &Edits) -> impl Fn(&mut Changes<'_>) -> Result<()> {
    move |changes| {
        for (key, bytes) in edits {
            match bytes {
                Some(bytes) => changes.put(key, &entry(bytes))?,
                None => changes.remove(key),
            }
        }
        Ok(())
    }
}

pub fn commit(file: &Location, base: Option<&Archive>, edits: &Edits) -> Result<Committed> {
    Target::lock(file)?.commit(base, applying(edits))
}

pub fn edited(content: &Content, edits: &Edits) -> Content {
    let mut content = content.clone();
    for (key, bytes) in edits.iter().cloned() {
        match bytes {
            Some(bytes) => content.insert(key, bytes),
            None => content.remove(&key),
        };
    }
    content
}

pub fn read(archive: &Archive, key: &Key) -> Result<Option<Vec<u8>>> {
    archive.read(key)?.map(|entry| entry.decode(Options::new())).transpose()
}

pub fn content_of(archive: &Archive) -> Result<Content> {
    let entries = archive.globals().chain(archive.chunks()).map(|listing| {
        let key = listing?.key;
        let bytes = read(archive, &key)?.expect("a listed entry can be read");
        Ok((key, bytes))
    });
    entries.collect()
}

pub fn content_at(file: &Location) -> Result<Content> {
    content_of(&Archive::open(file)?)
}

/// Each place where `part` occurs in `bytes`.
pub fn places_of(part: &[u8], bytes: &[u8]) -> Vec<usize> {
    (0..bytes.len()).filter(|&at| bytes[at..].starts_with(part)).collect()
}
