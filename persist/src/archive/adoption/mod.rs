//! Loading the saves that a game wrote before it used persist.

mod bincode;
mod by_layout;
mod guard;

use std::fmt;
use std::sync::Arc;

pub use self::bincode::Bincode;
use super::Salvage;
use crate::codec::snapshot::load_snapshot;
use crate::codec::support::{Derived, attempt};
use crate::error::Cause;
use crate::storage::{Location, Memory};
use crate::{Error, ErrorKind, Options, Persist, Result};

type OldReader<T> = dyn Fn(&[u8], Options) -> Result<T> + Send + Sync;

/// Loads saves of `T`, both persist's and those that the game wrote before it used persist.
///
/// An old save goes through the same upgrade steps and hooks as any other. Save as usual: the first
/// [`save`](crate::save) over an old file keeps a copy of it.
///
/// ```
/// use persist::{Adoption, Bincode, Persist};
///
/// #[derive(Persist)]
/// #[persist(version = 2)]
/// struct Hero {
///     level: u16,
///     #[persist(since = 2, default = 100)]
///     health: u32,
/// }
///
/// let saves = Adoption::<Hero>::bincode(Bincode::V1);
/// let hero = saves.from_slice(&[7, 0])?; // as `bincode::serialize` wrote level 7
/// assert_eq!((hero.level, hero.health), (7, 100));
/// assert_eq!(saves.from_slice(&persist::to_vec(&hero)?)?.level, 7);
/// # Ok::<(), persist::Error>(())
/// ```
pub struct Adoption<T> {
    read_old: Arc<OldReader<T>>,
    options: Options,
}

impl<T: Persist + 'static> Adoption<T> {
    /// For files that bincode wrote from `T` as it was at version 1, and from each type inside it
    /// at version 1. They need none of serde's traits, and may go on to gain versions.
    pub fn bincode(format: Bincode) -> Self {
        Self::of(move |bytes, options| by_layout::read(format, bytes, options))
    }

    /// For any other files. `read` turns their bytes into a snapshot of `T`, of any version.
    ///
    /// ```
    /// #[derive(persist::Persist)]
    /// struct Score { points: u32 }
    ///
    /// let saves = persist::Adoption::<Score>::with(|bytes| {
    ///     String::from_utf8_lossy(bytes).parse().map(|points| ScoreV1 { points })
    /// });
    /// assert_eq!(saves.from_slice(b"1200")?.points, 1200);
    /// # Ok::<(), persist::Error>(())
    /// ```
    pub fn with<Snapshot, E: fmt::Display>(
        read: impl Fn(&[u8]) -> Result<Snapshot, E> + Send + Sync + 'static,
    ) -> Self
    where
        T: Derived + TryFrom<Snapshot, Error = Error>,
    {
        Self::of(move |bytes, options| {
            let snapshot = attempt::<Snapshot, _>(|| read(bytes));
            load_snapshot(snapshot.map_err(|error| unreadable(error.cause()))?, options)
        })
    }

    /// Sets the limits, for old and new files alike.
    #[must_use]
    pub fn options(self, options: Options) -> Self {
        Self { options, ..self }
    }

    /// Like [`load`](crate::load). A file that neither reader accepts is `NotASave`.
    pub fn load(&self, file: impl Into<Location>) -> Result<T> {
        let location = file.into();
        match self.options.load(&location) {
            Err(error) if error.kind() == ErrorKind::NotASave => {
                location.naming(|| self.from_slice(&location.read()?))
            }
            loaded => loaded,
        }
    }

    /// Like [`from_slice`](crate::from_slice).
    pub fn from_slice(&self, bytes: &[u8]) -> Result<T> {
        match self.options.from_slice(bytes) {
            Err(error) if error.kind() == ErrorKind::NotASave => self.read_old(bytes),
            loaded => loaded,
        }
    }

    /// Reads bytes that do not start as a save of persist's.
    pub(crate) fn read_old(&self, bytes: &[u8]) -> Result<T> {
        let copy = Location::new(Arc::new(Memory::new()), "bytes");
        copy.write(bytes)?;
        if has_records(&copy) { Err(wiped_head()) } else { (self.read_old)(bytes, self.options) }
    }

    fn of(read_old: impl Fn(&[u8], Options) -> Result<T> + Send + Sync + 'static) -> Self {
        Self { read_old: Arc::new(read_old), options: Options::new() }
    }
}

impl<T> Clone for Adoption<T> {
    fn clone(&self) -> Self {
        Self { read_old: Arc::clone(&self.read_old), options: self.options }
    }
}

impl<T> fmt::Debug for Adoption<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Adoption").field("options", &self.options).finish_non_exhaustive()
    }
}

/// Turns `NotASave` into `Damaged` if only the start of the file is not persist's.
#[cfg(feature = "cli")]
pub(crate) fn explain_not_a_save(file: &Location, error: Error) -> Error {
    match error.kind() {
        ErrorKind::NotASave if has_records(file) => wiped_head().in_file(file.path()),
        _ => error,
    }
}

fn has_records(file: &Location) -> bool {
    !Salvage::scan(file).is_err_and(|error| error.kind() == ErrorKind::NotASave)
}

fn wiped_head() -> Error {
    Error::damaged("its first bytes have been overwritten")
}

fn unreadable(reason: impl fmt::Display) -> Error {
    let cause = format!("it is neither a save made by persist nor a whole old save: {reason}");
    Error::new(ErrorKind::NotASave, Cause::Other(cause))
}
