//! The facts that `inspect` shows, as text, as JSON or in a page.

use std::collections::BTreeSet;

use serde::Serialize;

use super::space::{self, SectionSpace, Tally, TypeSpace};
use crate::archive::Key;
use crate::cli::console::brief;
use crate::cli::verify::Problem;
use crate::cli::{for_each_entry, unless_damaged};
use crate::inspect::{AnySave, OpenEntry};
use crate::layout::{Layout, Node, StoredField};
use crate::world::info::Info;
use crate::{Error, Result};

/// A header that takes more memory than this is not read just to show its first line.
const LARGEST_SHOWN_HEADER: u64 = 64 << 20;

#[derive(Serialize, Default)]
pub(super) struct Summary {
    pub file: String,
    pub bytes: u64,
    /// Without the previous save, and whatever else the file keeps until it is next written anew.
    pub live_bytes: u64,
    pub game: Option<GameFacts>,
    pub header: Option<String>,
    pub entities: u64,
    pub sections: Vec<SectionSpace>,
    pub types: Vec<TypeSpace>,
    pub chunks: Vec<ChunkFacts>,
    pub layouts: BTreeSet<TypeLayout>,
    pub damage: Vec<Problem>,
}

#[derive(Serialize)]
pub(super) struct GameFacts {
    pub id: String,
    pub save_version: u32,
    pub created_in: u32,
    pub build: String,
}

#[derive(Serialize)]
pub(super) struct ChunkFacts {
    pub key: String,
    pub save_version: u32,
    pub entities: u64,
    pub bytes: u64,
}

/// A struct or enum as it is stored.
#[derive(Serialize, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TypeLayout {
    pub name: String,
    pub version: u32,
    /// Its fields or variants, each with its slot, as Rust would write them.
    pub members: Vec<(u32, String)>,
}

impl Summary {
    /// Also returns the damage that it met.
    pub fn of(save: &AnySave) -> Result<(Self, Vec<Error>)> {
        let (survey, mut tally) = (&save.survey, Tally::default());
        let bytes = survey.file.size();
        let live_bytes = survey.archive.as_ref().map_or(bytes, |archive| archive.live_size());
        let file = survey.location.path().display().to_string();
        let mut summary = Self { file, bytes, live_bytes, ..Self::default() };
        let damage = for_each_entry(save, |key, entry, damage| {
            let own = entry.contents.iter().map(|(_, table)| table);
            let added = own.chain(&entry.tables).try_for_each(|table| tally.add(table));
            unless_damaged(added.and_then(|()| summary.add(save, key, &entry)), damage).map(drop)
        })?;
        summary.layouts = tally.layouts().flat_map(TypeLayout::all).collect();
        summary.sections = tally.into_sections();
        summary.types = space::types(&summary.sections);
        summary.damage = damage.iter().map(Problem::of).collect();
        Ok((summary, damage))
    }

    fn add(&mut self, save: &AnySave, key: &Key, entry: &OpenEntry) -> Result<()> {
        let (contents, own) =
            entry.contents.as_ref().map(|(contents, table)| (contents, table)).unzip();
        let entities = contents.map_or(0, |contents| contents.entities.len() as u64);
        self.entities += entities;
        match (key, entry.tables.first()) {
            (Key::Info, Some(table)) => {
                // What a later persist wrote here is left to `dump`.
                let info = table.part.load()?.decode::<Info>(save.options).ok();
                self.game = info.map(|Info { game, version, created_in, build, .. }| GameFacts {
                    id: game,
                    save_version: version,
                    created_in,
                    build,
                });
            }
            (Key::Header, Some(table)) if table.part.body.size() <= LARGEST_SHOWN_HEADER => {
                let mut table = table.clone();
                table.options = save.options.size_limit(LARGEST_SHOWN_HEADER);
                self.header = table.rows().unwrap_or_default().first().map(|row| brief(&row.value));
            }
            (Key::Chunk(bytes), _) => self.chunks.push(ChunkFacts {
                key: save.chunk_key(key).map_or_else(|| hex::encode(bytes), |key| key.to_string()),
                save_version: entry.save_version,
                entities,
                bytes: own
                    .into_iter()
                    .chain(&entry.tables)
                    .map(|table| table.part.body.size())
                    .sum(),
            }),
            _ => {}
        }
        Ok(())
    }
}

impl TypeLayout {
    fn all(layout: &Layout) -> impl Iterator<Item = Self> {
        let field = |field: &StoredField| format!("{}: {}", field.name, layout.spell(field.node));
        layout.nodes().iter().filter_map(move |node| {
            let members = match node {
                Node::Struct { fields, .. } => {
                    fields.iter().map(|own| (own.slot, field(own))).collect()
                }
                Node::Enum { variants, .. } => Vec::from_iter(variants.iter().map(|variant| {
                    let fields = variant.fields.iter().map(field).collect::<Vec<_>>().join(", ");
                    let fields =
                        if fields.is_empty() { fields } else { format!(" {{ {fields} }}") };
                    (variant.slot, format!("{}{fields}", variant.name))
                })),
                _ => return None,
            };
            node.identity().map(|(name, version)| Self { name: name.into(), version, members })
        })
    }
}
