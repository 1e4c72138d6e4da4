//! Loading and saving a type without naming it.

use std::any::TypeId;
use std::collections::{HashMap, HashSet};

use crate::codec::{Columns, ReferenceMap, RowError, Translated};
use crate::layout::{Body, Named, Shape};
use crate::{Options, Persist, Result};

/// Takes each row as today's code loads it and saves it again, or the reason why it does not.
type RowSink<'a> = &'a mut dyn FnMut(Result<Columns>);

/// A type that fixtures can be loaded as.
#[derive(Clone, Copy)]
pub struct Subject {
    pub(super) shape: &'static Shape,
    pub(super) reload: fn(&Columns, RowSink<'_>) -> Result<()>,
}

impl Subject {
    /// The subject for `T`.
    pub const fn of<T: Persist>() -> Self {
        Self { shape: T::SHAPE, reload: reload::<T> }
    }

    pub(super) fn named(&self) -> Option<&'static Named> {
        if let Shape::Named(named) = self.shape { Some(named) } else { None }
    }

    /// Every struct and enum that a save of any version may hold, each once.
    pub(super) fn closure(&self) -> Vec<&'static Named> {
        let (mut found, mut seen) = (Vec::new(), HashSet::<TypeId>::new());
        let mut waiting = vec![self.shape];
        while let Some(shape) = waiting.pop() {
            match shape {
                Shape::Option(part) | Shape::List(part) | Shape::Set(part) => waiting.push(part),
                Shape::BoundedList(part, _) | Shape::Array(part, _) => waiting.push(part),
                Shape::Map(key, value) => waiting.extend([key, value]),
                Shape::Tuple(parts) => waiting.extend(*parts),
                Shape::Named(named) if seen.insert((named.id)()) => {
                    found.push(named);
                    match (named.body)() {
                        Body::Struct(fields) => waiting.extend(fields.iter().map(|f| f.shape)),
                        Body::Enum(variants) => {
                            waiting.extend(variants.iter().flat_map(|v| v.fields).map(|f| f.shape));
                        }
                    }
                }
                _ => {}
            }
        }
        found
    }
}

fn reload<T: Persist>(stored: &Columns, sink: RowSink<'_>) -> Result<()> {
    let mut entities = Incoming::default();
    let rows =
        stored.read::<T, T, Vec<_>>(Options::new(), Some(&mut entities), |rows| rows.collect())?;
    let mut ids = entities.reversed();
    for row in rows {
        match row {
            Ok(value) => sink(capture(&value, &mut ids)),
            Err(RowError::Refused(error)) => sink(Err(error)),
            Err(RowError::Broken(error)) => return Err(error),
        }
    }
    Ok(())
}

fn capture<T: Persist>(value: &T, ids: &mut Outgoing) -> Result<Columns> {
    // A row that fails also fails the capture.
    Columns::capture::<T, T>(Options::new(), Some(ids), |rows| drop(rows.push(value)))
}

/// A value that the author wants kept as a fixture.
pub struct Sample {
    pub(super) name: &'static str,
    pub(super) subject: Subject,
    pub(super) rows: Result<Columns>,
}

impl Sample {
    /// Captures `value`.
    pub fn new<T: Persist>(name: &'static str, value: &T) -> Self {
        Self { name, subject: Subject::of::<T>(), rows: capture(value, &mut Outgoing::default()) }
    }
}

/// There is no world here, so each stable id gets a made-up entity.
#[derive(Default)]
struct Incoming(HashMap<u64, u64>);

/// Turns those entities back. Any other has no target.
#[derive(Default)]
struct Outgoing(HashMap<u64, u64>);

impl Incoming {
    fn reversed(self) -> Outgoing {
        Outgoing(self.0.into_iter().map(|(id, entity)| (entity, id)).collect())
    }
}

impl ReferenceMap for Incoming {
    fn translate(&mut self, id: u64) -> Translated {
        // hecs and Bevy each refuse a zero in one half of an entity's bits.
        let next = 1 << 32 | (self.0.len() as u64 + 1);
        Translated::Found(*self.0.entry(id).or_insert(next))
    }
}

impl ReferenceMap for Outgoing {
    fn translate(&mut self, entity: u64) -> Translated {
        Translated::Found(self.0.get(&entity).copied().unwrap_or(0))
    }
}
