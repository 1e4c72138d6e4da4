//! Starting, saving and ending a run.

use std::borrow::Borrow;
use std::sync::Arc;
use std::time::Duration;

use super::commit::Save;
use super::index::Headers;
use super::label::Role;
use super::retention::Aim;
use super::run::Run;
use super::state::{Outcome, Payload, Request, State, Thread};
use super::{Kind, Record, RunId, Saves};
use crate::storage::lock;
use crate::world::{SaveReport, Task};
use crate::{Error, ErrorKind, Result};

/// Where a save goes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum To<'a> {
    /// The quick save.
    Quick,
    /// The next autosave.
    Auto,
    /// A new manual save with this name, which may be any text.
    Manual(&'a str),
    /// This manual save, which keeps its name.
    Over(&'a Record),
}

/// A save that is safely stored.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Saved {
    /// Its record.
    pub record: Record,
    /// The held save that it was aimed at, and was written beside instead.
    pub beside: Option<Record>,
    /// What the capture of a world left out. For a single value it is empty.
    pub report: SaveReport,
    /// What went wrong afterwards, in updating the index or removing an ended run's quick save.
    /// The save is safe all the same.
    pub housekeeping_error: Option<Error>,
}

impl Saves {
    /// Starts a new run in this mode, and makes it the active one. It writes nothing.
    pub fn start(&self, mode: &str) -> Result<RunId> {
        Ok(self.activate(self.new_run(mode)?))
    }

    /// Like [`start`](Self::start), and keeps `state` as the run's begin archive, for replays.
    pub fn start_with_begin(&self, mode: &str, state: impl State) -> Result<RunId> {
        let run = self.new_run(mode)?;
        let save = self.prepare(&run, Aim::at(Role::Begin));
        self.submit(state, Thread::This, move |payload| Ok(save.write(payload)?.report)).wait()?;
        Ok(self.activate(run))
    }

    /// The run that saves go to.
    pub fn active_run(&self) -> Option<RunId> {
        self.active().map(|run| run.id)
    }

    /// Sets the active run's play time, for a game that keeps it itself.
    ///
    /// Until this is called, it is the time on the clock while the run has been active.
    pub fn set_play_time(&self, total: Duration) {
        self.active().inspect(|run| run.set_play_time(total));
    }

    /// Saves the active run, and returns once that is durable.
    pub fn save(&self, to: To<'_>, state: impl State) -> Result<Saved> {
        self.save_active(to, state, Thread::This).wait()
    }

    /// Captures `state` now, and does all else of [`save`](Self::save) on another thread.
    ///
    /// Saves land in the order of the calls. If the task is dropped, a failure comes out of
    /// [`take_failure`](Self::take_failure).
    pub fn save_in_background(&self, to: To<'_>, state: impl State) -> Task<Saved> {
        self.save_active(to, state, Thread::Other)
    }

    /// The oldest failure of a background save whose task was dropped.
    pub fn take_failure(&self) -> Option<Error> {
        self.background.take_failure()
    }

    /// Waits for the saves that are under way, and fails with [`take_failure`](Self::take_failure).
    /// Call it before `std::process::exit`, which drops nothing.
    pub fn finish_saves(&self) -> Result<()> {
        self.background.finish();
        self.take_failure().map_or(Ok(()), Err)
    }

    /// Ends the active run: writes its end archive and an ended record, and then removes its quick
    /// save. Its manual saves and autosaves stay.
    pub fn end(&self, state: impl State) -> Result<Saved> {
        let run = self.expect_active()?;
        self.background.finish();
        let save = self.prepare(&run, Aim::at(Role::Save(Kind::Ended)));
        let end = move |payload: &dyn Payload| {
            let mut saved = save.write_record(payload)?;
            let closed = save.store.close_run(&save.run, |file| payload.check(file));
            saved.housekeeping_error = closed.err().or(saved.housekeeping_error);
            Ok(saved)
        };
        let saved = self.submit(state, Thread::This, end).wait()?;
        self.deactivate(run.id);
        Ok(saved)
    }

    /// Ends the active run and removes its quick save, but keeps no end: for a tutorial.
    pub fn end_without_record(&self) -> Result<()> {
        let run = self.expect_active()?;
        self.background.finish();
        self.store.close_run(&run, &run.check)?;
        self.deactivate(run.id);
        Ok(())
    }

    fn new_run(&self, mode: &str) -> Result<Arc<Run>> {
        self.store.game()?;
        self.background.finish();
        Ok(Arc::new(Run::start(mode, &self.store.index(Headers::Skip)?, (self.store.clock)())))
    }

    pub(super) fn activate(&self, run: Arc<Run>) -> RunId {
        lock(&self.active).insert(run).id
    }

    pub(super) fn deactivate(&self, id: RunId) {
        lock(&self.active).take_if(|run| run.id == id);
    }

    fn save_active(&self, to: To<'_>, state: impl State, thread: Thread) -> Task<Saved> {
        match self.expect_active().and_then(|run| Ok(self.prepare(&run, to.aim()?))) {
            Ok(save) => self.submit(state, thread, move |payload| save.write_record(payload)),
            Err(error) => self.background.failed(error),
        }
    }

    pub(super) fn prepare(&self, run: &Arc<Run>, aim: Aim) -> Save {
        let time = (self.store.clock)();
        let (store, run) = (self.store.clone(), run.clone());
        Save { request: run.next_request(), play_time: run.play_time(time), store, run, aim, time }
    }

    pub(super) fn submit<R: Outcome>(
        &self,
        state: impl State,
        thread: Thread,
        write: impl FnOnce(&dyn Payload) -> Result<R> + Send + 'static,
    ) -> Task<R> {
        match self.store.game() {
            Ok(game) => state.submit(Request {
                game,
                background: &self.background,
                thread,
                write: Box::new(write),
            }),
            Err(error) => self.background.failed(error),
        }
    }
}

impl Borrow<SaveReport> for Saved {
    fn borrow(&self) -> &SaveReport {
        &self.report
    }
}

impl To<'_> {
    fn aim(self) -> Result<Aim> {
        let manual =
            |name: &str, over| Aim { role: Role::Save(Kind::Manual), name: name.into(), over };
        Ok(match self {
            Self::Quick => Aim::at(Role::Save(Kind::Quick)),
            Self::Auto => Aim::at(Role::Save(Kind::Auto)),
            Self::Manual(name) => manual(name, None),
            Self::Over(record) if record.kind() == Kind::Manual => {
                manual(record.name(), Some(record.row.clone()))
            }
            Self::Over(record) => {
                let cause =
                    format!("`To::Over` takes a manual save, and this is: {}", record.kind());
                return Err(Error::new(ErrorKind::Misuse, cause));
            }
        })
    }
}
