//! Measures persist beside other ways to save a Rust game, and prints the results as Markdown.

mod build_time;
mod bulk;
mod chart;
mod memory;
mod peers;
mod race;
mod report;
mod small;
mod versions;
mod workloads;
mod worlds;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::{Parser, ValueEnum};

use report::Report;

/// Measures persist beside other ways to save a Rust game, and prints the results as Markdown.
#[derive(Parser)]
struct Arguments {
    /// What to measure [default: everything]
    parts: Vec<Part>,
    /// A Minecraft world of version 1.18 or later; without one, that workload is left out
    #[arg(long, value_name = "FOLDER")]
    minecraft: Option<PathBuf>,
    /// Where to write the chart, as SVG
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// How many seconds each comparison is repeated for
    #[arg(long, default_value_t = 4)]
    seconds: u64,
    /// Only the bulk workloads whose names start with one of these
    #[arg(long, value_delimiter = ',', value_name = "NAMES")]
    workloads: Vec<String>,
    /// Takes one measurement of memory, in a process of its own
    #[arg(long, hide = true)]
    memory_of: Option<memory::Subject>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Part {
    /// One settings struct
    Small,
    /// The bulk workloads at their usual size, beside the peers
    Peers,
    /// The bulk workloads at three sizes, through every way in
    Ways,
    /// The bulk workloads at their usual size and ten times that, with fresh memory
    Growth,
    /// A save that is three versions old
    Versions,
    /// Whole hecs and Bevy worlds
    Worlds,
    /// The extra memory of a save (Linux only)
    Memory,
    /// Building 200 derived structs
    BuildTime,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    if let Some(subject) = arguments.memory_of {
        return memory::print_own(subject);
    }
    let wants = |part| arguments.parts.is_empty() || arguments.parts.contains(&part);
    let (report, budget) = (&mut Report::default(), Duration::from_secs(arguments.seconds));
    // This comes first, since it looks whether any thread has been started.
    if wants(Part::Small) {
        small::run(budget, report);
    }
    if [Part::Peers, Part::Ways, Part::Growth].into_iter().any(wants) {
        let plan = bulk::Plan {
            budget,
            every_way: wants(Part::Ways),
            growth: wants(Part::Growth),
            names: &arguments.workloads,
            minecraft: arguments.minecraft.as_deref(),
        };
        let measured = bulk::run(&plan, report)?;
        if let Some(file) = &arguments.chart {
            chart::draw(&measured, file)?;
        }
    }
    if wants(Part::Versions) {
        versions::run(budget, report);
    }
    if wants(Part::Worlds) {
        worlds::run(budget, report);
    }
    if wants(Part::Memory) && cfg!(target_os = "linux") {
        memory::run(report)?;
    }
    if wants(Part::BuildTime) {
        build_time::run(report)?;
    }
    print!("{report}");
    Ok(())
}
