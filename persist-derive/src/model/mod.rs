//! The second stage: a type's members in their slots, through all of its versions.

mod build;

use std::ops::RangeInclusive;

use proc_macro2::TokenStream;
use syn::{Attribute, Expr, Generics, Ident, Member, Path, Type, Visibility, parse_quote};

use crate::attributes::{History, Parent, Route, Stated, Step, TypeAttributes};
use crate::generics::mentions;

pub struct Model {
    pub ident: Ident,
    pub visibility: Visibility,
    pub generics: Generics,
    /// The type's identity in files.
    pub name: String,
    pub version: u32,
    /// The path of the `persist` crate.
    pub runtime: Path,
    pub options: TypeAttributes,
    pub attributes: Vec<Attribute>,
    pub packed: bool,
    pub body: Body,
    pub unsaved_variants: Vec<UnsavedVariant>,
}

pub enum Body {
    Struct(Record),
    Enum(Vec<Variant>),
    /// `with = module` on the type: one field, which holds what the module makes of the value.
    Converted(Record, Path),
}

/// The fields of a struct or of a variant.
pub struct Record {
    pub style: Style,
    /// Whether the live type has no brackets here, whatever its retired fields had.
    pub declared_as_unit: bool,
    /// Live and retired fields, in slot order.
    pub saved: Vec<Field>,
    pub unsaved: Vec<UnsavedField>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Named,
    Tuple,
    Unit,
}

/// The place and the life span of a field or variant.
pub struct Slot {
    pub number: u32,
    /// The member's name in files.
    pub name: String,
    /// The first version with the member.
    pub since: u32,
    /// The first version without it, once it is retired.
    pub until: Option<Stated<u32>>,
    pub history: History,
    /// What an error about the member underlines.
    pub tokens: TokenStream,
}

pub struct Field {
    pub slot: Slot,
    /// Its name, unless it belongs to a tuple.
    pub ident: Option<Ident>,
    /// How the live type reaches it, unless it is retired.
    pub live: Option<Member>,
    pub visibility: Visibility,
    pub attributes: Vec<Attribute>,
    pub ty: Type,
    pub route: Option<Route>,
    pub default: Option<Stated<Expr>>,
    pub parent: Option<Stated<Parent>>,
}

pub struct UnsavedField {
    pub live: Member,
    pub ty: Type,
    pub default: Option<Stated<Expr>>,
    pub keep: bool,
}

pub struct Variant {
    pub slot: Slot,
    pub ident: Ident,
    pub attributes: Vec<Attribute>,
    pub record: Record,
}

/// A `skip` or `keep` variant. It has no slot, and its `default` is saved in its place.
pub struct UnsavedVariant {
    pub ident: Ident,
    pub default: Option<Stated<Expr>>,
    pub keep: bool,
}

/// A run of versions with no typed step between them.
pub struct Era<'a> {
    pub versions: RangeInclusive<u32>,
    /// The step that leads to the next era.
    pub exit: Option<&'a Step>,
}

impl Model {
    /// The struct's one record, or each variant with its record.
    pub fn records(&self) -> Vec<(Option<&Variant>, &Record)> {
        match &self.body {
            Body::Struct(record) | Body::Converted(record, _) => vec![(None, record)],
            Body::Enum(variants) => variants.iter().map(|v| (Some(v), &v.record)).collect(),
        }
    }

    /// The records that exist in `version`.
    pub fn records_at(&self, version: u32) -> Vec<(Option<&Variant>, &Record)> {
        let mut records = self.records();
        records.retain(|(variant, _)| variant.is_none_or(|v| v.slot.exists_at(version)));
        records
    }

    /// Every saved field, retired ones included.
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.records().into_iter().flat_map(|(_, record)| &record.saved)
    }

    /// Whether a saved field's type is spelled with this type's name.
    pub fn names_itself(&self) -> bool {
        let ident = &self.ident;
        let itself = parse_quote!(#ident);
        self.fields().any(|field| mentions(&field.ty, &itself))
    }

    /// The eras, oldest first. There is always one.
    pub fn eras(&self) -> Vec<Era<'_>> {
        let mut first = 1;
        let mut eras = Vec::new();
        for step in &self.options.steps {
            eras.push(Era { versions: first..=step.to.value - 1, exit: Some(step) });
            first = step.to.value;
        }
        eras.push(Era { versions: first..=self.version, exit: None });
        eras
    }

    pub fn has_step_to(&self, version: u32) -> bool {
        self.options.steps.iter().any(|step| step.to.value == version)
    }

    /// Whether older data ever takes this field from its default, and not from a step.
    pub fn needs_default(&self, variant: Option<&Variant>, field: &Field) -> bool {
        let Slot { since, until, .. } = &field.slot;
        let reaches_an_era_end = until
            .as_ref()
            .is_none_or(|until| (since + 1..=until.value).any(|version| self.has_step_to(version)));
        *since > variant.map_or(1, |variant| variant.slot.since)
            && !self.has_step_to(*since)
            && reaches_an_era_end
    }
}

impl Record {
    pub fn fields_at(&self, version: u32) -> impl Iterator<Item = &Field> {
        self.saved.iter().filter(move |field| field.slot.exists_at(version))
    }
}

impl Slot {
    pub fn exists_at(&self, version: u32) -> bool {
        self.since <= version && self.until.as_ref().is_none_or(|until| version < until.value)
    }
}

impl Field {
    pub fn is_last_parent(&self) -> bool {
        self.parent.as_ref().is_some_and(|parent| parent.value == Parent::Last)
    }
}
