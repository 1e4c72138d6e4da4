//! Which column holds which part of a value. Worked out once for a layout, never once a row.

mod cache;
mod sharing;
mod stored;
mod typed;

use std::ops::Index;
use std::sync::Arc;

pub(crate) use cache::Known;

use super::segment::ColumnType;
use crate::error::{Step, ValuePath};
use crate::layout::{NodeId, Scalar};

/// A position in a type, such as "the `max` of each `health` in `party`".
///
/// A hand-written [`Persist`](crate::Persist) passes the one it is given to the writer or reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place(usize);

impl Place {
    pub(crate) const ROOT: Self = Self(0);

    #[inline]
    pub(crate) fn index(self) -> usize {
        self.0
    }

    /// The place `distance` siblings further on.
    #[inline]
    pub(crate) fn sibling(self, distance: u32) -> Self {
        Self(self.0.wrapping_add(distance as usize))
    }
}

/// The slots of one struct, enum, variant or tuple.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Fields {
    first: Place,
    version: u32,
}

impl Fields {
    #[inline]
    pub fn slot(self, slot: u32) -> Place {
        self.first.sibling(slot)
    }

    /// The version of the type as stored.
    #[inline]
    pub fn version(self) -> u32 {
        self.version
    }
}

/// What stands at a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// A slot that the stored version does not have.
    Absent,
    /// The scalar as it is handed out, which may be wider than its column.
    Scalar(Scalar),
    Text,
    /// Stored as a list of bytes.
    Serde,
    Reference,
    Option,
    List,
    Map,
    /// The length as stored.
    Array(u32),
    Tuple,
    Struct,
    Enum,
    Variant,
}

#[derive(Clone, Debug)]
pub(crate) struct Cell {
    pub role: Role,
    /// The first of the places inside this one, which are consecutive.
    pub parts: Place,
    pub part_count: u32,
    /// The stored version of a struct or enum, or of a variant's enum.
    pub version: u32,
    /// Entering this place counts as one level of nesting.
    pub recursive: bool,
    /// Some column below also serves other places, so a reader cannot just ignore this one.
    pub entangled: bool,
    /// The column with the value, length or tag that belongs to this place itself.
    pub column: Option<u32>,
    /// The scalar in that column, where it is narrower than the one handed out.
    pub widened_from: Option<Scalar>,
    /// Where two places of different types read one column, the cursor that feeds them both.
    pub feeder: Option<u32>,
    pub node: NodeId,
    /// The first place that was found to contain this one.
    pub parent: Place,
    /// The name of a field or variant, or a position in a tuple or map entry. Else empty.
    pub name: Arc<str>,
}

impl Cell {
    #[inline]
    pub fn fields(&self) -> Fields {
        Fields { first: self.parts, version: self.version }
    }

    pub fn parts(&self) -> impl Iterator<Item = Place> + Clone + use<> {
        let first = self.parts;
        (0..self.part_count).map(move |slot| first.sibling(slot))
    }

    pub fn step(&self) -> Option<Step> {
        match self.role {
            _ if self.name.is_empty() => None,
            Role::Variant => Some(Step::Variant(self.name.to_string())),
            _ => Some(Step::Field(self.name.to_string())),
        }
    }
}

/// Every place of a type, and the columns that a layout gives them.
#[derive(Clone, Debug)]
pub(crate) struct Plan {
    pub cells: Vec<Cell>,
    pub columns: Vec<ColumnType>,
    pub feeder_count: usize,
    /// The name of each struct or enum, by node.
    type_names: Vec<Option<Arc<str>>>,
}

impl Plan {
    /// The fields and variants that lead to `at`, without indices.
    pub fn path(&self, at: Place) -> ValuePath {
        let steps: Vec<_> = self.outwards(at).filter_map(Cell::step).collect();
        steps.into_iter().rev().collect()
    }

    /// The nearest struct or enum around `at`, and its field in which `at` lies.
    pub fn owner_and_member(&self, at: Place) -> (Option<String>, Option<String>) {
        let mut members = self.outwards(at).zip(self.outwards(at).skip(1));
        let found = members.find_map(|(member, owner)| Some((self.type_name(owner)?, member)));
        found.map(|(owner, member)| (owner.to_string(), member.name.to_string())).unzip()
    }

    pub fn has_references(&self) -> bool {
        self.cells.iter().any(|cell| cell.role == Role::Reference)
    }

    /// Whether all that `at` contains is of type `u8`.
    pub fn holds_bytes(&self, at: Place) -> bool {
        self[at].part_count == 1 && self[self[at].parts].role == Role::Scalar(Scalar::U8)
    }

    pub fn type_name(&self, cell: &Cell) -> Option<&Arc<str>> {
        self.type_names[cell.node.0 as usize].as_ref()
    }

    fn outwards(&self, at: Place) -> impl Iterator<Item = &Cell> {
        std::iter::successors(Some(at), |&at| (at != Place::ROOT).then(|| self[at].parent))
            .map(|at| &self[at])
    }
}

impl Index<Place> for Plan {
    type Output = Cell;

    #[inline]
    fn index(&self, at: Place) -> &Cell {
        &self.cells[at.index()]
    }
}
