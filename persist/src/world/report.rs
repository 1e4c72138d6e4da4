//! What a restore or a save did, as data and as text.

use std::fmt;

use super::StableId;
use super::chunks::ErasedKey;
use crate::Error;
use crate::error::{Printable, ValuePath};
use crate::storage::Location;

/// How many lines of one kind a printed report shows. The data is always complete.
const PRINTED_LINES: usize = 20;

/// What a restore did, or would do. Print it, or look at its parts.
#[must_use = "a restore can succeed and still refuse parts of the save: check or print the report"]
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// Each section of the save or of this build, in the order of restoring.
    pub sections: Vec<SectionReport>,
    /// Each chunk that was asked for and was not loaded already.
    pub chunks: Vec<ChunkReport>,
    /// Each value that was refused, and each hook that panicked.
    pub refused: Vec<Refusal>,
    /// References whose targets are not in the world. They are normal play, not failures.
    pub dangling: Vec<Dangling>,
    /// Saved entities that were not restored, because the world has no owner for them.
    pub missing: Vec<StableId>,
    /// The entities that the restore created.
    pub spawned: Vec<StableId>,
    /// The entities that were there already, and had their saved values written.
    pub changed: Vec<StableId>,
    /// The entities that the restore despawned.
    pub removed: Vec<StableId>,
    /// Whether the newest commit was damaged, so that the one before it was loaded.
    pub used_previous_commit: bool,
}

/// What became of one section.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SectionReport {
    /// Its name in saves.
    pub name: String,
    /// The outcome, in a word.
    pub status: Status,
    /// How many values were restored.
    pub restored: usize,
    /// The types in it, at any depth, that were saved at an older version.
    pub upgrades: Vec<Upgrade>,
}

/// The outcome for a section.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Status {
    /// Every value was restored.
    Restored,
    /// Every value was restored, from an older version: see [`SectionReport::upgrades`].
    Upgraded,
    /// Values were refused: see [`Report::refused`].
    Partial,
    /// This build cannot read it. It is carried into the next save.
    Failed(Error),
    /// This build has no such section. It is carried into the next save.
    Unknown,
    /// The save has no such section.
    Absent,
}

/// A type that was read from an older version.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Upgrade {
    /// The type's name in saves.
    pub name: String,
    /// The version in the save.
    pub from: u32,
    /// The version in this build.
    pub to: u32,
}

/// Where one chunk came from.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ChunkReport {
    /// Its key, as `Debug` prints it.
    pub key: String,
    /// The outcome.
    pub status: ChunkStatus,
}

/// The outcome for a chunk.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ChunkStatus {
    /// It was restored from the save, or from its unsaved state.
    Restored {
        /// The game's save version when the chunk was captured.
        version: u32,
    },
    /// It had never been saved, so the generator made it.
    Generated,
    /// It is not loaded.
    Failed(Error),
}

/// A value that could not be restored or saved, or a hook that panicked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Refusal {
    /// The section's name, or the hook's.
    pub section: String,
    /// Whose value it is.
    pub owner: Owner,
    /// The reason, with the path to the field.
    pub error: Error,
}

/// A reference to an entity that is despawned, not saved, or in a chunk that is not loaded.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Dangling {
    /// The section that holds the reference.
    pub section: String,
    /// Whose value it is in.
    pub owner: Owner,
    /// The field that holds it.
    pub field: ValuePath,
}

/// Whom a saved value belongs to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Owner {
    /// The world as a whole.
    World,
    /// An entity.
    Entity(StableId),
    /// The chunk whose key prints like this.
    Chunk(String),
}

/// What a capture left out. For a tidy world it is empty.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SaveReport {
    /// Components that could not be written. The rest of their entities was saved, and
    /// the report of each load of the save names them again. Also values of chunks that are not loaded.
    pub refused: Vec<Refusal>,
    /// References that were saved with no target.
    pub dangling: Vec<Dangling>,
    /// The Rust names of types marked as saved that have no section: this kind of world cannot store
    /// them, or they are generic and the game has added no instance.
    pub unreachable: Vec<&'static str>,
    /// For each section, how many of its components are on entities with no [`StableId`].
    pub without_id: Vec<(String, usize)>,
    /// Entries of the last save that are damaged, and were carried over as they are.
    pub damaged: Vec<Error>,
    /// Where the file was copied to before this save replaced it, because its load had
    /// refused something.
    pub set_aside: Option<Location>,
}

impl Report {
    /// Whether all is well: nothing was refused, failed or missing, and the newest commit loaded.
    pub fn is_clean(&self) -> bool {
        self.first_problem().is_none()
    }

    /// The section with this name.
    pub fn section(&self, name: &str) -> Option<&SectionReport> {
        self.sections.iter().find(|section| section.name == name)
    }

    /// Adds what `other` says of sections and failures, and leaves out what grows with the world.
    pub(super) fn absorb(&mut self, other: Self) {
        other.sections.into_iter().for_each(|section| self.add_section(section));
        self.chunks.extend(other.chunks.into_iter().filter(|chunk| chunk.failure().is_some()));
        self.refused.extend(other.refused);
        self.missing.extend(other.missing);
        self.used_previous_commit |= other.used_previous_commit;
    }

    /// Adds a section, or folds it into the one of the same name. The worse status stands.
    pub(super) fn add_section(&mut self, added: SectionReport) {
        let Some(section) = self.sections.iter_mut().find(|section| section.name == added.name)
        else {
            return self.sections.push(added);
        };
        section.restored += added.restored;
        section.add_upgrades(added.upgrades);
        if added.status.severity() > section.status.severity() {
            section.status = added.status;
        }
    }

    /// Fails if a chunk did.
    pub(super) fn with_every_chunk(self) -> Result<Self, Error> {
        self.chunks.iter().find_map(ChunkReport::failure).cloned().map_or(Ok(self), Err)
    }

    pub(super) fn first_problem(&self) -> Option<Error> {
        let section = self.sections.iter().find_map(|section| match &section.status {
            Status::Failed(error) => Some(error.clone().in_entry(&section.name)),
            _ => None,
        });
        let chunk = self.chunks.iter().find_map(ChunkReport::failure).cloned();
        let refused = self.refused.first().map(Refusal::to_error);
        let missing = self.missing.first().map(|id| {
            Error::new(crate::ErrorKind::NotFound, format!("the world has no entity {id}"))
        });
        let previous =
            self.used_previous_commit.then(|| Error::damaged("its newest commit is unreadable"));
        section.or(chunk).or(refused).or(missing).or(previous)
    }
}

impl Refusal {
    fn to_error(&self) -> Error {
        self.error.clone().in_entry(format_args!("{} of {}", self.section, self.owner))
    }
}

impl ChunkReport {
    pub(super) fn failure(&self) -> Option<&Error> {
        if let ChunkStatus::Failed(error) = &self.status { Some(error) } else { None }
    }
}

impl SectionReport {
    pub(super) fn new(name: &str, status: Status) -> Self {
        Self { name: name.to_owned(), status, restored: 0, upgrades: Vec::new() }
    }

    pub(super) fn add_upgrades(&mut self, upgrades: Vec<Upgrade>) {
        for upgrade in upgrades {
            if !self.upgrades.contains(&upgrade) {
                self.upgrades.push(upgrade);
            }
        }
    }
}

impl Status {
    fn severity(&self) -> u8 {
        match self {
            Self::Absent => 0,
            Self::Restored => 1,
            Self::Upgraded => 2,
            Self::Unknown => 3,
            Self::Partial => 4,
            Self::Failed(_) => 5,
        }
    }
}

impl Owner {
    pub(super) fn of_region(chunk: Option<&dyn ErasedKey>) -> Self {
        chunk.map_or(Self::World, |key| Self::Chunk(format!("{key:?}")))
    }
}

fn lines<T: fmt::Display>(
    f: &mut fmt::Formatter<'_>,
    label: &str,
    items: impl IntoIterator<Item = T>,
) -> fmt::Result {
    let mut items = items.into_iter();
    for item in items.by_ref().take(PRINTED_LINES) {
        write!(f, "\n  {label} {}", Printable(item))?;
    }
    match items.count() {
        0 => Ok(()),
        more => write!(f, "\n  and {more} more like these"),
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (spawned, changed, removed) =
            (self.spawned.len(), self.changed.len(), self.removed.len());
        write!(f, "entities: {spawned} spawned, {changed} changed, {removed} removed")?;
        if self.used_previous_commit {
            f.write_str("\n  the newest commit is damaged, so the one before it was loaded")?;
        }
        self.sections.iter().try_for_each(|section| write!(f, "\n  {section}"))?;
        let (failed, loaded): (Vec<_>, Vec<_>) =
            self.chunks.iter().partition(|chunk| chunk.failure().is_some());
        lines(f, "chunk", failed.into_iter().chain(loaded))?;
        lines(f, "refused:", &self.refused)?;
        lines(f, "missing:", &self.missing)?;
        lines(f, "dangling:", &self.dangling)
    }
}

impl fmt::Display for SaveReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("saved")?;
        lines(f, "left out:", &self.refused)?;
        lines(f, "left out for want of a section:", &self.unreachable)?;
        let without_id = self.without_id.iter().map(|(name, count)| format!("{count} of {name}"));
        lines(f, "left out for want of a StableId:", without_id)?;
        lines(f, "dangling:", &self.dangling)?;
        lines(f, "damaged, and carried as it is:", &self.damaged)?;
        lines(
            f,
            "the original was kept as:",
            self.set_aside.iter().map(|copy| copy.path().display().to_string()),
        )
    }
}

impl fmt::Display for SectionReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", Printable(&self.name))?;
        match &self.status {
            Status::Restored | Status::Upgraded => write!(f, "{} restored", self.restored),
            Status::Partial => write!(f, "partial, {} restored", self.restored),
            Status::Failed(error) => write!(f, "failed: {error}"),
            Status::Unknown => f.write_str("unknown to this build, and carried"),
            Status::Absent => f.write_str("absent from the save"),
        }?;
        self.upgrades.iter().try_for_each(|Upgrade { name, from, to }| {
            let inner = if *name == self.name { String::new() } else { format!("{name} ") };
            write!(f, ", {}upgraded from version {from} to {to}", Printable(inner))
        })
    }
}

impl fmt::Display for ChunkReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", Printable(&self.key))?;
        match &self.status {
            ChunkStatus::Restored { version } => write!(f, "restored from save version {version}"),
            ChunkStatus::Generated => f.write_str("generated"),
            ChunkStatus::Failed(error) => write!(f, "failed: {}", Printable(error.cause())),
        }
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}: {}", Printable(&self.section), self.owner, self.error)
    }
}

impl fmt::Display for Dangling {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}", Printable(&self.section), self.owner)?;
        if self.field.is_empty() { Ok(()) } else { write!(f, ": {}", self.field) }
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::World => f.write_str("the world"),
            Self::Entity(id) => write!(f, "entity {id}"),
            Self::Chunk(key) => write!(f, "chunk {}", Printable(key)),
        }
    }
}
