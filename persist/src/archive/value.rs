//! Saving and loading one value.

use std::sync::Arc;

use super::Key;
use super::entry::{Directory, PartHeading, not_one_value};
use super::head::{Form, HEAD_BYTES};
use super::record::{self, Kind};
use super::single::SingleFile;
use crate::layout::Layout;
use crate::storage::{Blob, Location};
use crate::{Error, ErrorKind, Options, Persist, Result, codec};

/// Room for the envelope and a small body, so that a settings file takes one allocation.
const INITIAL_ROOM: usize = 512;

type Encode<T> = fn(&T, Options, &mut Vec<u8>) -> Result<Arc<Layout>>;

/// Turns a value into a save: compressed, checksummed and self-describing.
///
/// ```
/// let bytes = persist::to_vec(&vec![3_u32, 1, 2])?;
/// assert_eq!(persist::from_slice::<Vec<u32>>(&bytes)?, [3, 1, 2]);
/// # Ok::<(), persist::Error>(())
/// ```
pub fn to_vec<T: Persist>(value: &T) -> Result<Vec<u8>> {
    Options::new().to_vec(value)
}

/// Reads a value from the bytes of [`to_vec`], upgrading it if an earlier release wrote them.
pub fn from_slice<T: Persist>(bytes: &[u8]) -> Result<T> {
    Options::new().from_slice(bytes)
}

/// Writes the bytes of [`to_vec`] to a file, atomically and durably. It creates missing folders.
///
/// An existing file is left as it is if a later release wrote it (`TooNew`), if it is a whole
/// saved game (`Mismatch`), or if `validate` would refuse the new value on loading (`Invalid`).
/// A file is first copied to `NAME.original` if persist did not write it, or if its types are
/// not ones that `T` loads from.
///
/// ```no_run
/// persist::save("saves/scores.sav", &vec![120_u32, 85])?;
/// let scores: Vec<u32> = persist::load("saves/scores.sav")?;
/// # Ok::<(), persist::Error>(())
/// ```
pub fn save<T: Persist>(file: impl Into<Location>, value: &T) -> Result<()> {
    Options::new().save(file, value)
}

/// Reads a value from a file made by [`save`], upgrading it if an earlier release wrote it.
pub fn load<T: Persist>(file: impl Into<Location>) -> Result<T> {
    Options::new().load(file)
}

impl Options {
    /// [`to_vec`] with these options.
    pub fn to_vec<T: Persist>(self, value: &T) -> Result<Vec<u8>> {
        self.encode_file(value, codec::encode)
    }

    /// [`from_slice`] with these options.
    pub fn from_slice<T: Persist>(self, bytes: &[u8]) -> Result<T> {
        let (layout, body) = split_value(bytes)?;
        codec::decode(&*codec::parse_layout::<T>(layout)?, body, self)
    }

    /// [`save`] with these options.
    pub fn save<T: Persist>(self, file: impl Into<Location>, value: &T) -> Result<()> {
        let location = file.into();
        location.naming(|| {
            let update = location.update()?;
            let bytes = match update.current() {
                Some(current) => {
                    let is_worth_a_copy = check_replaceable::<T>(&*current)?;
                    let bytes = self.encode_file(value, codec::encode_loadable)?;
                    if is_worth_a_copy {
                        location.copy_aside()?;
                    }
                    bytes
                }
                None => self.to_vec(value)?,
            };
            update.replace_with(&bytes).map(drop)
        })
    }

    /// [`load`] with these options.
    pub fn load<T: Persist>(self, file: impl Into<Location>) -> Result<T> {
        let location = file.into();
        location.naming(|| self.from_slice(&read_single(&*location.open()?)?))
    }

    /// The body is encoded where it will stay, so it is never copied.
    fn encode_file<T: Persist>(self, value: &T, encode: Encode<T>) -> Result<Vec<u8>> {
        let (mut file, layout) = start_file(&*codec::layout_of::<T>()?);
        let (_, encoded) = record::append(&mut file, Kind::Entry, |out| {
            write_directory(layout, out);
            encode(value, self, out)
        });
        encoded.map(|_| file)
    }
}

/// A file up to its entry, and the hash of its layout.
fn start_file(layout: &Layout) -> (Vec<u8>, u64) {
    let mut file = Vec::with_capacity(layout.bytes().len() + INITIAL_ROOM);
    file.extend_from_slice(&Form::Single.preamble());
    let (hash, ()) = record::append(&mut file, Kind::Layout, |out| out.extend(layout.bytes()));
    (file, hash)
}

fn write_directory(layout: u64, out: &mut Vec<u8>) {
    let parts = vec![PartHeading { name: "", layout, start: 0 }];
    record::encode(&Directory { key: Key::VALUE_BYTES, save_version: 0, parts }, out);
}

/// Looks at the first bytes before it reads what may be a huge file of another kind.
fn read_single(blob: &dyn Blob) -> Result<Vec<u8>> {
    SingleFile::expect_form(&blob.read_range(0, HEAD_BYTES as u64)?)?;
    blob.read_all()
}

/// The stored layout and the body.
fn split_value(bytes: &[u8]) -> Result<(&[u8], &[u8])> {
    let file = SingleFile::parse(bytes)?;
    match file.entry.directory.parts.as_slice() {
        [part] => Ok((file.layout_bytes(part.layout)?, file.entry.body(0))),
        parts => Err(not_one_value(parts.len())),
    }
}

/// Fails if the file is too new or a whole game, or if it cannot be read to find that out.
///
/// Says whether it is another program's, or has types that differ from `T`'s. A later release that
/// has only renamed a type or a field need not have raised any version, and its save looks like that.
fn check_replaceable<T: Persist>(current: &dyn Blob) -> Result<bool> {
    use ErrorKind::{Damaged, Mismatch, NotASave};
    if let Ok(Form::Archive) = Form::of(&current.read_range(0, HEAD_BYTES as u64)?) {
        let cause = "this is a whole saved game, which one value must not replace: delete it first";
        return Err(Error::new(Mismatch, cause));
    }
    let checked = read_single(current).and_then(|bytes| {
        let (layout, _) = split_value(&bytes)?;
        codec::check::<T>(&*codec::parse_layout::<T>(layout)?)
    });
    match checked {
        Err(error) if !matches!(error.kind(), NotASave | Damaged | Mismatch) => Err(error),
        Err(error) => Ok(error.kind() != Damaged),
        Ok(()) => Ok(false),
    }
}
