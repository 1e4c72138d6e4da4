//! The plan of a layout taken by itself. It numbers the columns, breadth first.

use std::collections::HashMap;
use std::sync::Arc;

use super::sharing::{self, Sharing};
use super::{Cell, Place, Plan, Role};
use crate::codec::segment::{ColumnType, Content, Width};
use crate::layout::{Family, Layout, Node, NodeId, Scalar, StoredField};
use crate::{Error, ErrorKind, Result};

const MAX_PLACES: usize = 1 << 18;
/// In an array of up to this many numbers, each position is encoded by itself.
const MAX_LANES: u32 = 16;

impl Plan {
    pub fn stored(layout: &Layout) -> Result<Self> {
        let type_names = layout
            .nodes()
            .iter()
            .map(|node| node.identity().map(|(name, _)| name.into()))
            .collect();
        let plan = Self { cells: Vec::new(), columns: Vec::new(), feeder_count: 0, type_names };
        let sharing = sharing::find(layout)?;
        let mut builder =
            Builder { layout, sharing, first_use: HashMap::new(), names: HashMap::new(), plan };
        builder.add(Place::ROOT, layout.root(), "")?;
        let mut at = Place::ROOT;
        while at.index() < builder.plan.cells.len() {
            builder.expand(at)?;
            at = at.sibling(1);
        }
        Ok(builder.plan)
    }

    pub(super) fn next_place(&self) -> Place {
        Place(self.cells.len())
    }

    pub(super) fn push(&mut self, cell: Cell) -> Result<()> {
        if self.cells.len() == MAX_PLACES {
            let cause =
                format!("the type has more than {MAX_PLACES} fields, counting those of its fields");
            return Err(Error::new(ErrorKind::Limit, cause));
        }
        self.cells.push(cell);
        Ok(())
    }
}

impl Cell {
    pub(super) fn new(role: Role, parent: Place, node: NodeId, name: Arc<str>) -> Self {
        Self {
            role,
            parts: Place::ROOT,
            part_count: 0,
            version: 0,
            recursive: false,
            entangled: false,
            column: None,
            widened_from: None,
            feeder: None,
            node,
            parent,
            name,
        }
    }
}

struct Builder<'a> {
    layout: &'a Layout,
    sharing: Vec<Sharing>,
    first_use: HashMap<NodeId, Place>,
    /// One copy of each name, however many places have it.
    names: HashMap<&'a str, Arc<str>>,
    plan: Plan,
}

impl<'a> Builder<'a> {
    fn add(&mut self, parent: Place, id: NodeId, name: &'a str) -> Result<()> {
        let name = self.intern(name);
        self.add_named(parent, id, name)
    }

    fn add_named(&mut self, parent: Place, id: NodeId, name: Arc<str>) -> Result<()> {
        let node = self.layout.node(id);
        let role = match node {
            Node::Scalar(scalar) => Role::Scalar(*scalar),
            Node::Text => Role::Text,
            Node::Serde => Role::Serde,
            Node::Reference => Role::Reference,
            Node::Option(_) => Role::Option,
            Node::List(_) | Node::Set(_) => Role::List,
            Node::Map(..) => Role::Map,
            Node::Array(_, length) => Role::Array(*length),
            Node::Tuple(_) => Role::Tuple,
            Node::Struct { .. } => Role::Struct,
            Node::Enum { .. } => Role::Enum,
        };
        let Sharing { recursive, entangled, .. } = self.sharing[id.0 as usize];
        let version = node.identity().map_or(0, |(_, version)| version);
        self.plan.push(Cell { version, recursive, entangled, ..Cell::new(role, parent, id, name) })
    }

    /// Adds a place that has no node of its own.
    fn add_role(&mut self, parent: Place, role: Role, name: &'a str) -> Result<()> {
        let (name, Cell { node, version, .. }) = (self.intern(name), &self.plan[parent]);
        self.plan.push(Cell { version: *version, ..Cell::new(role, parent, *node, name) })
    }

    fn intern(&mut self, name: &'a str) -> Arc<str> {
        Arc::clone(self.names.entry(name).or_insert_with(|| name.into()))
    }

    fn expand(&mut self, at: Place) -> Result<()> {
        let Cell { role, node, parent, .. } = self.plan[at];
        if let Some(column_type) = column_type(role, self.plan[parent].role) {
            self.plan.cells[at.index()].column = Some(self.plan.columns.len() as u32);
            self.plan.columns.push(column_type);
        }
        let shared =
            matches!(role, Role::Struct | Role::Enum) && self.sharing[node.0 as usize].shared;
        let first_use = if shared { *self.first_use.entry(node).or_insert(at) } else { at };
        let (parts, part_count) = if first_use == at {
            let parts = self.plan.next_place();
            self.add_parts(at)?;
            (parts, (self.plan.next_place().0 - parts.0) as u32)
        } else {
            (self.plan[first_use].parts, self.plan[first_use].part_count)
        };
        let cell = &mut self.plan.cells[at.index()];
        (cell.parts, cell.part_count) = (parts, part_count);
        Ok(())
    }

    fn add_parts(&mut self, at: Place) -> Result<()> {
        let Cell { role, node, parent, .. } = self.plan[at];
        match (role, self.layout.node(node)) {
            (Role::Absent | Role::Scalar(_) | Role::Text | Role::Reference, _) => Ok(()),
            (Role::Serde, _) => self.add_role(at, Role::Scalar(Scalar::U8), ""),
            (Role::Variant, Node::Enum { variants, .. }) => {
                let slot = (at.0 - self.plan[parent].parts.0) as u32;
                let index = variants.partition_point(|variant| variant.slot < slot);
                self.add_fields(at, &variants[index].fields)
            }
            (_, Node::Enum { variants, .. }) => {
                let first = self.plan.next_place();
                variants.iter().try_for_each(|variant| {
                    self.pad(at, first.sibling(variant.slot))?;
                    self.add_role(at, Role::Variant, &variant.name)
                })
            }
            (_, Node::Struct { fields, .. }) => self.add_fields(at, fields),
            (_, Node::Map(key, value)) => {
                self.add(at, *key, "key").and_then(|()| self.add(at, *value, "value"))
            }
            (_, Node::Tuple(parts)) => parts.iter().enumerate().try_for_each(|(position, part)| {
                self.add_named(at, *part, position.to_string().into())
            }),
            (_, node) => node.parts().into_iter().try_for_each(|part| self.add(at, part, "")),
        }
    }

    fn add_fields(&mut self, parent: Place, fields: &'a [StoredField]) -> Result<()> {
        let first = self.plan.next_place();
        fields.iter().try_for_each(|field| {
            self.pad(parent, first.sibling(field.slot))?;
            self.add(parent, field.node, &field.name)
        })
    }

    /// Fills the slots before `next` that the stored version does not have.
    fn pad(&mut self, parent: Place, next: Place) -> Result<()> {
        while self.plan.next_place() != next {
            self.add_role(parent, Role::Absent, "")?;
        }
        Ok(())
    }
}

fn column_type(role: Role, parent: Role) -> Option<ColumnType> {
    let plain = |content, width| Some(ColumnType { content, width, lanes: 1 });
    let scalar = match role {
        Role::Scalar(scalar) => scalar,
        Role::Text => return plain(Content::Text, Width::Four),
        Role::Reference => return plain(Content::Unsigned, Width::Eight),
        Role::Option => return plain(Content::Unsigned, Width::One),
        Role::Enum => return plain(Content::Unsigned, Width::Two),
        Role::Serde | Role::List | Role::Map => return plain(Content::Unsigned, Width::Four),
        Role::Absent | Role::Array(_) | Role::Tuple | Role::Struct | Role::Variant => return None,
    };
    let content = match scalar.family() {
        Family::Bool | Family::Char | Family::Unsigned => Content::Unsigned,
        Family::Signed => Content::Signed,
        Family::Float => Content::Float,
    };
    let lanes = match parent {
        Role::Array(length @ 2..=MAX_LANES) => length as u8,
        _ => 1,
    };
    let (width, lanes) = match scalar.size() {
        1 => (Width::One, lanes),
        2 => (Width::Two, lanes),
        4 => (Width::Four, lanes),
        8 => (Width::Eight, lanes),
        _ => (Width::Eight, 2),
    };
    Some(ColumnType { content, width, lanes })
}
