//! The bulk workloads: long lists of one type.

mod growth;
mod tables;
mod ways;

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use persist::Persist;

pub use ways::{Contender, Threads, enter_file, in_memory};

use crate::peers::{Bitcode, Compression, Peer, Pipeline, Portable};
use crate::race::{Lap, Race, Results, timed};
use crate::report::Report;
use crate::workloads::{
    colonists, dungeon, events, maps, players, real_world, replay, towns, tree, units, voxels,
};

pub struct Plan<'a> {
    pub budget: Duration,
    /// Whether to try every size and every way in, and not just `to_vec` at the usual size.
    pub every_way: bool,
    /// Whether to compare the usual size with ten times that.
    pub growth: bool,
    /// The starts of the names of the wanted workloads; none means all.
    pub names: &'a [String],
    pub minecraft: Option<&'a Path>,
}

/// What is asked of persist on one workload.
#[derive(Clone, Copy)]
struct Goals {
    /// How many times as fast as the fastest peer it saves.
    save: f64,
    /// Allocating the values is most of a load, so it need only be as fast as bitcode.
    is_bound_by_allocation: bool,
    /// Its size over the smallest peer's.
    size: f64,
}

const GOALS: Goals = Goals { save: 2.0, is_bound_by_allocation: false, size: 1.0 };

struct Workload<'a, T> {
    name: &'static str,
    usual_count: usize,
    generate: &'a dyn Fn(usize) -> Vec<T>,
    bitcode: Bitcode<Vec<T>>,
    /// Work that persist does and the peers do not, which is added to their saves.
    handicap: Option<fn(&[T])>,
    goals: Goals,
}

impl<'a, T: bitcode::Encode + bitcode::DecodeOwned> Workload<'a, T> {
    fn new(
        name: &'static str,
        usual_count: usize,
        generate: &'a dyn Fn(usize) -> Vec<T>,
        goals: Goals,
    ) -> Self {
        Self { name, usual_count, generate, bitcode: Bitcode::DERIVED, handicap: None, goals }
    }
}

pub struct Measured {
    pub name: &'static str,
    goals: Goals,
    usual_count: usize,
    pub usual: Results<Contender>,
    /// At [`FEW`] values, and at ten times the usual count.
    other_sizes: Option<[Results<Contender>; 2]>,
    growth: Option<growth::Growth>,
}

const FEW: usize = 100;

pub fn run(plan: &Plan<'_>, report: &mut Report) -> Result<Vec<Measured>> {
    let smaller = Goals { size: 0.9, ..GOALS };
    let allocating = |goals| Goals { is_bound_by_allocation: true, ..goals };
    let maps = Workload::new("hash maps", 100_000, &maps::generate, allocating(GOALS));
    let tree = Workload {
        name: "tree",
        usual_count: 200_000,
        generate: &tree::generate,
        bitcode: Bitcode::SERDE,
        handicap: None,
        goals: GOALS,
    };
    let mut measured = Vec::new();
    measured.extend(plan.measure(Workload::new("units", 200_000, &units::generate, smaller)));
    measured.extend(plan.measure(Workload::new(
        "players",
        5000,
        &players::generate,
        allocating(smaller),
    )));
    measured.extend(plan.measure(Workload::new("voxels", 256 << 15, &voxels::generate, GOALS)));
    measured.extend(plan.measure(Workload::new("events", 200_000, &events::generate, smaller)));
    measured.extend(plan.measure(Workload { handicap: Some(maps::sort), ..maps }));
    measured.extend(plan.measure(tree));
    if let Some(folder) = plan.minecraft {
        let world = real_world::read(folder)?;
        let generate = |sections| real_world::with_sections(&world, sections);
        let (sections, goals) = (real_world::sections(&world), Goals { save: 1.7, ..GOALS });
        measured.extend(plan.measure(Workload::new("real world", sections, &generate, goals)));
    }
    measured.extend(plan.measure(Workload::new("replay", 300_000, &replay::generate, GOALS)));
    measured.extend(plan.measure(Workload::new(
        "towns",
        20_000,
        &towns::generate,
        allocating(GOALS),
    )));
    let colonists = Workload::new("colonists", 20_000, &colonists::generate, allocating(GOALS));
    measured.extend(plan.measure(Workload { handicap: Some(colonists::sort), ..colonists }));
    measured.extend(plan.measure(Workload::new("dungeon", 500_000, &dungeon::generate, GOALS)));
    tables::add(&measured, report);
    Ok(measured)
}

/// What a value must be to go through every way in.
pub trait Row: Persist + Clone + PartialEq + Send + Sync + 'static {}

impl<T: Persist + Clone + PartialEq + Send + Sync + 'static> Row for T {}

impl Plan<'_> {
    fn measure<T: Row>(&self, workload: Workload<'_, T>) -> Option<Measured>
    where
        Vec<T>: Portable,
    {
        let Workload { name, usual_count, goals, .. } = workload;
        if !self.names.is_empty() && !self.names.iter().any(|start| name.starts_with(start)) {
            return None;
        }
        let usual = self.race(&workload, usual_count, self.budget);
        let other_sizes = self.every_way.then(|| {
            [(FEW, self.budget / 8), (10 * usual_count, self.budget)]
                .map(|(count, budget)| self.race(&workload, count, budget))
        });
        let growth = (self.growth)
            .then(|| growth::Growth::measure(workload.generate, usual_count, self.budget));
        Some(Measured { name, goals, usual_count, usual, other_sizes, growth })
    }

    fn race<T: Row>(
        &self,
        workload: &Workload<'_, T>,
        count: usize,
        budget: Duration,
    ) -> Results<Contender>
    where
        Vec<T>: Portable,
    {
        eprintln!("{}: {count}", workload.name);
        let value = &(workload.generate)(count);
        let mut race = Race::new();
        for threads in [Threads::Default, Threads::One] {
            race.enter(Contender::List(threads), move || in_memory(value, threads));
        }
        let lz4 = (count == workload.usual_count).then_some(Compression::Lz4);
        for compression in [Compression::Zstd].into_iter().chain(lz4) {
            for peer in Peer::ALL {
                let mut pipeline = Pipeline::new(peer, compression, &workload.bitcode);
                race.enter(Contender::Peer(peer, compression), move || {
                    let extra = workload.handicap.map(|work| timed(|| work(value)).1);
                    let lap = pipeline.lap(value);
                    Lap { save: lap.save + extra.unwrap_or_default(), ..lap }
                });
            }
        }
        if self.every_way {
            ways::enter_others(&mut race, value);
        }
        race.run(budget)
    }
}

impl Measured {
    /// The best figure among some peers with zstd.
    pub fn best_peer<F: Ord>(
        results: &Results<Contender>,
        among: fn(Peer) -> bool,
        figure: fn(Lap) -> F,
    ) -> F {
        let peers = Peer::ALL.into_iter().filter(|&peer| among(peer));
        let laps = peers.map(|peer| results.of(Contender::Peer(peer, Compression::Zstd)));
        laps.map(figure).min().expect("some peer is among them")
    }
}
