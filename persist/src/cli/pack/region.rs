//! Works out the contents of a world or chunk from the rows that the JSON has, so that rows,
//! sections and entities may be added and removed.

use std::collections::HashMap;

use crate::archive::Part;
use crate::cli::document::{Heading, Owners};
use crate::cli::json::invalid;
use crate::world::region::{CONTENTS, Contents, Listing, Ownership};
use crate::{Options, Result, StableId};

#[derive(Default)]
pub(super) struct Region {
    /// `None` until the contents have been read.
    entities: Option<Vec<u64>>,
    /// Each with the owners of its rows.
    sections: Vec<(Listing, Vec<u64>)>,
    has_unlisted_tables: bool,
}

impl Region {
    pub fn has_contents(&self) -> bool {
        self.entities.is_some()
    }

    pub fn is_listed(&self) -> bool {
        self.has_contents() || !self.sections.is_empty()
    }

    pub fn set_entities(&mut self, ids: Vec<u64>) {
        self.entities = Some(ids);
    }

    pub fn add_section(&mut self, heading: &Heading, rows: usize, owners: Vec<u64>) -> Result<()> {
        let mut listing = heading.empty_listing();
        match (heading.owners, rows) {
            (Some(Owners::Entities), _) | (_, 0) => {}
            (_, 1) => listing.owners = Ownership::Region,
            _ => return Err(invalid(format!("expected one value at most, found {rows}"))),
        }
        self.sections.push((listing, owners));
        Ok(())
    }

    pub fn add_unlisted(&mut self) {
        self.has_unlisted_tables = true;
    }

    /// Takes over what the world's entry for the section `name` said.
    pub fn add_entry(&mut self, name: &str, entry: Self, parts: usize) -> Result<()> {
        let fits = match entry.entities {
            Some(_) => name == CONTENTS && parts == 0,
            None => name != CONTENTS && entry.sections.iter().all(|(own, _)| own.name == name),
        };
        if !fits {
            return Err(invalid(format!(
                "a world's contents belong in {CONTENTS} alone, and each table in the entry of its name"
            )));
        }
        self.entities = self.entities.take().or(entry.entities);
        self.sections.extend(entry.sections);
        self.has_unlisted_tables |= entry.has_unlisted_tables;
        Ok(())
    }

    /// `None` if the JSON had neither contents nor owners.
    pub fn into_contents(mut self, options: Options) -> Result<Option<Part>> {
        if !self.is_listed() {
            return Ok(None);
        }
        let entities = self.entities.ok_or_else(|| invalid("the `contents` are missing"))?;
        if self.has_unlisted_tables {
            return Err(invalid("one table of a section lacks its `owners`"));
        }
        let mut positions = HashMap::with_capacity(entities.len());
        for (position, &id) in entities.iter().enumerate() {
            if positions.insert(id, position).is_some() {
                let id = StableId::from_bits(id);
                return Err(invalid(format!("the entity {id} is in `entities` twice")));
            }
        }
        self.sections.sort_by(|(a, _), (b, _)| a.name.cmp(&b.name));
        let sections = self.sections.into_iter();
        let sections = sections.map(|(listing, owners)| place(listing, &owners, &positions));
        let contents = Contents { sections: sections.collect::<Result<_>>()?, entities };
        Part::of(CONTENTS, &contents, options).map(Some)
    }
}

fn place(mut listing: Listing, owners: &[u64], positions: &HashMap<u64, usize>) -> Result<Listing> {
    let Ownership::Entities(runs) = &mut listing.owners else { return Ok(listing) };
    let mut last = None;
    for &id in owners {
        let problem = match positions.get(&id).copied() {
            Some(position) if last < Some(position) => {
                runs.push(position, 1);
                last = Some(position);
                continue;
            }
            Some(_) => "which comes twice or out of the order of `entities`",
            None => "which is not in `entities`",
        };
        let id = StableId::from_bits(id);
        return Err(invalid(format!("{} has a row for the entity {id}, {problem}", listing.name)));
    }
    Ok(listing)
}
