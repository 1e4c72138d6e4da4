//! The run that is being played: its identity, its play time, and which saves it knows.

use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use super::index::{Index, Row};
use super::label::Label;
use super::state::Check;
use super::{RunId, names};
use crate::archive::Revision;
use crate::storage::lock;
use crate::world::replacing::Loss;

pub(super) struct Run {
    pub id: RunId,
    pub mode: String,
    pub started: SystemTime,
    /// The one slot that it saves to, if it is a slot's.
    pub slot: Option<u32>,
    /// The file that it was resumed from.
    pub resumed: Option<String>,
    /// That of the state which it was resumed into, for an end that has no state.
    pub check: Box<Check>,
    /// The one other run whose world it may hold, as a New Game Plus does. Its first save tells.
    origin: Mutex<Option<RunId>>,
    play_time: Mutex<PlayTime>,
    /// What the store held when play began.
    seen: HashSet<u64>,
    written: Mutex<Written>,
    /// How many saves have been asked for.
    requests: AtomicU64,
}

struct PlayTime {
    total: Duration,
    /// `None` once the game keeps the time itself.
    counted_until: Option<SystemTime>,
}

#[derive(Default)]
struct Written {
    revisions: HashSet<u64>,
    /// Saves that are under way, or were reported as failed and may have landed all the same.
    attempts: Vec<Label>,
}

impl Run {
    pub fn start(mode: &str, index: &Index, now: SystemTime) -> Self {
        Self {
            id: RunId(names::random((now, index.next_sequence()))),
            mode: mode.to_owned(),
            started: now,
            slot: None,
            resumed: None,
            // Each save of a run that began here is this build's, or is held as another writer's.
            check: Box::new(|_| Ok(Loss::Nothing)),
            origin: Mutex::new(None),
            play_time: Mutex::new(PlayTime { total: Duration::ZERO, counted_until: Some(now) }),
            seen: index.rows.iter().filter_map(|row| row.revision).collect(),
            written: Mutex::default(),
            requests: AtomicU64::new(0),
        }
    }

    /// The index must have been read before the save was, so that a change in between is noticed.
    pub fn resume(
        file: &str,
        label: &Label,
        check: Box<Check>,
        index: &Index,
        now: SystemTime,
    ) -> Self {
        Self {
            check,
            id: label.run,
            started: label.started,
            resumed: Some(file.to_owned()),
            origin: Mutex::new(Some(label.run)),
            play_time: Mutex::new(PlayTime { total: label.play_time, counted_until: Some(now) }),
            ..Self::start(&label.mode, index, now)
        }
    }

    /// A slot has no playthrough. This only tracks whether others write to it.
    pub fn of_slot(number: u32, loaded: Option<&str>, index: &Index, now: SystemTime) -> Self {
        let (slot, resumed) = (Some(number), loaded.map(str::to_owned));
        let run = Self { slot, resumed, ..Self::start("", index, now) };
        run.set_play_time(Duration::ZERO);
        run
    }

    /// A stretch in which the clock went back counts as nothing.
    pub fn play_time(&self, now: SystemTime) -> Duration {
        let PlayTime { total, counted_until } = &mut *lock(&self.play_time);
        if let Some(until) = counted_until {
            *total = total.saturating_add(now.duration_since(*until).unwrap_or_default());
            *until = now;
        }
        *total
    }

    pub fn set_play_time(&self, total: Duration) {
        *lock(&self.play_time) = PlayTime { total, counted_until: None };
    }

    /// Whether a world that was last loaded from, or saved to, `source` can be this run's.
    pub fn accepts_world_of(&self, source: Option<RunId>) -> bool {
        let source = source.unwrap_or(self.id);
        let origin = *lock(&self.origin).get_or_insert(source);
        self.slot.is_some() || source == self.id || source == origin
    }

    pub fn accept_no_other_world(&self) {
        *lock(&self.origin) = Some(self.id);
    }

    pub fn next_request(&self) -> u64 {
        self.requests.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub fn has_request_after(&self, request: u64) -> bool {
        self.requests.load(Ordering::Relaxed) > request
    }

    pub fn note_attempt(&self, label: &Label) {
        lock(&self.written).attempts.push(label.clone());
    }

    pub fn note_written(&self, label: &Label, revision: Revision) {
        let mut written = lock(&self.written);
        written.attempts.retain(|attempt| attempt != label);
        written.revisions.insert(revision.0);
    }

    pub fn wrote(&self, row: &Row) -> bool {
        let written = lock(&self.written);
        row.revision.is_some_and(|revision| written.revisions.contains(&revision))
            || row.label.as_ref().is_some_and(|label| written.attempts.contains(label))
    }

    /// Whether someone else has saved to this file since play began.
    pub fn is_surprised_by(&self, row: &Row) -> bool {
        row.revision.is_some_and(|revision| !self.seen.contains(&revision)) && !self.wrote(row)
    }
}
