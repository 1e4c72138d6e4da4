//! The saved state of the world at large, or of one chunk: entities, and sections that refer to them.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use super::StableId;
use crate::archive::{Entry, Part};
use crate::codec::Columns;
use crate::storage::lock;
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

impl Contents {
    fn new(ids: impl Iterator<Item = StableId>, sections: &[SectionData]) -> Self {
        let sections = sections.iter().map(|section| section.listing.clone()).collect();
        Self { entities: ids.map(StableId::to_bits).collect(), sections }
    }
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
    /// `None` once they have given way to `part`.
    columns: Mutex<Option<Arc<Columns>>>,
    /// Which rows of `columns` are meant, if not all. Picking is slow, so it waits for the worker.
    picked: Option<Vec<u32>>,
    /// Kept so that a section that is saved again and again is compressed once.
    part: OnceLock<Result<Part>>,
}

impl Values {
    fn new(columns: Arc<Columns>, picked: Option<Vec<u32>>) -> Arc<Self> {
        Arc::new(Self { columns: Mutex::new(Some(columns)), picked, part: OnceLock::new() })
    }

    fn unpicked(&self) -> Arc<Columns> {
        lock(&self.columns).clone().expect("only a save that has them alone gives them up")
    }

    fn pick_from(&self, columns: Arc<Columns>, options: Options) -> Result<Arc<Columns>> {
        match &self.picked {
            Some(rows) => columns.select(rows, options).map(Arc::new),
            None => Ok(columns),
        }
    }
}

impl SectionData {
    pub fn new(listing: Listing, columns: Option<Columns>) -> Self {
        let columns = columns.filter(|columns| columns.rows() > 0);
        Self { listing, values: columns.map(|columns| Values::new(Arc::new(columns), None)) }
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
            Values::new(values.unpicked(), Some(picked))
        });
        let listing = Listing::new(self.name(), Ownership::Entities(owners));
        Self { listing: Listing { was_unreadable: self.listing.was_unreadable, ..listing }, values }
    }

    pub fn columns(&self, options: Options) -> Result<Option<Arc<Columns>>> {
        self.values.as_ref().map(|it| it.pick_from(it.unpicked(), options)).transpose()
    }
}

/// Sections on their way into an entry. Any thread can compress them.
pub(super) struct Uncompressed {
    save_version: u32,
    contents: Option<Contents>,
    sections: Vec<UncompressedSection>,
}

struct UncompressedSection {
    name: String,
    values: Arc<Values>,
    /// Whether nothing but the save has the values, so that their columns can go.
    is_unshared: bool,
}

impl Uncompressed {
    /// Afterwards, those of `sections` that have no clone can only be compressed again.
    pub fn new(sections: &[SectionData], save_version: u32) -> Self {
        let sections = sections.iter().filter_map(|data| {
            let values = data.values.as_ref()?;
            let (name, is_unshared) = (data.name().to_owned(), Arc::strong_count(values) == 1);
            Some(UncompressedSection { name, values: Arc::clone(values), is_unshared })
        });
        Self { save_version, contents: None, sections: sections.collect() }
    }

    pub fn decoded_size(&self) -> u64 {
        let columns = self.sections.iter().filter_map(|it| lock(&it.values.columns).clone());
        columns.map(|columns| columns.decoded_size()).sum()
    }

    pub fn compress(self, options: Options) -> Result<Entry> {
        let contents = self.contents.map(|contents| Part::of(CONTENTS, &contents, options));
        let sections = self.sections.iter().map(|section| section.compress(options));
        let parts = contents.into_iter().chain(sections).collect::<Result<_>>()?;
        Ok(Entry { save_version: self.save_version, parts })
    }
}

impl UncompressedSection {
    fn compress(&self, options: Options) -> Result<Part> {
        let Self { name, values, is_unshared } = self;
        let compress = || {
            let columns = values.unpicked();
            if *is_unshared {
                *lock(&values.columns) = None;
            }
            Part::of_columns(name, values.pick_from(columns, options)?, options)
        };
        values.part.get_or_init(compress).clone().map_err(|error| error.in_entry(name))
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
    /// Its contents and its sections. The ids keep their memory.
    pub fn into_parts(self) -> (Contents, Vec<SectionData>) {
        (Contents::new(self.ids.into_iter(), &self.sections), self.sections)
    }

    /// The whole region as one entry, which is how a chunk is stored.
    pub fn as_entry(&self) -> Uncompressed {
        let contents = Some(Contents::new(self.ids.iter().copied(), &self.sections));
        Uncompressed { contents, ..Uncompressed::new(&self.sections, self.version) }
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
