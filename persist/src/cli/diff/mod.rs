//! `persist diff`: what changed between two saves.

mod entries;
mod values;

use std::collections::BTreeSet;
use std::path::PathBuf;

use entries::{Change, Differ};
use serde::Serialize;

use super::console::{self, BAD, Console, GOOD, Status, brief};
use super::json::Output;
use super::{unless_damaged, whole_keys};
use crate::error::Printable;
use crate::inspect::AnySave;
use crate::{Error, Options, Result, StableId};

const EXAMPLES: &str = "\
Examples:
  persist diff before.sav after.sav
  persist diff before.sav after.sav --json

Exit status: 0 if the values are the same, 1 if they differ or one save is damaged, 2 for trouble.";

/// List the values that differ between two saves, by entity and field
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Diff {
    /// The earlier save
    old: PathBuf,
    /// The later save, which may be of another version of the game
    new: PathBuf,
    /// Print an array with an object for each difference
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Line<'a> {
    place: &'a str,
    entity: Option<String>,
    path: String,
    old: Option<String>,
    new: Option<String>,
}

impl Diff {
    pub fn run(self, console: &mut Console, options: Options) -> Result<()> {
        let saves = [super::open(&self.old, options)?, super::open(&self.new, options)?];
        let (mut differs, mut damage) = (false, Vec::new());
        let result = if self.json {
            let mut json = Output::new(&mut console.out);
            let mut items = json.open("[", Some(1));
            let compared = compare(&saves, &mut damage, &mut |change| {
                differs = true;
                json.next(&mut items).map(|()| json.serialized(&Line::of(&change)))
            });
            json.close(items, "]");
            compared.and_then(|()| json.finish())
        } else {
            compare(&saves, &mut damage, &mut |change| {
                differs = true;
                print(console, &change)
            })
        };
        console.note(if differs { Status::Found } else { Status::Fine });
        damage.iter().for_each(|error| console.complain(error));
        result
    }
}

fn compare(
    [old, new]: &[AnySave; 2],
    damage: &mut Vec<Error>,
    report: &mut dyn FnMut(Change<'_>) -> Result<()>,
) -> Result<()> {
    let mut keys = BTreeSet::from_iter(whole_keys(old, damage)?);
    keys.extend(whole_keys(new, damage)?);
    let mut differ = Differ::new(report);
    for key in console::progress_beside_output(keys.len() as u64).wrap_iter(keys.iter()) {
        let entries =
            (unless_damaged(old.entry(key), damage)?, unless_damaged(new.entry(key), damage)?);
        if let (Some(old), Some(new)) = entries {
            unless_damaged(differ.entries(&old, &new), damage)?;
        }
    }
    differ.finish()
}

impl<'a> Line<'a> {
    fn of(change: &Change<'a>) -> Self {
        let Change { place, entity, difference } = change;
        Self {
            place,
            entity: entity.map(|id| StableId::from_bits(id).to_string()),
            path: difference.path.to_string(),
            old: difference.old.as_ref().map(ToString::to_string),
            new: difference.new.as_ref().map(ToString::to_string),
        }
    }
}

fn print(console: &mut Console, change: &Change<'_>) -> Result<()> {
    let Line { place, entity, path, old, new } = Line::of(change);
    let names = [entity.unwrap_or_default(), Printable(place).to_string(), path];
    let names: String =
        names.iter().filter(|name| !name.is_empty()).map(|name| format!("{name}: ")).collect();
    let (old, new) = (
        old.map(|old| console.paint(BAD, brief(old))),
        new.map(|new| console.paint(GOOD, brief(new))),
    );
    match (old, new) {
        (Some(old), Some(new)) => console.line(format_args!("{names}{old} -> {new}")),
        (Some(old), None) => console.line(format_args!("{names}removed, was {old}")),
        (None, new) => console.line(format_args!("{names}added, is {}", new.unwrap_or_default())),
    }
}
