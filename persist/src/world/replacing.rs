//! Whether this build can read a file that it is about to replace or delete.

use std::sync::Arc;

use super::info::Info;
use super::region::{Listing, decode_contents};
use super::registry::LayoutChecks;
use super::snapshot::read_contents;
use crate::archive::{Archive, Key, Part};
use crate::{ErrorKind, Options, Result};

/// What would be lost with a file that is not too new as a whole.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Loss {
    Nothing,
    /// Values whose types are newer than this build's, or differ from them, as after a rename.
    UnreadableValues,
}

type ListedChunks = fn(&Archive, Options) -> Result<Vec<Key>>;

/// What one build of a game can read, in a form that any thread can use.
pub(crate) struct ReplaceGuard {
    pub(super) game: String,
    pub(super) version: u32,
    pub(super) options: Options,
    pub(super) layout_checks: Arc<LayoutChecks>,
    /// `None` if the game has no chunks.
    pub(super) listed_chunks: Option<ListedChunks>,
}

impl ReplaceGuard {
    /// Fails for another game's save, or a newer one. It looks at what a load would read, and
    /// decodes none of the game's values.
    pub fn check(&self, archive: &Archive) -> Result<Loss> {
        if let Some(info) = unless_broken(Info::read(archive, self.options))? {
            info.check(&self.game, self.version)?;
        }
        let is_no_game = matches!(archive.fingerprint(&Key::Info), Ok(None));
        let is_unreadable = is_no_game
            || self.has_unreadable_chunk(archive)?
            || self.has_unreadable_section(archive)?;
        Ok(if is_unreadable { Loss::UnreadableValues } else { Loss::Nothing })
    }

    fn has_unreadable_section(&self, archive: &Archive) -> Result<bool> {
        let contents = unless_broken(read_contents(archive, self.options))?;
        let (_, listings) = contents.unwrap_or_default();
        for same_name in listings.chunk_by(|a, b| a.name == b.name) {
            if let Some(entry) =
                unless_broken(archive.read(&Key::Section(same_name[0].name.clone())))?.flatten()
                && self.has_unreadable_part(same_name, &entry.parts)
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn has_unreadable_chunk(&self, archive: &Archive) -> Result<bool> {
        let Some(listed_chunks) = self.listed_chunks else { return Ok(false) };
        for key in unless_broken(listed_chunks(archive, self.options))?.unwrap_or_default() {
            if let Some(entry) = unless_broken(archive.read(&key))?.flatten()
                && entry.parts.iter().any(|part| self.is_unreadable(part))
                && let Some((_, listings)) =
                    unless_broken(decode_contents(entry.parts.first(), self.options))?
                && self.has_unreadable_part(&listings, &entry.parts[1..])
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// What an older build merely carried has its original in a file that was kept at the time.
    fn has_unreadable_part(&self, listings: &[Listing], parts: &[Part]) -> bool {
        let with_rows = listings.iter().filter(|listing| listing.owners.rows() > 0);
        with_rows
            .zip(parts)
            .any(|(listing, part)| !listing.was_unreadable && self.is_unreadable(part))
    }

    fn is_unreadable(&self, part: &Part) -> bool {
        self.layout_checks.get(&part.name).is_some_and(|check| check(&part.layout).is_err())
    }
}

/// What no later release could read either is no reason to keep a file.
fn unless_broken<T>(read: Result<T>) -> Result<Option<T>> {
    use ErrorKind::{Damaged, Invalid, Limit, Mismatch};
    match read {
        Err(error) if matches!(error.kind(), Damaged | Invalid | Limit | Mismatch) => Ok(None),
        other => other.map(Some),
    }
}
