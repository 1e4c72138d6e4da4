//! A type's description in a file: a flat table, so that types may be recursive.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Scalar;
use crate::{Error, ErrorKind, Result};

/// The first byte of a layout. A release that stores a new kind of node raises it.
const REVISION: u8 = 1;
const MAX_BYTES: usize = 16 << 20;
/// How many containers may lie inside one another with no struct or enum between them.
const MAX_ANONYMOUS_DEPTH: usize = 64;
/// Variant slots are stored as `u16`.
const MAX_SLOT: u32 = u16::MAX as u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct NodeId(pub u32);

// The order of variants and fields is part of the format.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Node {
    Scalar(Scalar),
    Text,
    Serde,
    Reference,
    Option(NodeId),
    List(NodeId),
    Set(NodeId),
    Map(NodeId, NodeId),
    Array(NodeId, u32),
    Tuple(Vec<NodeId>),
    Struct { name: String, version: u32, fields: Vec<StoredField> },
    Enum { name: String, version: u32, variants: Vec<StoredVariant> },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct StoredField {
    pub slot: u32,
    pub name: String,
    pub node: NodeId,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct StoredVariant {
    pub slot: u32,
    pub name: String,
    pub fields: Vec<StoredField>,
}

impl Node {
    /// The name and version of a struct or enum.
    pub fn identity(&self) -> Option<(&str, u32)> {
        match self {
            Self::Struct { name, version, .. } | Self::Enum { name, version, .. } => {
                Some((name, *version))
            }
            _ => None,
        }
    }

    /// The nodes directly inside this one, in saved order.
    pub fn parts(&self) -> Vec<NodeId> {
        match self {
            Self::Scalar(_) | Self::Text | Self::Serde | Self::Reference => Vec::new(),
            Self::Option(part) | Self::List(part) | Self::Set(part) | Self::Array(part, _) => {
                vec![*part]
            }
            Self::Map(key, value) => vec![*key, *value],
            Self::Tuple(parts) => parts.clone(),
            Self::Struct { fields, .. } => fields.iter().map(|field| field.node).collect(),
            Self::Enum { variants, .. } => variants
                .iter()
                .flat_map(|variant| &variant.fields)
                .map(|field| field.node)
                .collect(),
        }
    }

    fn slots_ascend(&self) -> bool {
        fn ascend<T>(members: &[T], slot: impl Fn(&T) -> u32) -> bool {
            members.is_sorted_by(|a, b| slot(a) < slot(b))
                && members.last().is_none_or(|last| slot(last) <= MAX_SLOT)
        }
        match self {
            Self::Struct { fields, .. } => ascend(fields, |field| field.slot),
            Self::Enum { variants, .. } => {
                ascend(variants, |variant| variant.slot)
                    && variants.iter().all(|variant| ascend(&variant.fields, |field| field.slot))
            }
            _ => true,
        }
    }
}

/// A checked table of types, one of which is the root.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    root: NodeId,
    nodes: Vec<Node>,
    bytes: Vec<u8>,
}

impl Layout {
    pub fn new(root: NodeId, nodes: Vec<Node>) -> Result<Self> {
        let refuse = |reason: String| {
            Error::new(ErrorKind::Limit, format!("the type cannot be saved: {reason}"))
        };
        let bytes =
            bincode::serde::encode_to_vec((REVISION, root, &nodes), bincode::config::standard())
                .map_err(|error| refuse(error.to_string()))?;
        let layout = Self { root, nodes, bytes };
        layout.check().map_err(refuse)?;
        Ok(layout)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let refuse = |reason: String| Error::damaged(format!("its layout is unreadable: {reason}"));
        let table = match bytes.split_first() {
            Some((&REVISION, table)) => table,
            Some((revision, _)) if *revision > REVISION => {
                let cause = format!(
                    "the save's layout has revision {revision}, which needs a later persist"
                );
                return Err(Error::new(ErrorKind::TooNew, cause));
            }
            _ => return Err(refuse("it has no revision".into())),
        };
        // bincode counts each number at its full width, where the table may spend one byte.
        let config = bincode::config::standard().with_limit::<{ 8 * MAX_BYTES }>();
        let ((root, nodes), length) = bincode::serde::borrow_decode_from_slice(table, config)
            .map_err(|error| refuse(error.to_string()))?;
        if length != table.len() {
            return Err(refuse("bytes follow its end".into()));
        }
        let layout = Self { root, nodes, bytes: bytes.to_vec() };
        layout.check().map_err(refuse)?;
        Ok(layout)
    }

    fn check(&self) -> Result<(), String> {
        if self.bytes.len() > MAX_BYTES {
            return Err(format!("its description is over {MAX_BYTES} bytes long"));
        }
        let exists = |id: &NodeId| (id.0 as usize) < self.nodes.len();
        let mut depths: Vec<usize> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let parts = node.parts();
            if !parts.iter().all(exists) {
                return Err("a type refers to one that is not in the table".into());
            }
            if !node.slots_ascend() {
                return Err(format!("slots are out of order or above {MAX_SLOT}"));
            }
            let mut depth = 0;
            // Only named types may refer forwards, so every cycle passes through one.
            for part in parts.iter().filter(|_| node.identity().is_none()) {
                let inner =
                    depths.get(part.0 as usize).ok_or("a container refers to a later type")?;
                depth = depth.max(inner + 1);
            }
            if depth > MAX_ANONYMOUS_DEPTH {
                return Err(format!("containers are nested over {MAX_ANONYMOUS_DEPTH} deep"));
            }
            depths.push(depth);
        }
        if exists(&self.root) { Ok(()) } else { Err("the root is not in the table".into()) }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn root(&self) -> NodeId {
        self.root
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }

    /// The type as Rust would spell it, with structs and enums by name.
    pub fn spell(&self, id: NodeId) -> String {
        let mut text = String::new();
        self.spell_into(id, &mut text);
        text
    }

    fn spell_into(&self, id: NodeId, text: &mut String) {
        // A small table can describe a type whose spelling is enormous.
        const LONG_ENOUGH: usize = 400;
        let node = self.node(id);
        let (open, close) = match node {
            Node::Scalar(scalar) => (scalar.name(), String::new()),
            Node::Text => ("String", String::new()),
            Node::Serde => ("serde", String::new()),
            Node::Reference => ("Entity", String::new()),
            Node::Option(_) => ("Option<", ">".into()),
            Node::List(_) => ("Vec<", ">".into()),
            Node::Set(_) => ("Set<", ">".into()),
            Node::Map(..) => ("Map<", ">".into()),
            Node::Array(_, length) => ("[", format!("; {length}]")),
            Node::Tuple(_) => ("(", ")".into()),
            Node::Struct { name, .. } | Node::Enum { name, .. } => return text.push_str(name),
        };
        text.push_str(open);
        for (index, part) in node.parts().into_iter().enumerate() {
            text.push_str(if index == 0 { "" } else { ", " });
            if text.len() > LONG_ENOUGH {
                text.push_str("..");
                break;
            }
            self.spell_into(part, text);
        }
        text.push_str(&close);
    }
}

impl PartialEq for Layout {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes
    }
}

impl Eq for Layout {}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.spell(self.root))
    }
}
