//! Pairing the tables of two saves, and the rows of each entity wherever it has gone.

use std::collections::{BTreeMap, HashSet};

use super::values::{Comparison, Reading, Side, Waiting};
use crate::archive::Key;
use crate::cli::verify;
use crate::codec::{Place, Walker};
use crate::error::Step;
use crate::inspect::{Difference, OpenEntry, Table};
use crate::{ErrorKind, Result, Value};

/// The place under which entities themselves come, go and move.
const WHEREABOUTS: &str = "whereabouts";

pub(super) struct Change<'a> {
    /// The section of an entity's value, or else the table. It is empty for a file's only value.
    pub place: &'a str,
    pub entity: Option<u64>,
    pub difference: Difference,
}

pub(super) struct Differ<'r> {
    report: &'r mut dyn FnMut(Change<'_>) -> Result<()>,
    /// By section and entity. The other side may have them in any chunk.
    waiting: BTreeMap<String, Waiting<u64>>,
}

impl<'r> Differ<'r> {
    pub fn new(report: &'r mut dyn FnMut(Change<'_>) -> Result<()>) -> Self {
        Self { report, waiting: BTreeMap::new() }
    }

    pub fn entries(&mut self, old: &OpenEntry, new: &OpenEntry) -> Result<()> {
        self.whereabouts(old, new)?;
        let mut unpaired: Vec<&Table> = new.tables.iter().collect();
        for old in &old.tables {
            let is_twin = |new: &&Table| {
                new.section() == old.section()
                    && new.entities().is_some() == old.entities().is_some()
            };
            match unpaired.iter().position(is_twin) {
                Some(position) => self.tables(old, unpaired.remove(position))?,
                None => self.lone_table(Side::Old, old)?,
            }
        }
        unpaired.into_iter().try_for_each(|new| self.lone_table(Side::New, new))
    }

    /// Reports what only one side has.
    pub fn finish(self) -> Result<()> {
        for (place, waiting) in self.waiting {
            for (id, difference) in waiting.into_unmatched() {
                (self.report)(Change { place: &place, entity: Some(id), difference })?;
            }
        }
        Ok(())
    }

    fn whereabouts(&mut self, old: &OpenEntry, new: &OpenEntry) -> Result<()> {
        fn ids(entry: &OpenEntry) -> &[u64] {
            entry.contents.as_ref().map_or(&[], |(contents, _)| &contents.entities)
        }
        if ids(old) == ids(new) {
            return Ok(());
        }
        for (side, own, other) in [(Side::Old, old, new), (Side::New, new, old)] {
            let Some((_, table)) = &own.contents else { continue };
            let region = table.chunk().map_or("the world".into(), |key| format!("chunk {key}"));
            let stayed: HashSet<&u64> = ids(other).iter().collect();
            for &id in ids(own).iter().filter(|id| !stayed.contains(id)) {
                self.arrive(WHEREABOUTS, side, id, Value::Text(region.clone()))?;
            }
        }
        Ok(())
    }

    fn tables(&mut self, old: &Table, new: &Table) -> Result<()> {
        if old.part.layout == new.part.layout
            && old.entities().into_iter().flatten().eq(new.entities().into_iter().flatten())
            && old.part.body.has_same_bytes(&new.part.body)?
        {
            return Ok(());
        }
        let compared = old.walk(|old_walker| {
            new.walk(|new_walker| {
                let old_reading = Reading { walker: old_walker, layout: &old.part.layout };
                let new_reading = Reading { walker: new_walker, layout: &new.part.layout };
                self.rows([old, new], Comparison::new(old_reading, new_reading))
            })
        });
        // Whichever side failed, the error has the name of the inner one.
        compared.map_err(|error| match error.kind() {
            ErrorKind::Io => error,
            _ => verify::check(old).err().unwrap_or(error),
        })
    }

    fn rows(&mut self, [old, new]: [&Table; 2], mut both: Comparison<'_, '_, '_>) -> Result<()> {
        let (place, counts) = (place(new), both.rows());
        let mut owners = [old, new].map(|table| table.entities().into_iter().flatten());
        for index in 0..counts[0].max(counts[1]) {
            let ids = owners.each_mut().map(Iterator::next);
            let index_step = (counts != [1, 1] && ids == [None; 2]).then_some(index);
            if ids[0] == ids[1] && counts.iter().all(|&count| index < count) {
                both.compare_rows(&mut |difference| {
                    self.found(&place, ids[0], index_step, difference)
                })?;
                continue;
            }
            for side in
                [Side::Old, Side::New].into_iter().filter(|&side| index < counts[side as usize])
            {
                let value = both.value(side, Place::ROOT)?;
                self.lone_row(&place, side, ids[side as usize], index_step, value)?;
            }
        }
        Ok(())
    }

    fn lone_table(&mut self, side: Side, table: &Table) -> Result<()> {
        let (place, mut ids) = (place(table), table.entities().into_iter().flatten());
        table.walk(|walker: &mut Walker<'_>| {
            let count = walker.rows();
            (0..count).try_for_each(|index| {
                let value = walker.value(Place::ROOT)?;
                self.lone_row(&place, side, ids.next(), (count > 1).then_some(index), value)
            })
        })
    }

    fn lone_row(
        &mut self,
        place: &str,
        side: Side,
        id: Option<u64>,
        index: Option<u64>,
        value: Value,
    ) -> Result<()> {
        match id {
            Some(id) => self.arrive(place, side, id, value),
            None => self.found(place, None, index, side.only(value)),
        }
    }

    fn arrive(&mut self, place: &str, side: Side, id: u64, value: Value) -> Result<()> {
        let waiting = self.waiting.entry(place.into()).or_insert_with(Waiting::new);
        let Some((id, old, new)) = waiting.add(side, id, value) else { return Ok(()) };
        let differences = if old == new { Vec::new() } else { old.differences(&new) };
        differences.into_iter().try_for_each(|found| self.found(place, Some(id), None, found))
    }

    fn found(
        &mut self,
        place: &str,
        entity: Option<u64>,
        index: Option<u64>,
        mut difference: Difference,
    ) -> Result<()> {
        if let Some(index) = index {
            difference.path.prepend(Step::Index(index as usize));
        }
        (self.report)(Change { place, entity, difference })
    }
}

fn place(table: &Table) -> String {
    match (table.key(), table.section()) {
        (Key::Value, _) => String::new(),
        (key, Some(name)) if table.entities().is_some() || matches!(key, Key::Section(_)) => {
            name.into()
        }
        _ => table.to_string(),
    }
}
