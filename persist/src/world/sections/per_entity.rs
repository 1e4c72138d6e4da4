//! Sections with a value for each entity, with their types erased. The loops over rows are here, so
//! that they are compiled for each type and make no dynamic call.

use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::mem;
use std::sync::Arc;

use crate::codec::support::attempt;
use crate::codec::{Columns, Persist, ReferenceMap, RowError, RowWriter};
use crate::error::{Cause, ValuePath};
use crate::world::participant::Owners;
use crate::world::region::Runs;
use crate::world::restore::{Fate, Placement};
use crate::world::{Dangling, EntityParticipant, Owner, Refusal, Rows, StableId, World};
use crate::{Error, ErrorKind, Options, Result};

pub trait EntitySection<W: World>: Send + Sync {
    fn capture(
        &self,
        world: &W,
        owners: &Owners<W>,
        options: Options,
        references: &mut dyn ReferenceMap,
    ) -> Result<(Columns, Runs, Notes)>;

    fn staging(&self, placement: &Placement<W>) -> Box<dyn Staging<W>>;

    /// Restores one row onto each of `entities`. One whose row is refused stays as it is.
    fn rewrite(
        &self,
        world: &mut W,
        columns: &Columns,
        entities: &[W::Entity],
        options: Options,
        references: &mut dyn ReferenceMap,
    ) -> Result<()>;

    fn forget(&self, world: &mut W, entities: &[W::Entity]);

    fn finish(&self, world: &mut W);

    fn count_without_id(&self, world: &W) -> usize;

    fn revision(&self, world: &W) -> Option<u64>;
}

/// What went wrong with single rows, by their owners' positions.
#[derive(Default)]
pub struct Notes {
    pub refused: BTreeMap<usize, Error>,
    pub dangling: Vec<(usize, ValuePath)>,
}

impl Notes {
    /// Adds them to the lists of a report. `ids` has the owner at each position.
    pub fn file_under(
        self,
        section: &str,
        ids: &[StableId],
        refused: &mut Vec<Refusal>,
        dangling: &mut Vec<Dangling>,
    ) {
        let owner = |position: usize| Owner::Entity(ids[position]);
        for (position, error) in self.refused {
            refused.push(Refusal { section: section.to_owned(), owner: owner(position), error });
        }
        for (position, field) in self.dangling {
            dangling.push(Dangling { section: section.to_owned(), owner: owner(position), field });
        }
    }
}

/// The values of one section that have been built and are waiting to be applied.
pub trait Staging<W: World> {
    /// Builds the values, and says how many were accepted.
    fn read(&mut self, input: Input<'_, W>, notes: &mut Notes) -> Result<usize>;

    /// Offers the values of one group of new entities to the world's batch.
    fn batch(&mut self, group: usize, batch: &mut W::Batch);

    /// Restores the values that no batch took, and takes away the value of each of `cleared`.
    fn apply(
        &mut self,
        world: &mut W,
        placement: &Placement<W>,
        cleared: &[u32],
        notes: &mut Notes,
    );
}

/// The rows of one region.
pub struct Input<'a, W: World> {
    pub columns: &'a Columns,
    pub owners: &'a Runs,
    /// The position in `placement` of the region's first entity.
    pub offset: usize,
    /// Whether `placement` grouped the entities by these rows.
    pub is_grouped: bool,
    pub placement: &'a Placement<W>,
    pub options: Options,
    pub references: &'a mut dyn ReferenceMap,
}

pub fn erase<W: World, P: EntityParticipant<W>, Form: Persist<P::Saved> + 'static>(
    participant: P,
) -> Box<dyn EntitySection<W>> {
    Box::new(PerEntity::<P, Form>(Arc::new(participant), PhantomData))
}

struct PerEntity<P, Form>(Arc<P>, PhantomData<fn() -> Form>);

impl<W: World, P: EntityParticipant<W>, Form: Persist<P::Saved> + 'static> EntitySection<W>
    for PerEntity<P, Form>
{
    fn capture(
        &self,
        world: &W,
        owners: &Owners<W>,
        options: Options,
        references: &mut dyn ReferenceMap,
    ) -> Result<(Columns, Runs, Notes)> {
        // A row that fails spoils the columns, so each pass leaves out those that have failed.
        let mut pass = Pass::default();
        loop {
            let known = pass.notes.refused.len();
            let mut outcome = Ok(());
            let columns = Columns::capture::<Form, P::Saved>(options, Some(references), |writer| {
                pass.row_by_row |= writer.may_refer();
                let sink = &mut |first, values: &[P::Saved]| pass.write(writer, first, values);
                outcome = self.0.capture(world, &mut Rows { world, owners, sink });
            });
            outcome?;
            if let Some(error) =
                pass.notes.refused.values().find(|error| !is_about_one_value(error))
            {
                return Err(error.clone());
            }
            match columns {
                Ok(columns) if pass.owners.fit(owners.ids.len()) => {
                    return Ok((columns, pass.owners, pass.notes));
                }
                Ok(_) => {
                    let cause =
                        "positions given to `Rows::write` must ascend, within `Rows::entities`";
                    return Err(Error::new(ErrorKind::Misuse, cause));
                }
                Err(error) if pass.row_by_row && pass.notes.refused.len() == known => {
                    return Err(error);
                }
                Err(_) => {
                    let notes = Notes { refused: pass.notes.refused, dangling: Vec::new() };
                    pass = Pass { row_by_row: true, owners: Runs::default(), notes };
                }
            }
        }
    }

    fn staging(&self, placement: &Placement<W>) -> Box<dyn Staging<W>> {
        Box::new(Staged::<P, Form, P::Saved> {
            participant: Arc::clone(&self.0),
            groups: placement.groups.iter().map(|_| Some(Vec::new())).collect(),
            singles: Vec::new(),
            form: PhantomData,
        })
    }

    fn rewrite(
        &self,
        world: &mut W,
        columns: &Columns,
        entities: &[W::Entity],
        options: Options,
        references: &mut dyn ReferenceMap,
    ) -> Result<()> {
        columns.read::<Form, P::Saved, _>(options, Some(references), |rows| {
            let mut outcome = Ok(());
            for (row, &entity) in rows.zip(entities) {
                match row {
                    Ok(value) => self.0.restore(world, entity, Some(value)),
                    Err(RowError::Refused(error) | RowError::Broken(error)) => outcome = Err(error),
                }
            }
            self.0.finish(world);
            outcome
        })?
    }

    fn forget(&self, world: &mut W, entities: &[W::Entity]) {
        entities.iter().for_each(|&entity| self.0.forget(world, entity));
        self.0.finish(world);
    }

    fn finish(&self, world: &mut W) {
        self.0.finish(world);
    }

    fn count_without_id(&self, world: &W) -> usize {
        self.0.count_without_id(world)
    }

    fn revision(&self, world: &W) -> Option<u64> {
        self.0.revision(world)
    }
}

/// Whether a save is better off without the row. A held lock or a full section is not its fault.
fn is_about_one_value(error: &Error) -> bool {
    error.kind() == ErrorKind::Invalid || matches!(error.cause(), Cause::TooDeep { .. })
}

/// One attempt to capture a section.
#[derive(Default)]
struct Pass {
    /// Slower, but it knows in which row each failure and dangling reference lies.
    row_by_row: bool,
    owners: Runs,
    notes: Notes,
}

impl Pass {
    fn write<Form: Persist<T>, T>(
        &mut self,
        writer: &mut RowWriter<'_, Form, T>,
        first: usize,
        values: &[T],
    ) {
        if !self.row_by_row {
            if !values.is_empty() && writer.extend(values).is_ok() {
                self.owners.push(first, values.len());
            }
            return;
        }
        for (position, value) in (first..).zip(values) {
            if self.notes.refused.contains_key(&position) {
                continue;
            }
            match writer.push(value) {
                Ok(()) => self.owners.push(position, 1),
                Err(error) => drop(self.notes.refused.insert(position, error)),
            }
            for field in writer.take_dangling() {
                self.notes.dangling.push((position, field));
            }
        }
    }
}

struct Staged<P, Form, T> {
    participant: Arc<P>,
    /// For each group of new entities, the values of its first members; `None` once one of them has
    /// been refused, after which the rest go in singly.
    groups: Vec<Option<Vec<T>>>,
    singles: Vec<(u32, T)>,
    form: PhantomData<Form>,
}

impl<P, Form, T> Staged<P, Form, T> {
    #[cold]
    fn break_up(&mut self, group: usize, members: &[u32]) {
        self.singles
            .extend(members.iter().copied().zip(self.groups[group].take().unwrap_or_default()));
    }
}

impl<W: World, P: EntityParticipant<W, Saved = T>, Form: Persist<T>, T> Staging<W>
    for Staged<P, Form, T>
{
    fn read(&mut self, input: Input<'_, W>, notes: &mut Notes) -> Result<usize> {
        let Input { columns, owners, offset, is_grouped, placement, options, references } = input;
        columns.read::<Form, T, _>(options, Some(references), |rows| {
            let (mut accepted, mut ungrouped) = (0, Vec::new());
            let ranges = owners.ranges().map(|range| range.start + offset..range.end + offset);
            for (fate, positions) in ranges.flat_map(|range| placement.stretches(range)) {
                let group = match fate {
                    Fate::Missing => {
                        positions.into_iter().try_for_each(|_| rows.skip_row())?;
                        continue;
                    }
                    Fate::New(group) if is_grouped => Some(group),
                    Fate::New(_) | Fate::Existing => None,
                };
                let mut column = group.and_then(|group| self.groups[group].take());
                if let Some((column, group)) = column.as_mut().zip(group) {
                    column.reserve_exact(placement.groups[group].len() - column.len());
                }
                let mut position = positions.start;
                while position < positions.end {
                    let values = column.as_mut().unwrap_or(&mut ungrouped);
                    let before = values.len();
                    let outcome = rows.read_into(values, positions.end - position);
                    let count = values.len() - before;
                    self.singles.extend((position as u32..).zip(ungrouped.drain(..)));
                    (accepted, position) = (accepted + count, position + count);
                    match outcome {
                        Ok(()) if count == 0 => {
                            return Err(Error::damaged("it has fewer values than owners"));
                        }
                        Ok(()) => {
                            let dangling = rows.take_dangling().into_iter();
                            notes.dangling.extend(dangling.map(|field| (position - 1, field)));
                        }
                        Err(RowError::Refused(error)) => {
                            if let Some(group) = group {
                                self.groups[group] = column.take();
                                self.break_up(group, &placement.groups[group]);
                            }
                            notes.refused.insert(position, error);
                            rows.take_dangling();
                            position += 1;
                        }
                        Err(RowError::Broken(error)) => return Err(error),
                    }
                }
                if let Some(group) = group {
                    self.groups[group] = column;
                }
            }
            Ok(accepted)
        })?
    }

    fn batch(&mut self, group: usize, batch: &mut W::Batch) {
        if let Some(values) = self.groups[group].as_mut().filter(|values| !values.is_empty()) {
            self.participant.batch(batch, values);
        }
    }

    fn apply(
        &mut self,
        world: &mut W,
        placement: &Placement<W>,
        cleared: &[u32],
        notes: &mut Notes,
    ) {
        let unbatched = mem::take(&mut self.groups).into_iter().zip(&placement.groups);
        let unbatched = unbatched
            .flat_map(|(values, members)| members.iter().copied().zip(values.unwrap_or_default()));
        let values = unbatched.chain(mem::take(&mut self.singles));
        let cleared = cleared.iter().map(|&position| (position, None));
        for (position, value) in
            cleared.chain(values.map(|(position, value)| (position, Some(value))))
        {
            let Some(entity) = placement.entities[position as usize] else { continue };
            if let Err(error) = attempt::<(), ()>(|| self.participant.restore(world, entity, value))
            {
                notes.refused.insert(position as usize, error);
            }
        }
    }
}
