//! Scene graphs: a recursive type.

use fastrand::Rng;
use revision::revisioned;

use super::{between, pick, skewed, vocabulary};

const NODES_A_TREE: usize = 2000;

// bitcode's derive cannot build a recursive type, so this one goes through its serde support.
#[derive(
    Clone,
    Debug,
    PartialEq,
    rkyv::Archive,
    rkyv::Serialize,
    rkyv::Deserialize,
    serde::Serialize,
    serde::Deserialize,
    savefile::prelude::Savefile,
    persist::Persist,
)]
#[revisioned(revision = 1)]
#[rkyv(serialize_bounds(__S: rkyv::ser::Writer + rkyv::ser::Allocator, __S::Error: rkyv::rancor::Source))]
#[rkyv(deserialize_bounds(__D::Error: rkyv::rancor::Source))]
#[rkyv(bytecheck(bounds(__C: rkyv::validation::ArchiveContext, __C::Error: rkyv::rancor::Source)))]
pub struct Node {
    content: Content,
    offset: [f32; 2],
    is_visible: bool,
    #[rkyv(omit_bounds)]
    children: Vec<Node>,
}

for_all! {
    pub enum Content {
        Group,
        Sprite { image: u32, layer: u8 },
        Script(String),
    }
}

/// Makes trees with `count` nodes in all.
pub fn generate(count: usize) -> Vec<Node> {
    let random = &mut Rng::with_seed(6);
    let scripts = vocabulary(random, "scripts/", 100);
    let nodes = count.min(NODES_A_TREE);
    (0..count / nodes).map(|_| tree(random, nodes, &scripts)).collect()
}

fn tree(random: &mut Rng, nodes: usize, scripts: &[String]) -> Node {
    let mut children = Vec::new();
    let mut left = nodes - 1;
    while left > 0 {
        let share = random.usize(1..=left.min(nodes.div_ceil(2)));
        children.push(tree(random, share, scripts));
        left -= share;
    }
    let content = match random.u32(..10) {
        0 => Content::Script(pick(random, scripts)),
        _ if nodes > 1 => Content::Group,
        _ => Content::Sprite { image: skewed(random, 2000), layer: random.u8(..6) },
    };
    let offset = [(); 2].map(|()| if random.bool() { between(random, -64.0, 64.0) } else { 0.0 });
    Node { content, offset, is_visible: random.u32(..20) > 0, children }
}
