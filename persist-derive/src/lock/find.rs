//! Finds and reads the lock that binds a type.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use super::shared::entry::{Entry, FILE_NAME};
use super::shared::parse::parse;
use crate::package::Package;

type Entries = Arc<Result<Vec<Entry>, String>>;

pub struct Lock {
    pub path: PathBuf,
    pub(super) entries: Entries,
}

impl Lock {
    /// The lock of `package`, if the type is part of its product. Failing that, one beside the
    /// type's `file`, for sources that are compiled outside their package as trybuild's cases are.
    pub fn find(package: Option<&Package>, file: Option<&Path>) -> Option<Self> {
        let folders = package.map(|package| &*package.folder).into_iter();
        let beside =
            file.and_then(Path::parent).filter(|folder| !folder.join("Cargo.toml").exists());
        folders.chain(beside).find_map(|folder| Self::read(folder.join(FILE_NAME)))
    }

    fn read(path: PathBuf) -> Option<Self> {
        let entries = match fs::read_to_string(&path) {
            Ok(text) => parse_once(text),
            Err(error) if error.kind() == ErrorKind::NotFound => return None,
            Err(error) => Arc::new(Err(format!("{FILE_NAME} cannot be read: {error}"))),
        };
        Some(Self { path, entries })
    }
}

/// Every type of a crate reads the same text, and macros are built without optimisation.
fn parse_once(text: String) -> Entries {
    static LAST: Mutex<Option<(String, Entries)>> = Mutex::new(None);
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    last.take_if(|(known, _)| *known != text);
    let (_, entries) = last.get_or_insert_with(|| {
        let entries = Arc::new(parse(&text));
        (text, entries)
    });
    Arc::clone(entries)
}
