//! The one object that a game saves and loads through.

pub(super) mod adopting;
mod loading;
mod saving;
mod settings;
mod streaming;

use std::any::{Any, TypeId, type_name};
use std::fmt;
use std::sync::Arc;

use settings::Settings;

use super::commit::Originals;
use super::playthrough::Playthrough;
use super::workers::Workers;
use super::{
    CarriedSection, ChunkKey, Chunks, Event, IdAllocator, Job, RestoreMode, Section, SectionInfo,
    World,
};
use crate::archive::{Entry, Key};
use crate::storage::lock;
use crate::{Error, Options, Persist, Result};

/// Saves and loads worlds of type `W`. `K` is the key of its chunks, if it has any.
///
/// It holds the game's identity, its sections, its id allocator, and whatever belongs to the game
/// in progress but is not in the live world. Keep one for as long as the program runs; dropping it
/// finishes the saves that are under way.
///
/// ```
/// use persist::{Game, Persist, world::{Plain, Section}};
///
/// #[derive(Persist, Default)]
/// #[persist(name = "arcade.Score")]
/// struct Score(u32);
///
/// struct Arcade { score: Score }
/// impl Plain for Arcade {}
///
/// # let folder = tempfile::tempdir()?;
/// # let file = folder.path().join("slot1.sav");
/// let mut game = Game::new("arcade", 1)
///     .with(Section::field(|arcade: &Arcade| &arcade.score, |arcade| &mut arcade.score));
/// let mut arcade = Arcade { score: Score(70) };
/// game.save(&arcade, &file)?;
///
/// arcade.score.0 = 0;
/// let report = game.load(&mut arcade, &file)?;
/// assert!(report.is_clean() && arcade.score.0 == 70);
/// # Ok::<(), persist::Error>(())
/// ```
pub struct Game<W: World, K = ()> {
    pub(super) settings: Settings<W>,
    pub(super) chunks: Option<Chunks<W, K>>,
    pub(super) ids: IdAllocator,
    pub(super) play: Playthrough<K>,
    pub(super) workers: Workers<K>,
    originals: Originals,
}

impl<W: World> Game<W> {
    /// A game that saves every type marked `component` or `resource` that `W` can store.
    ///
    /// `id` keeps its saves apart from other games'. Raise `version` whenever an older build must
    /// not load, or overwrite, what this one saves.
    pub fn new(id: impl Into<String>, version: u32) -> Self {
        Self::assemble(id.into(), version, None)
    }
}

impl<W: World, K: ChunkKey> Game<W, K> {
    /// The same for a world that is streamed in chunks.
    pub fn with_chunks(id: impl Into<String>, version: u32, chunks: Chunks<W, K>) -> Self {
        Self::assemble(id.into(), version, Some(chunks))
    }

    fn assemble(id: String, version: u32, chunks: Option<Chunks<W, K>>) -> Self {
        let (settings, play) = (Settings::new(id, version), Playthrough::new(version));
        let (ids, originals) = Default::default();
        Self { settings, chunks, ids, play, workers: Workers::new(), originals }
    }

    /// Adds a section. It takes the place of an enrolled one of the same Rust type.
    #[must_use]
    pub fn with(mut self, section: Section<W, K>) -> Self {
        self.settings.selection_mut().add(section.binding);
        self
    }

    /// Leaves out an enrolled type.
    #[must_use]
    pub fn without<T: 'static>(mut self) -> Self {
        self.settings.selection_mut().leave_out(TypeId::of::<T>(), type_name::<T>());
        self
    }

    /// Leaves out every enrolled type, for a separate set of sections such as a player's profile.
    #[must_use]
    pub fn without_enrolled(mut self) -> Self {
        self.settings.selection_mut().leave_out_enrolled();
        self
    }

    /// Adds a hook that runs once after each load or restore, when everything has been applied.
    /// It gets the save version of what was loaded, and this game's.
    #[must_use]
    pub fn after_load(mut self, hook: impl Fn(&mut W, u32, u32) + Send + Sync + 'static) -> Self {
        self.settings.hooks.push(Box::new(hook));
        self
    }

    /// Lends `value` to participants, conversions and hooks, through [`context`](crate::context).
    #[must_use]
    pub fn context<T: Any + Send + Sync>(mut self, value: T) -> Self {
        self.settings.context = self.settings.context.with(value);
        self
    }

    /// Sets the text that tells a reader of the save which build wrote it.
    #[must_use]
    pub fn build_label(mut self, label: impl Into<String>) -> Self {
        self.settings.build = label.into();
        self
    }

    /// States the version of the API that the game offers to scripts and mods.
    /// See [`Section::api_version`].
    #[must_use]
    pub fn api_version(mut self, version: u32) -> Self {
        self.settings.api_version = Some(version);
        self
    }

    /// Sets what a restore does about entities that only one side has.
    #[must_use]
    pub fn restore_mode(mut self, mode: RestoreMode) -> Self {
        self.settings.mode = mode;
        self
    }

    /// Makes a restore fail, and change nothing, unless its report would be
    /// [clean](crate::Report::is_clean).
    #[must_use]
    pub fn strict(mut self) -> Self {
        self.settings.strict = true;
        self
    }

    /// Sets the limits, and whether threads may be started. With no threads, background work is
    /// done at once, unless the game [runs it itself](Self::run_jobs_with).
    #[must_use]
    pub fn options(mut self, options: Options) -> Self {
        self.settings.options = options;
        self
    }

    /// Adds a listener. It is called on whichever thread did the work.
    #[must_use]
    pub fn listen(mut self, listener: impl Fn(&Event<'_, K>) + Send + Sync + 'static) -> Self {
        self.workers.listeners.0.push(Arc::new(listener));
        self
    }

    /// Hands background work to `executor` instead of to a new thread.
    #[must_use]
    pub fn run_jobs_with(mut self, executor: impl Fn(Job) + Send + Sync + 'static) -> Self {
        self.workers.executor = Some(Box::new(executor));
        self
    }

    /// The allocator of this game's stable ids. It is saved, and a load sets it back.
    pub fn ids(&self) -> &IdAllocator {
        &self.ids
    }

    /// The save version in which the game in progress began.
    pub fn created_in(&self) -> u32 {
        self.play.created_in
    }

    /// The sections, in the order of restoring. It fails as a save would if there are none, if two
    /// have one name, or if they wait for each other.
    pub fn sections(&self) -> Result<Vec<SectionInfo>> {
        Ok(self.settings.registry()?.iter().map(|binding| binding.info.clone()).collect())
    }

    /// Sets the value that later saves hold for menus: a title, the play time, a thumbnail.
    /// [`SaveInfo`](super::SaveInfo) reads it alone.
    pub fn set_header<H: Persist>(&mut self, header: &H) -> Result<()> {
        let Settings { context, version, options, .. } = &self.settings;
        self.play.header = Some(context.enter(|| Entry::of(header, *version, *options))?);
        Ok(())
    }

    /// The header that was last set or loaded.
    pub fn header<H: Persist>(&self) -> Result<Option<H>> {
        let base = lock(&self.play.stored).base.clone();
        let entry = match (&self.play.header, base) {
            (None, Some(base)) => base.read(&Key::Header)?,
            (header, _) => header.clone(),
        };
        let Settings { context, options, .. } = &self.settings;
        context.enter(|| entry.map(|entry| entry.decode(*options)).transpose())
    }

    /// The sections of the world and its loaded chunks that this build does not know or cannot
    /// read. They go into each save as they are.
    pub fn carried(&self) -> Vec<CarriedSection> {
        self.play.carried_sections()
    }

    /// Drops a carried section, from the live game and from each chunk that is loaded from now on.
    pub fn purge(&mut self, name: &str) {
        self.play.purge(name);
    }

    /// The oldest failure of background work whose [`Task`](super::Task) was dropped.
    pub fn take_failure(&self) -> Option<Error> {
        lock(&self.workers.unclaimed).pop_front()
    }

    /// Waits for the saves that are under way, and fails with [`take_failure`](Self::take_failure).
    /// Call it before `std::process::exit`, which drops nothing.
    pub fn finish_saves(&self) -> Result<()> {
        self.workers.files.drain();
        self.take_failure().map_or(Ok(()), Err)
    }

    pub(crate) fn identity(&self) -> (&str, u32) {
        (&self.settings.id, self.settings.version)
    }

    pub(crate) fn workers(&self) -> &Workers<K> {
        &self.workers
    }

    /// Whether a load has left something of the game in progress out.
    pub(crate) fn has_lost_values(&self) -> bool {
        self.play.has_noted_original
    }

    /// Runs a job in the background, in the way that the game has chosen.
    pub(crate) fn start(&self, job: Job) {
        match &self.workers.executor {
            Some(executor) => executor(job),
            None if self.settings.options.threads => job.run_on_new_thread(),
            None => job.run(),
        }
    }
}

impl<W: World, K> fmt::Debug for Game<W, K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Game");
        fields
            .field("id", &self.settings.id)
            .field("version", &self.settings.version)
            .finish_non_exhaustive()
    }
}
