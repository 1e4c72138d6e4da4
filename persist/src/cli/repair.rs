//! `persist repair`: a new save of all that is whole in a damaged one.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::Serialize;

use super::console::{self, BAD, Console, Status, counted};
use super::{for_each_entry, unless_damaged, verify};
use crate::archive::{Archive, Entry, Key, Loss, Part, Salvage, Target};
use crate::error::Printable;
use crate::inspect::{AnySave, contents_key};
use crate::world::region::{CONTENTS, Contents, Ownership};
use crate::{Options, Result};

const EXAMPLES: &str = "\
Examples:
  persist repair broken.sav -o mended.sav

Exit status: 0 if nothing was lost, 1 if something was, 2 for trouble.";

/// Copy every whole entry of a damaged save to a new one, and list what was lost
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Repair {
    /// The damaged save, which is left as it is
    file: PathBuf,
    /// The save to create or replace
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Print an object with the number of entries kept, and each loss
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Outcome {
    kept: usize,
    losses: Vec<String>,
}

/// What has to change in a salvaged save so that its entries agree with each other.
struct Mending<'a> {
    save: &'a AnySave,
    salvage: &'a Salvage,
    /// `None` removes the entry.
    edits: BTreeMap<Key, Option<Entry>>,
    losses: Vec<Loss>,
}

impl Repair {
    pub fn run(self, console: &mut Console, options: Options) -> Result<()> {
        super::refuse_to_overwrite(&self.file, &self.output)?;
        let progress = console::progress(2);
        let salvage = Salvage::scan(&self.file)?;
        progress.inc(1);
        salvage.write_to(&self.output)?;
        drop(progress);

        let save = super::open(&self.output, options)?;
        let losses = salvage.losses().to_vec();
        let mut mending =
            Mending { save: &save, salvage: &salvage, edits: BTreeMap::new(), losses };
        mending.drop_unreadable()?;
        mending.match_sections_to_owners(Archive::open(&self.file).ok())?;
        let outcome = mending.apply()?;

        console.note(if outcome.losses.is_empty() { Status::Fine } else { Status::Found });
        if self.json {
            return console.json(&outcome);
        }
        let kept = counted(outcome.kept, "entry", "entries");
        let verdict = if outcome.losses.is_empty() { "nothing was lost" } else { "but" };
        console
            .line(format_args!("{}: kept {kept}, {verdict}", Printable(self.output.display())))?;
        let line = |loss| console.line(format_args!("  {}", console.paint(BAD, Printable(loss))));
        outcome.losses.iter().try_for_each(line)
    }
}

impl Mending<'_> {
    /// Loses an entry, or puts an `earlier` copy in its place.
    fn give_up(&mut self, key: &Key, earlier: Option<Entry>) {
        let loss = if earlier.is_some() { Loss::Outdated } else { Loss::Entry }(key.clone());
        let is_known = |known: &&mut Loss| matches!(known, Loss::Entry(own) | Loss::Outdated(own) if own == key);
        match self.losses.iter_mut().find(is_known) {
            Some(known) => *known = loss,
            None => self.losses.push(loss),
        }
        self.edits.insert(key.clone(), earlier);
    }

    fn is_outdated(&self, key: &Key) -> bool {
        self.salvage.losses().contains(&Loss::Outdated(key.clone()))
    }

    /// A checksum can hold for columns that do not, as when a fault in memory came before it.
    fn drop_unreadable(&mut self) -> Result<()> {
        let mut readable = BTreeSet::new();
        for_each_entry(self.save, |key, entry, damage| {
            let checked = unless_damaged(entry.tables.iter().try_for_each(verify::check), damage)?;
            readable.extend(checked.map(|()| key.clone()));
            Ok(())
        })?;
        self.salvage
            .keys()
            .filter(|key| !readable.contains(key))
            .for_each(|key| self.give_up(key, None));
        Ok(())
    }

    /// A row finds its entity through the world's contents, so it is right only beside the contents
    /// that it was saved with.
    fn match_sections_to_owners(&mut self, original: Option<Archive>) -> Result<()> {
        let Some(contents) = self.save.world_contents() else {
            // The chunks of a world still load, with nothing in the world at large.
            if self.salvage.read(&Key::Info)?.is_some() {
                self.give_up(&contents_key(), None);
                self.put_contents(&Contents { entities: Vec::new(), sections: Vec::new() })?;
            }
            return Ok(());
        };
        let previous = original.and_then(|archive| archive.previous().ok()?);
        let from_previous = |key: &Key| previous.as_ref()?.read(key).ok()?;
        let salvaged_contents = self.salvage.read(&contents_key())?;
        let previous_fits = from_previous(&contents_key()).is_some_and(|entry| {
            Some(&entry.parts) == salvaged_contents.as_ref().map(|entry| &entry.parts)
        });

        let mut gone = BTreeSet::new();
        for listing in contents.sections.iter().filter(|listing| listing.owners.rows() > 0) {
            let key = Key::Section(listing.name.clone());
            let is_doubtful = matches!(listing.owners, Ownership::Entities(_))
                && (self.is_outdated(&key) || self.is_outdated(&contents_key()));
            let is_missing =
                self.edits.contains_key(&key) || self.save.entry(&key)?.tables.is_empty();
            if !is_doubtful && !is_missing {
                continue;
            }
            let earlier = from_previous(&key).filter(|_| is_doubtful && previous_fits);
            if earlier.is_none() {
                gone.insert(&listing.name);
            } else if earlier == self.salvage.read(&key)? && !is_missing {
                continue;
            }
            self.give_up(&key, earlier);
        }
        if gone.is_empty() {
            return Ok(());
        }
        let sections = contents.sections.iter().filter(|listing| !gone.contains(&listing.name));
        self.put_contents(&Contents {
            entities: contents.entities.clone(),
            sections: sections.cloned().collect(),
        })
    }

    fn put_contents(&mut self, contents: &Contents) -> Result<()> {
        let save_version = self.salvage.read(&Key::Info)?.map_or(0, |info| info.save_version);
        let parts = vec![Part::of(CONTENTS, contents, self.save.options)?];
        self.edits.insert(contents_key(), Some(Entry { save_version, parts }));
        Ok(())
    }

    fn apply(self) -> Result<Outcome> {
        let describe = |loss: &Loss| match loss {
            Loss::Entry(key) | Loss::Outdated(key) => {
                loss.to_string().replacen(&key.to_string(), &self.save.label(key), 1)
            }
            _ => loss.to_string(),
        };
        let kept =
            self.salvage.keys().filter(|key| !matches!(self.edits.get(key), Some(None))).count();
        let outcome = Outcome { kept, losses: self.losses.iter().map(describe).collect() };
        if let Some(base) = self.save.survey.archive.as_ref().filter(|_| !self.edits.is_empty()) {
            Target::lock(base.location())?.without_previous().commit(Some(base), |changes| {
                self.edits.iter().try_for_each(|(key, entry)| match entry {
                    Some(entry) => changes.put(key, entry),
                    None => {
                        changes.remove(key);
                        Ok(())
                    }
                })
            })?;
        }
        Ok(outcome)
    }
}
