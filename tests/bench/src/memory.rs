//! How much memory a save takes beyond its input, by the kernel's count of resident pages.

use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

use crate::report::{Goal, Report, figure};
use crate::workloads::units;
use crate::worlds::{ENTITIES, Ecs, creatures};

/// What "a few blocks" comes to, with zstd's contexts and the code that is paged in.
const ALLOWANCE: f64 = 8e6;

#[derive(Clone, Copy, ValueEnum)]
pub enum Subject {
    /// `to_vec` of two million units, less its result.
    Value,
    /// A checkpoint of a hecs world of two million entities, which is its capture.
    Capture,
    /// A save of that world to disk.
    World,
}

pub fn run(report: &mut Report) -> Result<()> {
    eprintln!("memory");
    let (value, capture, world) = (measure("value")?, measure("capture")?, measure("world")?);
    let goal = Goal::AtMost(ALLOWANCE / 1e6);
    report.target("MB that `to_vec` takes beyond its result", goal, value / 1e6, None);
    report.target(
        "MB that a world's save takes beyond its capture",
        goal,
        (world - capture) / 1e6,
        None,
    );
    let table = report.table("Peak extra memory", ["", "MB"]);
    table.row("`to_vec` of 2,000,000 units, less its result", [figure(value / 1e6)]);
    table.row("the capture of 2,000,000 hecs entities", [figure(capture / 1e6)]);
    table.row("their save to disk, with its capture", [figure(world / 1e6)]);
    Ok(())
}

/// A new process has no freed memory that could hide an allocation.
fn measure(subject: &str) -> Result<f64> {
    let output = Command::new(env::current_exe()?).args(["--memory-of", subject]).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?.trim().parse()?)
}

pub fn print_own(subject: Subject) -> Result<()> {
    let world = || {
        let game = hecs::World::game();
        let world = hecs::World::spawn_saved(&game, &creatures::generate(10 * ENTITIES));
        (game, world)
    };
    let extra = match subject {
        Subject::Value => {
            let value = units::generate(10 * ENTITIES);
            let (bytes, peak) = peak_during(|| persist::to_vec(&value))?;
            peak - bytes.len() as f64
        }
        Subject::Capture => {
            let (mut game, world) = world();
            peak_during(|| game.checkpoint(&world))?.1
        }
        Subject::World => {
            let ((mut game, world), folder) = (world(), tempfile::tempdir()?);
            peak_during(|| game.save(&world, folder.path().join("slot.sav")))?.1
        }
    };
    println!("{extra}");
    Ok(())
}

fn peak_during<R>(work: impl FnOnce() -> persist::Result<R>) -> Result<(R, f64)> {
    const RESET_PEAK: &str = "5";
    fs::write("/proc/self/clear_refs", RESET_PEAK)?;
    let before = peak()?;
    let result = work()?;
    Ok((result, peak()? - before))
}

fn peak() -> Result<f64> {
    let status = fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("no VmHWM")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0)
}
