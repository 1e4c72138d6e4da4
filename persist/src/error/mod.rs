//! The one error type of the crate.

mod cause;
mod path;
mod printable;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

pub use cause::Cause;
pub use path::{Step, ValuePath};
pub(crate) use printable::Printable;
#[cfg(feature = "cli")]
pub(crate) use printable::steers_terminal;

/// The result of a call into `persist`.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What went wrong, broadly enough for a game to choose a message or a remedy.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// There is no such save, or no such part of it.
    NotFound,
    /// The bytes were not written by `persist`.
    NotASave,
    /// The save is cut short, or its bytes have changed.
    Damaged,
    /// A later release wrote the save.
    TooNew,
    /// The save holds other types than the ones asked for.
    Mismatch,
    /// A value was refused: by `validate`, an upgrade step, a conversion or its own type.
    Invalid,
    /// The data is larger or deeper than the limits allow.
    Limit,
    /// Someone else holds the save, or a lock inside the value.
    Busy,
    /// The caller cancelled the work.
    Cancelled,
    /// The operating system or the back end failed.
    Io,
    /// Another writer changed the save since it was read.
    Conflict,
    /// The disk, card or quota has no room.
    Full,
    /// The program asked for something that cannot work. The message names the fix.
    Misuse,
}

/// A failure, with the file, the place in it and the cause.
///
/// It prints as one line. The same facts are available as data, for a game that words its own
/// messages.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    cause: Cause,
    file: Option<PathBuf>,
    entry: Option<String>,
    path: ValuePath,
}

impl Error {
    /// Makes an error, for back ends, participants and hand-written `Persist` types.
    #[cold]
    pub fn new(kind: ErrorKind, cause: impl Into<Cause>) -> Self {
        let (cause, path) = (cause.into(), ValuePath::default());
        Self(Box::new(Details { kind, cause, file: None, entry: None, path }))
    }

    /// The broad kind of the failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The particulars: versions, type names, limits.
    pub fn cause(&self) -> &Cause {
        &self.0.cause
    }

    /// The file concerned, if there is one.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// The section or chunk concerned, if the file has several.
    pub fn entry(&self) -> Option<&str> {
        self.0.entry.as_deref()
    }

    /// The way to the value concerned, such as `party[3].health.max`.
    pub fn path(&self) -> &ValuePath {
        &self.0.path
    }

    #[cold]
    pub(crate) fn damaged(cause: impl Into<Cause>) -> Self {
        Self::new(ErrorKind::Damaged, cause)
    }

    /// Names the file, unless a call nearer to the failure already has.
    pub(crate) fn in_file(mut self, file: impl AsRef<Path>) -> Self {
        self.0.file.get_or_insert_with(|| file.as_ref().to_owned());
        self
    }

    /// Names the entry, unless a call nearer to the failure already has.
    pub(crate) fn in_entry(mut self, entry: impl fmt::Display) -> Self {
        self.0.entry.get_or_insert_with(|| entry.to_string());
        self
    }

    /// Names the entry in better words than a call nearer to the failure had.
    pub(crate) fn renaming_entry(mut self, entry: impl fmt::Display) -> Self {
        self.0.entry = Some(entry.to_string());
        self
    }

    /// Puts `steps`, outermost first, in front of the path.
    pub(crate) fn at(
        self,
        steps: impl IntoIterator<Item = Step, IntoIter: DoubleEndedIterator>,
    ) -> Self {
        steps.into_iter().rev().fold(self, Self::within)
    }

    /// Puts `step` in front of the path, as the error travels outwards.
    pub(crate) fn within(mut self, step: Step) -> Self {
        self.0.path.prepend(step);
        self
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        let kind = match error.kind() {
            io::ErrorKind::NotFound => ErrorKind::NotFound,
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => ErrorKind::Full,
            io::ErrorKind::Unsupported
                if cfg!(all(target_family = "wasm", target_os = "unknown")) =>
            {
                let cause = "a browser has no files: keep saves in `persist::storage::IndexedDb`";
                return Self::new(ErrorKind::Misuse, cause);
            }
            _ => ErrorKind::Io,
        };
        Self::new(kind, Cause::Io(Arc::new(error)))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = self.file() {
            write!(f, "{}: ", Printable(file.display()))?;
        }
        if let Some(entry) = self.entry() {
            write!(f, "{}: ", Printable(entry))?;
        }
        if !self.path().is_empty() {
            write!(f, "{}: ", self.path())?;
        }
        if self.kind() == ErrorKind::Damaged {
            f.write_str("the save is damaged: ")?;
        }
        write!(f, "{}", Printable(self.cause()))
    }
}

// `main` and `unwrap` print with `Debug`, so it has to read well too.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl std::error::Error for Error {}
