//! From a type's shape to its entry in the lock.

use super::entry::{Content, Entry, Member, escape};
use crate::layout::{Body, Field, Named, Shape, Slot};

pub(super) fn describe(named: &Named) -> Entry {
    let (is_enum, members) = match (named.body)() {
        Body::Struct(own) => (false, fields(own)),
        Body::Enum(variants) => {
            let members =
                variants.iter().map(|v| member(&v.slot, Content::Variant(fields(v.fields))));
            (true, members.collect())
        }
    };
    let (name, was, version) = (named.name.to_owned(), owned(named.was), named.version);
    Entry { name, arguments: arguments(named), was, version, is_enum, members }
}

pub(super) fn field_at(named: &Named, place: &[usize]) -> Option<&'static Field> {
    match ((named.body)(), place) {
        (Body::Struct(fields), [slot]) => fields.get(*slot),
        (Body::Enum(variants), [variant, slot]) => variants.get(*variant)?.fields.get(*slot),
        _ => None,
    }
}

fn fields(fields: &[Field]) -> Vec<Member> {
    let content = |field: &Field| Content::Field { ty: spell(field.shape), parent: field.parent };
    fields.iter().map(|field| member(&field.slot, content(field))).collect()
}

fn member(slot: &Slot, content: Content) -> Member {
    let (name, was) = (slot.name.to_owned(), owned(slot.was));
    Member { name, was, since: slot.since, until: slot.until, content }
}

/// Sorted, so that the order of the attributes does not show in the lock.
fn owned(names: &[&str]) -> Vec<String> {
    let mut names: Vec<String> = names.iter().map(|name| (*name).to_owned()).collect();
    names.sort();
    names
}

/// The text of a type in the lock, which [`Fit`](super::Fit) reads back.
pub(in crate::testing) fn spell(shape: &Shape) -> String {
    match *shape {
        Shape::Scalar(scalar) => scalar.name().to_owned(),
        Shape::Text => "String".to_owned(),
        Shape::BoundedText(bound) => format!("ArrayString<{bound}>"),
        Shape::Serde => "serde".to_owned(),
        Shape::Reference => "StableId".to_owned(),
        Shape::Option(value) => format!("Option<{}>", spell(value)),
        Shape::List(element) => format!("Vec<{}>", spell(element)),
        Shape::BoundedList(element, bound) => format!("ArrayVec<{}, {bound}>", spell(element)),
        Shape::Set(element) => format!("Set<{}>", spell(element)),
        Shape::Map(key, value) => format!("Map<{}, {}>", spell(key), spell(value)),
        Shape::Array(element, length) => format!("[{}; {length}]", spell(element)),
        Shape::Tuple([only]) => format!("({},)", spell(only)),
        Shape::Tuple(parts) => format!("({})", list(parts, spell)),
        Shape::Named(named) => escape(named.name) + &arguments(&named),
    }
}

fn arguments(named: &Named) -> String {
    let spell_argument = |shape: &Shape| match shape {
        Shape::Array(Shape::Tuple([]), constant) => constant.to_string(),
        _ => spell(shape),
    };
    match named.arguments {
        [] => String::new(),
        arguments => format!("<{}>", list(arguments, spell_argument)),
    }
}

fn list(shapes: &[&Shape], spell: impl Fn(&Shape) -> String) -> String {
    shapes.iter().map(|shape| spell(shape)).collect::<Vec<_>>().join(", ")
}
