//! The bytes that each section, type and field takes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use serde::Serialize;

use crate::Result;
use crate::archive::Key;
use crate::codec::body::{ColumnSize, sizes};
use crate::codec::{Place, Plan};
use crate::inspect::Table;
use crate::layout::Layout;

/// All the tables of one name, in the world and in its chunks.
#[derive(Serialize, Default)]
pub(super) struct SectionSpace {
    pub name: String,
    /// One for each version of it that the save holds.
    pub types: BTreeSet<String>,
    pub save_versions: BTreeSet<u32>,
    pub values: u64,
    pub chunks: u64,
    pub bytes: u64,
    pub fields: Vec<FieldSpace>,
}

#[derive(Serialize, Default)]
pub(super) struct FieldSpace {
    /// Empty for the value itself.
    pub path: String,
    /// The struct or enum that has the field.
    pub owner: Option<String>,
    pub bytes: u64,
    pub decoded_bytes: u64,
    pub encodings: BTreeSet<String>,
}

#[derive(Serialize)]
pub(super) struct TypeSpace {
    pub name: String,
    pub bytes: u64,
}

/// Adds up tables.
#[derive(Default)]
pub(super) struct Tally(BTreeMap<String, (SectionSpace, Vec<Columns>)>);

/// The columns of the tables that have one layout.
struct Columns {
    layout: Arc<Layout>,
    plan: Plan,
    sizes: Vec<ColumnSize>,
}

impl Tally {
    pub fn add(&mut self, table: &Table) -> Result<()> {
        let name = table.section().map_or_else(|| unnamed(table.key()), str::to_owned);
        let (section, layouts) = self.0.entry(name).or_default();
        let layout = &table.part.layout;
        let position = layouts.iter().position(|known| known.layout == *layout);
        if position.is_none() {
            let plan = Plan::stored(layout)?;
            let sizes = vec![ColumnSize::default(); plan.columns.len()];
            layouts.push(Columns { layout: Arc::clone(layout), plan, sizes });
            section.types.insert(crate::cli::title(layout));
        }
        let position = position.unwrap_or(layouts.len() - 1);
        let Columns { plan, sizes: totals, .. } = &mut layouts[position];
        section.bytes += table.part.body.size();
        section.chunks += u64::from(matches!(table.key(), Key::Chunk(_)));
        section.save_versions.insert(table.save_version());
        let (rows, own) = table.naming(|| sizes(&plan.columns, &table.part.body, table.options))?;
        section.values = section.values.saturating_add(rows);
        for (total, own) in totals.iter_mut().zip(own) {
            total.stored += own.stored;
            total.decoded += own.decoded;
            own.encodings.iter().for_each(|encoding| total.encodings.insert(encoding));
        }
        Ok(())
    }

    pub fn layouts(&self) -> impl Iterator<Item = &Layout> {
        self.0.values().flat_map(|(_, layouts)| layouts).map(|columns| &*columns.layout)
    }

    /// Largest first, as are their fields.
    pub fn into_sections(self) -> Vec<SectionSpace> {
        let sections = self.0.into_iter();
        let sections = sections.map(|(name, (section, layouts))| SectionSpace {
            name,
            fields: fields(&layouts),
            ..section
        });
        let mut sections: Vec<_> = sections.collect();
        sections.sort_by_key(|section| Reverse(section.bytes));
        sections
    }
}

fn unnamed(key: &Key) -> String {
    if matches!(key, Key::Chunk(_)) { "chunks".into() } else { key.to_string() }
}

/// A list's lengths and an option's flags count towards the field that holds it.
fn fields(layouts: &[Columns]) -> Vec<FieldSpace> {
    let mut fields: BTreeMap<String, FieldSpace> = BTreeMap::new();
    for Columns { plan, sizes, .. } in layouts {
        for (at, cell) in (0..).map(|index| Place::ROOT.sibling(index)).zip(&plan.cells) {
            let size = cell.column.map(|column| sizes[column as usize]);
            let Some(size) = size.filter(|size| size.decoded > 0) else { continue };
            let field = fields.entry(plan.path(at).to_string()).or_default();
            let own_type = || plan.type_name(cell).map(|name| name.to_string());
            field.owner = plan.owner_and_member(at).0.or_else(own_type);
            field.bytes += size.stored;
            field.decoded_bytes += size.decoded;
            field.encodings.extend(size.encodings.iter().map(|encoding| format!("{encoding:?}")));
        }
    }
    let mut fields: Vec<_> =
        fields.into_iter().map(|(path, field)| FieldSpace { path, ..field }).collect();
    fields.sort_by_key(|field| Reverse(field.bytes));
    fields
}

/// Each field counts towards the innermost struct or enum around it. Largest first.
pub(super) fn types(sections: &[SectionSpace]) -> Vec<TypeSpace> {
    let mut totals: HashMap<&str, u64> = HashMap::new();
    for field in sections.iter().flat_map(|section| &section.fields) {
        if let Some(owner) = &field.owner {
            *totals.entry(owner).or_default() += field.bytes;
        }
    }
    let mut totals = Vec::from_iter(totals);
    totals.sort_by_key(|&(name, bytes)| (Reverse(bytes), name));
    totals.into_iter().map(|(name, bytes)| TypeSpace { name: name.into(), bytes }).collect()
}
