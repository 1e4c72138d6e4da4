//! The options of a whole type.

use syn::meta::ParseNestedMeta;
use syn::parse::Parse;
use syn::{Attribute, Ident, Path, Token, Type, WherePredicate};

use super::{
    Retired, Stated, for_each_option, hook, key, name, required, set, unknown, value, version,
};
use crate::errors::Errors;

#[derive(Default)]
pub struct TypeAttributes {
    pub name: Option<Stated<String>>,
    pub was: Vec<Stated<String>>,
    pub version: Option<Stated<u32>>,
    pub retired: Vec<Retired>,
    pub steps: Vec<Step>,
    pub after_load: Option<Path>,
    pub validate: Option<Path>,
    pub role: Option<Stated<Role>>,
    pub portable: Option<Stated<()>>,
    pub with: Option<Stated<Path>>,
    pub foreign: Option<Type>,
    pub bound: Option<Vec<WherePredicate>>,
    pub snapshot_prefix: Option<Ident>,
    pub snapshot_derives: Vec<Path>,
    pub runtime: Option<Path>,
}

/// A typed upgrade step.
pub struct Step {
    pub to: Stated<u32>,
    pub function: Path,
}

/// How a type takes part in a world.
#[derive(Clone, Copy)]
pub enum Role {
    Component,
    Resource,
}

const OPTIONS: &[&str] = &[
    "name",
    "was",
    "version",
    "retired",
    "upgrade",
    "after_load",
    "validate",
    "component",
    "resource",
    "portable",
    "with",
    "foreign",
    "bound",
    "snapshot",
    "crate",
];

impl TypeAttributes {
    pub fn parse(attributes: &[Attribute], errors: &mut Errors) -> Self {
        let mut parsed = Self::default();
        for_each_option(attributes, errors, |key, meta| parsed.take(key, meta));
        parsed.steps.sort_by_key(|step| step.to.value);
        parsed
    }

    fn take(&mut self, key: &str, meta: &ParseNestedMeta) -> syn::Result<()> {
        match key {
            "name" => set(&mut self.name, meta, name(meta)?),
            "was" => name(meta).map(|name| self.was.push(name)),
            "version" => set(&mut self.version, meta, version(meta)?),
            "retired" => Retired::parse(meta).map(|retired| self.retired.push(retired)),
            "upgrade" => step(meta).map(|step| self.steps.push(step)),
            "after_load" => set(&mut self.after_load, meta, hook(meta)?),
            "validate" => set(&mut self.validate, meta, hook(meta)?),
            "component" | "resource" => {
                let role = if key == "component" { Role::Component } else { Role::Resource };
                set(&mut self.role, meta, Stated::word(meta, role))
                    .map_err(|_| meta.error("a type is either a `component` or a `resource`"))
            }
            "portable" => set(&mut self.portable, meta, Stated::word(meta, ())),
            "with" => set(&mut self.with, meta, value(meta, "path::to::module")?),
            "foreign" => set(&mut self.foreign, meta, value(meta, "Type")?.value),
            "bound" => set(&mut self.bound, meta, list(meta)?),
            "snapshot" => meta.parse_nested_meta(|inner| self.take_snapshot_option(&inner)),
            "crate" => set(&mut self.runtime, meta, value(meta, "path::to::persist")?.value),
            _ => Err(unknown(meta, "a type", OPTIONS)),
        }
    }

    fn take_snapshot_option(&mut self, meta: &ParseNestedMeta) -> syn::Result<()> {
        match key(meta).as_str() {
            "prefix" => set(&mut self.snapshot_prefix, meta, value(meta, "Name")?.value),
            "derive" => list(meta).map(|derives| self.snapshot_derives.extend(derives)),
            _ => Err(unknown(meta, "`snapshot`", &["prefix", "derive"])),
        }
    }
}

fn list<T: Parse>(meta: &ParseNestedMeta) -> syn::Result<Vec<T>> {
    let content;
    syn::parenthesized!(content in meta.input);
    Ok(content.parse_terminated(T::parse, Token![,])?.into_iter().collect())
}

fn step(meta: &ParseNestedMeta) -> syn::Result<Step> {
    let (mut to, mut function) = (None, None);
    meta.parse_nested_meta(|inner| match key(&inner).as_str() {
        "to" => set(&mut to, &inner, version(&inner)?),
        "with" => set(&mut function, &inner, value(&inner, "path::to::function")?.value),
        _ => Err(unknown(&inner, "`upgrade`", &["to", "with"])),
    })?;
    Ok(Step {
        to: required(to, meta, "`to = V`, the version that the step produces")?,
        function: required(function, meta, "`with = function`")?,
    })
}
