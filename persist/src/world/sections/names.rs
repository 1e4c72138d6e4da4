//! What a section's shape says about its name and its versions.

use std::iter;

use foldhash::HashSet;

use crate::codec::Shape;
use crate::layout::{Body, Layout};
use crate::world::Upgrade;

/// The name of a derived type with its arguments, such as `rpg.Pool<rpg.Mana>`, and then every name
/// that it has had. Other types have none.
pub fn of(shape: &Shape) -> Vec<String> {
    let Shape::Named(named) = shape else { return Vec::new() };
    let own = iter::once(&named.name).chain(named.was).map(|name| name.to_string()).collect();
    applied(own, named.arguments)
}

fn applied(mut names: Vec<String>, arguments: &[&Shape]) -> Vec<String> {
    for (index, argument) in arguments.iter().enumerate() {
        let open = if index == 0 { "<" } else { ", " };
        let close = if index + 1 == arguments.len() { ">" } else { "" };
        let spellings = spellings(argument);
        let extend = |name: &String| {
            Vec::from_iter(
                spellings.iter().map(|spelling| format!("{name}{open}{spelling}{close}")),
            )
        };
        names = names.iter().flat_map(extend).collect();
    }
    names
}

fn spellings(shape: &Shape) -> Vec<String> {
    let name = match shape {
        Shape::Named(_) => return of(shape),
        Shape::Scalar(scalar) => scalar.name(),
        Shape::Text | Shape::BoundedText(_) => "String",
        Shape::Serde => "serde",
        Shape::Reference => "Entity",
        Shape::Option(_) => "Option",
        Shape::List(_) | Shape::BoundedList(..) | Shape::Array(..) => "List",
        Shape::Set(_) => "Set",
        Shape::Map(..) => "Map",
        Shape::Tuple(_) => "Tuple",
    };
    applied(vec![name.to_owned()], &parts(shape))
}

fn parts(shape: &Shape) -> Vec<&'static Shape> {
    match *shape {
        Shape::Scalar(_)
        | Shape::Text
        | Shape::BoundedText(_)
        | Shape::Serde
        | Shape::Reference => Vec::new(),
        Shape::Option(part)
        | Shape::List(part)
        | Shape::BoundedList(part, _)
        | Shape::Set(part)
        | Shape::Array(part, _) => vec![part],
        Shape::Map(key, value) => vec![key, value],
        Shape::Tuple(parts) => parts.to_vec(),
        Shape::Named(named) => match (named.body)() {
            Body::Struct(fields) => fields.iter().map(|field| field.shape).collect(),
            Body::Enum(variants) => variants
                .iter()
                .flat_map(|variant| variant.fields)
                .map(|field| field.shape)
                .collect(),
        },
    }
}

/// `shape` and every shape inside it, outermost first, and each derived type once.
fn reachable(shape: &'static Shape) -> Vec<&'static Shape> {
    let (mut found, mut pending, mut seen) = (Vec::new(), vec![shape], HashSet::default());
    while let Some(shape) = pending.pop() {
        if !matches!(shape, Shape::Named(named) if !seen.insert((named.id)())) {
            found.push(shape);
            pending.extend(parts(shape));
        }
    }
    found
}

pub fn may_refer(shape: &'static Shape) -> bool {
    reachable(shape).iter().any(|shape| matches!(shape, Shape::Reference))
}

/// The types inside `shape` that `stored` has at an older version, outermost first.
pub fn upgrades(stored: &Layout, shape: &'static Shape) -> Vec<Upgrade> {
    let upgrade = |shape: &Shape| {
        let Shape::Named(named) = shape else { return None };
        let mut identities = stored.nodes().iter().filter_map(|node| node.identity());
        let (_, from) = identities.find(|(name, _)| named.answers_to(name))?;
        (from < named.version).then(|| Upgrade { name: named.name.into(), from, to: named.version })
    };
    reachable(shape).into_iter().filter_map(upgrade).collect()
}
