//! The saved state of the world at large, or of one chunk: entities, and sections that refer to them.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::StableId;
use crate::archive::{Entry, Part};
use crate::codec::Columns;
use crate::{Error, Options, Persist, Result};

/// The name of the part, or global section, that holds a region's [`Contents`].
pub(crate) const CONTENTS: &str = "persist.Contents";

/// A region's entities, and whose rows each of its sections holds. The values are in one part for
/// each listing that has rows, in the same order.
#[derive(Persist)]
#[persist(name = "persist.Contents")]
pub(crate) struct Contents {
    /// The bits of each entity's [`StableId`].
    pub entities: Vec<u64>,
    pub sections: Vec<Listing>,
}

#[derive(Persist, Clone, PartialEq)]
#[persist(name = "persist.Listing")]
pub(crate) struct Listing {
    /// It may occur twice, when rows that a build could not read were carried beside its own.
    /// For one owner, the later row stands.
    pub name: String,
    pub owners: Ownership,
    /// Whether a build that knew the name could not read these rows.
    pub was_unreadable: bool,
    /// The ids of the entities whose values could not be written, each with the reason.
    pub left_out: Vec<(u64, String)>,
}

impl Listing {
    pub fn new(name: &str, owners: Ownership) -> Self {
        Self { name: name.to_owned(), owners, was_unreadable: false, left_out: Vec::new() }
    }

    fn fits(&self, entities: usize) -> bool {
        !matches!(&self.owners, Ownership::Entities(runs) if !runs.fit(entities))
    }
}

/// Whom the rows of a section belong to.
#[derive(Persist, Clone, PartialEq)]
#[persist(name = "persist.Ownership")]
pub(crate) enum Ownership {
    /// The world or the chunk, which had no value.
    Nothing,
    /// The world or the chunk. There is one row.
    Region,
    /// Each row belongs to the next of these positions in [`Contents::entities`].
    Entities(Runs),
}

/// Ascending positions, as pairs of a first position and a count.
#[derive(Persist, Clone, Default, PartialEq)]
#[persist(name = "persist.Runs")]
pub(crate) struct Runs(Vec<(u32, u32)>);

impl Runs {
    #[inline]
    pub fn push(&mut self, first: usize, count: usize) {
        let (first, count) = (first as u32, count as u32);
        match self.0.last_mut() {
            Some((start, length)) if *start + *length == first => *length += count,
            _ => self.0.push((first, count)),
        }
    }

    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.0.iter().map(|&(first, count)| first as usize..first as usize + count as usize)
    }

    pub fn positions(&self) -> impl Iterator<Item = usize> {
        self.ranges().flatten()
    }

    /// Whether the positions ascend, and are all below `limit`.
    pub fn fit(&self, limit: usize) -> bool {
        let bounds = self
            .0
            .iter()
            .flat_map(|&(first, count)| [u64::from(first), u64::from(first) + u64::from(count)]);
        bounds.chain([limit as u64]).is_sorted()
    }
}

impl Ownership {
    pub fn rows(&self) -> u64 {
        match self {
            Self::Nothing => 0,
            Self::Region => 1,
            Self::Entities(runs) => runs.0.iter().map(|&(_, count)| u64::from(count)).sum(),
        }
    }
}

/// One section of one region. Clones share the values.
#[derive(Clone)]
pub(super) struct SectionData {
    pub listing: Listing,
    /// `None` if there are no rows.
    values: Option<Arc<Values>>,
}

struct Values {
    columns: Arc<Columns>,
    /// Which rows of `columns` are meant, if not all. Picking is slow, so it waits for the worker.
    picked: Option<Vec<u32>>,
    /// Kept so that a section that is saved again and again is compressed once.
    part: OnceLock<Part>,
}

impl SectionData {
    pub fn new(listing: Listing, columns: Option<Columns>) -> Self {
        let columns = columns.filter(|columns| columns.rows() > 0).map(Arc::new);
        let values = columns.map(|columns| Values { columns, picked: None, part: OnceLock::new() });
        Self { listing, values: values.map(Arc::new) }
    }

    /// Decompresses the parts of `listings`, for a region of this many entities.
    pub fn decode_all(
        listings: impl IntoIterator<Item = Listing>,
        parts: &[Part],
        entities: usize,
        options: Options,
    ) -> Result<Vec<Self>> {
        let mut parts = parts.iter();
        let decode = |listing: Listing| {
            let part = if listing.owners.rows() > 0 { parts.next() } else { None };
            Self::decode(listing, part, entities, options)
        };
        listings.into_iter().map(decode).collect()
    }

    fn decode(
        listing: Listing,
        part: Option<&Part>,
        entities: usize,
        options: Options,
    ) -> Result<Self> {
        let columns = part
            .map(|part| part.columns(options))
            .transpose()
            .map_err(|error| error.in_entry(&listing.name))?;
        if !listing.fits(entities)
            || columns.as_ref().map_or(0, Columns::rows) != listing.owners.rows()
        {
            return Err(
                Error::damaged("its values do not match their owners").in_entry(&listing.name)
            );
        }
        Ok(Self::new(listing, columns))
    }

    pub fn name(&self) -> &str {
        &self.listing.name
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_none()
    }

    /// The section that has only these rows, for these owners.
    pub fn pick(&self, owners: Runs, rows: Vec<u32>) -> Self {
        let values = self.values.as_ref().map(|values| {
            if rows.iter().map(|&row| u64::from(row)).eq(0..self.listing.owners.rows()) {
                return Arc::clone(values);
            }
            let picked = match &values.picked {
                Some(earlier) => rows.iter().map(|&row| earlier[row as usize]).collect(),
                None => rows,
            };
            let columns = Arc::clone(&values.columns);
            Arc::new(Values { columns, picked: Some(picked), part: OnceLock::new() })
        });
        let listing = Listing::new(self.name(), Ownership::Entities(owners));
        Self { listing: Listing { was_unreadable: self.listing.was_unreadable, ..listing }, values }
    }

    pub fn columns(&self, options: Options) -> Result<Option<Arc<Columns>>> {
        let columns = |values: &Values| match &values.picked {
            Some(rows) => values.columns.select(rows, options).map(Arc::new),
            None => Ok(Arc::clone(&values.columns)),
        };
        self.values.as_deref().map(columns).transpose()
    }

    pub fn encode(&self, options: Options) -> Result<Option<Part>> {
        let Some(values) = &self.values else { return Ok(None) };
        if let Some(part) = values.part.get() {
            return Ok(Some(part.clone()));
        }
        let compress = |columns: Arc<Columns>| Part::of_columns(self.name(), &columns, options);
        let part = self.columns(options).and_then(|columns| columns.map(compress).transpose());
        let part = part.map_err(|error| error.in_entry(self.name()))?;
        if let Some(part) = part.as_ref().filter(|_| Arc::strong_count(values) > 1) {
            values.part.get_or_init(|| part.clone());
        }
        Ok(part)
    }
}

#[derive(Clone, Default)]
pub(super) struct Region {
    /// The game's save version when it was captured.
    pub version: u32,
    pub ids: Vec<StableId>,
    /// Sorted by name.
    pub sections: Vec<SectionData>,
}

impl Region {
    pub fn encode_contents(&self, options: Options) -> Result<Part> {
        let entities = self.ids.iter().map(|id| id.to_bits()).collect();
        let sections = self.sections.iter().map(|section| section.listing.clone()).collect();
        Part::of(CONTENTS, &Contents { entities, sections }, options)
    }

    /// The whole region as one entry, which is how a chunk is stored.
    pub fn encode(&self, options: Options) -> Result<Entry> {
        let mut parts = vec![self.encode_contents(options)?];
        for section in &self.sections {
            parts.extend(section.encode(options)?);
        }
        Ok(Entry { save_version: self.version, parts })
    }

    pub fn decode(entry: &Entry, options: Options) -> Result<Self> {
        let (ids, listings) = decode_contents(entry.parts.first(), options)?;
        let sections = SectionData::decode_all(listings, &entry.parts[1..], ids.len(), options)?;
        Ok(Self { version: entry.save_version, ids, sections })
    }
}

pub(super) fn decode_contents(
    part: Option<&Part>,
    options: Options,
) -> Result<(Vec<StableId>, Vec<Listing>)> {
    let part = part.ok_or_else(|| Error::damaged("its list of entities is missing"))?;
    let Contents { entities, sections } = part.decode(options)?;
    Ok((entities.into_iter().map(StableId::from_bits).collect(), sections))
}
