//! A job that is done by whichever thread comes to it first.

use std::sync::{Arc, Mutex, MutexGuard};

pub(super) trait Job {
    fn run(&mut self);
}

/// Whoever runs the job holds the lock meanwhile, so waiting for the lock is waiting for the job.
pub(super) struct Task<J>(Mutex<State<J>>);

struct State<J> {
    /// `None` once the owner has taken it back.
    job: Option<J>,
    has_run: bool,
}

impl<J: Job> Task<J> {
    pub fn new(job: J) -> Arc<Self> {
        Arc::new(Self(Mutex::new(State { job: Some(job), has_run: false })))
    }

    /// Runs the job unless somebody has or does, and tells whether it did.
    pub fn try_run(&self) -> bool {
        self.0.try_lock().is_ok_and(|mut state| state.run())
    }

    /// Returns the job, done. While another thread is at it, this one runs `others`.
    pub fn finish<'a>(&self, mut others: impl Iterator<Item = &'a Arc<Self>>) -> J
    where
        J: 'a,
    {
        let mut state = loop {
            if let Ok(state) = self.0.try_lock() {
                break state;
            }
            if !others.any(|other| other.try_run()) {
                break self.wait();
            }
        };
        state.run();
        state.job.take().expect("a task is finished once")
    }

    /// Spares the workers a job whose result nobody wants.
    pub fn cancel(&self) {
        if let Ok(mut state) = self.0.try_lock() {
            state.job = None;
        }
    }

    fn wait(&self) -> MutexGuard<'_, State<J>> {
        self.0.lock().expect("a worker thread panicked")
    }
}

impl<J: Job> State<J> {
    fn run(&mut self) -> bool {
        let Some(job) = self.job.as_mut().filter(|_| !self.has_run) else { return false };
        job.run();
        self.has_run = true;
        true
    }
}
