//! Saves and checkpoints.

use std::borrow::Borrow;
use std::sync::Arc;

use super::Game;
use crate::Result;
use crate::storage::lock;
use crate::world::capture::Capturer;
use crate::world::chunks::{
    CapturedChunk, ChunkState, Content, Residents, Stamp, encode_list, read_stored_list,
};
use crate::world::commit::PendingSave;
use crate::world::directory::{IdIndex, allocated_range};
use crate::world::info::Info;
use crate::world::participant::Owners;
use crate::world::references::Outgoing;
use crate::world::region::Region;
use crate::world::replacing::ReplaceGuard;
use crate::world::snapshot::{Origin, read_contents};
use crate::world::task::{Progress, guarded};
use crate::world::{
    ChunkKey, Directory, Event, Job, SaveReport, SaveTo, Snapshot, StableId, Task, World,
};

/// Why the world is being captured.
#[derive(Clone, Copy)]
enum Purpose<'a> {
    Save,
    /// Takes every loaded chunk, whether or not it has changed.
    Checkpoint,
    /// Puts the entities in the order of these ids, so that equal worlds give equal bytes.
    Comparison(&'a [StableId]),
}

struct Capture<K> {
    global: Region,
    chunks: Vec<(K, CapturedChunk)>,
    report: SaveReport,
}

impl<W: World, K: ChunkKey> Game<W, K> {
    /// Saves the game to a path or a [`Location`](crate::storage::Location), atomically and durably.
    ///
    /// It refuses to replace another game's save, or a newer one.
    pub fn save(&mut self, world: &W, to: impl Into<SaveTo>) -> Result<SaveReport> {
        let (task, _job) = self.queue_save(world, to.into());
        task.wait()
    }

    /// Captures the world, which takes about as long as copying it, and does the rest of a
    /// [`save`](Self::save) in the background. Saves land in the order of their calls.
    pub fn save_in_background(&mut self, world: &W, to: impl Into<SaveTo>) -> Task<SaveReport> {
        let (task, job) = self.queue_save(world, to.into());
        self.start(job);
        task
    }

    /// Captures the game in memory, to be [restored](Self::restore) later.
    pub fn checkpoint(&mut self, world: &W) -> Result<Snapshot<K>> {
        let Capture { global, chunks, .. } = self.capture(world, Purpose::Checkpoint)?;
        let chunks = chunks.into_iter().map(|(key, CapturedChunk { stored_key, region, .. })| {
            ChunkState { key, stored_key, fingerprint: None, content: Content::Saved(region) }
        });
        Ok(Snapshot {
            info: self.info(),
            origin: Origin::Checkpoint { purged: self.play.purged.clone() },
            header: self.play.header.clone(),
            global,
            chunks: chunks.collect(),
            stored: lock(&self.play.stored).clone(),
            damaged: self.play.damaged.clone(),
        })
    }

    /// Whether the game differs from what it last loaded or saved, apart from its header and from
    /// which chunks are loaded. It waits for saves that are under way, and costs as much as one,
    /// less the writing.
    pub fn has_unsaved_changes(&mut self, world: &W) -> Result<bool> {
        self.workers.files.drain();
        let Some(base) = lock(&self.play.stored).latest().cloned() else { return Ok(true) };
        let (ids, listings) = read_contents(&base, self.settings.options)?;
        let capture = self.capture(world, Purpose::Comparison(&ids))?;
        self.pending(capture, true)?.differs_from(&base, &ids, &listings)
    }

    fn queue_save(&mut self, world: &W, to: SaveTo) -> (Task<SaveReport>, Job) {
        self.queue_save_with(world, to.keeps_chunk_list, move |save, progress| {
            save.write(&to.location, progress)
        })
    }

    /// Captures the world now, and queues `write` behind the saves that are under way.
    pub(crate) fn queue_save_with<T: Borrow<SaveReport> + Send + 'static>(
        &mut self,
        world: &W,
        keeps_chunk_list: bool,
        write: impl FnOnce(&PendingSave, &Progress) -> Result<T> + Send + 'static,
    ) -> (Task<T>, Job) {
        self.workers.announce(Event::SaveRequested);
        let capture = self.capture(world, Purpose::Save);
        let capture =
            capture.inspect(|capture| self.play.await_save(&capture.global, &capture.chunks));
        let pending = capture.and_then(|capture| self.pending(capture, keeps_chunk_list));
        let listeners = self.workers.listeners.clone();
        self.workers.files.submit(
            Arc::clone(&self.workers.unclaimed),
            move |progress| write(&pending?.with_distinct_ids()?, progress),
            move |result| listeners.announce(Event::SaveCompleted(result.as_ref().map(T::borrow))),
        )
    }

    fn pending(&self, capture: Capture<K>, keeps_chunk_list: bool) -> Result<PendingSave> {
        let (version, options) = (self.settings.version, self.settings.options);
        let listed = if keeps_chunk_list { Vec::new() } else { self.loaded_chunks() };
        let chunk_list = self.chunks.as_ref().map(|_| encode_list(&listed, version, options));
        let (contents, sections) = capture.global.into_parts();
        Ok(PendingSave {
            info: self.info(),
            header: self.play.header.clone(),
            contents,
            sections,
            chunks: capture.chunks.into_iter().map(|(_, chunk)| chunk).collect(),
            chunk_list: chunk_list.transpose()?,
            keeps_chunk_list,
            cache: lock(&self.play.stored).cache.clone(),
            damaged: self.play.damaged.keys().cloned().collect(),
            stored: Arc::clone(&self.play.stored),
            originals: Arc::clone(&self.originals),
            guard: self.replace_guard()?,
            options,
            report: capture.report,
        })
    }

    pub(crate) fn replace_guard(&self) -> Result<ReplaceGuard> {
        Ok(ReplaceGuard {
            game: self.settings.id.clone(),
            version: self.settings.version,
            options: self.settings.options,
            layout_checks: Arc::clone(&self.settings.registry()?.order.layout_checks),
            listed_chunks: self.chunks.as_ref().map(|_| read_stored_list::<K> as _),
        })
    }

    pub(super) fn info(&self) -> Info {
        Info {
            game: self.settings.id.clone(),
            version: self.settings.version,
            created_in: self.play.created_in,
            build: self.settings.build.clone(),
            last_id: self.ids.last(),
        }
    }

    pub(super) fn capturer<'a>(&'a self, world: &'a W) -> Result<Capturer<'a, W>> {
        Ok(Capturer {
            registry: self.settings.registry()?,
            world,
            options: self.settings.options,
            version: self.settings.version,
            carried_rows: &self.play.carried_rows,
            references: Outgoing::new(world, &self.play.absentees),
            report: SaveReport::default(),
        })
    }

    /// The saved entities of the world at large and of each loaded chunk, and an index of them all
    /// if that was needed to tell them apart.
    pub(super) fn residents(&self, world: &W) -> Result<(Residents<W, K>, Option<IdIndex>)> {
        if !self.play.has_entities && !self.settings.registry()?.saves_entities() {
            return Ok((Residents::all_at_large(Owners::of([])), None));
        }
        let Some(chunks) = &self.chunks else {
            return Ok((Residents::all_at_large(Owners::whole_world(world)), None));
        };
        let directory = Directory::of(world)?;
        let residents =
            guarded(|| Ok(Residents::locate(chunks, world, &directory, &self.play.loaded)))?;
        Ok((residents, Some(directory.index)))
    }

    fn capture(&mut self, world: &W, purpose: Purpose<'_>) -> Result<Capture<K>> {
        self.settings.context.clone().enter(|| guarded(|| self.capture_regions(world, purpose)))
    }

    fn capture_regions(&mut self, world: &W, purpose: Purpose<'_>) -> Result<Capture<K>> {
        let (mut residents, index) = self.residents(world)?;
        let ids = &residents.at_large.ids;
        let carries_nothing = self.play.carried_rows.is_empty() && self.play.damaged.is_empty();
        if index.is_none() && matches!(purpose, Purpose::Save) && carries_nothing {
            // The save looks for ids that occur twice, once it has left the game's thread.
            self.ids.skip_past(allocated_range(ids.iter().copied()).1);
        } else {
            let index = index.map_or_else(|| IdIndex::new(ids), Ok)?;
            self.ids.skip_past(index.last_allocated());
            self.play.carried_rows.retain_owners(|id| index.position(id).is_some());
        }
        if let Purpose::Comparison(order) = purpose {
            residents.at_large = residents.at_large.in_order(world, &IdIndex::new(order)?);
        }
        let mut reusable = std::mem::take(&mut self.play.reusable);
        let mut capturer = self.capturer(world)?;
        let mut chunks = Vec::new();
        for key in self.loaded_chunks() {
            let (loaded, owners) = (&self.play.loaded[&key], residents.take(&key));
            let stamp =
                self.chunks.as_ref().and_then(|chunks| Stamp::of(chunks, world, &key, &owners.ids));
            if matches!(purpose, Purpose::Checkpoint) || !loaded.stored.is(stamp) {
                let region = capturer.chunk(&key, owners, &loaded.carried)?;
                chunks.push((key, loaded.captured(region, stamp)));
            }
        }
        let global = capturer.global(residents.at_large, &self.play.carried, &mut reusable)?;
        capturer.note_omissions(&|key| key.downcast_ref().is_some_and(|key| self.is_loaded(key)));
        let report = capturer.report;
        self.play.reusable = reusable;
        Ok(Capture { global, chunks, report })
    }
}
