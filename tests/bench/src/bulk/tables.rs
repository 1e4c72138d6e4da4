//! The bulk workloads' targets and tables.

use std::time::Duration;

use super::growth::Size;
use super::{Contender, FEW, Measured, Threads};
use crate::peers::{Compression, Peer};
use crate::race::{Lap, Results};
use crate::report::{Goal, Report, kilobytes, milliseconds};

const OURS: [Contender; 2] = [Contender::List(Threads::Default), Contender::List(Threads::One)];

type Time = fn(Lap) -> Duration;
const SAVE: Time = |lap| lap.save;
const LOAD: Time = |lap| lap.load;

pub fn add(measured: &[Measured], report: &mut Report) {
    measured.iter().for_each(|workload| add_targets(workload, report));
    let peers = |compression| Peer::ALL.map(|peer| Contender::Peer(peer, compression));
    let with_zstd = [&OURS[..], &peers(Compression::Zstd)].concat();
    let with_lz4 = [&OURS[..1], &peers(Compression::Lz4)].concat();
    let usual = || measured.iter().map(|workload| (workload.name, &workload.usual));
    add_table("Beside the peers with zstd level 1", &with_zstd, usual(), report);
    add_table("Beside the peers with lz4", &with_lz4, usual(), report);
    add_growth(measured, report);

    let with_sizes =
        || measured.iter().filter_map(|workload| Some((workload, workload.other_sizes.as_ref()?)));
    if with_sizes().next().is_none() {
        return;
    }
    let at_size =
        |index: usize| with_sizes().map(move |(workload, sizes)| (workload.name, &sizes[index]));
    add_table(&format!("At {FEW} values, with zstd"), &with_zstd, at_size(0), report);
    add_table("At ten times the usual size, with zstd", &with_zstd, at_size(1), report);

    use Contender::{Bevy, Chunks, Copy, Field, File, Hecs};
    let ways = [OURS[0], Field, File, Hecs, Bevy, Chunks, Copy];
    let header =
        ["workload".to_owned(), "values".to_owned()].into_iter().chain(ways.map(Contender::name));
    let table = report.table("Every way in: save / load, ms", header);
    for (workload, [few, many]) in with_sizes() {
        let count = workload.usual_count;
        for (count, results) in [(FEW, few), (count, &workload.usual), (10 * count, many)] {
            let times =
                |lap: Lap| format!("{} / {}", milliseconds(lap.save), milliseconds(lap.load));
            let cells = ways.map(|way| results.get(way).map(times).unwrap_or_default());
            table.row(workload.name, [count.to_string()].into_iter().chain(cells));
        }
    }
}

fn add_growth(measured: &[Measured], report: &mut Report) {
    if measured.iter().all(|workload| workload.growth.is_none()) {
        return;
    }
    let header = ["workload", "save", "load", "`clone`"];
    let table = report.table("With fresh memory: the usual size / ten times that, ms", header);
    for Measured { name, growth, .. } in measured {
        let Some(growth) = growth else { continue };
        let cells =
            [(OURS[0], SAVE), (OURS[0], LOAD), (Contender::Copy, LOAD)].map(|(who, time)| {
                let sizes = [Size::Usual, Size::TenTimes];
                sizes.map(|size| milliseconds(time(growth.lap(who, size)))).join(" / ")
            });
        table.row(*name, cells);
    }
}

fn add_table<'a>(
    title: &str,
    contenders: &[Contender],
    rows: impl Iterator<Item = (&'a str, &'a Results<Contender>)>,
    report: &mut Report,
) {
    let header = ["workload".to_owned()]
        .into_iter()
        .chain(contenders.iter().map(|contender| contender.name()));
    let table = report.table(&format!("{title}: save, ms / load, ms / size, kB"), header);
    for (name, results) in rows {
        table.row(
            name,
            contenders.iter().map(|&contender| {
                let Lap { save, load, bytes } = results.of(contender);
                format!("{} / {} / {}", milliseconds(save), milliseconds(load), kilobytes(bytes))
            }),
        );
    }
}

fn add_targets(workload: &Measured, report: &mut Report) {
    let Measured { name, goals, usual, .. } = workload;
    let mut speed = |what: &str, least, among, time: Time| {
        let theirs = Measured::best_peer(usual, among, time);
        let [ratio, alone] = OURS.map(|ours| theirs.div_duration_f64(time(usual.of(ours))));
        report.target(format!("{name}: {what}"), Goal::AtLeast(least), ratio, Some(alone));
        alone
    };
    let alone = speed("saving speed, against the fastest peer", goals.save, |_| true, SAVE);
    let bitcode = if goals.is_bound_by_allocation { 1.0 } else { 1.25 };
    speed("loading speed, against bitcode", bitcode, |peer| peer == Peer::Bitcode, LOAD);
    if !goals.is_bound_by_allocation {
        speed("loading speed, against the fastest versioned peer", 2.0, Peer::has_versions, LOAD);
    }
    report.target(format!("{name}: saving speed on one thread"), Goal::AtLeast(1.0), alone, None);
    let smallest = Measured::best_peer(usual, |_| true, |lap| lap.bytes);
    let size = usual.of(OURS[0]).bytes as f64 / smallest as f64;
    report.target(
        format!("{name}: size, against the smallest peer"),
        Goal::AtMost(goals.size),
        size,
        None,
    );

    if let Some(growth) = &workload.growth {
        let [ratio, alone] =
            OURS.map(|ours| growth.ratio(ours, SAVE).max(growth.ratio(ours, LOAD)));
        report.target(
            format!("{name}: time for ten times the data"),
            Goal::AtMost(12.0),
            ratio,
            Some(alone),
        );
    }
}
