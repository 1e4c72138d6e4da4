//! References of an ECS's own type that point into chunks which come and go.
//!
//! An entity gets a new handle each time its chunk is loaded. While it is away, those who refer to
//! it hold a dead handle, which [`Absentees`] maps to its id. When it returns, their values are
//! written and read back with the new handle in place of the dead one.

use foldhash::{HashMap, HashSet};

use super::{ErasedKey, any_key};
use crate::codec::{ReferenceMap, Translated};
use crate::world::participant::Owners;
use crate::world::references::Absentees;
use crate::world::registry::Registry;
use crate::world::sections::{Binding, Kind, may_refer};
use crate::world::task::guarded;
use crate::world::{Owner, Refusal, World};
use crate::{Options, Result};

/// Leaves every handle as it is, and calls the watched ones dangling so that their rows are noted.
struct Watch<'a, V> {
    watched: &'a HashMap<u64, V>,
    seen: HashSet<u64>,
}

impl<V> ReferenceMap for Watch<'_, V> {
    fn translate(&mut self, handle: u64) -> Translated {
        if !self.watched.contains_key(&handle) {
            return Translated::Found(handle);
        }
        self.seen.insert(handle);
        Translated::Dangling(handle)
    }
}

struct Replace<'a>(&'a HashMap<u64, u64>);

impl ReferenceMap for Replace<'_> {
    fn translate(&mut self, handle: u64) -> Translated {
        Translated::Found(*self.0.get(&handle).unwrap_or(&handle))
    }
}

pub struct Linker<'a, W: World> {
    pub registry: Registry<'a, W>,
    pub loaded: Vec<&'a dyn ErasedKey>,
    pub options: Options,
}

impl<'a, W: World> Linker<'a, W> {
    /// Drops the absentees that nothing refers to. If that cannot be told, all of them stay.
    pub fn prune(&self, world: &W, absentees: &mut Absentees) {
        let mut watch = Watch { watched: absentees, seen: HashSet::default() };
        let mut owners = None;
        let mut scan = |binding: &Binding<W>| match &binding.kind {
            Kind::Entity(section) => {
                let owners = owners.get_or_insert_with(|| Owners::whole_world(world));
                section.capture(world, owners, self.options, &mut watch).map(drop)
            }
            Kind::World(section) | Kind::Chunk(section) => {
                self.regions_of(binding).try_for_each(|key| {
                    section.capture(world, any_key(key), self.options, &mut watch).map(drop)
                })
            }
        };
        if guarded(|| self.referring().try_for_each(&mut scan)).is_ok() {
            let seen = watch.seen;
            absentees.retain(|handle, _| seen.contains(handle));
        }
    }

    /// `returned` has the new handle for each dead one.
    pub fn relink(&self, world: &mut W, returned: &HashMap<u64, u64>, refused: &mut Vec<Refusal>) {
        for binding in self.referring() {
            if let Err(error) = guarded(|| self.relink_section(binding, world, returned)) {
                refused.push(Refusal {
                    section: binding.info.name.clone(),
                    owner: Owner::World,
                    error,
                });
            }
        }
    }

    fn relink_section(
        &self,
        binding: &Binding<W>,
        world: &mut W,
        returned: &HashMap<u64, u64>,
    ) -> Result<()> {
        let (options, replace) = (self.options, &mut Replace(returned));
        let watch = &mut Watch { watched: returned, seen: HashSet::default() };
        match &binding.kind {
            Kind::Entity(section) => {
                let all = Owners::whole_world(world);
                let (.., notes) = section.capture(world, &all, options, watch)?;
                let mut positions =
                    Vec::from_iter(notes.dangling.iter().map(|(position, _)| *position));
                positions.dedup();
                let owners =
                    Owners::of(positions.iter().map(|&at| (all.ids[at], all.entities(world)[at])));
                let (columns, runs, _) = section.capture(world, &owners, options, watch)?;
                let entities = owners.entities(world);
                let entities = Vec::from_iter(runs.positions().map(|position| entities[position]));
                section.rewrite(world, &columns, &entities, options, replace)
            }
            Kind::World(section) | Kind::Chunk(section) => {
                self.regions_of(binding).try_for_each(|key| {
                    let captured = section.capture(world, any_key(key), options, watch)?;
                    if let Some((columns, _)) = captured.filter(|(_, hits)| !hits.is_empty()) {
                        let (value, _) = section.read(&columns, options, replace)??;
                        section.restore(world, any_key(key), Some(value));
                    }
                    Ok(())
                })
            }
        }
    }

    fn referring(&self) -> impl Iterator<Item = &'a Binding<W>> {
        self.registry.usable().filter(|binding| may_refer(binding.shape))
    }

    fn regions_of(&self, binding: &Binding<W>) -> impl Iterator<Item = Option<&'a dyn ErasedKey>> {
        let regions = match binding.kind {
            Kind::Chunk(_) => self.loaded.iter().copied().map(Some).collect(),
            Kind::World(_) | Kind::Entity(_) => vec![None],
        };
        regions.into_iter()
    }
}
