//! Which structs and enums have one set of columns for all the places where they stand.
//!
//! Other types have columns of their own at each place, so that like values lie together. That
//! cannot work for a type that contains itself, and would be wasteful for a very large one.

use crate::codec::stack;
use crate::layout::{Layout, NodeId};
use crate::{Error, ErrorKind, Result};

/// A type with more places than this is shared. The figure is part of the format.
const HEAVY: u32 = 512;
const MAX_SEARCH_DEPTH: usize = 2048;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sharing {
    pub recursive: bool,
    pub shared: bool,
    /// This type or one inside it is shared.
    pub entangled: bool,
    open: bool,
    weight: Option<u32>,
}

/// The sharing of each node, by index.
pub(super) fn find(layout: &Layout) -> Result<Vec<Sharing>> {
    let mut nodes = vec![Sharing::default(); layout.nodes().len()];
    weigh(layout, layout.root(), &mut nodes, 0)?;
    Ok(nodes)
}

/// How many places `id` adds to whatever contains it.
fn weigh(layout: &Layout, id: NodeId, nodes: &mut [Sharing], depth: usize) -> Result<u32> {
    let (index, named) = (id.0 as usize, layout.node(id).identity().is_some());
    if let Some(weight) = nodes[index].weight {
        return Ok(weight);
    }
    if named && nodes[index].open {
        nodes[index] = Sharing { recursive: true, shared: true, entangled: true, ..nodes[index] };
        return Ok(1);
    }
    if depth == MAX_SEARCH_DEPTH {
        return Err(Error::new(
            ErrorKind::Limit,
            format!("types are nested more than {MAX_SEARCH_DEPTH} deep"),
        ));
    }
    nodes[index].open = true;
    let mut weight = 1_u32;
    for part in layout.node(id).parts() {
        weight =
            weight.saturating_add(stack::with_room(0, || weigh(layout, part, nodes, depth + 1))?);
        nodes[index].entangled |= nodes[part.0 as usize].entangled;
    }
    let node = &mut nodes[index];
    node.shared |= named && weight > HEAVY;
    node.entangled |= node.shared;
    Ok(*node.weight.insert(if node.shared { 1 } else { weight }))
}
