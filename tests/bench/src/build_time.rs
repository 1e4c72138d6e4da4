//! Builds the same 200 structs with persist's derive, and with serde's two and bincode.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::race::timed;
use crate::report::{Goal, Report, figure};

const STRUCTS: usize = 200;
const FIELDS: usize = 8;
/// The structs are saved as lists in groups of this many, and the groups in one root.
const GROUP: usize = 10;
const ROUNDS: usize = 2;
const TYPES: [&str; 11] = [
    "u32",
    "f32",
    "bool",
    "String",
    "u64",
    "[f32; 3]",
    "Vec<u16>",
    "u8",
    "Option<u32>",
    "i32",
    "u16",
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Library {
    Persist,
    Serde,
}

pub fn run(report: &mut Report) -> Result<()> {
    // Beside this program, so that the dependencies are built only once.
    let folder = env::current_exe()?.parent().context("no folder")?.with_file_name("build-time");
    let mut rows = Vec::new();
    for (name, arguments) in
        [("`cargo check`", &["check"][..]), ("a release build", &["build", "--release"])]
    {
        eprintln!("{name}");
        let mut best = [Duration::MAX; 2];
        for library in [Library::Persist, Library::Serde] {
            build(&folder, library, "fn main() {}", arguments)?;
        }
        for _ in 0..ROUNDS {
            for (best, library) in best.iter_mut().zip([Library::Persist, Library::Serde]) {
                *best = build(&folder, library, &source(library)?, arguments)?.min(*best);
            }
        }
        let what = format!("200 derived structs: time for {name}, against serde");
        report.target(what, Goal::AtMost(1.5), best[0].div_duration_f64(best[1]), None);
        rows.push((name, best.map(|time| figure(time.as_secs_f64()))));
    }
    let title = "Building 200 structs of eight fields, a quarter of them at version 3: seconds";
    let table = report.table(title, ["", "persist", "serde + bincode"]);
    rows.into_iter().for_each(|(name, times)| table.row(name, times));
    Ok(())
}

fn build(folder: &Path, library: Library, source: &str, arguments: &[&str]) -> Result<Duration> {
    let bench = Path::new(env!("CARGO_MANIFEST_DIR"));
    let (name, dependencies) = match library {
        Library::Persist => {
            ("with-persist", format!("persist.path = {:?}", bench.join("../../persist")))
        }
        Library::Serde => (
            "with-serde",
            "serde = { version = '1', features = ['derive'] }\n\
             bincode = { version = '=2.0.1', features = ['serde'] }"
                .to_owned(),
        ),
    };
    let package = folder.join(name);
    fs::create_dir_all(package.join("src"))?;
    let manifest = format!(
        "[package]\nname = '{name}'\nedition = '2024'\n[workspace]\n[dependencies]\n{dependencies}\n"
    );
    fs::write(package.join("Cargo.toml"), manifest)?;
    if !package.join("Cargo.lock").exists() {
        fs::copy(bench.join("Cargo.lock"), package.join("Cargo.lock"))?;
    }
    fs::write(package.join("src/main.rs"), source)?;
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(arguments).current_dir(&package);
    cargo.env("CARGO_INCREMENTAL", "0").env("CARGO_TARGET_DIR", folder.join("target"));
    let (output, time) = timed(|| cargo.output());
    let output = output?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(time)
}

fn source(library: Library) -> Result<String> {
    let (derive, round_trip) = match library {
        Library::Persist => (
            "#[derive(persist::Persist)]",
            "let root: Root = persist::from_slice(&bytes).unwrap(); let bytes = persist::to_vec(&root);",
        ),
        Library::Serde => (
            "#[derive(serde::Serialize, serde::Deserialize)]",
            "let config = bincode::config::standard();
             let (root, _): (Root, _) = bincode::serde::decode_from_slice(&bytes, config).unwrap();
             let bytes = bincode::serde::encode_to_vec(&root, config);",
        ),
    };
    let mut source = String::new();
    for index in 0..STRUCTS {
        write_struct(&mut source, derive, index, library == Library::Persist && index % 4 == 0)?;
    }
    let groups = 0..STRUCTS / GROUP;
    for group in groups.clone() {
        let lists = (group * GROUP..(group + 1) * GROUP)
            .map(|index| format!("pub s{index}: Vec<S{index}>,"));
        writeln!(source, "{derive} pub struct G{group} {{ {} }}", lists.collect::<String>())?;
    }
    let groups: String = groups.map(|group| format!("pub g{group}: G{group},")).collect();
    writeln!(source, "{derive} pub struct Root {{ {groups} }}")?;
    let (read, write) =
        (r#"std::fs::read("in").unwrap()"#, r#"std::fs::write("out", bytes.unwrap()).unwrap()"#);
    writeln!(source, "fn main() {{ let bytes = {read}; {round_trip} {write}; }}")?;
    Ok(source)
}

/// A struct with a history gained a field in version 2, and in version 3 retired one in a typed step.
fn write_struct(source: &mut String, derive: &str, index: usize, has_history: bool) -> Result<()> {
    writeln!(source, "{derive}")?;
    if has_history {
        let retired = "retired(slot = 1, field = old, ty = u16, until = 3)";
        writeln!(
            source,
            "#[persist(version = 3, {retired}, upgrade(to = 3, with = step{index}))]"
        )?;
    }
    writeln!(source, "pub struct S{index} {{")?;
    for field in 0..FIELDS {
        let since = if has_history && field == FIELDS - 1 { "#[persist(since = 2)]" } else { "" };
        let kind = match field {
            2 if index % 5 == 4 => format!("S{}", index - 1),
            _ => TYPES[(index * 7 + field * (1 + index % 10)) % TYPES.len()].to_owned(),
        };
        writeln!(source, "{since} pub f{field}: {kind},")?;
    }
    writeln!(source, "}}")?;
    if has_history {
        let fields: String = (0..FIELDS).map(|field| format!("f{field}: old.f{field},")).collect();
        writeln!(
            source,
            "fn step{index}(old: S{index}V2) -> S{index}V3 {{ S{index}V3 {{ {fields} }} }}"
        )?;
    }
    Ok(())
}
