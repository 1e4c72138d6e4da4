//! The half of a restore that builds, upgrades and validates every value, and changes nothing.

use std::any::Any;

use foldhash::HashMap;

use super::matching::{Carry, Found, Matched, Readable};
use super::{Fate, Placement, RestoreMode};
use crate::codec::ReferenceMap;
use crate::world::chunks::ErasedKey;
use crate::world::references::Incoming;
use crate::world::region::Region;
use crate::world::registry::Registry;
use crate::world::sections::{
    Binding, EntitySection, Input, Kind, Notes, SingleSection, Staging, upgrades,
};
use crate::world::{
    Dangling, Directory, Owner, Refusal, Report, SectionReport, StableId, Status, World,
};
use crate::{Error, ErrorKind, Options, Result};

/// A region to restore.
pub struct Source<'a> {
    pub region: &'a Region,
    /// `None` for the world at large, which comes first if it is restored at all.
    pub chunk: Option<&'a dyn ErasedKey>,
}

pub struct Decoder<'a, W: World> {
    pub registry: &'a Registry<'a, W>,
    pub sources: &'a [Source<'a>],
    pub options: Options,
    pub mode: RestoreMode,
    /// Whether saved entities that the sources lack are despawned.
    pub removes_others: bool,
    /// Whether there may be chunks that are not loaded.
    pub streams: bool,
}

/// A restore that only has to be applied.
pub struct Decoded<W: World> {
    pub placement: Placement<W>,
    pub removed: Vec<W::Entity>,
    /// One for each section, by rank.
    pub steps: Vec<Step<W>>,
    /// What no section took.
    pub carried: Vec<Carry>,
    pub dead_handles: HashMap<StableId, u64>,
    /// The highest allocated id that the world will have.
    pub last_allocated: u64,
    /// Whether a section failed that no earlier load had failed on.
    pub has_new_failure: bool,
    pub report: Report,
}

pub enum Step<W: World> {
    Entities {
        values: Box<dyn Staging<W>>,
        cleared: Vec<u32>,
    },
    /// What to do for each source that the section applies to.
    Singles(Vec<(usize, Action)>),
}

pub enum Action {
    Restore(Option<Box<dyn Any>>),
    Reset,
}

impl<W: World> Decoder<'_, W> {
    /// The result holds reserved handles, which [`Placement::release`] gives back.
    pub fn decode(&self, world: &mut W) -> Result<Decoded<W>> {
        let Matched { found, carried, unknown } = self.match_sections()?;
        let has_new_failure = found.iter().any(|found| found.failure_is_new);
        let live = Directory::of(world)?;
        let ids =
            self.sources.iter().map(|source| &*source.region.ids).collect::<Vec<_>>().concat();
        let mut placement = Placement::new(world, &live, ids, self.mode)?;
        // A section that comes after another is restored in its turn, and so cannot be batched.
        let batched =
            self.registry.iter().zip(&found).filter(|(binding, _)| binding.after.is_empty());
        placement.group_by(batched.map(|(_, found)| {
            let first_rows = found.rows().filter(|(.., is_first)| *is_first);
            first_rows.map(|(readable, _, owners, _)| (owners, readable.offset)).collect()
        }));

        let mut report = Report::default();
        let find =
            |id| placement.entity(id).or_else(|| live.entity(id).filter(|_| !self.removes_others));
        let dead_handles = HashMap::default();
        let mut references =
            Incoming { world: &mut *world, find, streams: self.streams, dead_handles };
        let step = |(binding, found): (&Binding<W>, Found<'_>)| {
            let mut section =
                Decoding { binding, placement: &placement, report: &mut report, restored: 0 };
            let step = self.decode_section(&mut section, found, &mut references);
            step.map_err(|error| error.in_entry(&binding.info.name))
        };
        let steps: Result<Vec<_>> = self.registry.iter().zip(found).map(step).collect();
        let dead_handles = references.dead_handles;
        let steps = steps.inspect_err(|_| placement.release(world))?;

        let others = live.ids.iter().zip(&live.entities);
        let others = others
            .filter(|(id, _)| self.removes_others && placement.index.position(**id).is_none());
        let (removed_ids, removed) = others.map(|(id, entity)| (*id, *entity)).unzip();
        report.removed = removed_ids;
        report.spawned = placement.ids_where(|fate| matches!(fate, Fate::New(_)));
        report.changed = placement.ids_where(|fate| fate == Fate::Existing);
        report.missing = placement.ids_where(|fate| fate == Fate::Missing);
        report.sections.extend(unknown);
        let kept = if self.removes_others { 0 } else { live.index.last_allocated() };
        let last_allocated = placement.index.last_allocated().max(kept);
        Ok(Decoded {
            placement,
            removed,
            steps,
            carried,
            dead_handles,
            last_allocated,
            has_new_failure,
            report,
        })
    }

    fn decode_section(
        &self,
        section: &mut Decoding<'_, W>,
        found: Found<'_>,
        references: &mut dyn ReferenceMap,
    ) -> Result<Step<W>> {
        let (binding, refused_before) = (section.binding, section.report.refused.len());
        if let Err(error) = self.registry.admit(binding) {
            section
                .report
                .sections
                .push(SectionReport::new(&binding.info.name, Status::Failed(error)));
            return Ok(Step::Singles(Vec::new()));
        }
        let step = match &binding.kind {
            Kind::Entity(entities) => {
                self.decode_entities(section, &**entities, &found, references)?
            }
            Kind::World(single) => {
                self.decode_singles(section, &**single, false, &found, references)?
            }
            Kind::Chunk(single) => {
                self.decode_singles(section, &**single, true, &found, references)?
            }
        };
        let mut report = SectionReport::new(&binding.info.name, Status::Restored);
        let mut layouts = Vec::from_iter(
            found.readable.iter().flat_map(|found| &found.columns).map(|columns| columns.layout()),
        );
        layouts.dedup();
        layouts.iter().for_each(|layout| report.add_upgrades(upgrades(layout, binding.shape)));
        report.restored = section.restored;
        report.status = match found.failure {
            Some(error) => Status::Failed(error),
            None if found.readable.is_empty() => Status::Absent,
            None if section.report.refused.len() > refused_before => Status::Partial,
            None if report.upgrades.is_empty() => Status::Restored,
            None => Status::Upgraded,
        };
        let is_whole_game = self.sources.first().is_some_and(|source| source.chunk.is_none());
        if !matches!(report.status, Status::Absent) || is_whole_game && !binding.retired {
            section.report.sections.push(report);
        }
        Ok(step)
    }

    fn decode_entities(
        &self,
        section: &mut Decoding<'_, W>,
        entities: &dyn EntitySection<W>,
        found: &Found<'_>,
        references: &mut dyn ReferenceMap,
    ) -> Result<Step<W>> {
        let Decoding { binding, placement, .. } = *section;
        let (mut values, mut notes) = (entities.staging(placement), Notes::default());
        for (&Readable { offset, .. }, columns, owners, is_first) in found.rows() {
            let is_grouped = is_first && binding.after.is_empty();
            let (options, references) = (self.options, &mut *references);
            let input =
                Input { columns, owners, offset, is_grouped, placement, options, references };
            section.restored += values.read(input, &mut notes)?;
        }
        let left_out = found.left_out(&placement.index).map(|(position, reason)| {
            (position, Error::new(ErrorKind::Invalid, format!("it could not be saved: {reason}")))
        });
        notes.refused.extend(left_out);
        notes.file_under(
            &binding.info.name,
            &placement.ids,
            &mut section.report.refused,
            &mut section.report.dangling,
        );

        // An authored object keeps what the level gave it, unless the save speaks of that section.
        let clears = self.mode == RestoreMode::Replace || !found.readable.is_empty();
        let mut cleared = Vec::new();
        if clears && !placement.existing.is_empty() {
            let mut has_row = vec![false; placement.ids.len()];
            for (readable, _, owners, _) in found.rows() {
                owners.ranges().for_each(|range| has_row[readable.offset..][range].fill(true));
            }
            found.left_out(&placement.index).for_each(|(position, _)| has_row[position] = true);
            cleared
                .extend(placement.existing.iter().filter(|&&position| !has_row[position as usize]));
        }
        Ok(Step::Entities { values, cleared })
    }

    fn decode_singles(
        &self,
        section: &mut Decoding<'_, W>,
        single: &dyn SingleSection<W>,
        for_chunks: bool,
        found: &Found<'_>,
        references: &mut dyn ReferenceMap,
    ) -> Result<Step<W>> {
        // For one source, the last listing stands.
        let readable: HashMap<usize, &Readable> =
            found.readable.iter().map(|found| (found.source, found)).collect();
        let mut actions = Vec::new();
        for (index, source) in self.sources.iter().enumerate() {
            if source.chunk.is_some() != for_chunks {
                continue;
            }
            let Some(columns) = readable.get(&index).map(|found| &found.columns) else {
                actions.push((index, Action::Reset));
                continue;
            };
            let name = || section.binding.info.name.clone();
            match columns
                .as_ref()
                .map(|columns| single.read(columns, self.options, references))
                .transpose()?
            {
                None => actions.push((index, Action::Restore(None))),
                Some(Ok((value, dangling))) => {
                    let note = |field| Dangling { section: name(), owner: source.owner(), field };
                    section.report.dangling.extend(dangling.into_iter().map(note));
                    section.restored += 1;
                    actions.push((index, Action::Restore(Some(value))));
                }
                Some(Err(error)) => {
                    section.report.refused.push(Refusal {
                        section: name(),
                        owner: source.owner(),
                        error,
                    });
                }
            }
        }
        Ok(Step::Singles(actions))
    }
}

/// One section that is being decoded.
struct Decoding<'a, W: World> {
    binding: &'a Binding<W>,
    placement: &'a Placement<W>,
    report: &'a mut Report,
    restored: usize,
}

impl Source<'_> {
    pub fn owner(&self) -> Owner {
        Owner::of_region(self.chunk)
    }
}
