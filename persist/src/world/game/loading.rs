//! Loading a game, restoring a checkpoint, and starting anew.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Game;
use crate::archive::Archive;
use crate::storage::Location;
use crate::storage::lock;
use crate::world::chunks::Stored;
use crate::world::commit::Original;
use crate::world::info::Info;
use crate::world::region::Region;
use crate::world::snapshot::{Origin, SaveReader};
use crate::world::task::Progress;
use crate::world::{ChunkKey, Event, Job, Prepared, Report, Snapshot, Task, World};
use crate::{Error, ErrorKind, Result};

impl<W: World, K: ChunkKey> Game<W, K> {
    /// Loads a save into `world`, which may be fresh or in play: [`read`](Self::read), then
    /// [`restore`](Self::restore). After an error, the world and the game are as they were.
    pub fn load(&mut self, world: &mut W, file: impl Into<Location>) -> Result<Report> {
        let snapshot = self.read(file)?;
        self.restore(world, &snapshot)
    }

    /// Reads and decompresses a save, after any saves that are under way. It changes nothing.
    pub fn read(&self, file: impl Into<Location>) -> Result<Snapshot<K>> {
        let (task, _job) = self.queue_file(file.into());
        task.wait()
    }

    /// Does a [`read`](Self::read) in the background. Pass its result to [`restore`](Self::restore).
    pub fn read_in_background(&self, file: impl Into<Location>) -> Task<Snapshot<K>> {
        let (task, job) = self.queue_file(file.into());
        self.start(job);
        task
    }

    /// Makes `snapshot` the game in progress.
    pub fn restore(&mut self, world: &mut W, snapshot: &Snapshot<K>) -> Result<Report> {
        self.prepare(world, snapshot)?.apply()
    }

    /// Builds, upgrades and validates every value, and stops before the world is changed.
    pub fn prepare<'a>(
        &'a mut self,
        world: &'a mut W,
        snapshot: &'a Snapshot<K>,
    ) -> Result<Prepared<'a, W, K>> {
        let listeners = self.workers.listeners.clone();
        let prepared = snapshot.info.check(&self.settings.id, self.settings.version);
        prepared
            .and_then(|()| Prepared::new(self, world, Some(snapshot), &snapshot.chunks))
            .map_err(|error| {
                let Origin::File { location, .. } = &snapshot.origin else { return error };
                let error = error.in_file(location.path());
                listeners.announce(Event::LoadCompleted(Err(&error)));
                error
            })
    }

    /// Ends the game in progress and begins another. The saved entities are despawned, the sections
    /// are reset, the base and the unsaved chunks are dropped, and the starting chunks are generated.
    ///
    /// Afterwards the world has each resource that has an initial value, and none of the others.
    pub fn start_new(&mut self, world: &mut W) -> Result<Report> {
        let (stored, version) = (Stored::default(), self.settings.version);
        let chunks = match self.chunk_reader() {
            Some(reader) => reader.read_valid(&stored, reader.starting.clone(), |_| Ok(()))?,
            None => Vec::new(),
        };
        let snapshot = Snapshot {
            info: Info { created_in: version, last_id: 0, ..self.info() },
            origin: Origin::NewGame,
            header: None,
            global: Region::default(),
            chunks,
            stored,
            damaged: BTreeMap::new(),
        };
        self.restore(world, &snapshot)
    }

    /// Queues `work` behind the saves that are under way, and lends it a reader of archives.
    /// `refusal` finds a failure that `work` returns as a value, for the listeners.
    pub(crate) fn queue_read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Fn(&Archive) -> Result<Snapshot<K>>) -> Result<T> + Send + 'static,
        refusal: fn(&T) -> Option<Error>,
    ) -> (Task<T>, Job) {
        self.queue(|reader, progress| work(&|archive| reader.read(archive, progress)), refusal)
    }

    fn queue_file(&self, file: Location) -> (Task<Snapshot<K>>, Job) {
        let adopter = self.settings.adopter.as_ref();
        let read_old = adopter.map(|adopter| adopter.reader(file.clone(), self.info()));
        let read =
            |reader: &SaveReader<K>, progress: &Progress| match (Archive::open(file), read_old) {
                (Err(error), Some(read_old)) if error.kind() == ErrorKind::NotASave => read_old(),
                (archive, _) => reader.read(&archive?, progress),
            };
        self.queue(read, |_| None)
    }

    fn queue<T: Send + 'static>(
        &self,
        read: impl FnOnce(&SaveReader<K>, &Progress) -> Result<T> + Send + 'static,
        refusal: fn(&T) -> Option<Error>,
    ) -> (Task<T>, Job) {
        self.workers.announce(Event::LoadRequested);
        let (game, context) = (self.settings.id.clone(), self.settings.context.clone());
        let (version, options) = (self.settings.version, self.settings.options);
        let reader = SaveReader { game, version, options, chunks: self.chunk_reader() };
        let listeners = self.workers.listeners.clone();
        self.workers.files.submit(
            Arc::clone(&self.workers.unclaimed),
            move |progress| context.enter(|| read(&reader, progress)),
            move |result| {
                if let Some(error) =
                    result.as_ref().map_or_else(|error| Some(error.clone()), refusal)
                {
                    listeners.announce(Event::LoadCompleted(Err(&error)));
                }
            },
        )
    }

    pub(in crate::world) fn announce_loaded(
        &self,
        snapshot: &Snapshot<K>,
        result: Result<&Report, &Error>,
    ) {
        if let Origin::File { .. } | Origin::Adopted(_) = &snapshot.origin {
            self.workers.announce(Event::LoadCompleted(result));
        }
    }

    /// Marks the base's file, to be copied before it is next overwritten.
    pub(in crate::world) fn note_original(&mut self) {
        if let Some(base) = &lock(&self.play.stored).base
            && !std::mem::replace(&mut self.play.has_noted_original, true)
        {
            lock(&self.originals).push(Original::of(base));
        }
    }
}
