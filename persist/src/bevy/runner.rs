//! Carries out requests in their order, a frame at a time.

use std::collections::VecDeque;

use bevy_ecs::change_detection::{DetectChangesMut, Mut};
use bevy_ecs::message::Messages;
use bevy_ecs::resource::Resource;
use bevy_ecs::world::World;

use super::requests::Action;
use super::{
    Activity, ChunkRequest, ChunksLoaded, ChunksUnloaded, GameRequest, LoadFinished, SaveFinished,
};
use crate::saves::{ReadRecord, ResumeError, Resumed, Saved};
use crate::world::{ChunkKey, FetchedChunks, SaveReport, Snapshot, Task};
use crate::{Error, ErrorKind, Game, Report, Result, Saves};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pace {
    NeverWait,
    FinishAll,
}

#[derive(Resource)]
pub struct Runner<K: ChunkKey> {
    waiting: VecDeque<Request<K>>,
    saving: VecDeque<Saving>,
    reading: VecDeque<Reading<K>>,
}

enum Request<K> {
    Game(Action),
    Chunks(ChunkRequest<K>),
}

enum Saving {
    File(Task<SaveReport>),
    Record(Task<Saved>),
    Failed(Error),
}

enum Reading<K> {
    File(Task<Snapshot<K>>),
    Record(Task<Result<ReadRecord<K>, ResumeError>>),
    Chunks(Vec<K>, Task<FetchedChunks<K>>),
}

impl<K: ChunkKey> Runner<K> {
    pub fn new() -> Self {
        let (waiting, saving, reading) = Default::default();
        Self { waiting, saving, reading }
    }

    pub fn step(world: &mut World, pace: Pace) {
        let is_idle = world.resource::<Self>().activity() == Activity::default()
            && world.resource::<Messages<GameRequest>>().is_empty()
            && world.resource::<Messages<ChunkRequest<K>>>().is_empty();
        if is_idle {
            return;
        }
        world.resource_scope(|world, mut runner: Mut<'_, Self>| {
            runner.take_requests(world);
            world.resource_scope(
                |world, mut game: Mut<'_, Game<World, K>>| {
                    while runner.advance(&mut game, world, pace) {}
                },
            );
            world.resource_mut::<Activity>().set_if_neq(runner.activity());
        });
    }

    fn take_requests(&mut self, world: &mut World) {
        let mut requests = world.resource_mut::<Messages<GameRequest>>();
        self.waiting.extend(requests.drain().map(|request| Request::Game(request.0)));
        let mut requests = world.resource_mut::<Messages<ChunkRequest<K>>>();
        self.waiting.extend(requests.drain().map(Request::Chunks));
    }

    /// Ends or starts one piece of work, and says whether there was one.
    fn advance(&mut self, game: &mut Game<World, K>, world: &mut World, pace: Pace) -> bool {
        let is_due = |progress: Progress| progress.is_finished || pace == Pace::FinishAll;
        if let Some(saving) = self.saving.pop_front_if(|saving| is_due(saving.progress())) {
            saving.end(world);
        } else if let Some(reading) =
            self.reading.pop_front_if(|reading| is_due(reading.progress()))
        {
            reading.end(game, world);
        } else if let Some(request) = self
            .waiting
            .pop_front_if(|request| !self.reading.iter().any(|reading| reading.holds_up(request)))
        {
            self.start(request, game, world);
        } else {
            return false;
        }
        true
    }

    fn start(&mut self, request: Request<K>, game: &mut Game<World, K>, world: &mut World) {
        match request {
            Request::Game(Action::Save(to)) => {
                self.saving.push_back(Saving::File(game.save_in_background(world, to)));
            }
            Request::Game(Action::SaveRecord(to)) => self.saving.push_back(match saves(world) {
                Ok(saves) => {
                    Saving::Record(saves.save_in_background(to.borrowed(), (game, &*world)))
                }
                Err(error) => Saving::Failed(error),
            }),
            Request::Game(Action::Load(file)) => {
                self.reading.push_back(Reading::File(game.read_in_background(file)));
            }
            Request::Game(Action::Resume { record, mode }) => match saves(world) {
                Ok(saves) => {
                    let (task, job) = saves.queue_record(&record, &mode, game);
                    game.start(job);
                    self.reading.push_back(Reading::Record(task));
                }
                Err(error) => announce_load(Err(error.into()), world),
            },
            Request::Game(Action::StartNew) => {
                announce_load(game.start_new(world).map_err(ResumeError::Failed), world);
            }
            Request::Chunks(ChunkRequest::Load(keys)) => {
                let task = game.read_chunks_in_background(keys.iter().cloned());
                self.reading.push_back(Reading::Chunks(keys, task));
            }
            Request::Chunks(ChunkRequest::Unload(keys)) => {
                let result = game.unload_chunks(world, keys.iter().cloned());
                log_capture("unloading chunks", &result);
                world.write_message(ChunksUnloaded { keys, result });
            }
        }
    }

    /// A request waits only behind a read, so this covers those too.
    fn activity(&self) -> Activity {
        Activity {
            saving: self.saving.front().map(|saving| saving.progress().fraction),
            loading: self.reading.front().map(|reading| reading.progress().fraction),
        }
    }
}

fn saves(world: &World) -> Result<&Saves> {
    let cause = "records need a `Saves`: add one with `App::insert_resource`";
    world.get_resource().ok_or_else(|| Error::new(ErrorKind::Misuse, cause))
}

struct Progress {
    fraction: f32,
    is_finished: bool,
}

impl Progress {
    fn of<T>(task: &Task<T>) -> Self {
        Self { fraction: task.progress(), is_finished: task.is_finished() }
    }
}

impl Saving {
    fn progress(&self) -> Progress {
        match self {
            Self::File(task) => Progress::of(task),
            Self::Record(task) => Progress::of(task),
            Self::Failed(_) => Progress { fraction: 1.0, is_finished: true },
        }
    }

    fn end(self, world: &mut World) {
        let (result, record) = match self {
            Self::File(task) => (task.wait(), None),
            Self::Record(task) => match task.wait() {
                Ok(Saved { report, record, housekeeping_error, .. }) => {
                    housekeeping_error.inspect(|error| log::warn!("after saving: {error}"));
                    (Ok(report), Some(record))
                }
                Err(error) => (Err(error), None),
            },
            Self::Failed(error) => (Err(error), None),
        };
        log_capture("saving", &result);
        world.write_message(SaveFinished { result, record });
    }
}

impl<K: ChunkKey> Reading<K> {
    fn progress(&self) -> Progress {
        match self {
            Self::File(task) => Progress::of(task),
            Self::Record(task) => Progress::of(task),
            Self::Chunks(_, task) => Progress::of(task),
        }
    }

    /// Whether `request` must see the world as this read will leave it.
    fn holds_up(&self, request: &Request<K>) -> bool {
        match (self, request) {
            (Self::File(_) | Self::Record(_), _) | (_, Request::Game(Action::StartNew)) => true,
            (Self::Chunks(coming, _), Request::Chunks(ChunkRequest::Unload(going))) => {
                going.iter().any(|key| coming.contains(key))
            }
            (Self::Chunks(..), _) => false,
        }
    }

    fn end(self, game: &mut Game<World, K>, world: &mut World) {
        match self {
            Self::File(task) => {
                let result = task.wait().and_then(|snapshot| game.restore(world, &snapshot));
                announce_load(result.map_err(ResumeError::Failed), world);
            }
            Self::Record(task) => {
                let read = task.wait().unwrap_or_else(|error| Err(error.into()));
                let resumed = read.and_then(|read| read.restore(game, world));
                announce_load(resumed.map(Resumed::confirm), world);
            }
            Self::Chunks(keys, task) => {
                let result = task.wait().and_then(|fetched| game.apply_chunks(world, fetched));
                log_restore("loading chunks", &result);
                world.write_message(ChunksLoaded { keys, result });
            }
        }
    }
}

fn announce_load(result: Result<Report, ResumeError>, world: &mut World) {
    let previous = match &result {
        Err(ResumeError::Damaged { previous, .. }) => previous.as_deref().cloned(),
        _ => None,
    };
    let result = result.map_err(Error::from);
    log_restore("loading", &result);
    world.write_message(LoadFinished { result, previous });
}

// A message that nobody reads is dropped, and a loss must not pass in silence.

fn log_capture(work: &str, result: &Result<SaveReport>) {
    match result {
        Ok(report) if report.refused.is_empty() && report.damaged.is_empty() => {}
        Ok(report) => log::warn!("{work}: {report}"),
        Err(error) => log::error!("{work} failed: {error}"),
    }
}

fn log_restore(work: &str, result: &Result<Report>) {
    match result {
        Ok(report) if report.is_clean() => {}
        Ok(report) => log::warn!("{work}: {report}"),
        Err(error) => log::error!("{work} failed: {error}"),
    }
}
