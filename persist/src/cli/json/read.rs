//! From JSON to columns, refusing whatever does not fit the layout.

use std::collections::HashSet;

use super::input::invalid;
use super::{Input, SOME, fields, may_be_null};
use crate::codec::{Filler, Place, Role};
use crate::layout::Node;
use crate::{Result, Value};

use struson::reader::ValueType;

/// Reads one value, and writes it at `at`.
pub(in crate::cli) fn read_value(
    json: &mut Input,
    filler: &mut Filler<'_>,
    at: Place,
) -> Result<()> {
    let value = match filler.plan[at].role {
        Role::Scalar(scalar) => json.scalar(scalar)?,
        Role::Text => Value::Text(json.text()?.into()),
        Role::Reference => Value::Reference(json.id()?),
        Role::Serde => Value::Serde(json.serde_field()?),
        _ => return filler.inside(at, |filler| container(json, filler, at)),
    };
    filler.whole(at, value)
}

fn container(json: &mut Input, filler: &mut Filler<'_>, at: Place) -> Result<()> {
    let (plan, cell) = (filler.plan, &filler.plan[at]);
    match cell.role {
        Role::Option if json.null()? => filler.option(at, false),
        Role::Option => {
            filler.option(at, true)?;
            if !may_be_null(plan, cell.parts) {
                return read_value(json, filler, cell.parts);
            }
            json.members([(SOME, cell.parts)].into_iter(), |json, at| read_value(json, filler, at))
        }
        Role::List | Role::Array(_) | Role::Map => {
            filler.repeated(at, |filler| elements(json, filler, at))
        }
        Role::Tuple => json.tuple(cell.part_count as usize, |json, position| {
            read_value(json, filler, cell.parts.sibling(position as u32))
        }),
        Role::Enum if json.peek()? == ValueType::String => {
            let variant = variant(filler, at, json.text()?)?;
            match fields(plan, variant).next() {
                Some(field) => Err(invalid(format!("the field `{}` is missing", plan[field].name))),
                None => Ok(()),
            }
        }
        Role::Enum => json.tagged(|json, name| {
            let variant = variant(filler, at, name)?;
            container(json, filler, variant)
        }),
        _ => {
            let named = fields(plan, at).map(|field| (&*plan[field].name, field));
            json.members(named, |json, field| read_value(json, filler, field))
        }
    }
}

fn elements(json: &mut Input, filler: &mut Filler<'_>, at: Place) -> Result<usize> {
    let cell = &filler.plan[at];
    let mut keys = HashSet::new();
    let mut key = |json: &mut Input, filler: &mut Filler<'_>| {
        let is_new = keys.insert(filler.key(|filler| read_value(json, filler, cell.parts))?);
        if is_new { Ok(()) } else { Err(invalid("an earlier key is equal to this one")) }
    };
    match filler.layout.node(cell.node) {
        Node::Set(_) => json.elements(|json, _| key(json, filler)),
        Node::Map(..) => json.elements(|json, _| {
            json.tuple(2, |json, position| match position {
                0 => key(json, filler),
                _ => read_value(json, filler, cell.parts.sibling(1)),
            })
        }),
        _ => json.elements(|json, _| read_value(json, filler, cell.parts)),
    }
}

/// Writes which variant the enum at `at` is, and returns its place.
fn variant(filler: &mut Filler<'_>, at: Place, name: &str) -> Result<Place> {
    let plan = filler.plan;
    let Some(variant) = fields(plan, at).find(|&variant| &*plan[variant].name == name) else {
        return Err(filler.misfit(at, format_args!("`{name:.60}`, which is none of its variants")));
    };
    filler.variant(at, variant).map(|()| variant)
}
