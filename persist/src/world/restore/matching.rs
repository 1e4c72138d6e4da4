//! Which of this build's sections, if any, can read each stored one.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::decode::{Decoder, Source};
use crate::codec::Columns;
use crate::world::directory::IdIndex;
use crate::world::region::{Ownership, Runs, SectionData};
use crate::world::sections::{Binding, Kind};
use crate::world::{SectionReport, StableId, Status, World};
use crate::{Error, ErrorKind, Result};

pub struct Matched<'a> {
    /// One for each section of this build, by rank.
    pub found: Vec<Found<'a>>,
    pub carried: Vec<Carry>,
    pub unknown: Vec<SectionReport>,
}

/// A stored section that is kept for the next save.
pub struct Carry {
    /// The index of its region among the sources.
    pub source: usize,
    pub data: SectionData,
}

/// A stored section that this build can read.
pub struct Readable<'a> {
    pub source: usize,
    /// The position of its region's first entity.
    pub offset: usize,
    pub data: &'a SectionData,
    pub columns: Option<Arc<Columns>>,
}

/// What the sources hold for one section of this build.
#[derive(Default)]
pub struct Found<'a> {
    pub readable: Vec<Readable<'a>>,
    pub failure: Option<Error>,
    pub failure_is_new: bool,
}

impl<'a> Found<'a> {
    /// The entities whose values the save had to leave out, by position, each with the reason.
    pub fn left_out(&self, index: &IdIndex) -> impl Iterator<Item = (usize, &'a String)> {
        let left_out = self.readable.iter().flat_map(|readable| &readable.data.listing.left_out);
        left_out
            .filter_map(|(id, reason)| Some((index.position(StableId::from_bits(*id))?, reason)))
    }

    /// Each set of rows, and whether it is the first of its region. Those are used for grouping.
    pub fn rows(&self) -> impl Iterator<Item = (&Readable<'a>, &Columns, &'a Runs, bool)> {
        let mut last_source = None;
        self.readable.iter().filter_map(move |readable| {
            let Ownership::Entities(owners) = &readable.data.listing.owners else { return None };
            let columns = readable.columns.as_deref()?;
            let is_first = last_source.replace(readable.source) != Some(readable.source);
            Some((readable, columns, owners, is_first))
        })
    }
}

impl<'a, W: World> Decoder<'a, W> {
    /// Sorts the stored sections into those of each rank and those that are carried.
    pub fn match_sections(&self) -> Result<Matched<'a>> {
        let bindings = Vec::from_iter(self.registry.iter());
        let mut found = Vec::from_iter(bindings.iter().map(|_| Found::default()));
        let (mut carried, mut unknown, mut offset) = (Vec::new(), BTreeMap::new(), 0);
        for (source, Source { region, chunk }) in self.sources.iter().enumerate() {
            for data in &region.sections {
                let Some(rank) = self.registry.rank(data.name()) else {
                    if !data.is_empty() {
                        let report = || SectionReport::new(data.name(), Status::Unknown);
                        unknown.entry(data.name()).or_insert_with(report);
                        carried.push(Carry { source, data: data.clone() });
                    }
                    continue;
                };
                let columns = data.columns(self.options)?;
                match self.check(bindings[rank], data, columns.as_deref(), chunk.is_some()) {
                    Ok(()) => found[rank].readable.push(Readable { source, offset, data, columns }),
                    Err(_) if data.is_empty() => {}
                    Err(error) => {
                        found[rank].failure.get_or_insert(error);
                        found[rank].failure_is_new |= !data.listing.was_unreadable;
                        let mut data = data.clone();
                        data.listing.was_unreadable = true;
                        carried.push(Carry { source, data });
                    }
                }
            }
            offset += region.ids.len();
        }
        Ok(Matched { found, carried, unknown: unknown.into_values().collect() })
    }

    fn check(
        &self,
        binding: &Binding<W>,
        data: &SectionData,
        columns: Option<&Columns>,
        in_chunk: bool,
    ) -> Result<()> {
        self.registry.admit(binding)?;
        let stored = match data.listing.owners {
            Ownership::Entities(_) => "each entity",
            Ownership::Nothing | Ownership::Region if in_chunk => "each chunk",
            Ownership::Nothing | Ownership::Region => "the world",
        };
        let expected = match binding.kind {
            Kind::Entity(_) => "each entity",
            Kind::Chunk(_) => "each chunk",
            Kind::World(_) => "the world",
        };
        if stored != expected {
            let cause =
                format!("the save has a value for {stored}, and this build has one for {expected}");
            return Err(Error::new(ErrorKind::Mismatch, cause));
        }
        columns.map_or(Ok(()), |columns| (binding.check)(columns.layout()))
    }
}
