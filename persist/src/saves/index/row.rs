//! What the index knows of one file.

use crate::archive::{Archive, Entry, Key};
use crate::saves::label::{Label, Role};
use crate::saves::{Kind, RunId, names};
use crate::storage::{Listed, Location, Stamp, Stat};
use crate::{Error, ErrorKind, Persist, Result};

#[derive(Persist, Clone, Debug, PartialEq, Eq)]
#[persist(name = "persist.Row")]
pub(in crate::saves) struct Row {
    pub file: String,
    pub size: u64,
    pub stamp: u64,
    pub revision: Option<u64>,
    /// For a damaged file, the last one that could be read.
    pub label: Option<Label>,
    pub condition: Condition,
    pub has_header: bool,
    // These two are all that a rebuilt index cannot know.
    pub mark: Option<Mark>,
    /// It was cleaned up, so it protects no file.
    pub released: bool,
    /// Stored as an entry of its own, so that a save does not rewrite every other thumbnail.
    #[persist(skip)]
    pub header: Option<Entry>,
}

#[derive(Persist, Clone, Copy, Debug, PartialEq, Eq)]
#[persist(name = "persist.Condition")]
pub(in crate::saves) enum Condition {
    Whole,
    Damaged,
    /// A later persist wrote it.
    NewerFormat,
    /// The back end failed to read it.
    Unreadable,
    /// It is not an archive of ours. The row spares opening it again.
    Foreign,
    /// An ended run whose archive has been collected.
    Collected,
}

/// Why a file is held, where the file itself does not show it.
#[derive(Persist, Clone, Copy, Debug, PartialEq, Eq)]
#[persist(name = "persist.Mark")]
pub(in crate::saves) enum Mark {
    Refusals,
    ChangedElsewhere,
}

impl Row {
    fn blank(file: &str, stat: Stat) -> Self {
        Self {
            file: file.to_owned(),
            size: stat.size,
            stamp: stat.stamp.0,
            revision: None,
            label: None,
            condition: Condition::Whole,
            has_header: false,
            mark: None,
            released: false,
            header: None,
        }
    }

    /// The row of a commit whose label is known.
    pub fn of(file: &str, archive: &Archive, label: Label, header: Option<Entry>) -> Self {
        let (revision, has_header) = (Some(archive.revision().0), header.is_some());
        Self {
            revision,
            label: Some(label),
            has_header,
            header,
            ..Self::blank(file, archive.stat())
        }
    }

    /// Reads a file's label and header, and nothing else of it. `None` if it has just gone.
    pub(super) fn examine(listed: &Listed, file: Location, old: Option<&Self>) -> Option<Self> {
        let mut row = Self::blank(&listed.name, listed.stat);
        if let Err(error) = row.read(file) {
            row.condition = match error.kind() {
                ErrorKind::NotFound => return None,
                ErrorKind::TooNew => Condition::NewerFormat,
                _ if is_damage(&error) => Condition::Damaged,
                _ => Condition::Unreadable,
            };
        }
        if let Some(old) = old {
            if row.condition == Condition::Unreadable {
                row.revision = old.revision;
            }
            row.label = row.label.or_else(|| old.label.clone());
            row.mark = old.mark;
            row.released = old.released && row.revision == old.revision;
        }
        if row.role().is_none() && row.condition == Condition::Damaged {
            row.condition = Condition::Foreign;
        }
        row.has_header = row.header.is_some();
        Some(row)
    }

    fn read(&mut self, file: Location) -> Result<()> {
        let archive = Archive::open(file)?;
        let stat = archive.stat();
        (self.size, self.stamp) = (stat.size, stat.stamp.0);
        self.revision = Some(archive.revision().0);
        self.label = Some(Label::read(&archive)?);
        self.header = archive.read(&Key::Header)?;
        archive.fell_back().cloned().map_or(Ok(()), Err)
    }

    /// Whether the row can be believed without opening the file.
    pub(super) fn describes(&self, stat: Stat) -> bool {
        // Another build, or another try, may well read what could not be read before.
        let is_settled =
            matches!(self.condition, Condition::Whole | Condition::Damaged | Condition::Foreign);
        is_settled && self.stat() == stat
    }

    pub fn stat(&self) -> Stat {
        Stat { size: self.size, stamp: Stamp(self.stamp) }
    }

    /// `None` for a file that is not ours.
    pub fn role(&self) -> Option<Role> {
        self.label.as_ref().map(|label| label.role).or_else(|| names::role_of(&self.file))
    }

    pub fn kind(&self) -> Option<Kind> {
        match self.role()? {
            Role::Begin => None,
            Role::Save(kind) => Some(kind),
        }
    }

    pub fn run(&self) -> Option<RunId> {
        self.label.as_ref().map(|label| label.run)
    }

    pub fn sequence(&self) -> u64 {
        self.label.as_ref().map_or(0, |label| label.sequence)
    }

    pub fn is_copy(&self) -> bool {
        names::role_of(&self.file) != self.role()
    }

    /// Whether it is a record that protects its archives.
    pub fn is_live(&self) -> bool {
        self.kind().is_some() && !self.released
    }

    pub fn is_listed(&self) -> bool {
        self.is_live() || self.kind() == Some(Kind::Ended)
    }
}

/// Whether one of our own entries is at fault, rather than the back end or this build.
pub(in crate::saves) fn is_damage(error: &Error) -> bool {
    use ErrorKind::{Damaged, Invalid, Limit, Mismatch, NotASave};
    matches!(error.kind(), Damaged | NotASave | Mismatch | Invalid | Limit)
}
