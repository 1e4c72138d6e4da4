//! `persist pack`: a save from the JSON of `dump`.

mod entry;
mod region;

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytesBuilder;
use entry::ReadEntry;
use region::Region;

use super::console;
use super::document::{FORMAT, LayoutText, Top};
use super::json::{Input, invalid};
use crate::archive::{Changes, Entry, Key, Target};
use crate::inspect::contents_key;
use crate::layout::Layout;
use crate::storage::Location;
use crate::{Options, Result};

const EXAMPLES: &str = "\
Examples:
  persist pack slot1.json -o mended.sav
  persist dump slot1.sav | sed 's/\"gold\": -3/\"gold\": 0/' | persist pack - -o mended.sav";

/// Make a save from the JSON that `dump` prints
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Pack {
    /// The JSON, or - for standard input
    json: PathBuf,
    /// The save to create or replace
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

type Layouts = HashMap<String, Arc<Layout>>;

impl Pack {
    pub fn run(self, options: Options) -> Result<()> {
        super::refuse_to_overwrite(&self.json, &self.output)?;
        let source = Location::from(&self.json);
        let text = source.naming(|| Ok(open(&self.json)?))?;
        // A byte order mark says that it is UTF-16, as PowerShell's `>` writes.
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(text);
        let json = Input::new(BufReader::new(text));

        // Only the entries say whether the save is an archive. One that is not abandons the commit.
        let mut only_value = None;
        let committed = Target::lock(&self.output)?.without_previous().commit(None, |changes| {
            let mut packer = Packer::new(changes, &self.output, options);
            source.naming(|| packer.document(json))?;
            only_value = packer.only_value;
            only_value.as_ref().map_or(Ok(()), |_| Err(invalid("it is not an archive")))
        });
        match only_value {
            Some(entry) => Location::from(&self.output).write(&entry.to_bytes()),
            None => committed.map(drop),
        }
    }
}

fn open(path: &Path) -> io::Result<Box<dyn Read>> {
    if path == "-" {
        return Ok(Box::new(io::stdin()));
    }
    let file = File::open(path)?;
    Ok(Box::new(console::progress(file.metadata()?.len()).wrap_read(BufReader::new(file))))
}

struct Packer<'a, 'c> {
    changes: &'a mut Changes<'c>,
    output: &'a Path,
    options: Options,
    layouts: Layouts,
    keys: BTreeSet<Key>,
    only_value: Option<Entry>,
    /// The world's sections are entries of their own, which may come before its contents.
    world: Region,
    world_save_version: u32,
}

impl<'a, 'c> Packer<'a, 'c> {
    fn new(changes: &'a mut Changes<'c>, output: &'a Path, options: Options) -> Self {
        let (layouts, keys, world) = Default::default();
        Self {
            changes,
            output,
            options,
            layouts,
            keys,
            only_value: None,
            world,
            world_save_version: 0,
        }
    }

    fn document(&mut self, mut json: Input) -> Result<()> {
        json.members(Top::all(), |json, member| match member {
            Top::Format => match json.parsed::<u32>()? {
                FORMAT => Ok(()),
                format => Err(invalid(format!("this persist reads format {FORMAT}, not {format}"))),
            },
            Top::Complete if json.parsed()? => Ok(()),
            Top::Complete => Err(invalid(
                "the dump has only a part of its save: \
                 dump it with no selection, and `persist repair` it first if it is damaged",
            )),
            Top::Layouts => json.entries(|json, name| self.layout(json, name)).map(drop),
            Top::Entries => json.elements(|json, _| self.entry(json)).map(drop),
        })?;
        json.finish()?;
        if self.only_value.is_some() && self.keys.len() > 1 {
            return Err(invalid("a save with the entry \"value\" can have no other"));
        }
        let contents = std::mem::take(&mut self.world).into_contents(self.options)?;
        let save_version = self.world_save_version;
        let entry = contents.map(|part| Entry { save_version, parts: vec![part] });
        entry.map_or(Ok(()), |entry| self.put(&contents_key(), &entry))
    }

    fn put(&mut self, key: &Key, entry: &Entry) -> Result<()> {
        self.changes.put(key, entry).map_err(|error| error.in_file(self.output))
    }

    fn layout(&mut self, json: &mut Input, name: &str) -> Result<()> {
        let LayoutText { root, types } = json.parsed()?;
        let earlier = self.layouts.insert(name.into(), Arc::new(Layout::new(root, types)?));
        earlier.map_or(Ok(()), |_| Err(invalid("the layout is given twice")))
    }

    fn entry(&mut self, json: &mut Input) -> Result<()> {
        let ReadEntry { key, mut entry, region } =
            ReadEntry::of(json, &self.layouts, self.options)?;
        if !self.keys.insert(key.clone()) {
            return Err(invalid(format!("{key} is given twice")));
        }
        match &key {
            Key::Chunk(_) => {
                if let Some(contents) = region.into_contents(self.options)? {
                    entry.parts.sort_by(|a, b| a.name.cmp(&b.name));
                    entry.parts.insert(0, contents);
                }
            }
            Key::Section(name) if region.is_listed() => {
                if region.has_contents() {
                    self.world_save_version = entry.save_version;
                }
                self.world.add_entry(name, region, entry.parts.len())?;
                if entry.parts.is_empty() {
                    return Ok(());
                }
            }
            _ if region.is_listed() => {
                return Err(invalid(format!("{key} cannot have contents or owners")));
            }
            Key::Value => {
                self.only_value = Some(entry);
                return Ok(());
            }
            _ => {}
        }
        self.put(&key, &entry)
    }
}
