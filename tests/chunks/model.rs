//! Random play, checked against a model in which a save is a plain copy.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::mpsc;

use fastrand::Rng;
use hecs::World;
use persist::storage::Location;
use persist::world::{Chunks, Job, SaveReport, Section, Snapshot, Task};
use persist::{Game, Persist, StableId};
use persist_tests::disk::SimulatedDisk;

const CHUNKS: u8 = 4;

#[derive(Persist, Clone, Copy, Debug, PartialEq)]
struct Item {
    chunk: u8,
    wear: u8,
}

/// The tracked revision of each chunk. It is never told of an item's move.
#[derive(Default)]
struct Revisions([u64; CHUNKS as usize]);

#[derive(Clone, Default)]
struct Model {
    live: BTreeMap<StableId, Item>,
    unloaded: BTreeMap<StableId, Item>,
    loaded: BTreeSet<u8>,
}

impl Model {
    fn load(&mut self, chunk: u8) {
        self.loaded.insert(chunk);
        self.live.extend(self.unloaded.extract_if(.., |_, item| item.chunk == chunk));
    }

    fn unload(&mut self, chunk: u8) {
        if self.loaded.remove(&chunk) {
            self.unloaded.extend(self.live.extract_if(.., |_, item| item.chunk == chunk));
        }
    }
}

struct Run {
    game: Game<World, u8>,
    world: World,
    model: Model,
    disk: SimulatedDisk,
    jobs: mpsc::Receiver<Job>,
    pending: VecDeque<(Task<SaveReport>, usize, Model)>,
    saved: [Option<Model>; 2],
    checkpoint: Option<(Snapshot<u8>, Model)>,
}

impl Run {
    fn new(tracks_changes: bool) -> Self {
        let mut chunks = Chunks::new()
            .locate(|world: &World, entity| world.get::<&Item>(entity).ok().map(|item| item.chunk))
            .generate(|_, _, _| {})
            .cache_limit(400);
        if tracks_changes {
            chunks = chunks.revision(|world, &chunk| {
                world
                    .query::<&Revisions>()
                    .iter()
                    .map(|revisions| revisions.0[usize::from(chunk)])
                    .sum()
            });
        }
        let (sender, jobs) = mpsc::channel();
        let game = Game::with_chunks("model", 1, chunks).with(Section::component::<Item>());
        let game = game.run_jobs_with(move |job| drop(sender.send(job)));
        let (mut world, model, disk, pending, saved): (World, _, _, _, _) = Default::default();
        world.spawn((Revisions::default(),));
        Self { game, world, model, disk, jobs, pending, saved, checkpoint: None }
    }

    fn slot(&self, number: usize) -> Location {
        self.disk.file("/saves", &format!("{number}.sav"))
    }

    fn change_item(&mut self, id: StableId, change: impl Fn(&mut Item)) {
        let item = self.model.live.get_mut(&id).unwrap();
        let before = *item;
        change(item);
        let entity = persist::world::Directory::of(&self.world).unwrap().entity(id).unwrap();
        self.world.insert_one(entity, *item).unwrap();
        if before.wear != item.wear {
            // The item may yet be carried back to any chunk that it was saved in.
            let revisions = self.world.query_mut::<&mut Revisions>().into_iter();
            revisions.flat_map(|revisions| &mut revisions.0).for_each(|revision| *revision += 1);
        }
    }

    fn finish_a_save(&mut self, fails: bool) {
        let Some((task, slot, model)) = self.pending.pop_front() else { return };
        self.disk.fail(move |_, _| fails);
        self.jobs.recv().unwrap().run();
        self.disk.heal();
        assert_eq!(task.wait().is_err(), fails);
        if !fails {
            self.saved[slot] = Some(model);
        }
    }

    fn step(&mut self, random: &mut Rng) {
        let (chunk, slot) = (random.u8(..CHUNKS), random.usize(..2));
        let id = random.choice(self.model.live.keys().copied());
        match (random.u8(..20), id) {
            (0..2, _) => {
                let (id, item) = (self.game.ids().allocate(), Item { chunk, wear: 0 });
                self.world.spawn((id, item));
                assert!(
                    self.model.live.insert(id, item).is_none()
                        && !self.model.unloaded.contains_key(&id)
                );
            }
            (2..5, Some(id)) => self.change_item(id, |item| item.chunk = chunk),
            (5, Some(id)) => self.change_item(id, |item| item.wear += 1),
            (6..9, _) => {
                assert!(
                    self.game.load_chunks(&mut self.world, [chunk]).unwrap().changed.is_empty()
                );
                self.model.load(chunk);
            }
            (9..12, _) => {
                self.game.unload_chunks(&mut self.world, [chunk]).unwrap();
                self.model.unload(chunk);
            }
            (12..14, _) => {
                let task = self.game.save_in_background(&self.world, self.slot(slot));
                self.pending.push_back((task, slot, self.model.clone()));
            }
            (14..17, _) => self.finish_a_save(random.u8(..4) == 0),
            (17, _) if self.pending.is_empty() && self.saved[slot].is_some() => {
                let file = self.slot(slot);
                assert!(self.game.load(&mut self.world, file).unwrap().is_clean());
                self.model = self.saved[slot].clone().unwrap();
            }
            (18, _) => {
                self.checkpoint =
                    Some((self.game.checkpoint(&self.world).unwrap(), self.model.clone()))
            }
            _ => {
                if let Some((snapshot, model)) = &self.checkpoint {
                    assert!(self.game.restore(&mut self.world, snapshot).unwrap().is_clean());
                    self.model = model.clone();
                }
            }
        }
    }
}

#[test]
fn every_item_exists_exactly_once_whatever_the_game_does() {
    for seed in 0..40 {
        let (mut run, mut random) = (Run::new(seed % 2 == 0), Rng::with_seed(seed));
        for step in 0..400 {
            run.step(&mut random);
            let live = run
                .world
                .query_mut::<(&StableId, &Item)>()
                .into_iter()
                .map(|(id, item)| (*id, *item));
            assert_eq!(BTreeMap::from_iter(live), run.model.live, "seed {seed}, step {step}");
            assert_eq!(BTreeSet::from_iter(run.game.loaded_chunks()), run.model.loaded);
        }
    }
}
