//! Putting a snapshot, or some chunks, into a world.

mod apply;
mod decode;
mod matching;
mod placement;

use std::mem;

use foldhash::HashMap;

pub(super) use apply::{evict, run_noting};
use decode::{Decoded, Decoder, Source};
use matching::Carry;
pub(super) use placement::{Fate, Placement};

use super::chunks::{ChunkState, Content, ErasedKey, LoadedChunk, Stamp};
use super::playthrough::Playthrough;
use super::region::Ownership;
use super::snapshot::Origin;
use super::{
    ChunkKey, ChunkReport, ChunkStatus, Event, Game, Owner, Report, SectionReport, Snapshot,
    Status, World,
};
use crate::Result;
use crate::archive::Archive;
use crate::codec::support::attempt;
use crate::storage::lock;

/// What a restore does about entities that only the save, or only the world, has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RestoreMode {
    /// The world gets exactly the saved entities: some are spawned, some despawned.
    #[default]
    Replace,
    /// For authored scenes: values go only onto entities that exist. Nothing is spawned or
    /// despawned, and [`Report::missing`] lists the ids that were not found.
    OntoExisting,
}

/// A restore that has been decoded, upgraded and validated, from [`Game::prepare`]. Dropping it
/// leaves the world and the game as they were.
#[must_use = "nothing is restored until `apply` is called"]
pub struct Prepared<'a, W: World, K: ChunkKey = ()> {
    game: &'a mut Game<W, K>,
    world: &'a mut W,
    /// `None` when chunks are added to the game that is being played.
    snapshot: Option<&'a Snapshot<K>>,
    chunks: &'a [ChunkState<K>],
    /// `None` once it has been applied.
    decoded: Option<Decoded<W>>,
}

fn sources<'a, K: ChunkKey>(
    snapshot: Option<&'a Snapshot<K>>,
    chunks: &'a [ChunkState<K>],
) -> Vec<Source<'a>> {
    let global = snapshot.map(|snapshot| Source { region: &snapshot.global, chunk: None });
    let chunks = chunks.iter().filter_map(|chunk| match &chunk.content {
        Content::Saved(region) => Some(Source { region, chunk: Some(&chunk.key) }),
        Content::New | Content::Failed(_) => None,
    });
    global.into_iter().chain(chunks).collect()
}

impl<'a, W: World, K: ChunkKey> Prepared<'a, W, K> {
    pub(super) fn new(
        game: &'a mut Game<W, K>,
        world: &'a mut W,
        snapshot: Option<&'a Snapshot<K>>,
        chunks: &'a [ChunkState<K>],
    ) -> Result<Self> {
        let (settings, sources) = (&game.settings, sources(snapshot, chunks));
        let registry = settings.registry()?;
        // A set of resources alone, such as a profile, leaves another set's entities in peace.
        let has_entities =
            registry.saves_entities() || sources.iter().any(|source| !source.region.ids.is_empty());
        let decoder = Decoder {
            registry: &registry,
            sources: &sources,
            options: settings.options,
            mode: settings.mode,
            removes_others: snapshot.is_some()
                && has_entities
                && settings.mode == RestoreMode::Replace,
            streams: game.chunks.is_some(),
        };
        let mut decoded = settings.context.enter(|| decoder.decode(world))?;
        decoded.report.chunks.extend(chunks.iter().map(ChunkState::report));
        if let Some(snapshot) = snapshot {
            let report = &mut decoded.report;
            report.used_previous_commit =
                matches!(snapshot.origin, Origin::File { used_previous: true, .. });
            for (name, error) in &snapshot.damaged {
                report.add_section(SectionReport::new(name, Status::Failed(error.clone())));
            }
        }
        Ok(Self { game, world, snapshot, chunks, decoded: Some(decoded) })
    }

    /// What [`apply`](Self::apply) will report, apart from panics in participants and hooks.
    pub fn report(&self) -> &Report {
        &self.decoded.as_ref().expect("only `apply` takes it").report
    }

    /// Changes the world. It fails only in a [strict](Game::strict) game, and then changes nothing.
    pub fn apply(mut self) -> Result<Report> {
        let chunks = self.chunks;
        if self.snapshot.is_some() {
            chunks
                .iter()
                .for_each(|chunk| self.game.workers.announce(Event::ChunkRequested(&chunk.key)));
        }
        let result = match self.report().first_problem().filter(|_| self.game.settings.strict) {
            Some(problem) => Err(problem),
            None => self.game.settings.context.clone().enter(|| self.change_world()),
        };
        for (index, chunk) in chunks.iter().enumerate() {
            let outcome = result
                .as_ref()
                .and_then(|report| report.chunks[index].failure().map_or(Ok(()), Err));
            self.game.workers.announce(Event::ChunkCompleted(&chunk.key, outcome));
        }
        if let Some(snapshot) = self.snapshot {
            self.game.announce_loaded(snapshot, result.as_ref());
        }
        result
    }

    fn change_world(&mut self) -> Result<Report> {
        let Game { play, ids, workers, .. } = &mut *self.game;
        let sources = sources(self.snapshot, self.chunks);
        let mut decoded = self.decoded.take().expect("only `apply` takes it");
        let is_incomplete = decoded.has_new_failure
            || !decoded.report.missing.is_empty()
            || decoded.report.used_previous_commit
            || self.snapshot.is_some_and(Snapshot::has_new_damage);
        let mut left_behind = Vec::new();
        if let Some(snapshot) = self.snapshot {
            let is_settled = workers.files.is_idle();
            let latest = lock(&play.stored).latest().filter(|_| is_settled).map(Archive::revision);
            let mut loaded = mem::replace(play, Playthrough::resume(snapshot, latest)).loaded;
            // A chunk that both have is written in place, as an entity is.
            for chunk in
                self.chunks.iter().filter(|chunk| matches!(chunk.content, Content::Saved(_)))
            {
                loaded.remove(&chunk.key);
            }
            left_behind.extend(loaded.into_keys());
            ids.continue_from(snapshot.info.last_id);
        }
        play.has_entities |= !decoded.placement.ids.is_empty();
        ids.skip_past(decoded.last_allocated);
        let returned = play.absentees.extract_if(|_, id| decoded.placement.entity(*id).is_some());
        let returned: HashMap<u64, u64> = returned
            .filter_map(|(dead, id)| Some((dead, W::entity_to_bits(decoded.placement.entity(id)?))))
            .collect();
        self.game_takes_over(&mut decoded, &sources);

        let (registry, world) = (self.game.settings.registry()?, &mut *self.world);
        let has_retired_values = (registry.iter())
            .any(|binding| binding.retired && decoded.report.section(&binding.info.name).is_some());
        world.set_restoring(true);
        let left_behind = Vec::from_iter(left_behind.iter().map(|key| key as &dyn ErasedKey));
        evict(&registry, world, &decoded.removed, &left_behind, &mut decoded.report.refused);
        let mut report = decoded.apply(&registry, world, &sources);
        if !returned.is_empty() {
            self.game.linker()?.relink(world, &returned, &mut report.refused);
        }
        world.set_restoring(false);
        self.generate(&mut report.chunks);
        self.fill_from_old_save(&mut report);
        self.run_hooks(&mut report);
        if !is_incomplete && !has_retired_values {
            self.stamp_chunks(&report);
        }
        let is_from_file =
            self.snapshot.is_none_or(|snapshot| matches!(snapshot.origin, Origin::File { .. }));
        if is_from_file && (is_incomplete || !report.refused.is_empty()) {
            self.game.note_original();
        }
        Ok(report)
    }

    /// Records the chunks as loaded, and what must be carried or remembered for the next save.
    fn game_takes_over(&mut self, decoded: &mut Decoded<W>, sources: &[Source<'_>]) {
        let play = &mut self.game.play;
        play.carried_rows.forget(&decoded.report.changed);
        let mut carried_by_source = vec![Vec::new(); sources.len()];
        for Carry { source, data } in mem::take(&mut decoded.carried) {
            match &data.listing.owners {
                _ if play.purged.contains(data.name()) => {}
                Ownership::Entities(owners) => {
                    let ids =
                        owners.positions().map(|position| sources[source].region.ids[position]);
                    play.carried_rows.add(data.clone(), ids);
                }
                Ownership::Region | Ownership::Nothing => carried_by_source[source].push(data),
            }
        }
        let mut carried_by_source = carried_by_source.into_iter();
        if self.snapshot.is_some() {
            play.carried = carried_by_source.next().unwrap_or_default();
        }
        let saved = self.chunks.iter().filter(|chunk| matches!(chunk.content, Content::Saved(_)));
        for (chunk, carried) in saved.zip(carried_by_source) {
            play.loaded
                .insert(chunk.key.clone(), LoadedChunk::new(chunk.stored_key.clone(), carried));
        }
        if self.game.chunks.is_some() {
            let absent = decoded.dead_handles.iter().filter(|(id, _)| !id.is_stand_in());
            play.absentees.extend(absent.map(|(id, handle)| (*handle, *id)));
        }
    }

    /// Generating is play, not restoring: the game's spawn observers run as usual.
    fn generate(&mut self, reports: &mut [ChunkReport]) {
        let Game { chunks, play, ids, .. } = &mut *self.game;
        let Some(generator) = chunks.as_ref().and_then(|chunks| chunks.generator.as_ref()) else {
            return;
        };
        for (chunk, report) in self.chunks.iter().zip(reports) {
            if matches!(chunk.content, Content::New) {
                match attempt::<(), ()>(|| generator(self.world, &chunk.key, ids)) {
                    Ok(()) => drop(play.loaded.insert(
                        chunk.key.clone(),
                        LoadedChunk::new(chunk.stored_key.clone(), Vec::new()),
                    )),
                    Err(error) => {
                        report.status =
                            ChunkStatus::Failed(error.in_entry(Owner::of_region(Some(&chunk.key))))
                    }
                }
            }
        }
    }

    fn fill_from_old_save(&mut self, report: &mut Report) {
        if let Some(Snapshot { origin: Origin::Adopted(old), .. }) = self.snapshot
            && let Some(adopter) = &self.game.settings.adopter
        {
            self.world.set_restoring(true);
            let fill = || (adopter.fill)(old, self.world, &self.game.ids);
            run_noting(&mut report.refused, "adopt", || Owner::World, fill);
            self.world.set_restoring(false);
        }
    }

    fn run_hooks(&mut self, report: &mut Report) {
        let (Game { settings, chunks, .. }, world) = (&*self.game, &mut *self.world);
        let new = settings.version;
        world.set_restoring(true);
        for chunk in self.chunks {
            let Content::Saved(region) = &chunk.content else { continue };
            for hook in chunks.iter().flat_map(|chunks| &chunks.hooks) {
                let owner = || Owner::of_region(Some(&chunk.key));
                run_noting(&mut report.refused, "after_load", owner, || {
                    hook(world, &chunk.key, region.version, new)
                });
            }
        }
        if let Some(snapshot) =
            self.snapshot.filter(|snapshot| !matches!(snapshot.origin, Origin::NewGame))
        {
            for hook in &settings.hooks {
                run_noting(
                    &mut report.refused,
                    "after_load",
                    || Owner::World,
                    || hook(world, snapshot.info.version, new),
                );
            }
        }
        world.set_restoring(false);
    }

    /// Notes which chunks are now just as they are stored, so that a save can pass over them.
    fn stamp_chunks(&mut self, report: &Report) {
        let Game { settings, chunks, play, .. } = &*self.game;
        let is_as_stored = report.refused.is_empty()
            && play.purged.is_empty()
            && report.sections.iter().all(|section| section.upgrades.is_empty());
        let Some(chunks) = chunks.as_ref().filter(|_| is_as_stored) else { return };
        for chunk in self.chunks.iter().filter(|chunk| chunk.fingerprint.is_some()) {
            if let Content::Saved(region) = &chunk.content
                && region.version == settings.version
                && let Some(loaded) = play.loaded.get(&chunk.key)
            {
                loaded.stored.set(Stamp::of(chunks, self.world, &chunk.key, &region.ids));
            }
        }
    }
}

impl<W: World, K: ChunkKey> Drop for Prepared<'_, W, K> {
    fn drop(&mut self) {
        if let Some(decoded) = &self.decoded {
            decoded.placement.release(self.world);
        }
    }
}
