//! Whole ECS worlds, beside each ECS's own serialisation.

/// Calls `$macro` with each component type, and its field in a [`Creature`](creatures::Creature).
macro_rules! with_components {
    ($macro:ident) => {
        $macro! {
            transform: Placement, health: Health, velocity: Velocity, team: Team,
            experience: Experience, order: Order, name: Name
        }
    };
}

#[cfg(feature = "bevy")]
pub mod bevy;
pub mod creatures;
pub mod hecs;
#[cfg(feature = "bevy")]
mod safe_bevy;

use std::sync::Arc;
use std::time::Duration;

use persist::Game;
use persist::storage::{Location, Memory};
use persist::world::{ChunkKey, Section, Stores, World};

use crate::bulk::Threads;
use crate::race::{Lap, Race, Results, timed};
use crate::report::{Goal, Report, kilobytes, milliseconds};

pub const ENTITIES: usize = 200_000;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Contender {
    Persist(Threads),
    /// The ECS's own serialisation, and zstd.
    Own,
    /// How long `save_in_background` takes to return.
    Stall,
    /// A hand-written copy of the columns.
    Copy,
}

/// What the comparison needs of an ECS.
pub trait Ecs: World + Default {
    const NAME: &str;
    const PEER: &str;
    /// How many times as fast as the peer persist should save, and load.
    const GOALS: [f64; 2];

    fn game() -> Game<Self>;
    fn spawn_saved(game: &Game<Self>, creatures: &[creatures::Creature]) -> Self;
    /// The saved entities, in the order of their ids.
    fn saved(&mut self) -> Vec<creatures::Creature>;
    /// Copies each component's column, and the ids'.
    fn copy_columns(&self) -> impl Sized;
    fn peer(creatures: &[creatures::Creature]) -> impl FnMut() -> Lap;
}

pub fn run(budget: Duration, report: &mut Report) {
    let creatures = creatures::generate(ENTITIES);
    add::<::hecs::World>(&race::<::hecs::World>(&creatures, budget), report);
    #[cfg(feature = "bevy")]
    add::<bevy_ecs::world::World>(&race::<bevy_ecs::world::World>(&creatures, budget), report);
    #[cfg(feature = "bevy")]
    safe_bevy::run(&creatures, budget, report);
}

fn race<W: Ecs>(creatures: &[creatures::Creature], budget: Duration) -> Results<Contender> {
    eprintln!("{} world", W::NAME);
    let world = &W::spawn_saved(&W::game(), creatures);
    let mut race = Race::new();
    for threads in [Threads::Default, Threads::One] {
        race.enter(Contender::Persist(threads), move || {
            let game = || W::game().options(threads.options());
            let mut loaded = W::default();
            let lap = through_memory(in_play(game(), creatures.len()), world, game(), &mut loaded);
            assert!(loaded.saved() == creatures, "the loaded world differs from the saved one");
            lap
        });
    }
    race.enter(Contender::Own, W::peer(creatures));
    let only_saving = |save| Lap { save, load: Duration::ZERO, bytes: 0 };
    race.enter(Contender::Stall, move || {
        let (mut game, file) = (in_play(W::game(), creatures.len()), memory_file());
        let (task, stall) = timed(|| game.save_in_background(world, &file));
        task.wait().unwrap();
        only_saving(stall)
    });
    race.enter(Contender::Copy, move || only_saving(timed(|| world.copy_columns()).1));
    race.run(budget)
}

fn add<W: Ecs>(results: &Results<Contender>, report: &mut Report) {
    let [ours, alone] =
        [Threads::Default, Threads::One].map(|threads| results.of(Contender::Persist(threads)));
    let [own, stall, copy] =
        [Contender::Own, Contender::Stall, Contender::Copy].map(|key| results.of(key));
    type Time = fn(Lap) -> Duration;
    let directions: [(&str, Time); 2] = [("saving", |lap| lap.save), ("loading", |lap| lap.load)];
    for ((direction, time), goal) in directions.into_iter().zip(W::GOALS) {
        let what = format!("{} world: {direction} speed, against {}", W::NAME, W::PEER);
        let [ratio, alone] = [ours, alone].map(|lap| time(own).div_duration_f64(time(lap)));
        report.target(what, Goal::AtLeast(goal), ratio, Some(alone));
    }
    let what = format!("{} world: the stall, against a copy of the columns", W::NAME);
    report.target(what, Goal::AtMost(3.0), stall.save.div_duration_f64(copy.save), None);

    let title = format!("A {} world of 200,000 entities with seven component types", W::NAME);
    let table = report.table(&title, ["", "save, ms", "load, ms", "size, kB"]);
    for (name, lap) in [("persist", ours), ("persist, one thread", alone), (W::PEER, own)] {
        table.row(name, [milliseconds(lap.save), milliseconds(lap.load), kilobytes(lap.bytes)]);
    }
    for (name, lap) in
        [("the stall of `save_in_background`", stall), ("a copy of the columns", copy)]
    {
        table.row(name, [milliseconds(lap.save), String::new(), String::new()]);
    }
}

fn memory_file() -> Location {
    Location::new(Arc::new(Memory::new()), "slot.sav")
}

/// A game that has given out the first `ids`, and has no earlier save to take entries from.
fn in_play<W: World>(game: Game<W>, ids: usize) -> Game<W> {
    (0..ids).for_each(|_| _ = game.ids().allocate());
    game
}

/// A game that saves components of the one type `T`.
fn game_of<W: Stores<T>, T: persist::Persist + 'static>() -> Game<W> {
    Game::new("bench", 1).without_enrolled().with(Section::component::<T>().named("values"))
}

/// Saves `world` to a file in memory, and loads that into `loaded`.
pub fn through_memory<W: World, K: ChunkKey>(
    mut saver: Game<W, K>,
    world: &W,
    mut loader: Game<W, K>,
    loaded: &mut W,
) -> Lap {
    let file = memory_file();
    let (_, save) = timed(|| saver.save(world, &file).unwrap());
    let (report, load) = timed(|| loader.load(loaded, &file).unwrap());
    assert!(report.is_clean(), "{report}");
    Lap { save, load, bytes: file.read().unwrap().len() as u64 }
}
