//! `persist verify`: every checksum and every column.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::console::{BAD, Console, GOOD, Status, counted};
use super::{for_each_entry, unless_damaged};
use crate::archive::{Key, Salvage};
use crate::codec::Place;
use crate::error::Printable;
use crate::inspect::{AnySave, Table, contents_key};
use crate::{Error, Options, Result};

const EXAMPLES: &str = "\
Examples:
  persist verify slot1.sav
  persist verify saves/*.sav --json

Exit status: 0 if every save is whole, 1 if one is damaged, 2 if one could not be checked.";

/// Check every checksum and column, and name each damaged entry
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Verify {
    /// The saves
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// Print an array with an object for each file
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Verdict {
    file: String,
    status: Condition,
    problems: Vec<Problem>,
}

#[derive(Serialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Condition {
    Whole,
    Damaged,
    Unchecked,
}

#[derive(Serialize)]
pub(super) struct Problem {
    entry: Option<String>,
    path: String,
    cause: String,
}

impl Verify {
    pub fn run(self, console: &mut Console, options: Options) -> Result<()> {
        let mut verdicts = Vec::new();
        for file in &self.files {
            let (status, errors) = match find_damage(file, options) {
                Ok(damage) if damage.is_empty() => (Condition::Whole, damage),
                Ok(damage) => (Condition::Damaged, damage),
                Err(error) => (Condition::Unchecked, vec![error]),
            };
            errors.iter().for_each(|error| console.note(Status::of(error)));
            let problems = errors.iter().map(Problem::of).collect();
            let verdict = Verdict { file: file.display().to_string(), status, problems };
            if verdict.status == Condition::Unchecked {
                errors.iter().for_each(|error| console.complain(error));
            } else if !self.json {
                verdict.print(console)?;
            }
            verdicts.push(verdict);
        }
        if self.json { console.json(&verdicts) } else { Ok(()) }
    }
}

impl Verdict {
    fn print(&self, console: &mut Console) -> Result<()> {
        let status = match self.problems.len() {
            0 => console.paint(GOOD, "ok"),
            count => {
                console.paint(BAD, format!("damaged, {}", counted(count, "problem", "problems")))
            }
        };
        console.line(format_args!("{}: {status}", Printable(&self.file)))?;
        self.problems.iter().try_for_each(|problem| console.line(format_args!("  {problem}")))
    }
}

impl Problem {
    pub fn of(error: &Error) -> Self {
        let entry = error.entry().map(str::to_owned);
        Self { entry, path: error.path().to_string(), cause: error.cause().to_string() }
    }
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let parts = [self.entry.as_deref().unwrap_or_default(), &self.path, &self.cause];
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        Printable(parts.join(": ")).fmt(f)
    }
}

fn find_damage(file: &Path, options: Options) -> Result<Vec<Error>> {
    let mut damage = Vec::new();
    let save = unless_damaged(super::open(file, options), &mut damage)?;
    if let Some(save) = &save {
        damage = damaged_entries(save)?;
    }
    if save.as_ref().is_some_and(|save| save.survey.archive.is_none()) {
        return Ok(damage);
    }
    // The index does not reach the previous commit, or anything if it is damaged itself.
    let Some(salvage) = unless_damaged(Salvage::scan(file), &mut damage)? else {
        return Ok(damage);
    };
    if save.is_none() {
        damage.extend(salvage.losses().iter().map(|loss| Error::damaged(loss.to_string())));
    } else if damage.is_empty() {
        damage.extend(salvage.damaged_bytes().iter().map(|bytes| {
            let (start, end) = (bytes.start, bytes.end);
            Error::damaged(format!(
                "bytes {start} to {end} are damaged; the newest save does not need them"
            ))
        }));
    }
    Ok(damage)
}

fn damaged_entries(save: &AnySave) -> Result<Vec<Error>> {
    let mut damage = for_each_entry(save, |_, entry, damage| {
        entry.tables.iter().try_for_each(|table| unless_damaged(check(table), damage).map(drop))
    })?;
    let keys: BTreeSet<Key> = save.survey.keys().flatten().collect();
    let mut needed = BTreeSet::new();
    if keys.contains(&Key::Info) || keys.contains(&contents_key()) {
        needed.extend([Key::Info, contents_key()]);
    }
    for contents in save.world_contents().iter() {
        let listings = contents.sections.iter().filter(|listing| listing.owners.rows() > 0);
        needed.extend(listings.map(|listing| Key::Section(listing.name.clone())));
    }
    damage
        .extend(needed.difference(&keys).map(|key| Error::damaged("it is missing").in_entry(key)));
    Ok(damage)
}

pub(super) fn check(table: &Table) -> Result<()> {
    table.walk(|walker| walker.pass(Place::ROOT, walker.rows()).and_then(|()| walker.expect_end()))
}
