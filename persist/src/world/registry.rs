//! The sections of one game, checked and in order.

use std::any::TypeId;
use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;

use super::World;
use super::enrol::{Enrolment, GenericType, enrolled};
use super::sections::{Binding, Kind, LayoutCheck};
use crate::error::Cause;
use crate::{Error, ErrorKind, Result};

/// The start of the names that a save uses for itself.
pub(super) const RESERVED_PREFIX: &str = "persist.";

/// The sections that a game has asked for, which may not make sense together.
pub(super) struct Selection<W: World> {
    enrolled: Vec<Binding<W>>,
    added: Vec<Binding<W>>,
    unreachable: Vec<&'static Enrolment>,
    /// Those of which the game has named no instance.
    generic: Vec<&'static GenericType>,
}

impl<W: World> Selection<W> {
    pub fn enrolled() -> Self {
        let (enrolled, unreachable) = enrolled();
        let generic = inventory::iter::<GenericType>().collect();
        Self { enrolled, added: Vec::new(), unreachable, generic }
    }

    /// Adds a section, which takes the place of an enrolled one of the same Rust type.
    pub fn add(&mut self, binding: Binding<W>) {
        self.leave_out(binding.type_id, binding.info.rust_type);
        self.added.push(binding);
    }

    pub fn leave_out(&mut self, type_id: TypeId, rust_type: &str) {
        self.generic.retain(|generic| !generic.has_instance(rust_type));
        self.enrolled.retain(|binding| binding.type_id != type_id);
        self.unreachable.retain(|enrolment| enrolment.type_id() != type_id);
    }

    pub fn leave_out_enrolled(&mut self) {
        self.enrolled.clear();
        self.unreachable.clear();
        self.generic.clear();
    }

    /// The Rust names of the types that are marked as saved and have no section.
    pub fn unreachable(&self) -> Vec<&'static str> {
        let mut types =
            Vec::from_iter(self.unreachable.iter().map(|enrolment| enrolment.rust_type()));
        types.extend(self.generic.iter().map(|generic| generic.rust_type));
        types.sort_unstable();
        types
    }

    fn get(&self, index: usize) -> &Binding<W> {
        self.enrolled.get(index).unwrap_or_else(|| &self.added[index - self.enrolled.len()])
    }

    fn len(&self) -> usize {
        self.enrolled.len() + self.added.len()
    }

    /// Checks the sections against one another, and puts them in order.
    pub fn order(&self) -> Result<Order> {
        if self.len() == 0 {
            return Err(self.nothing_to_save());
        }
        let by_name = self.index_by_name()?;
        let sequence = self.sort(&by_name)?;
        let mut rank = vec![0; sequence.len()];
        (0..).zip(&sequence).for_each(|(position, &index)| rank[index] = position);
        let checks = by_name.iter().map(|(&name, &index)| (name.to_owned(), self.get(index).check));
        let layout_checks = Arc::new(checks.collect());
        let by_name = by_name.into_iter().map(|(name, index)| (name.to_owned(), rank[index]));
        Ok(Order { by_name: by_name.collect(), sequence, layout_checks })
    }

    fn nothing_to_save(&self) -> Error {
        let fix = match self.unreachable().first() {
            Some(rust_type) => format!(
                "this kind of world cannot store the enrolled types, such as `{rust_type}`, by itself; \
                 add each with `Game::with`",
            ),
            None => {
                "mark types with `#[persist(component)]` or `#[persist(resource)]`, name their \
                     crate in the program (`use that_crate as _;`), or add them with `Game::with`"
                    .to_owned()
            }
        };
        misuse(format!("the game has nothing to save: {fix}"))
    }

    fn index_by_name(&self) -> Result<HashMap<&str, usize>> {
        let mut by_name = HashMap::default();
        for index in 0..self.len() {
            let Binding { info, earlier_names, .. } = self.get(index);
            if info.name.is_empty() || info.name.starts_with(RESERVED_PREFIX) {
                return Err(misuse(format!(
                    "the section of `{}` needs a name that does not start with `{RESERVED_PREFIX}`: \
                     give it one with `Section::named`",
                    info.rust_type
                )));
            }
            for name in earlier_names.iter().chain([&info.name]) {
                if let Some(other) =
                    by_name.insert(name.as_str(), index).filter(|&other| other != index)
                {
                    return Err(misuse(format!(
                        "`{}` and `{}` are both saved as `{name}`: rename one, with \
                         `#[persist(name = ..)]` or `Section::named`",
                        self.get(other).info.rust_type,
                        info.rust_type
                    )));
                }
            }
        }
        Ok(by_name)
    }

    /// Takes, each time, the first by name of the sections that wait for nothing. Retired ones wait
    /// for the rest.
    fn sort(&self, by_name: &HashMap<&str, usize>) -> Result<Vec<usize>> {
        let mut placed = vec![false; self.len()];
        let awaited = |index: usize, placed: &[bool]| {
            let earlier =
                self.get(index).after.iter().filter_map(|name| by_name.get(name.as_str()));
            earlier.copied().find(|&earlier| !placed[earlier])
        };
        let key = |index| (self.get(index).retired, &self.get(index).info.name, index);
        let mut waiting: BTreeSet<_> = (0..self.len()).map(key).collect();
        let mut sequence = Vec::new();
        while let Some(&(.., first)) = waiting.first() {
            let Some(&next) = waiting.iter().find(|(.., index)| awaited(*index, &placed).is_none())
            else {
                return Err(self.cycle(first, |index| awaited(index, &placed)));
            };
            waiting.remove(&next);
            placed[next.2] = true;
            sequence.push(next.2);
        }
        Ok(sequence)
    }

    fn cycle(&self, start: usize, awaited: impl Fn(usize) -> Option<usize>) -> Error {
        // After as many steps as there are sections, the walk is inside the cycle.
        let walk = std::iter::successors(Some(start), |&index| awaited(index));
        let mut cycle: Vec<usize> = walk.skip(self.len()).take(self.len() + 1).collect();
        let length = cycle[1..].iter().position(|&index| index == cycle[0]).unwrap_or(0);
        cycle.truncate(length + 2);
        let types = cycle.iter().map(|&index| format!("`{}`", self.get(index).info.rust_type));
        misuse(format!(
            "sections wait for each other ({}): remove one `Section::after`",
            Vec::from_iter(types).join(" after ")
        ))
    }
}

fn misuse(cause: String) -> Error {
    Error::new(ErrorKind::Misuse, cause)
}

/// The result of checking a [`Selection`].
pub(super) struct Order {
    sequence: Vec<usize>,
    by_name: HashMap<String, usize>,
    pub layout_checks: Arc<LayoutChecks>,
}

/// For each name that a section has or had.
pub(super) type LayoutChecks = HashMap<String, LayoutCheck>;

/// The sections of a game in the order of restoring. A *rank* is a position in that order.
pub(super) struct Registry<'a, W: World> {
    pub selection: &'a Selection<W>,
    pub order: &'a Order,
    pub api_version: Option<u32>,
}

impl<'a, W: World> Registry<'a, W> {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &'a Binding<W>> + use<'a, W> {
        let selection = self.selection;
        self.order.sequence.iter().map(|&index| selection.get(index))
    }

    /// The sections that may run in this game.
    pub fn usable(&self) -> impl Iterator<Item = &'a Binding<W>> {
        self.iter().filter(|binding| self.admit(binding).is_ok())
    }

    /// The rank of the section that has, or had, this name.
    pub fn rank(&self, name: &str) -> Option<usize> {
        self.order.by_name.get(name).copied()
    }

    pub fn saves_entities(&self) -> bool {
        self.iter().any(|binding| matches!(binding.kind, Kind::Entity(_)))
    }

    /// Fails if the section was written for another API version.
    pub fn admit(&self, binding: &Binding<W>) -> Result<()> {
        match (binding.api_version, self.api_version) {
            (Some(needed), Some(provided)) if needed != provided => {
                Err(Error::new(ErrorKind::Mismatch, Cause::ApiVersion { needed, provided }))
            }
            _ => Ok(()),
        }
    }
}
