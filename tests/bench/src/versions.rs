//! Loading a save that is three versions old, beside a current one of the same values.

use std::time::Duration;

use persist::Persist;

use crate::race::{Lap, Race};
use crate::report::{Goal, Report, milliseconds};
use crate::workloads::units::{self, Transform};

#[derive(Persist)]
#[persist(name = "bench.Soldier")]
struct FirstSoldier {
    id: u64,
    transform: Transform,
    health: u16,
    shield: u16,
}

/// Since version 1, a field was appended, a number widened, and a field folded into another.
#[derive(PartialEq, Persist)]
#[persist(name = "bench.Soldier", version = 4, after_load, validate)]
#[persist(retired(slot = 3, field = shield, ty = u16, until = 4))]
#[persist(upgrade(to = 4, with = fold_shield))]
struct Soldier {
    id: u64,
    transform: Transform,
    health: u32,
    #[persist(since = 2, default = 2000)]
    max_health: u32,
    #[persist(skip)]
    fraction: f32,
}

fn fold_shield(old: SoldierV3) -> SoldierV4 {
    let SoldierV3 { id, transform, health, shield, max_health } = old;
    SoldierV4 { id, transform, health: health + u32::from(shield), max_health }
}

impl Soldier {
    fn after_load(&mut self, _old: u32, _new: u32) {
        self.fraction = self.health as f32 / self.max_health as f32;
    }

    fn validate(&self) -> Result<(), String> {
        if self.health <= self.max_health { Ok(()) } else { Err("too healthy".into()) }
    }
}

pub fn run(budget: Duration, report: &mut Report) {
    let pair = |units::Unit { id, transform, health }| {
        let (shield, total) = (id as u16 % 50, health.current + u32::from(id as u16 % 50));
        let first = FirstSoldier { id, transform, health: health.current as u16, shield };
        (
            first,
            Soldier {
                id,
                transform,
                health: total,
                max_health: 2000,
                fraction: total as f32 / 2000.0,
            },
        )
    };
    let (first, current): (Vec<_>, Vec<_>) = units::generate(200_000).into_iter().map(pair).unzip();
    let mut race = Race::new();
    for (version, bytes) in [(1, persist::to_vec(&first)), (4, persist::to_vec(&current))] {
        let (bytes, current) = (bytes.unwrap(), &current);
        let load = |bytes: &[u8]| persist::from_slice(bytes).unwrap();
        race.enter(version, move || Lap::in_memory(current, |_| bytes.clone(), load));
    }
    let results = race.run(budget / 2);
    let [old, new] = [1, 4].map(|version| results.of(version).load);
    let what = "time to load a save three versions old, against a current one";
    report.target(what, Goal::AtMost(1.25), old.div_duration_f64(new), None);
    let table = report.table(
        "200,000 values at version 4, with hooks and a typed step",
        ["saved at", "load, ms"],
    );
    table.row("version 1", [milliseconds(old)]);
    table.row("version 4", [milliseconds(new)]);
}
