//! Times a chunked archive beside SQLite holding bincode + zstd blobs. It needs Linux's `/proc`.

mod stores;
mod terrain;

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};
use persist::archive::{Archive, Target};

use stores::{Kind, Store};
use terrain::Chunk;

const FULL_SAVES: usize = 3;
const SMALL_SAVES: u32 = 21;
const LOADS_A_ROUND: u32 = 200;

/// Times a chunked archive beside SQLite.
#[derive(Parser)]
struct Arguments {
    /// The sizes of the worlds, in chunks.
    #[arg(default_values_t = [1000, 10_000, 100_000])]
    chunks: Vec<u32>,
    /// Where to write. It should be on a real disk, since syncs are part of the time.
    #[arg(long, default_value = ".")]
    folder: PathBuf,
    /// Does one job in the folder, and prints the process's peak memory.
    #[arg(long, hide = true)]
    probe: Option<Job>,
}

/// The jobs whose memory is measured. Each needs the ones before it.
#[derive(Clone, Copy, ValueEnum)]
enum Job {
    /// Saves the whole world.
    Create,
    /// Opens it, and loads and saves a hundred chunks.
    Play,
    /// Saves it to another file, as a compaction does.
    Copy,
}

#[derive(Clone, Copy)]
struct Cost {
    time: Duration,
    bytes: u64,
}

/// One store and all that has been measured of it.
struct Contender {
    kind: Kind,
    path: PathBuf,
    store: Box<dyn Store>,
    full_saves: Vec<Cost>,
    small_saves: Vec<Cost>,
    loads: Vec<Duration>,
    first_loads: Vec<Duration>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    ensure!(arguments.chunks.iter().all(|chunks| *chunks >= 100), "a world needs 100 chunks");
    if let Some(job) = arguments.probe {
        return probe(job, &arguments.folder, arguments.chunks[0]);
    }
    println!("SQLite {}, {} bytes a chunk decoded\n", rusqlite::version(), Chunk::DECODED_BYTES);
    println!(
        "| chunks | store | full save | written | 1% save | written | load one | open and load one |"
    );
    println!("|--:|---|--:|--:|--:|--:|--:|--:|");
    let mut memory = Vec::new();
    for &chunks in &arguments.chunks {
        let folder = tempfile::tempdir_in(&arguments.folder)?;
        race(folder.path(), chunks)?.iter().for_each(|contender| contender.print(chunks));
        let peaks =
            Job::value_variants().iter().map(|job| peak_memory(*job, folder.path(), chunks));
        memory.push((chunks, peaks.collect::<Result<Vec<_>>>()?));
    }
    println!("\n| chunks | full save | load and save 100 chunks | copy to another file |");
    println!("|--:|--:|--:|--:|");
    for (chunks, peaks) in memory {
        let cells: Vec<_> = peaks.iter().map(|peak| format!("{peak:.1} MB")).collect();
        println!("| {chunks} | {} |", cells.join(" | "));
    }
    Ok(())
}

/// The stores take turns at each step, so that a busy moment hits them alike.
fn race(folder: &Path, chunks: u32) -> Result<Vec<Contender>> {
    let mut contenders = Vec::new();
    for kind in Kind::ALL {
        let path = folder.join(kind.name());
        let (full_saves, small_saves, loads, first_loads) = Default::default();
        let store = kind.open(&path)?;
        contenders.push(Contender {
            kind,
            path,
            store,
            full_saves,
            small_saves,
            loads,
            first_loads,
        });
    }
    for contender in &mut contenders {
        contender.full_saves.push(save(&mut *contender.store, 0..chunks, 0)?);
    }
    for _ in 1..FULL_SAVES {
        for contender in &mut contenders {
            let scratch = tempfile::tempdir_in(folder)?;
            let mut store = contender.kind.open(&scratch.path().join("world"))?;
            contender.full_saves.push(save(&mut *store, 0..chunks, 0)?);
        }
    }
    // The system may have dropped the oldest file from its cache, and that store alone would pay.
    for contender in &contenders {
        std::io::copy(&mut std::fs::File::open(&contender.path)?, &mut std::io::sink())?;
    }
    let (mut random, mut turns) = (fastrand::Rng::with_seed(1), HashMap::new());
    for turn in 1..=SMALL_SAVES {
        let changed = BTreeSet::from_iter(random.choose_multiple(0..chunks, chunks as usize / 100));
        turns.extend(changed.iter().map(|number| (*number, turn)));
        let wanted = (0..=LOADS_A_ROUND).map(|_| random.u32(..chunks));
        let wanted: Vec<_> = wanted
            .map(|number| (number, Chunk::generate(number, *turns.get(&number).unwrap_or(&0))))
            .collect();
        for contender in &mut contenders {
            contender.small_saves.push(save(&mut *contender.store, changed.iter().copied(), turn)?);
            contender.load(&wanted)?;
        }
    }
    Ok(contenders)
}

/// Chunks are made as the store asks for them, and the time to make them is taken off.
fn save(store: &mut dyn Store, numbers: impl Iterator<Item = u32>, turn: u32) -> Result<Cost> {
    let mut generating = Duration::ZERO;
    let mut chunks = numbers.map(|number| {
        let start = Instant::now();
        let chunk = Chunk::generate(number, turn);
        generating += start.elapsed();
        (number, chunk)
    });
    let (written, start) = (process_figure("io", "wchar:")?, Instant::now());
    store.save(&mut chunks)?;
    let time = start.elapsed() - generating;
    Ok(Cost { time, bytes: process_figure("io", "wchar:")? - written })
}

impl Contender {
    /// Loads the first chunk through a newly opened store, and the others through the open one.
    fn load(&mut self, wanted: &[(u32, Chunk)]) -> Result<()> {
        for (position, (number, expected)) in wanted.iter().enumerate() {
            let start = Instant::now();
            let mut opened = (position == 0).then(|| self.kind.open(&self.path)).transpose()?;
            let chunk = opened.as_mut().unwrap_or(&mut self.store).load(*number)?;
            let times = if position == 0 { &mut self.first_loads } else { &mut self.loads };
            times.push(start.elapsed());
            ensure!(chunk == *expected, "{} loaded a wrong chunk {number}", self.kind.name());
        }
        Ok(())
    }

    fn print(&self, chunks: u32) {
        let [full, small] = [&self.full_saves, &self.small_saves].map(|costs| {
            let time = median(costs.iter().map(|cost| cost.time)).as_secs_f64() * 1e3;
            let bytes = median(costs.iter().map(|cost| cost.bytes)) as f64 / 1e6;
            format!("{time:.1} ms | {bytes:.2} MB")
        });
        let [load, first] = [&self.loads, &self.first_loads]
            .map(|times| median(times.iter().copied()).as_secs_f64() * 1e6);
        let name = self.kind.name();
        println!("| {chunks} | {name} | {full} | {small} | {load:.1} µs | {first:.0} µs |");
    }
}

fn median<T: Ord + Copy>(values: impl Iterator<Item = T>) -> T {
    let mut values: Vec<T> = values.collect();
    values.sort();
    values[values.len() / 2]
}

/// Runs [`probe`] in a process of its own, and returns its figure in megabytes.
fn peak_memory(job: Job, folder: &Path, chunks: u32) -> Result<f64> {
    let job = job.to_possible_value().context("the job has no name")?;
    let mut command = Command::new(std::env::current_exe()?);
    command.args([&chunks.to_string(), "--probe", job.get_name(), "--folder"]);
    let output = command.arg(folder).output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?.trim().parse::<f64>()? * 1024.0 / 1e6)
}

fn probe(job: Job, folder: &Path, chunks: u32) -> Result<()> {
    let path = folder.join("probe");
    let mut store = Kind::Persist.open(&path)?;
    match job {
        Job::Create => drop(save(&mut *store, 0..chunks, 0)?),
        Job::Play => {
            let numbers = (0..100).map(|index| index * (chunks / 100));
            let loaded: Result<Vec<_>> = numbers.clone().map(|number| store.load(number)).collect();
            store.save(&mut numbers.zip(loaded?.into_iter().rev()))?;
        }
        Job::Copy => {
            Target::lock(folder.join("copy"))?.commit(Some(&Archive::open(path)?), |_| Ok(()))?;
        }
    }
    println!("{}", process_figure("status", "VmHWM:")?);
    Ok(())
}

fn process_figure(file: &str, label: &str) -> Result<u64> {
    let text = std::fs::read_to_string(format!("/proc/self/{file}"))?;
    let mut words = text.split_whitespace().skip_while(|word| *word != label);
    Ok(words.nth(1).with_context(|| format!("/proc/self/{file} has no {label}"))?.parse()?)
}
