//! One settings struct, where only the fixed costs count.

use std::time::Duration;

use crate::bulk::{Contender, Threads, enter_file, in_memory};
use crate::peers::{Bitcode, Compression, Peer, Pipeline};
use crate::race::{Lap, Race};
use crate::report::{Goal, Report, figure};
use crate::workloads::settings;

pub fn run(budget: Duration, report: &mut Report) {
    let (value, bitcode) = (&settings::generate(), &Bitcode::DERIVED);
    let mut race = Race::new();
    race.enter(Contender::List(Threads::Default), || in_memory(value, Threads::Default));
    enter_file(&mut race, value);
    for peer in Peer::ALL {
        let mut pipeline = Pipeline::new(peer, Compression::Uncompressed, bitcode);
        race.enter(Contender::Peer(peer, Compression::Uncompressed), move || pipeline.lap(value));
    }
    let results = race.run(budget / 4);

    let both_ways = |lap: Lap| lap.save + lap.load;
    let ours = both_ways(results.of(Contender::List(Threads::Default)));
    let theirs = both_ways(results.of(Contender::Peer(Peer::Savefile, Compression::Uncompressed)));
    let what = "settings: time to bytes and back, against savefile with its schema";
    report.target(what, Goal::AtMost(2.0), ours.div_duration_f64(theirs), None);
    if let Ok(threads) = std::fs::read_dir("/proc/self/task") {
        let started = threads.count() as f64 - 1.0;
        report.target("settings: threads started", Goal::AtMost(0.0), started, None);
    }

    let title = "One settings struct, with the peers uncompressed";
    let table = report.table(title, ["", "save, µs", "load, µs", "bytes"]);
    for (contender, Lap { save, load, bytes }) in results.0 {
        let [save, load] = [save, load].map(|time| figure(time.as_secs_f64() * 1e6));
        table.row(contender.name(), [save, load, bytes.to_string()]);
    }
}
