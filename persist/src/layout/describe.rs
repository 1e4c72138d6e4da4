//! From a type's shape to the table that a file stores.

use std::any::TypeId;
use std::collections::HashMap;

use super::{Body, Field, Layout, Named, Node, NodeId, Shape, StoredField, StoredVariant};
use crate::{Error, ErrorKind, Result};

impl Layout {
    /// The layout that this build writes for `shape`.
    pub fn of(shape: &Shape) -> Result<Self> {
        Self::at_versions(shape, &|named| named.version)
    }

    /// The layout of `shape` with each derived type at the version that `version_of` picks.
    pub fn at_versions(shape: &Shape, version_of: &dyn Fn(&Named) -> u32) -> Result<Self> {
        let mut table = Table {
            nodes: Vec::new(),
            anonymous: HashMap::new(),
            named: HashMap::new(),
            unfilled: Vec::new(),
        };
        let root = table.add(shape)?;
        while let Some((id, named)) = table.unfilled.pop() {
            table.nodes[id.0 as usize] = table.fill(&named, version_of(&named))?;
        }
        Self::new(root, table.nodes)
    }
}

struct Table {
    nodes: Vec<Node>,
    anonymous: HashMap<Node, NodeId>,
    named: HashMap<TypeId, NodeId>,
    /// Named types that have an id and no node yet.
    unfilled: Vec<(NodeId, Named)>,
}

impl Table {
    fn add(&mut self, shape: &Shape) -> Result<NodeId> {
        let node = match *shape {
            Shape::Scalar(scalar) => Node::Scalar(scalar),
            Shape::Text | Shape::BoundedText(_) => Node::Text,
            Shape::Serde => Node::Serde,
            Shape::Reference => Node::Reference,
            Shape::Option(inner) => Node::Option(self.add(inner)?),
            Shape::List(element) | Shape::BoundedList(element, _) => Node::List(self.add(element)?),
            Shape::Set(element) => Node::Set(self.add(element)?),
            Shape::Map(key, value) => Node::Map(self.add(key)?, self.add(value)?),
            Shape::Array(element, length) => {
                let too_long = |_| {
                    Error::new(
                        ErrorKind::Limit,
                        format!("an array of {length} elements is too long"),
                    )
                };
                Node::Array(self.add(element)?, length.try_into().map_err(too_long)?)
            }
            Shape::Tuple(parts) => {
                Node::Tuple(parts.iter().map(|part| self.add(part)).collect::<Result<_>>()?)
            }
            Shape::Named(named) => return Ok(self.reserve(named)),
        };
        Ok(*self
            .anonymous
            .entry(node)
            .or_insert_with_key(|node| push(&mut self.nodes, node.clone())))
    }

    fn reserve(&mut self, named: Named) -> NodeId {
        *self.named.entry((named.id)()).or_insert_with(|| {
            let id = push(&mut self.nodes, Node::Text);
            self.unfilled.push((id, named));
            id
        })
    }

    fn fill(&mut self, named: &Named, version: u32) -> Result<Node> {
        let name = named.name.to_owned();
        match (named.body)() {
            Body::Struct(fields) => {
                Ok(Node::Struct { name, version, fields: self.fields(fields, version)? })
            }
            Body::Enum(variants) => {
                let present =
                    (0..).zip(variants).filter(|(_, variant)| variant.slot.exists_in(version));
                let variants = present.map(|(slot, variant)| {
                    let fields = self.fields(variant.fields, version)?;
                    Ok(StoredVariant { slot, name: variant.slot.name.to_owned(), fields })
                });
                Ok(Node::Enum { name, version, variants: variants.collect::<Result<_>>()? })
            }
        }
    }

    fn fields(&mut self, fields: &[Field], version: u32) -> Result<Vec<StoredField>> {
        let present = (0..).zip(fields).filter(|(_, field)| field.slot.exists_in(version));
        present
            .map(|(slot, field)| {
                Ok(StoredField {
                    slot,
                    name: field.slot.name.to_owned(),
                    node: self.add(field.shape)?,
                })
            })
            .collect()
    }
}

fn push(nodes: &mut Vec<Node>, node: Node) -> NodeId {
    nodes.push(node);
    NodeId(nodes.len() as u32 - 1)
}
