//! The plan of a type of this build, pointing at the columns of a stored layout.

use std::any::TypeId;
use std::collections::HashMap;

use super::{Cell, Place, Plan, Role};
use crate::Result;
use crate::layout::{self, Body, Field, Layout, Shape};

/// What this build has at a place.
#[derive(Clone, Copy)]
enum Expected {
    Value(&'static Shape),
    Variant(&'static [Field]),
}

impl Plan {
    pub fn typed(layout: &Layout, shape: &'static Shape) -> Result<Self> {
        layout::agree(layout, shape)?;
        let mut plan = Self::stored(layout)?;
        let stored = std::mem::take(&mut plan.cells);
        plan.cells.push(stored[0].clone());
        // Each new cell is a copy of a stored one, so its parts are stored places until its turn comes.
        let mut expectations = vec![Expected::Value(shape)];
        let mut first_use: HashMap<(Place, TypeId), Place> = HashMap::new();
        let mut at = Place::ROOT;
        while let Some(&expected) = expectations.get(at.index()) {
            let cell = plan[at].clone();
            let first_use = match expected {
                Expected::Value(Shape::Named(named)) if cell.part_count > 0 => {
                    *first_use.entry((cell.parts, (named.id)())).or_insert(at)
                }
                _ => at,
            };
            let (mut parts, mut part_count) = (plan[first_use].parts, plan[first_use].part_count);
            if first_use == at && cell.role != Role::Absent {
                (parts, part_count) = (plan.next_place(), 0);
                for (name, part) in parts_of(expected) {
                    let mut copy = if part_count < cell.part_count {
                        Cell {
                            parent: at,
                            ..stored[cell.parts.sibling(part_count).index()].clone()
                        }
                    } else {
                        Cell::new(Role::Absent, at, cell.node, cell.name.clone())
                    };
                    if let Some(name) = name.filter(|name| **name != *copy.name) {
                        copy.name = name.into();
                    }
                    widen(&mut copy, part);
                    plan.push(copy)?;
                    expectations.push(part);
                    part_count += 1;
                }
            }
            let cell = &mut plan.cells[at.index()];
            (cell.parts, cell.part_count) = (parts, part_count);
            at = at.sibling(1);
        }
        widen(&mut plan.cells[0], Expected::Value(shape));
        plan.feed_contested_columns();
        Ok(plan)
    }

    /// One shared type in the file may be two in this build: `Tree<u16>`, and `Tree<u32>` widened from it.
    fn feed_contested_columns(&mut self) {
        let mut readers = vec![0_u32; self.columns.len()];
        self.cells
            .iter()
            .filter_map(|cell| cell.column)
            .for_each(|column| readers[column as usize] += 1);
        let mut feeders = HashMap::new();
        for cell in &mut self.cells {
            if let Some(column) = cell.column.filter(|&column| readers[column as usize] > 1) {
                let next = feeders.len() as u32;
                cell.feeder = Some(*feeders.entry(column).or_insert(next));
            }
        }
        self.feeder_count = feeders.len();
    }
}

fn widen(cell: &mut Cell, expected: Expected) {
    if let (Role::Scalar(stored), Expected::Value(&Shape::Scalar(wanted))) = (cell.role, expected)
        && stored != wanted
    {
        (cell.role, cell.widened_from) = (Role::Scalar(wanted), Some(stored));
    }
}

/// The parts by slot, each with today's name if it is a field or variant.
fn parts_of(expected: Expected) -> Vec<(Option<&'static str>, Expected)> {
    let unnamed = |shapes: &[&'static Shape]| {
        shapes.iter().map(|shape| (None, Expected::Value(shape))).collect()
    };
    let named = |fields: &[Field]| {
        fields.iter().map(|f| (Some(f.slot.name), Expected::Value(f.shape))).collect()
    };
    let shape = match expected {
        Expected::Value(shape) => *shape,
        Expected::Variant(fields) => return named(fields),
    };
    match shape {
        Shape::Scalar(_) | Shape::Text | Shape::BoundedText(_) | Shape::Reference => Vec::new(),
        Shape::Serde => unnamed(&[&Shape::Scalar(layout::Scalar::U8)]),
        Shape::Option(part) | Shape::List(part) | Shape::Set(part) => unnamed(&[part]),
        Shape::BoundedList(part, _) | Shape::Array(part, _) => unnamed(&[part]),
        Shape::Map(key, value) => unnamed(&[key, value]),
        Shape::Tuple(parts) => unnamed(parts),
        Shape::Named(type_) => match (type_.body)() {
            Body::Struct(fields) => named(fields),
            Body::Enum(variants) => variants
                .iter()
                .map(|variant| (Some(variant.slot.name), Expected::Variant(variant.fields)))
                .collect(),
        },
    }
}
