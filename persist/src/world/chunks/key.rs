//! The game's keys, and the bytes that stand for them in a file.

use std::any::Any;
use std::fmt::Debug;
use std::hash::Hash;
use std::sync::Arc;

use crate::archive::{Archive, Entry, Key, Part};
use crate::codec::{Columns, RowError, layout_of};
use crate::layout::Layout;
use crate::{Error, ErrorKind, Options, Persist, Result};

/// The global section that lists the loaded chunks, with a row for each. Its layout is the key's.
pub(crate) const CHUNK_LIST: &str = "persist.Chunks";

/// What can name a chunk: a number, a tuple, a vector, a derived struct or enum.
pub trait ChunkKey: Persist + Clone + Eq + Hash + Debug + Send + Sync + 'static {}

impl<K: Persist + Clone + Eq + Hash + Debug + Send + Sync + 'static> ChunkKey for K {}

/// A key, for code that is compiled once for all types of key.
pub trait ErasedKey: Any + Debug {}

impl<K: ChunkKey> ErasedKey for K {}

/// What a participant is given as the key: the world at large has `()`.
pub fn any_key(chunk: Option<&dyn ErasedKey>) -> &dyn Any {
    chunk.map_or(&(), |key| key as &dyn Any)
}

fn columns_of<'a, K: ChunkKey>(keys: impl IntoIterator<Item = &'a K>) -> Result<Columns> {
    Columns::capture::<K, K>(Options::new(), None, |rows| {
        // The capture returns the same error.
        keys.into_iter().try_for_each(|key| rows.push(key)).ok();
    })
}

fn keys_of<K: ChunkKey>(columns: &Columns, options: Options) -> Result<Vec<K>> {
    columns.read::<K, K, _>(options, None, |rows| {
        rows.map(|row| row.map_err(|(RowError::Refused(error) | RowError::Broken(error))| error))
            .collect()
    })?
}

/// The key's columns with no encoding, so that no later choice of encodings can change them.
pub fn stored_key<K: ChunkKey>(key: &K) -> Result<Key> {
    Ok(Key::Chunk(columns_of([key])?.to_plain_bytes()))
}

pub fn read_key<K: ChunkKey>(key: &Key, layout: Arc<Layout>) -> Result<K> {
    let malformed = || Error::damaged("the key of a chunk is malformed");
    let Key::Chunk(bytes) = key else { return Err(malformed()) };
    keys_of(&Columns::row_from_plain_bytes(layout, bytes)?, Options::new())?
        .pop()
        .ok_or_else(malformed)
}

pub fn encode_list<K: ChunkKey>(keys: &[K], save_version: u32, options: Options) -> Result<Entry> {
    Ok(Entry {
        save_version,
        parts: vec![Part::of_columns("", columns_of(keys)?.into(), options)?],
    })
}

/// The chunks that were loaded when `archive` was saved.
pub fn read_list<K: ChunkKey>(archive: &Archive, options: Options) -> Result<Vec<K>> {
    let entry = archive.read(&Key::Section(CHUNK_LIST.into()))?;
    let Some(part) = entry.as_ref().and_then(|entry| entry.parts.first()) else {
        return Ok(Vec::new());
    };
    let keys = keys_of(&part.columns(options)?, options)
        .map_err(|error| error.in_entry("the chunks' keys"))?;
    if part.layout != layout_of::<K>()? {
        check_keys_are_unchanged::<K>(archive, &part.layout)?;
    }
    Ok(keys)
}

/// The same chunks, by the keys of their entries.
pub fn read_stored_list<K: ChunkKey>(archive: &Archive, options: Options) -> Result<Vec<Key>> {
    read_list::<K>(archive, options)?.iter().map(stored_key).collect()
}

/// A chunk that was looked for under other bytes would be taken for one that was never saved.
fn check_keys_are_unchanged<K: ChunkKey>(archive: &Archive, layout: &Arc<Layout>) -> Result<()> {
    for listing in archive.chunks().flatten() {
        let key: K = read_key(&listing.key, Arc::clone(layout))?;
        if stored_key(&key)? != listing.key {
            let cause = format!(
                "the type of the chunks' keys has changed, so that chunk {key:?} would not be \
                 found: a key may be renamed or gain variants, and must otherwise stay as it is"
            );
            return Err(Error::new(ErrorKind::Mismatch, cause));
        }
    }
    Ok(())
}
