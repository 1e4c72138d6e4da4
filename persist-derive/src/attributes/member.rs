//! The options of fields and variants.

use syn::meta::ParseNestedMeta;
use syn::{Attribute, Expr, Path, Type};

use super::{Retired, Stated, for_each_option, name, number, set, unknown, value, version};
use crate::errors::Errors;

/// What fields and variants alike can say about their past.
#[derive(Clone, Default)]
pub struct History {
    pub slot: Option<Stated<u32>>,
    pub since: Option<Stated<u32>>,
    pub was: Vec<Stated<String>>,
}

impl History {
    /// Takes the option if it is one of these, and says whether it was.
    pub(super) fn take(&mut self, key: &str, meta: &ParseNestedMeta) -> syn::Result<bool> {
        match key {
            "slot" => set(&mut self.slot, meta, number(meta)?)?,
            "since" => set(&mut self.since, meta, version(meta)?)?,
            "was" => self.was.push(name(meta)?),
            _ => return Ok(false),
        }
        Ok(true)
    }
}

/// How a field is saved when its own type is not `Persist`.
#[derive(Clone)]
pub enum Route {
    Serde,
    With(Path),
    Via(Box<Type>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Parent {
    First,
    Last,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unsaved {
    Skip,
    Keep,
}

#[derive(Clone, Default)]
pub struct FieldAttributes {
    pub history: History,
    pub default: Option<Stated<Expr>>,
    pub route: Option<Stated<Route>>,
    pub parent: Option<Stated<Parent>>,
    pub unsaved: Option<Stated<Unsaved>>,
}

const FIELD_OPTIONS: &[&str] =
    &["since", "default", "slot", "was", "parent", "skip", "keep", "serde", "with", "via"];

impl FieldAttributes {
    pub fn parse(attributes: &[Attribute], errors: &mut Errors) -> Self {
        let mut field = Self::default();
        for_each_option(attributes, errors, |key, meta| match key {
            _ if field.take(key, meta)? => Ok(()),
            _ => Err(unknown(meta, "a field", FIELD_OPTIONS)),
        });
        field
    }

    /// Takes the option if it is one of these, and says whether it was.
    fn take(&mut self, key: &str, meta: &ParseNestedMeta) -> syn::Result<bool> {
        match key {
            "parent" => set(&mut self.parent, meta, Stated::word(meta, parent(meta)?))?,
            "skip" | "keep" => {
                let unsaved = if key == "skip" { Unsaved::Skip } else { Unsaved::Keep };
                let message = "a field is either `skip` or `keep`; neither is saved";
                set(&mut self.unsaved, meta, Stated::word(meta, unsaved))
                    .map_err(|_| meta.error(message))?;
            }
            _ => return self.take_saved(key, meta),
        }
        Ok(true)
    }

    /// Takes the option if retired fields have it too, and says whether they do.
    pub(super) fn take_saved(&mut self, key: &str, meta: &ParseNestedMeta) -> syn::Result<bool> {
        if key == "default" {
            set(&mut self.default, meta, value(meta, "expression")?)?;
            return Ok(true);
        }
        Ok(take_route(&mut self.route, key, meta)? || self.history.take(key, meta)?)
    }
}

/// Takes the option if it is a route, and says whether it was.
fn take_route(
    route: &mut Option<Stated<Route>>,
    key: &str,
    meta: &ParseNestedMeta,
) -> syn::Result<bool> {
    let stated = match key {
        "serde" => Stated::word(meta, Route::Serde),
        "with" => value(meta, "path::to::module")?.map(Route::With),
        "via" => value(meta, "Type")?.map(Route::Via),
        _ => return Ok(false),
    };
    set(route, meta, stated)
        .map_err(|_| meta.error("a field takes only one of `serde`, `with` and `via`"))?;
    Ok(true)
}

fn parent(meta: &ParseNestedMeta) -> syn::Result<Parent> {
    if !meta.input.peek(syn::token::Paren) {
        return Ok(Parent::First);
    }
    meta.parse_nested_meta(|inner| match inner.path.is_ident("last") {
        true => Ok(()),
        false => Err(inner.error("write `parent` or `parent(last)`")),
    })?;
    Ok(Parent::Last)
}

#[derive(Default)]
pub struct VariantAttributes {
    /// Its `route` and `parent` apply to the variant's only field.
    pub options: FieldAttributes,
    pub retired: Vec<Retired>,
}

impl VariantAttributes {
    pub fn parse(attributes: &[Attribute], errors: &mut Errors) -> Self {
        let mut variant = Self::default();
        for_each_option(attributes, errors, |key, meta| match key {
            "retired" => Retired::parse(meta).map(|retired| variant.retired.push(retired)),
            _ if variant.options.take(key, meta)? => Ok(()),
            _ => Err(unknown(meta, "a variant", &[FIELD_OPTIONS, &["retired"]].concat())),
        });
        variant
    }
}
