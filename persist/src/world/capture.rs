//! Copying a world's saved state into owned columns. This is all that a save does on the game's thread.

use foldhash::HashMap;

use super::carried::CarriedRows;
use super::chunks::{ErasedKey, any_key};
use super::participant::Owners;
use super::references::Outgoing;
use super::region::{Listing, Ownership, Region, SectionData};
use super::registry::Registry;
use super::sections::{Binding, IsLoaded, Kind};
use super::task::guarded;
use super::{Dangling, Owner, Refusal, SaveReport, StableId, World};
use crate::{Error, ErrorKind, Options, Result};

pub(super) struct Capturer<'a, W: World> {
    pub registry: Registry<'a, W>,
    pub world: &'a W,
    pub options: Options,
    pub version: u32,
    pub carried_rows: &'a CarriedRows,
    pub references: Outgoing<'a, W>,
    pub report: SaveReport,
}

/// The last capture of each global section that has a revision.
#[derive(Default)]
pub(super) struct Reusable {
    /// The entities that the per-entity sections among them were captured for.
    ids: Vec<StableId>,
    sections: HashMap<String, (u64, SectionData)>,
}

impl<W: World> Capturer<'_, W> {
    /// Captures the world at large. Empty sections are listed too, which tells them from absent ones.
    pub fn global(
        &mut self,
        owners: Owners<W>,
        carried: &[SectionData],
        reusable: &mut Reusable,
    ) -> Result<Region> {
        let mut last = std::mem::take(reusable);
        let (mut sections, has_same_entities) = (Vec::new(), last.ids == owners.ids);
        for binding in self.registry.usable().filter(|binding| !binding.retired).collect::<Vec<_>>()
        {
            let (name, world) = (&binding.info.name, self.world);
            let (revision, may_reuse) = guarded(|| match &binding.kind {
                Kind::World(section) => Ok((section.revision(world), true)),
                Kind::Entity(section) => Ok((section.revision(world), has_same_entities)),
                Kind::Chunk(_) => Ok((None, false)),
            })?;
            let data = match last.sections.remove(name) {
                Some((then, data)) if may_reuse && Some(then) == revision => Some(data),
                _ => self.section(binding, &owners, None)?,
            };
            if let Some((revision, data)) = revision.zip(data.clone()) {
                reusable.sections.insert(name.clone(), (revision, data));
            }
            sections.extend(data);
        }
        if !reusable.sections.is_empty() {
            reusable.ids.clone_from(&owners.ids);
        }
        Ok(self.region(owners, sections, carried))
    }

    pub fn chunk(
        &mut self,
        key: &dyn ErasedKey,
        owners: Owners<W>,
        carried: &[SectionData],
    ) -> Result<Region> {
        let mut sections = Vec::new();
        for binding in self.registry.usable().collect::<Vec<_>>() {
            if !owners.ids.is_empty() || matches!(binding.kind, Kind::Chunk(_)) {
                sections.extend(
                    self.section(binding, &owners, Some(key))?
                        .filter(|data| !data.is_empty() || !data.listing.left_out.is_empty()),
                );
            }
        }
        Ok(self.region(owners, sections, carried))
    }

    /// Carried rows come after this build's own, so that they stand once a build can read them.
    fn region(
        &self,
        owners: Owners<W>,
        mut sections: Vec<SectionData>,
        carried: &[SectionData],
    ) -> Region {
        sections.extend_from_slice(carried);
        sections.extend(self.carried_rows.of(&owners.ids));
        sections.sort_by(|a, b| a.name().cmp(b.name()));
        Region { version: self.version, ids: owners.ids, sections }
    }

    /// `None` if the section has no place in this kind of region.
    pub fn section(
        &mut self,
        binding: &Binding<W>,
        owners: &Owners<W>,
        chunk: Option<&dyn ErasedKey>,
    ) -> Result<Option<SectionData>> {
        let (name, report) = (&binding.info.name, &mut self.report);
        let (world, options, references) =
            (self.world, self.options, self.references.for_next_section());
        let capture = || match (&binding.kind, chunk) {
            (Kind::Entity(section), _) => {
                let (columns, runs, notes) = section.capture(world, owners, options, references)?;
                let mut listing = Listing::new(name, Ownership::Entities(runs));
                let reasons = notes
                    .refused
                    .iter()
                    .map(|(&at, error)| (owners.ids[at].to_bits(), error.to_string()));
                listing.left_out.extend(reasons);
                notes.file_under(name, &owners.ids, &mut report.refused, &mut report.dangling);
                Ok(Some(SectionData::new(listing, Some(columns))))
            }
            (Kind::World(section), None) | (Kind::Chunk(section), Some(_)) => {
                let captured = section.capture(world, any_key(chunk), options, references)?;
                let (columns, dangling) = captured.unzip();
                let note = |field| Dangling {
                    section: name.clone(),
                    owner: Owner::of_region(chunk),
                    field,
                };
                report.dangling.extend(dangling.into_iter().flatten().map(note));
                let owners = if columns.is_some() { Ownership::Region } else { Ownership::Nothing };
                Ok(Some(SectionData::new(Listing::new(name, owners), columns)))
            }
            (Kind::World(_), Some(_)) | (Kind::Chunk(_), None) => Ok(None),
        };
        guarded(capture).map_err(|error| error.in_entry(name))
    }

    /// Adds to the report what no capture of this world can hold.
    pub fn note_omissions(&mut self, is_loaded: IsLoaded<'_>) {
        self.report.unreachable = self.registry.selection.unreachable();
        for binding in self.registry.iter() {
            let name = &binding.info.name;
            if let Err(error) = self.registry.admit(binding) {
                self.report.refused.push(Refusal {
                    section: name.clone(),
                    owner: Owner::World,
                    error,
                });
            } else if let Kind::Entity(section) = &binding.kind
                && let count @ 1.. = section.count_without_id(self.world)
            {
                self.report.without_id.push((name.clone(), count));
            } else if let Kind::Chunk(section) = &binding.kind {
                for owner in section.strays(self.world, is_loaded) {
                    let cause = "that chunk is not loaded: add it with `Game::load_chunks`";
                    let error = Error::new(ErrorKind::Misuse, cause);
                    self.report.refused.push(Refusal { section: name.clone(), owner, error });
                }
            }
        }
    }
}
