//! Work that goes on while the game plays.

use std::collections::VecDeque;
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::task::{Context, Poll, Waker};
use std::{fmt, thread};

use crate::codec::support::attempt;
use crate::storage::lock;
use crate::{Error, ErrorKind, Result};

/// A save or a read that is under way. Check on it each frame, wait for it, or await it.
///
/// Dropping it does not stop the work, and a failure then comes out of
/// [`Game::take_failure`](crate::Game::take_failure).
pub struct Task<T> {
    outcome: Arc<Outcome<T>>,
    turn: Turn,
}

struct Outcome<T> {
    state: Mutex<State<T>>,
    progress: Progress,
    unclaimed: Failures,
}

enum State<T> {
    Running(Option<Waker>),
    Finished(Result<T>),
    Taken,
}

/// How a task's work and its handle speak to each other.
#[derive(Default)]
pub(crate) struct Progress {
    /// The bits of an `f32` from 0 to 1, which are ordered as the numbers are.
    fraction: AtomicU32,
    cancelled: AtomicBool,
}

impl Progress {
    /// Notes how much is done, and fails if the work should stop.
    pub fn advance(&self, fraction: f32) -> Result<()> {
        self.fraction.fetch_max(fraction.min(1.0).to_bits(), Ordering::Relaxed);
        if self.cancelled.load(Ordering::Relaxed) {
            return Err(Error::new(ErrorKind::Cancelled, "the work was cancelled"));
        }
        Ok(())
    }
}

/// The failures of tasks whose handles were dropped, oldest first.
pub(crate) type Failures = Arc<Mutex<Unclaimed>>;

#[derive(Default)]
pub(crate) struct Unclaimed(VecDeque<Error>);

impl Unclaimed {
    pub fn pop_front(&mut self) -> Option<Error> {
        self.0.pop_front()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl Drop for Unclaimed {
    fn drop(&mut self) {
        // Nobody is left to ask, and a lost save must not pass in silence.
        for failure in &self.0 {
            eprintln!("persist: background work failed: {failure}");
        }
    }
}

impl<T> Drop for Outcome<T> {
    fn drop(&mut self) {
        if let State::Finished(Err(error)) = &*lock(&self.state)
            && error.kind() != ErrorKind::Cancelled
        {
            lock(&self.unclaimed).0.push_back(error.clone());
        }
    }
}

impl<T> Task<T> {
    /// The result, once, when the work has finished. It never blocks.
    pub fn try_take(&mut self) -> Option<Result<T>> {
        self.is_finished().then(|| self.take()).flatten()
    }

    /// Whether the work has finished.
    pub fn is_finished(&self) -> bool {
        !matches!(*lock(&self.outcome.state), State::Running(_))
    }

    /// Blocks until the work has finished. If nobody has started it, this thread does it.
    pub fn wait(mut self) -> Result<T> {
        self.turn.run();
        self.take().unwrap_or_else(already_taken)
    }

    /// How much of the work is done, from 0 to 1.
    pub fn progress(&self) -> f32 {
        let fraction = f32::from_bits(self.outcome.progress.fraction.load(Ordering::Relaxed));
        if self.is_finished() { 1.0 } else { fraction }
    }

    /// Asks the work to stop. Unless it is past the point of no return, it ends with
    /// [`ErrorKind::Cancelled`] and changes nothing.
    pub fn cancel(&self) {
        self.outcome.progress.cancelled.store(true, Ordering::Relaxed);
    }

    fn take(&mut self) -> Option<Result<T>> {
        match std::mem::replace(&mut *lock(&self.outcome.state), State::Taken) {
            State::Finished(result) => Some(result),
            State::Running(_) | State::Taken => None,
        }
    }
}

fn already_taken<T>() -> Result<T> {
    Err(Error::new(ErrorKind::Misuse, "the result of this task has already been taken"))
}

impl<T> Future for Task<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        if let State::Running(waker) = &mut *lock(&self.outcome.state) {
            *waker = Some(context.waker().clone());
            return Poll::Pending;
        }
        Poll::Ready(self.take().unwrap_or_else(already_taken))
    }
}

impl<T> fmt::Debug for Task<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Task").field("progress", &self.progress()).finish_non_exhaustive()
    }
}

/// The work behind a [`Task`], for a game that [runs it itself](crate::Game::run_jobs_with).
///
/// Jobs may be run in any order and on any thread; saves still land in the order of their calls.
/// A job that is dropped runs there and then, so no save is ever left undone.
pub struct Job(Turn);

impl Job {
    /// Does the work, and any that must come before it.
    pub fn run(self) {}

    /// Where no thread can be started, the job is dropped, and so runs on this one.
    pub(crate) fn run_on_new_thread(self) {
        thread::Builder::new().name("persist".into()).spawn(|| self.run()).ok();
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        self.0.run();
    }
}

/// Work that is done in order, by whichever thread needs it done.
#[derive(Default)]
pub(crate) struct Queue {
    line: Mutex<Line>,
    advanced: Condvar,
}

#[derive(Default)]
struct Line {
    waiting: VecDeque<Box<dyn FnOnce() + Send>>,
    submitted: u64,
    finished: u64,
    /// The thread that did, or is doing, the latest work.
    worker: Option<thread::ThreadId>,
}

impl Line {
    fn is_running(&self) -> bool {
        self.finished + (self.waiting.len() as u64) < self.submitted
    }
}

/// A place in a queue.
#[derive(Clone)]
struct Turn {
    queue: Arc<Queue>,
    number: u64,
}

impl Turn {
    fn run(&self) {
        self.queue.run_through(self.number);
    }
}

impl Queue {
    /// Adds `work`. `completed` sees its result before the task does.
    pub fn submit<T: Send + 'static>(
        self: &Arc<Self>,
        unclaimed: Failures,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
        completed: impl FnOnce(&Result<T>) + Send + 'static,
    ) -> (Task<T>, Job) {
        let state = Mutex::new(State::Running(None));
        let outcome = Arc::new(Outcome { state, progress: Progress::default(), unclaimed });
        let shared = Arc::clone(&outcome);
        let mut line = lock(&self.line);
        line.waiting.push_back(Box::new(move || {
            let result =
                guarded(|| shared.progress.advance(0.0).and_then(|()| work(&shared.progress)));
            completed(&result);
            let previous = std::mem::replace(&mut *lock(&shared.state), State::Finished(result));
            if let State::Running(Some(waker)) = previous {
                waker.wake();
            }
        }));
        line.submitted += 1;
        let turn = Turn { queue: Arc::clone(self), number: line.submitted };
        (Task { outcome, turn: turn.clone() }, Job(turn))
    }

    pub fn is_idle(&self) -> bool {
        let line = lock(&self.line);
        line.finished == line.submitted
    }

    /// Returns once all that was submitted has finished; at once for a listener, which is part of
    /// the work and would wait for itself.
    pub fn drain(&self) {
        let line = lock(&self.line);
        let is_within = line.is_running() && line.worker == Some(thread::current().id());
        let last = if is_within { line.finished } else { line.submitted };
        drop(line);
        self.run_through(last);
    }

    fn run_through(&self, number: u64) {
        let mut line = lock(&self.line);
        while line.finished < number {
            if !line.is_running()
                && let Some(work) = line.waiting.pop_front()
            {
                line.worker = Some(thread::current().id());
                drop(line);
                work();
                line = lock(&self.line);
                line.finished += 1;
                self.advanced.notify_all();
            } else {
                line = self.advanced.wait(line).unwrap_or_else(PoisonError::into_inner);
            }
        }
    }
}

/// Runs code that may be the game's, and turns a panic into an error.
pub(super) fn guarded<T>(code: impl FnOnce() -> Result<T>) -> Result<T> {
    attempt::<Result<T>, Result<T>>(code)?
}
