//! `persist saves`: a folder that a game keeps through [`Saves`].

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use indicatif::DecimalBytes;
use serde::Serialize;

use super::console::{BAD, Console, HEADING, Status, counted};
use crate::error::Printable;
use crate::saves::{Kind, Record};
use crate::storage::Folder;
use crate::{Error, ErrorKind, Result, Saves};

const EXAMPLES: &str = "\
Examples:
  persist saves ~/.local/share/dungeon list
  persist saves ~/.local/share/dungeon gc --dry-run
  persist saves ~/.local/share/dungeon pack -o report.zip
  persist saves reports/1234 restore report.zip";

/// The end of the year 9999, after which no date prints.
const LAST_SECOND: u64 = 253_402_300_799;

/// List a folder's saves, collect its garbage, and pack or restore bug reports
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct SavesCommand {
    /// The game's save folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// List the records, newest first
    List {
        /// Print an array with an object for each record
        #[arg(long)]
        json: bool,
    },
    /// Delete the archives that no record protects
    Gc {
        /// Only say what would be deleted
        #[arg(short = 'n', long)]
        dry_run: bool,
        /// Print an object with the files and their size
        #[arg(long)]
        json: bool,
    },
    /// Pack records and their archives into a zip file, for a bug report
    Pack {
        /// Each record's file or name, as `list` prints them [default: all]
        records: Vec<String>,
        /// The zip file to create or replace
        #[arg(short, long, value_name = "ZIP")]
        output: PathBuf,
    },
    /// Add the saves of a bug report to the folder, overwriting none
    #[command(visible_alias = "unpack")]
    Restore {
        /// The zip file
        zip: PathBuf,
        /// Print an array with an object for each record that was added
        #[arg(long)]
        json: bool,
    },
}

#[derive(Serialize)]
struct Listed<'a> {
    file: &'a str,
    kind: &'static str,
    slot: Option<u32>,
    name: &'a str,
    mode: &'a str,
    run: Option<String>,
    sequence: u64,
    /// `None` if the file is too damaged to say.
    saved: Option<String>,
    play_seconds: u64,
    save_version: u32,
    bytes: u64,
    damaged: bool,
    held: Option<String>,
    cleaned_up: bool,
}

#[derive(Serialize)]
struct Collected<'a> {
    files: &'a [String],
    bytes: u64,
    deleted: bool,
    postponed: bool,
}

impl SavesCommand {
    pub fn run(self, console: &mut Console) -> Result<()> {
        // To a game, a folder that is not there yet is an empty one. Here it is a slip of the hand.
        if !matches!(self.action, Action::Restore { .. }) {
            fs::read_dir(&self.folder).map_err(|error| Error::from(error).in_file(&self.folder))?;
        }
        // The archives are stored as they are, so a report is never larger than its own file.
        let saves =
            Saves::of_any_game(Folder::new(&self.folder)).bundle_limits(usize::MAX, u64::MAX);
        match &self.action {
            Action::List { json } => print_records(console, &saves.list_all()?, *json),
            Action::Gc { dry_run, json } => collect(console, &saves, *dry_run, *json),
            Action::Pack { records, output } => {
                for file in fs::read_dir(&self.folder)? {
                    let file = file?.path();
                    if file.extension().is_none_or(|extension| extension != "zip") {
                        super::refuse_to_overwrite(&file, output)?;
                    }
                }
                let all = saves.list_all()?;
                saves.pack(
                    choose(&all, records).map_err(|error| error.in_file(&self.folder))?,
                    output,
                )
            }
            Action::Restore { zip, json } => print_records(console, &saves.unpack(zip)?, *json),
        }
    }
}

fn choose<'a>(all: &'a [Record], wanted: &[String]) -> Result<Vec<&'a Record>> {
    let is_called = |record: &Record, name: &String| record.file() == name || record.name() == name;
    match wanted.iter().find(|name| !all.iter().any(|record| is_called(record, name))) {
        Some(name) => Err(Error::new(ErrorKind::NotFound, format!("no record is called `{name}`"))),
        None if wanted.is_empty() => Ok(all.iter().collect()),
        None => {
            Ok(all.iter().filter(|own| wanted.iter().any(|name| is_called(own, name))).collect())
        }
    }
}

fn collect(console: &mut Console, saves: &Saves, dry_run: bool, json: bool) -> Result<()> {
    let garbage = if dry_run { saves.garbage()? } else { saves.collect_garbage()? };
    let (files, bytes, postponed) = (&garbage.files, garbage.bytes, garbage.postponed);
    if json {
        return console.json(&Collected { files, bytes, deleted: !dry_run, postponed });
    }
    if postponed {
        let remedy = if dry_run { "`list` mends it" } else { "it is mended, so run this again" };
        return console
            .line(format_args!("nothing is collected while the index is out of date; {remedy}"));
    }
    files.iter().try_for_each(|file| console.line(Printable(file)))?;
    let verb = if dry_run { "would delete" } else { "deleted" };
    console.line(format_args!(
        "{verb} {}, {}",
        counted(files.len(), "file", "files"),
        DecimalBytes(bytes)
    ))
}

fn print_records(console: &mut Console, records: &[Record], json: bool) -> Result<()> {
    let records = Vec::from_iter(records.iter().map(Listed::of));
    console.note(if records.iter().any(|own| own.damaged) { Status::Found } else { Status::Fine });
    if json {
        return console.json(&records);
    }
    let titles =
        ["FILE", "KIND", "MODE", "SAVED", "PLAYED", "VERSION", "SIZE", "NAME"].map(String::from);
    let rows = Vec::from_iter(records.iter().map(Listed::cells));
    let widest =
        |column: usize| rows.iter().chain([&titles]).map(|row| row[column].chars().count()).max();
    let widths = Vec::from_iter((0..titles.len()).filter_map(widest));
    let aligned = |cells: &[String]| {
        let cells = cells.iter().zip(&widths);
        let padded =
            cells.map(|(cell, width)| cell.clone() + &" ".repeat(width + 2 - cell.chars().count()));
        String::from_iter(padded).trim_end().to_owned()
    };
    console.line(console.paint(HEADING, aligned(&titles)))?;
    rows.iter().zip(&records).try_for_each(|(row, record)| match record.damaged {
        true => console.line(console.paint(BAD, aligned(row))),
        false => console.line(aligned(row)),
    })
}

impl<'a> Listed<'a> {
    fn of(record: &'a Record) -> Self {
        let (kind, slot) = match record.kind() {
            Kind::Quick => ("quick", None),
            Kind::Auto => ("auto", None),
            Kind::Manual => ("manual", None),
            Kind::Ended => ("ended", None),
            Kind::Slot(number) => ("slot", Some(number)),
        };
        let since_1970 = record.saved().duration_since(SystemTime::UNIX_EPOCH);
        let has_date = since_1970.is_ok_and(|since| (1..=LAST_SECOND).contains(&since.as_secs()));
        Self {
            file: record.file(),
            kind,
            slot,
            name: record.name(),
            mode: record.mode(),
            run: record.run().map(|run| run.to_string()),
            sequence: record.sequence(),
            saved: has_date.then(|| humantime::format_rfc3339_seconds(record.saved()).to_string()),
            play_seconds: record.play_time().as_secs(),
            save_version: record.version(),
            bytes: record.size(),
            damaged: record.is_damaged(),
            held: record.held().map(|reason| reason.to_string()),
            cleaned_up: record.is_cleaned_up(),
        }
    }

    fn cells(&self) -> [String; 8] {
        let remarks = [
            Some(self.name.to_owned()).filter(|name| !name.is_empty()),
            self.damaged.then(|| "(damaged)".into()),
            self.held.as_ref().map(|reason| format!("(held: {reason})")),
            self.cleaned_up.then(|| "(cleaned up)".into()),
        ];
        let cells = [
            self.file.into(),
            self.slot.map_or_else(|| self.kind.into(), |number| format!("slot {number}")),
            self.mode.into(),
            self.saved.clone().unwrap_or_default(),
            humantime::format_duration(Duration::from_secs(self.play_seconds)).to_string(),
            self.save_version.to_string(),
            DecimalBytes(self.bytes).to_string(),
            Vec::from_iter(remarks.into_iter().flatten()).join(" "),
        ];
        cells.map(|cell| Printable(cell).to_string())
    }
}
