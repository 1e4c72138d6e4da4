//! The handle, and how a game sets it up.

use std::fmt;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use etcetera::BaseStrategy;

use super::bundle::Limits;
use super::run::Run;
use super::state::Background;
use super::store::{Identity, Store};
use super::{Record, clock};
use crate::storage::{Folder, Storage, lock};
use crate::{Error, ErrorKind, Result};

const DEFAULT_AUTOSAVES: NonZeroUsize = NonZeroUsize::new(3).unwrap();

type ResumeRule = dyn Fn(&Record) -> Result<(), String> + Send + Sync;

/// A player's saves of one game. Clones share the active run.
///
/// ```
/// use persist::Saves;
/// use persist::saves::To;
///
/// let saves = Saves::new("dungeon", 1);
/// # let saves = saves.storage(persist::storage::Memory::new());
/// saves.start("solo")?;
/// saves.save(To::Quick, &120_u32)?;
///
/// if let Some(record) = saves.latest("solo")? {
///     let gold: u32 = saves.resume(&record, "solo")?.confirm();
///     assert_eq!(gold, 120);
/// }
/// # Ok::<(), persist::Error>(())
/// ```
#[derive(Clone)]
#[cfg_attr(feature = "bevy", derive(bevy_ecs::resource::Resource))]
pub struct Saves {
    pub(super) store: Store,
    pub(super) resume_rule: Arc<ResumeRule>,
    pub(super) legacy_files: Vec<String>,
    pub(super) bundle_limits: Limits,
    pub(super) active: Arc<Mutex<Option<Arc<Run>>>>,
    pub(super) background: Arc<Background>,
}

impl Saves {
    /// The saves of the game with this id, for a release with this save version.
    ///
    /// They are in `<id>/saves` under the platform's folder for application data. Nothing is read
    /// or written yet.
    pub fn new(id: &str, version: u32) -> Self {
        let storage = usual_folder(id).map(|path| Arc::new(Folder::new(path)) as _);
        Self::with(storage, Some(Identity { id: id.to_owned(), version }))
    }

    /// Whatever saves a back end holds, for a tool. It can list, clean up, collect, pack and
    /// unpack, but neither save nor resume.
    pub fn of_any_game(storage: impl Storage + 'static) -> Self {
        Self::with(Ok(Arc::new(storage)), None)
    }

    fn with(storage: Result<Arc<dyn Storage>>, game: Option<Identity>) -> Self {
        let store = Store {
            storage,
            game,
            autosaves: DEFAULT_AUTOSAVES,
            has_one_quick_save: false,
            clock: Arc::new(clock::now),
            held_revisions: Arc::default(),
        };
        Self {
            store,
            resume_rule: Arc::new(|_| Ok(())),
            legacy_files: Vec::new(),
            bundle_limits: Limits::DEFAULT,
            active: Arc::default(),
            background: Arc::default(),
        }
    }

    /// Keeps the saves in this folder.
    #[must_use]
    pub fn folder(self, path: impl Into<PathBuf>) -> Self {
        self.storage(Folder::new(path))
    }

    /// Keeps the saves in this back end.
    #[must_use]
    pub fn storage(mut self, storage: impl Storage + 'static) -> Self {
        // A run belongs to the place where it was started.
        self.active = Arc::default();
        self.store.storage = Ok(Arc::new(storage));
        self
    }

    /// Sets how many autosaves each run keeps: 3 by default, and at least 1.
    #[must_use]
    pub fn autosaves(mut self, count: usize) -> Self {
        self.store.autosaves = NonZeroUsize::new(count).unwrap_or(NonZeroUsize::MIN);
        self
    }

    /// Keeps one quick save for each mode, instead of one for each run.
    #[must_use]
    pub fn one_quick_save(mut self) -> Self {
        self.store.has_one_quick_save = true;
        self
    }

    /// Sets the game's own test of whether a record may be resumed. The error is its reason.
    #[must_use]
    pub fn resume_rule(
        mut self,
        rule: impl Fn(&Record) -> Result<(), String> + Send + Sync + 'static,
    ) -> Self {
        self.resume_rule = Arc::new(rule);
        self
    }

    /// Names files of earlier releases that [`collect_garbage`](Self::collect_garbage) may delete.
    #[must_use]
    pub fn legacy_files(mut self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        self.legacy_files = names.into_iter().map(Into::into).collect();
        self
    }

    /// Sets how many archives a bug report may hold, and their total size: 256 and 1 GiB by default.
    #[must_use]
    pub fn bundle_limits(mut self, archives: usize, bytes: u64) -> Self {
        self.bundle_limits = Limits { archives, bytes };
        self
    }

    /// Replaces the clock. It only ever affects the times that records show.
    #[must_use]
    pub fn clock(mut self, now: impl Fn() -> SystemTime + Send + Sync + 'static) -> Self {
        self.store.clock = Arc::new(now);
        self
    }

    /// Completes once every finished save is durable. Only a browser has anything to wait for.
    pub fn settled(&self) -> impl Future<Output = Result<()>> + Send + use<> {
        let settled = self.store.storage().map(|storage| storage.settled());
        async { settled?.await }
    }

    pub(super) fn active(&self) -> Option<Arc<Run>> {
        lock(&self.active).clone()
    }

    pub(super) fn expect_active(&self) -> Result<Arc<Run>> {
        let cause = "no run is active: call `start`, or `resume` and `confirm`";
        self.active().ok_or_else(|| Error::new(ErrorKind::Misuse, cause))
    }
}

fn usual_folder(id: &str) -> Result<PathBuf> {
    let fix = "name a place with `Saves::folder` or `Saves::storage`";
    let is_portable = |character: char| character.is_alphanumeric() || "-_. ".contains(character);
    if id.is_empty() || id.ends_with(['.', ' ']) || !id.chars().all(is_portable) {
        let cause = format!("the game's id `{id}` cannot be a folder's name: {fix}");
        return Err(Error::new(ErrorKind::Misuse, cause));
    }
    match etcetera::base_strategy::choose_native_strategy() {
        Ok(folders) => Ok(folders.data_dir().join(id).join("saves")),
        Err(_) => Err(Error::new(ErrorKind::Misuse, format!("there is no home folder: {fix}"))),
    }
}

impl fmt::Debug for Saves {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Saves").field("game", &self.store.game).finish_non_exhaustive()
    }
}
