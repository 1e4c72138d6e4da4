//! One entry of a dump.

use std::sync::Arc;

use super::Layouts;
use super::region::Region;
use crate::archive::{Entry, Key, Part};
use crate::cli::document::{Heading, KeyText, OfContents, OfEntry, OfRow, OfTable, Owners};
use crate::cli::json::{Input, invalid, read_value};
use crate::codec::{Filler, Place};
use crate::{Options, Result};

pub(super) struct ReadEntry {
    pub key: Key,
    /// It lacks the part for its contents, which `region` makes.
    pub entry: Entry,
    pub region: Region,
}

impl ReadEntry {
    pub fn of(json: &mut Input, layouts: &Layouts, options: Options) -> Result<Self> {
        let entry = Entry { save_version: 0, parts: Vec::new() };
        let mut read = Self { key: Key::Value, entry, region: Region::default() };
        json.members(OfEntry::all(), |json, member| {
            match member {
                OfEntry::Key => read.key = json.parsed::<KeyText>()?.into_key(),
                OfEntry::SaveVersion => read.entry.save_version = json.parsed()?,
                OfEntry::Contents if json.null()? => {}
                OfEntry::Contents => read.contents(json)?,
                OfEntry::Tables => {
                    _ = json.elements(|json, _| read.table(json, layouts, options))?
                }
            }
            Ok(())
        })?;
        Ok(read)
    }

    fn contents(&mut self, json: &mut Input) -> Result<()> {
        json.members(OfContents::all(), |json, member| match member {
            OfContents::Entities => json.list(Input::id).map(|ids| self.region.set_entities(ids)),
            OfContents::EmptySections => json
                .elements(|json, _| self.region.add_section(&json.parsed()?, 0, Vec::new()))
                .map(drop),
        })
    }

    fn table(&mut self, json: &mut Input, layouts: &Layouts, options: Options) -> Result<()> {
        let mut heading = Heading::new("", None, None);
        json.members(OfTable::all(), |json, member| match member {
            OfTable::Heading => json.parsed().map(|parsed| heading = parsed),
            OfTable::Rows => self.rows(json, &heading, layouts, options),
        })
    }

    fn rows(
        &mut self,
        json: &mut Input,
        heading: &Heading,
        layouts: &Layouts,
        options: Options,
    ) -> Result<()> {
        let layout = heading.layout.as_ref().and_then(|name| layouts.get(name));
        let layout = layout.ok_or_else(|| invalid("its layout is not among the `layouts`"))?;
        let (mut count, mut ids) = (0, Vec::new());
        let body = Filler::body(layout, options, |filler| {
            count = json.elements(|json, _| match heading.owners {
                Some(Owners::Entities) => json.members(OfRow::all(), |json, member| match member {
                    OfRow::Entity => json.id().map(|id| ids.push(id)),
                    OfRow::Value => read_value(json, filler, Place::ROOT),
                }),
                Some(Owners::Region) | None => read_value(json, filler, Place::ROOT),
            })?;
            Ok(count as u64)
        })?;
        if heading.owners.is_some() {
            self.region.add_section(heading, count, ids)?;
        } else if count != 1 && !matches!(self.key, Key::Section(_) | Key::Chunk(_)) {
            return Err(invalid(format!("expected one value, found {count}")));
        } else {
            self.region.add_unlisted();
        }
        if count > 0 || heading.owners.is_none() {
            let (name, layout) = (heading.name.clone(), Arc::clone(layout));
            self.entry.parts.push(Part::new(name, layout, body));
        }
        Ok(())
    }
}
