//! Comparing two values as they are read, so that only what differs is ever in memory.

use std::collections::HashMap;
use std::hash::Hash;

use crate::cli::json::fields;
use crate::codec::{Opened, Place, Role, Walker};
use crate::error::Step;
use crate::inspect::Difference;
use crate::layout::{Layout, Node};
use crate::{Result, Value};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Old,
    New,
}

/// One of the two tables that are compared.
pub(super) struct Reading<'a, 'w> {
    pub walker: &'a mut Walker<'w>,
    pub layout: &'a Layout,
}

pub(super) struct Comparison<'a, 'o, 'n> {
    old: Reading<'a, 'o>,
    new: Reading<'a, 'n>,
    path: Vec<Crumb>,
}

type Report<'r> = dyn FnMut(Difference) -> Result<()> + 'r;

/// A [`Step`] that costs nothing until a difference needs it.
enum Crumb {
    Member(Side, Place),
    Index(usize),
    Key(Value),
}

/// Keyed values that one side has come to and the other has not.
pub(super) struct Waiting<K> {
    values: [HashMap<K, (u64, Value)>; 2],
    arrivals: u64,
}

impl<K: Eq + Hash> Waiting<K> {
    pub fn new() -> Self {
        Self { values: Default::default(), arrivals: 0 }
    }

    /// Returns the key with its old and new values, once both have come.
    pub fn add(&mut self, side: Side, key: K, value: Value) -> Option<(K, Value, Value)> {
        let other = self.values[1 - side as usize].remove(&key);
        match (other, side) {
            (Some((_, new)), Side::Old) => Some((key, value, new)),
            (Some((_, old)), Side::New) => Some((key, old, value)),
            (None, _) => {
                self.arrivals += 1;
                self.values[side as usize].insert(key, (self.arrivals, value));
                None
            }
        }
    }

    /// What only one side has, in the order in which it came.
    pub fn into_unmatched(self) -> impl Iterator<Item = (K, Difference)> {
        let sides = [Side::Old, Side::New].into_iter().zip(self.values);
        let values = sides.flat_map(|(side, values)| {
            values.into_iter().map(move |(key, (arrival, value))| (arrival, key, side.only(value)))
        });
        let mut values: Vec<_> = values.collect();
        values.sort_unstable_by_key(|(arrival, ..)| *arrival);
        values.into_iter().map(|(_, key, difference)| (key, difference))
    }
}

impl Side {
    /// The difference of a value that the other side lacks.
    pub fn only(self, value: Value) -> Difference {
        let (old, new) = if self == Self::Old { (Some(value), None) } else { (None, Some(value)) };
        Difference { path: Default::default(), old, new }
    }
}

impl<'a, 'o, 'n> Comparison<'a, 'o, 'n> {
    pub fn new(old: Reading<'a, 'o>, new: Reading<'a, 'n>) -> Self {
        Self { old, new, path: Vec::new() }
    }

    pub fn rows(&self) -> [u64; 2] {
        [self.old.walker.rows(), self.new.walker.rows()]
    }

    /// Reads all of the next value of one side.
    pub fn value(&mut self, side: Side, at: Place) -> Result<Value> {
        if side == Side::Old { self.old.walker.value(at) } else { self.new.walker.value(at) }
    }

    /// Compares the next row of each side.
    pub fn compare_rows(&mut self, report: &mut Report<'_>) -> Result<()> {
        self.compare(Place::ROOT, Place::ROOT, report)
    }

    /// Compares the next value at `old` with the next one at `new`.
    fn compare(&mut self, old: Place, new: Place, report: &mut Report<'_>) -> Result<()> {
        if !self.can_step_together(old, new) {
            let (old, new) = (self.value(Side::Old, old)?, self.value(Side::New, new)?);
            return self.values(&old, &new, report);
        }
        match (self.old.walker.open(old)?, self.new.walker.open(new)?) {
            (Opened::Whole(old), Opened::Whole(new)) => self.values(&old, &new, report),
            opened => Walker::inside(
                self,
                |both| both.old.walker,
                old,
                |both| {
                    Walker::inside(
                        both,
                        |both| both.new.walker,
                        new,
                        |both| both.containers(old, new, opened, report),
                    )
                },
            ),
        }
    }

    fn can_step_together(&self, old: Place, new: Place) -> bool {
        match (self.old.walker.plan()[old].role, self.new.walker.plan()[new].role) {
            (Role::List | Role::Array(_), Role::List | Role::Array(_)) => true,
            (old, new) => old == new,
        }
    }

    fn containers(
        &mut self,
        old: Place,
        new: Place,
        opened: (Opened, Opened),
        report: &mut Report<'_>,
    ) -> Result<()> {
        let (old_cell, new_cell) = (&self.old.walker.plan()[old], &self.new.walker.plan()[new]);
        let (old_part, new_part) = (old_cell.parts, new_cell.parts);
        match (old_cell.role, opened) {
            (Role::Option, (Opened::Repeated(0), Opened::Repeated(0))) => Ok(()),
            (Role::Option, (Opened::Repeated(1), Opened::Repeated(1))) => {
                self.compare(old_part, new_part, report)
            }
            (role, (Opened::Repeated(old_count), Opened::Repeated(new_count)))
                if role != Role::Option =>
            {
                let nodes =
                    [self.old.layout.node(old_cell.node), self.new.layout.node(new_cell.node)];
                let (old, new) = ((old_part, old_count), (new_part, new_count));
                match nodes {
                    [Node::Map(..), _] => self.by_key(old, new, true, report),
                    [Node::Set(_), Node::Set(_)] => self.by_key(old, new, false, report),
                    _ => self.by_position(old, new, report),
                }
            }
            (_, (Opened::Record(old_record), Opened::Record(new_record)))
                if self.fields_can_pair(
                    old_record,
                    new_record,
                    old_cell.entangled || new_cell.entangled,
                ) =>
            {
                let variant = (old_record != old).then_some(Crumb::Member(Side::New, new_record));
                self.within(variant, |both| both.by_name(old_record, new_record, report))
            }
            (_, (old_start, new_start)) => {
                let old = self.old.walker.rest(old, old_start)?;
                let new = self.new.walker.rest(new, new_start)?;
                self.values(&old, &new, report)
            }
        }
    }

    /// Fields that share columns have to be read in their own order.
    fn fields_can_pair(&self, old: Place, new: Place, entangled: bool) -> bool {
        let (old_plan, new_plan) = (self.old.walker.plan(), self.new.walker.plan());
        let old_names = fields(old_plan, old).map(|field| &old_plan[field].name);
        let new_names = fields(new_plan, new).map(|field| &new_plan[field].name);
        (old_plan[old].role != Role::Variant || old_plan[old].name == new_plan[new].name)
            && (!entangled || old_names.eq(new_names))
    }

    fn by_name(&mut self, old: Place, new: Place, report: &mut Report<'_>) -> Result<()> {
        let (old_plan, new_plan) = (self.old.walker.plan(), self.new.walker.plan());
        let mut in_step = fields(new_plan, new);
        let mut paired = 0;
        for old_field in fields(old_plan, old) {
            let is_twin = |field: &Place| new_plan[*field].name == old_plan[old_field].name;
            let twin =
                in_step.next().filter(is_twin).or_else(|| fields(new_plan, new).find(is_twin));
            paired += usize::from(twin.is_some());
            self.within(Some(Crumb::Member(Side::Old, old_field)), |both| match twin {
                Some(new_field) => both.compare(old_field, new_field, report),
                None => both.only(Side::Old, old_field, report),
            })?;
        }
        if paired == fields(new_plan, new).count() {
            return Ok(());
        }
        let is_added = |added: &Place| {
            fields(old_plan, old).all(|field| old_plan[field].name != new_plan[*added].name)
        };
        fields(new_plan, new).filter(is_added).try_for_each(|added| {
            self.within(Some(Crumb::Member(Side::New, added)), |both| {
                both.only(Side::New, added, report)
            })
        })
    }

    fn by_position(
        &mut self,
        old: (Place, usize),
        new: (Place, usize),
        report: &mut Report<'_>,
    ) -> Result<()> {
        (0..old.1.max(new.1)).try_for_each(|index| {
            self.within(Some(Crumb::Index(index)), |both| match (index < old.1, index < new.1) {
                (true, true) => both.compare(old.0, new.0, report),
                (true, false) => both.only(Side::Old, old.0, report),
                (false, _) => both.only(Side::New, new.0, report),
            })
        })
    }

    fn by_key(
        &mut self,
        old: (Place, usize),
        new: (Place, usize),
        is_map: bool,
        report: &mut Report<'_>,
    ) -> Result<()> {
        let mut waiting = Waiting::new();
        for index in 0..old.1.max(new.1) {
            let old_key = (index < old.1).then(|| self.value(Side::Old, old.0)).transpose()?;
            let new_key = (index < new.1).then(|| self.value(Side::New, new.0)).transpose()?;
            if old_key == new_key {
                let (old, new) = (old.0.sibling(1), new.0.sibling(1));
                let compare =
                    |both: &mut Self| if is_map { both.compare(old, new, report) } else { Ok(()) };
                self.within(old_key.map(Crumb::Key), compare)?;
                continue;
            }
            for (side, key, at) in [(Side::Old, old_key, old.0), (Side::New, new_key, new.0)] {
                let Some(key) = key else { continue };
                let value = if is_map { self.value(side, at.sibling(1))? } else { key.clone() };
                if let Some((key, old, new)) = waiting.add(side, key, value) {
                    self.within(Some(Crumb::Key(key)), |both| both.values(&old, &new, report))?;
                }
            }
        }
        waiting.into_unmatched().try_for_each(|(key, difference)| {
            self.within(is_map.then_some(Crumb::Key(key)), |both| both.found(difference, report))
        })
    }

    #[inline]
    fn within(
        &mut self,
        crumb: Option<Crumb>,
        compare: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let depth = self.path.len();
        self.path.extend(crumb);
        compare(self).map(|()| self.path.truncate(depth))
    }

    fn only(&mut self, side: Side, at: Place, report: &mut Report<'_>) -> Result<()> {
        let value = self.value(side, at)?;
        self.found(side.only(value), report)
    }

    #[inline]
    fn values(&mut self, old: &Value, new: &Value, report: &mut Report<'_>) -> Result<()> {
        if old == new {
            return Ok(());
        }
        old.differences(new).into_iter().try_for_each(|difference| self.found(difference, report))
    }

    fn found(&mut self, difference: Difference, report: &mut Report<'_>) -> Result<()> {
        let outer = self.path.iter().filter_map(|crumb| match crumb {
            Crumb::Member(Side::Old, at) => self.old.walker.plan()[*at].step(),
            Crumb::Member(Side::New, at) => self.new.walker.plan()[*at].step(),
            Crumb::Index(index) => Some(Step::Index(*index)),
            Crumb::Key(key) => Some(Step::Key(key.to_string())),
        });
        let path = outer.chain(difference.path.steps().cloned()).collect();
        report(Difference { path, ..difference })
    }
}
