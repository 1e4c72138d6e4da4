//! Where a game's background work runs, and who hears of it.

use std::sync::Arc;

use super::task::{Failures, Queue};
use super::{Job, Report, SaveReport};
use crate::Error;
use crate::codec::support::attempt;

/// What a [listener](crate::Game::listen) hears. Each request is followed by one completion, unless
/// the game never applies what it has read.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event<'a, K = ()> {
    /// A save was asked for. The world has not been captured yet.
    SaveRequested,
    /// A save has landed, failed or been cancelled.
    SaveCompleted(Result<&'a SaveReport, &'a Error>),
    /// A file is about to be read.
    LoadRequested,
    /// A file has been restored, or could not be.
    LoadCompleted(Result<&'a Report, &'a Error>),
    /// A chunk was asked for.
    ChunkRequested(&'a K),
    /// A chunk is in the world, or could not be loaded.
    ChunkCompleted(&'a K, Result<(), &'a Error>),
}

type Listener<K> = dyn Fn(&Event<'_, K>) + Send + Sync;

pub(super) struct Listeners<K>(pub Vec<Arc<Listener<K>>>);

impl<K> Listeners<K> {
    pub fn announce(&self, event: Event<'_, K>) {
        for listener in &self.0 {
            // The panic hook has reported it, and a listener must not be able to stop a save.
            attempt::<(), ()>(|| listener(&event)).ok();
        }
    }
}

impl<K> Clone for Listeners<K> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

pub(crate) struct Workers<K> {
    /// Saves, and reads of whole games, which must see the saves that were asked for before them.
    pub files: Arc<Queue>,
    /// Reads of chunks, which need not wait for a save.
    pub chunks: Arc<Queue>,
    pub unclaimed: Failures,
    pub(super) listeners: Listeners<K>,
    pub executor: Option<Box<dyn Fn(Job) + Send + Sync>>,
}

impl<K> Workers<K> {
    pub fn new() -> Self {
        let (files, chunks, unclaimed) = Default::default();
        Self { files, chunks, unclaimed, listeners: Listeners(Vec::new()), executor: None }
    }

    pub fn announce(&self, event: Event<'_, K>) {
        self.listeners.announce(event);
    }
}

impl<K> Drop for Workers<K> {
    fn drop(&mut self) {
        self.files.drain();
    }
}
