//! The half of a restore that changes the world. Nothing in it can fail; a panic becomes a refusal.

use std::any::Any;

use super::Placement;
use super::decode::{Action, Decoded, Source, Step};
use crate::codec::support::attempt;
use crate::world::chunks::{ErasedKey, any_key};
use crate::world::registry::Registry;
use crate::world::sections::{Binding, Kind, Notes};
use crate::world::{NewEntities, Owner, Refusal, Report, Status, World};

/// Runs the game's code, and notes a panic under `name`.
pub fn run_noting(
    refused: &mut Vec<Refusal>,
    name: &str,
    owner: impl FnOnce() -> Owner,
    code: impl FnOnce(),
) {
    if let Err(error) = attempt::<(), ()>(code) {
        refused.push(Refusal { section: name.to_owned(), owner: owner(), error });
    }
}

/// Takes entities, and the values of chunks, out of the world and out of every participant.
pub fn evict<W: World>(
    registry: &Registry<'_, W>,
    world: &mut W,
    entities: &[W::Entity],
    chunks: &[&dyn ErasedKey],
    refused: &mut Vec<Refusal>,
) {
    for binding in registry.usable() {
        let name = &binding.info.name;
        match &binding.kind {
            Kind::Entity(section) => {
                run_noting(refused, name, || Owner::World, || section.forget(world, entities))
            }
            Kind::Chunk(section) => {
                for &key in chunks {
                    let owner = || Owner::of_region(Some(key));
                    run_noting(refused, name, owner, || {
                        section.restore(world, key as &dyn Any, None)
                    });
                }
            }
            Kind::World(_) => {}
        }
    }
    run_noting(refused, "despawning", || Owner::World, || world.despawn(entities));
}

impl<W: World> Decoded<W> {
    /// Spawns the new entities and restores the components, then runs each other section in its turn.
    pub fn apply(
        mut self,
        registry: &Registry<'_, W>,
        world: &mut W,
        sources: &[Source<'_>],
    ) -> Report {
        let groups =
            (0..self.placement.groups.len()).map(|group| self.new_entities(group)).collect();
        let Self { placement, steps, mut report, .. } = self;
        let (components, others): (Vec<_>, Vec<_>) = (registry.iter().zip(steps))
            .partition(|(binding, _)| binding.is_component && binding.after.is_empty());
        run_noting(&mut report.refused, "spawning", || Owner::World, || world.spawn(groups));
        for (binding, step) in components {
            step.apply(binding, world, &placement, sources, &mut report);
        }
        run_noting(&mut report.refused, "spawning", || Owner::World, || world.settle());
        for (binding, step) in others {
            step.apply(binding, world, &placement, sources, &mut report);
        }
        report
    }

    fn new_entities(&mut self, group: usize) -> NewEntities<W> {
        let mut batch = W::Batch::default();
        for step in &mut self.steps {
            if let Step::Entities { values, .. } = step {
                values.batch(group, &mut batch);
            }
        }
        let members = self.placement.groups[group].iter().map(|&position| position as usize);
        let mut entities = Vec::with_capacity(members.len());
        entities.extend(members.clone().filter_map(|position| self.placement.entities[position]));
        NewEntities {
            entities,
            ids: members.map(|position| self.placement.ids[position]).collect(),
            batch,
        }
    }
}

impl<W: World> Step<W> {
    fn apply(
        self,
        binding: &Binding<W>,
        world: &mut W,
        placement: &Placement<W>,
        sources: &[Source<'_>],
        report: &mut Report,
    ) {
        let (name, refused_before) = (&binding.info.name, report.refused.len());
        match (self, &binding.kind) {
            (Step::Entities { mut values, cleared }, Kind::Entity(section)) => {
                let mut notes = Notes::default();
                values.apply(world, placement, &cleared, &mut notes);
                notes.file_under(name, &placement.ids, &mut report.refused, &mut report.dangling);
                run_noting(&mut report.refused, name, || Owner::World, || section.finish(world));
            }
            (Step::Singles(actions), Kind::World(section) | Kind::Chunk(section)) => {
                for (index, action) in actions {
                    let key = any_key(sources[index].chunk);
                    run_noting(
                        &mut report.refused,
                        name,
                        || sources[index].owner(),
                        || match action {
                            Action::Restore(value) => section.restore(world, key, value),
                            Action::Reset => section.reset(world, key),
                        },
                    );
                }
            }
            (Step::Singles(_), Kind::Entity(_)) | (Step::Entities { .. }, _) => {}
        }
        let panics = report.refused.len() - refused_before;
        if panics > 0
            && let Some(section) = report.sections.iter_mut().find(|section| section.name == *name)
            && matches!(section.status, Status::Restored | Status::Upgraded | Status::Partial)
        {
            section.status = Status::Partial;
            section.restored = section.restored.saturating_sub(panics);
        }
    }
}
