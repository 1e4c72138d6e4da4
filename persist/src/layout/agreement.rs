//! Whether data with a stored layout loads as a type of this build.

use std::any::TypeId;
use std::collections::{HashSet, VecDeque};

use super::{Body, Field, Layout, Named, Node, NodeId, Shape, Slot, StoredField, StoredVariant};
use crate::error::{Cause, Step};
use crate::{Error, ErrorKind, Result};

/// `TooNew` if any type in `stored` is ahead of this build; else `Mismatch` at the first difference.
pub(crate) fn agree(stored: &Layout, expected: &Shape) -> Result<()> {
    let mut comparison =
        Comparison { stored, seen: HashSet::new(), waiting: VecDeque::new(), mismatch: None };
    comparison.part(stored.root(), expected, &Site::default());
    // A mismatch does not end the search: a newer save must never pass for one that may be replaced.
    while let Some((id, named, path)) = comparison.waiting.pop_front() {
        comparison.named(id, &named, path)?;
    }
    comparison.mismatch.map_or(Ok(()), Err)
}

struct Comparison<'a> {
    stored: &'a Layout,
    seen: HashSet<(NodeId, TypeId)>,
    waiting: VecDeque<(NodeId, Named, Vec<Step>)>,
    mismatch: Option<Error>,
}

/// The part of this build's type that is being compared.
#[derive(Clone, Default)]
struct Site {
    owner: Option<&'static str>,
    member: Option<String>,
    path: Vec<Step>,
}

impl Site {
    fn enter(&self, step: fn(String) -> Step, name: &str) -> Self {
        let member = self
            .member
            .as_ref()
            .map_or_else(|| name.to_owned(), |variant| format!("{variant}.{name}"));
        let path = self.path.iter().cloned().chain([step(name.to_owned())]).collect();
        Self { owner: self.owner, member: Some(member), path }
    }
}

impl Comparison<'_> {
    fn differ(&mut self, site: &Site, stored: String, expected: String) {
        self.mismatch.get_or_insert_with(|| {
            let (owner, member) = (site.owner.map(str::to_owned), site.member.clone());
            let cause = Cause::Mismatch { owner, member, stored, expected };
            Error::new(ErrorKind::Mismatch, cause).at(site.path.iter().cloned())
        });
    }

    /// Compares the type of one field, or of the root.
    fn part(&mut self, id: NodeId, shape: &Shape, site: &Site) {
        if !self.fits(id, shape, site) {
            let expected = Layout::of(shape)
                .map_or_else(|error| error.to_string(), |layout| layout.to_string());
            self.differ(site, self.stored.spell(id), expected);
        }
    }

    fn fits(&mut self, id: NodeId, shape: &Shape, site: &Site) -> bool {
        match (self.stored.node(id), *shape) {
            (Node::Scalar(stored), Shape::Scalar(expected)) => stored.widens_to(expected),
            (Node::Text, Shape::Text | Shape::BoundedText(_))
            | (Node::Serde, Shape::Serde)
            | (Node::Reference, Shape::Reference) => true,
            (Node::Option(id), Shape::Option(inner))
            | (Node::List(id) | Node::Set(id), Shape::List(inner) | Shape::BoundedList(inner, _))
            | (Node::Set(id), Shape::Set(inner)) => self.fits(*id, inner, site),
            (Node::Map(key_id, value_id), Shape::Map(key, value)) => {
                self.fits(*key_id, key, site) & self.fits(*value_id, value, site)
            }
            // Whether a longer array has values for its new elements is known only to its field.
            (Node::Array(id, stored), Shape::Array(element, expected)) => {
                self.fits(*id, element, site) && *stored as usize <= expected
            }
            (Node::Tuple(ids), Shape::Tuple(parts)) => {
                let misfits =
                    ids.iter().zip(parts).filter(|(id, part)| !self.fits(**id, part, site)).count();
                misfits == 0 && ids.len() == parts.len()
            }
            (Node::Struct { name, .. } | Node::Enum { name, .. }, Shape::Named(named))
                if named.answers_to(name) =>
            {
                if self.seen.insert((id, (named.id)())) {
                    self.waiting.push_back((id, named, site.path.clone()));
                }
                true
            }
            _ => false,
        }
    }

    fn named(&mut self, id: NodeId, named: &Named, path: Vec<Step>) -> Result<()> {
        let site = Site { owner: Some(named.name), member: None, path };
        match (self.stored.node(id), (named.body)()) {
            (Node::Struct { version, .. } | Node::Enum { version, .. }, _)
                if *version > named.version =>
            {
                let cause = Cause::NewerType {
                    name: named.name.to_owned(),
                    stored: *version,
                    supported: named.version,
                };
                return Err(Error::new(ErrorKind::TooNew, cause).at(site.path));
            }
            (Node::Struct { version: 0, .. } | Node::Enum { version: 0, .. }, _) => {
                return Err(Error::damaged(format!("its layout gives {} version 0", named.name)));
            }
            (Node::Struct { version, fields: stored, .. }, Body::Struct(fields)) => {
                self.fields(stored, fields, *version, &site);
            }
            (Node::Enum { version, variants: stored, .. }, Body::Enum(variants)) => {
                for StoredVariant { slot, name, fields } in stored {
                    let variant = variants.get(*slot as usize);
                    let site = site.enter(Step::Variant, name);
                    if let Some(variant) = self.occupant(
                        variant,
                        |variant| variant.slot,
                        (*slot, name),
                        *version,
                        &site,
                    ) {
                        self.fields(fields, variant.fields, *version, &site);
                    }
                }
            }
            (_, Body::Struct(_)) => self.differ(&site, "an enum".into(), "a struct".into()),
            (_, Body::Enum(_)) => self.differ(&site, "a struct".into(), "an enum".into()),
        }
        Ok(())
    }

    fn fields(&mut self, stored: &[StoredField], fields: &[Field], version: u32, site: &Site) {
        for StoredField { slot, name, node } in stored {
            let (field, site) = (fields.get(*slot as usize), site.enter(Step::Field, name));
            if let Some(field) =
                self.occupant(field, |field| field.slot, (*slot, name), version, &site)
            {
                self.part(*node, field.shape, &site);
            }
        }
        for (slot, field) in (0..).zip(fields).filter(|(_, field)| field.slot.exists_in(version)) {
            if stored.binary_search_by_key(&slot, |stored| stored.slot).is_err() {
                let (name, site) = (field.slot.name, site.enter(Step::Field, field.slot.name));
                self.differ(
                    &site,
                    format!("nothing in slot {slot} of version {version}"),
                    format!("`{name}` there"),
                );
            }
        }
    }

    /// The member of this build that stands in a stored member's slot, if it is the same one.
    fn occupant<'m, M>(
        &mut self,
        member: Option<&'m M>,
        slot_of: fn(&M) -> Slot,
        (slot, name): (u32, &str),
        version: u32,
        site: &Site,
    ) -> Option<&'m M> {
        let expected = match member.map(slot_of).filter(|slot| slot.exists_in(version)) {
            Some(slot) if slot.answers_to(name) => return member,
            Some(slot) => format!("`{}` there", slot.name),
            None => "nothing there".into(),
        };
        self.differ(site, format!("`{name}` in slot {slot} of version {version}"), expected);
        None
    }
}
