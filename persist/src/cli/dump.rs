//! `persist dump`: a save as JSON.

use std::collections::HashMap;
use std::io::Write;
use std::iter;
use std::path::PathBuf;
use std::sync::Arc;

use super::console::{self, Console};
use super::document::{
    FORMAT, Heading, KeyText, LayoutText, OfContents, OfEntry, OfRow, OfTable, Top,
};
use super::json::{Output, ValuePrinter, room_for_one};
use super::selection::Selection;
use super::{unless_damaged, whole_keys};
use crate::archive::Key;
use crate::codec::Place;
use crate::inspect::{AnySave, OpenEntry, Table};
use crate::layout::Layout;
use crate::world::region::Contents;
use crate::{Error, Options, Result};

const EXAMPLES: &str = "\
Examples:
  persist dump slot1.sav > slot1.json
  persist dump slot1.sav --section rpg.Health
  persist dump slot1.sav --chunk 3,-2
  persist dump slot1.sav --entity 17";

const IDS_PER_LINE: usize = 16;

/// Print a save as JSON, which `pack` turns back into a save
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Dump {
    /// The save
    file: PathBuf,
    #[command(flatten)]
    selection: Selection,
}

impl Dump {
    pub fn run(self, console: &mut Console, options: Options) -> Result<()> {
        let save = super::open(&self.file, options)?;
        let mut damage = Vec::new();
        let dumper = Dumper::new(&save, &self.selection, &mut damage);
        damage.iter().for_each(|error| console.complain(error));
        dumper?.write(&mut console.out, None)
    }
}

pub(super) struct Dumper<'a> {
    save: &'a AnySave,
    selection: &'a Selection,
    keys: Vec<Key>,
    /// Each with its name in the dump, in the order of first use.
    layouts: Vec<(String, Arc<Layout>)>,
    positions: HashMap<Vec<u8>, usize>,
    is_complete: bool,
}

impl<'a> Dumper<'a> {
    /// Finds the selected entries that are whole, and their layouts.
    pub fn new(
        save: &'a AnySave,
        selection: &'a Selection,
        damage: &mut Vec<Error>,
    ) -> Result<Self> {
        let (keys, layouts, positions) = Default::default();
        let mut dumper = Self { save, selection, keys, layouts, positions, is_complete: false };
        let mut uses_of_names = HashMap::new();
        for key in whole_keys(save, damage)? {
            let Some(entry) = unless_damaged(selection.entry(save, &key), damage)?.flatten() else {
                continue;
            };
            entry
                .tables
                .iter()
                .for_each(|table| dumper.name(&table.part.layout, &mut uses_of_names));
            dumper.keys.push(key);
        }
        if dumper.keys.is_empty() && damage.is_empty() && !selection.is_everything() {
            return Err(selection.not_found().in_file(save.survey.location.path()));
        }
        Ok(Self { is_complete: damage.is_empty() && selection.is_everything(), ..dumper })
    }

    /// With a `limit`, long arrays are cut so that the text is about that long at most.
    pub fn write(&self, sink: &mut dyn Write, limit: Option<u64>) -> Result<()> {
        let mut json = Output::new(sink);
        json.object(Top::all(), Some(1), |json, member| {
            match member {
                Top::Format => json.plain(FORMAT),
                Top::Complete => json.plain(self.is_complete),
                Top::Layouts => {
                    let layouts = self.layouts.iter().map(|(name, layout)| (&**name, layout));
                    json.object(layouts, Some(1), |json, layout| {
                        let types = layout.nodes().to_vec();
                        json.serialized(&LayoutText { root: layout.root(), types });
                        Ok(())
                    })?;
                }
                Top::Entries => self.entries(json, limit)?,
            }
            Ok(())
        })?;
        json.finish()
    }

    fn name(&mut self, layout: &Arc<Layout>, uses_of_names: &mut HashMap<String, u32>) {
        if self.positions.contains_key(layout.bytes()) {
            return;
        }
        let name = super::title(layout);
        let uses = *uses_of_names.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1);
        let name = if uses == 1 { name } else { format!("{name} ({uses})") };
        self.positions.insert(layout.bytes().to_vec(), self.layouts.len());
        self.layouts.push((name, Arc::clone(layout)));
    }

    fn entries(&self, json: &mut Output<'_>, limit: Option<u64>) -> Result<()> {
        let progress = console::progress_beside_output(self.keys.len() as u64);
        let mut items = json.open("[", Some(1));
        for (done, key) in progress.wrap_iter(self.keys.iter().enumerate()) {
            json.next(&mut items)?;
            if limit.is_some_and(|limit| json.length() > limit) {
                json.elision((self.keys.len() - done) as u64);
                break;
            }
            if let Some(entry) = self.selection.entry(self.save, key)? {
                self.entry(json, key, &entry, limit)?;
            }
        }
        json.close(items, "]");
        Ok(())
    }

    fn entry(
        &self,
        json: &mut Output<'_>,
        key: &Key,
        entry: &OpenEntry,
        limit: Option<u64>,
    ) -> Result<()> {
        json.object(OfEntry::all(), Some(1), |json, member| {
            match (member, &entry.contents) {
                (OfEntry::Key, _) => {
                    let comment = self.save.chunk_key(key).map(|key| key.to_string());
                    json.serialized(&KeyText::new(key, comment));
                }
                (OfEntry::SaveVersion, _) => json.plain(entry.save_version),
                (OfEntry::Contents, None) => json.raw("null"),
                (OfEntry::Contents, Some((contents, _))) => write_contents(json, contents, limit)?,
                (OfEntry::Tables, _) => {
                    json.array(&entry.tables, Some(1), |json, table| {
                        self.table(json, table, limit)
                    })?;
                }
            }
            Ok(())
        })
    }

    fn table(&self, json: &mut Output<'_>, table: &Table, limit: Option<u64>) -> Result<()> {
        json.object(OfTable::all(), Some(1), |json, member| match member {
            OfTable::Heading => {
                let position = self.positions.get(table.part.layout.bytes());
                let layout = position.map(|&position| self.layouts[position].0.clone());
                let name = table.listing().map_or(&table.part.name, |listing| &listing.name);
                json.serialized(&Heading::new(name, layout, table.listing()));
                Ok(())
            }
            OfTable::Rows => {
                table.walk(|walker| self.rows(&mut ValuePrinter::new(walker, json, limit), table))
            }
        })
    }

    fn rows(&self, printer: &mut ValuePrinter<'_, '_, '_>, table: &Table) -> Result<()> {
        let (count, root) = (printer.walker.rows(), iter::once(Place::ROOT));
        let Some(mut entities) = table.entities() else {
            return printer.array(count, Some(1), root, |printer| printer.value(Place::ROOT));
        };
        let count = if self.selection.entity.is_some() { 1 } else { count };
        let is_wanted = |id: &u64| self.selection.entity.is_none_or(|wanted| wanted == *id);
        printer.array(count, Some(1), root, |printer| {
            let found = entities.by_ref().enumerate().find(|(_, id)| is_wanted(id));
            let Some((passed, id)) = found else { return Ok(()) };
            printer.walker.pass(Place::ROOT, passed as u64)?;
            let mut members = printer.json.open("{", None);
            for (name, member) in OfRow::all() {
                printer.json.member(&mut members, name)?;
                match member {
                    OfRow::Entity => printer.json.unsigned(id.into()),
                    OfRow::Value => printer.value(Place::ROOT)?,
                }
            }
            printer.json.close(members, "}");
            Ok(())
        })
    }
}

fn write_contents(json: &mut Output<'_>, contents: &Contents, limit: Option<u64>) -> Result<()> {
    json.object(OfContents::all(), Some(1), |json, member| match member {
        OfContents::Entities => {
            let (end, mut items) = (room_for_one(json, limit), json.open("[", Some(IDS_PER_LINE)));
            for (done, &id) in contents.entities.iter().enumerate() {
                json.next(&mut items)?;
                if json.length() > end {
                    json.elision((contents.entities.len() - done) as u64);
                    break;
                }
                json.unsigned(id.into());
            }
            json.close(items, "]");
            Ok(())
        }
        OfContents::EmptySections => {
            let empty = contents.sections.iter().filter(|listing| listing.owners.rows() == 0);
            json.array(empty, Some(1), |json, listing| {
                json.serialized(&Heading::new(&listing.name, None, Some(listing)));
                Ok(())
            })
        }
    })
}
