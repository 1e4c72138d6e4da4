//! The `where` clause of a generic type's impls.

use quote::quote;
use syn::{Generics, Type, TypeParamBound, WherePredicate, parse_quote};

use crate::attributes::Route;
use crate::generics::{Needs, mentions_any};
use crate::model::Model;

/// The type's generics with their bounds, and the types among its arguments that are saved.
pub fn infer(model: &Model) -> (Generics, Vec<Type>) {
    let mut generics = model.generics.clone();
    if generics.params.is_empty() {
        return (generics, Vec::new());
    }
    let predicates = &mut generics.make_where_clause().predicates;
    let saved = match &model.options.bound {
        Some(stated) => {
            predicates.extend(stated.iter().cloned());
            stated.iter().filter_map(bounded_by_persist).collect()
        }
        None => {
            let forms = model.fields().filter_map(|field| match &field.route {
                None => Some(&field.ty),
                Some(Route::Via(via)) => Some(&**via),
                Some(Route::Serde | Route::With(_)) => None,
            });
            let Needs { saved, others, .. } = Needs::of(forms, &model.generics);
            predicates.extend(saved.iter().map(|ty| -> WherePredicate {
                parse_quote!(#ty: ::core::marker::Sized + __p::Persist)
            }));
            predicates.extend(others);
            saved
        }
    };
    predicates.extend(of_field_options(model));
    if model.unsaved_variants.iter().any(|variant| variant.default.is_none()) {
        predicates.push(parse_quote!(Self: ::core::default::Default));
    }
    (generics, saved)
}

fn bounded_by_persist(predicate: &WherePredicate) -> Option<Type> {
    let WherePredicate::Type(predicate) = predicate else { return None };
    let is_persist = |bound: &TypeParamBound| {
        matches!(bound, TypeParamBound::Trait(bound) if bound.path.segments.last()
            .is_some_and(|last| last.ident == "Persist" && last.arguments.is_none()))
    };
    predicate.bounds.iter().any(is_persist).then(|| predicate.bounded_ty.clone())
}

/// What `serde`, `parent` and a missing `default` ask of a field's type.
fn of_field_options(model: &Model) -> Vec<WherePredicate> {
    let mut needs = Vec::new();
    for (variant, record) in model.records() {
        for field in &record.saved {
            let ty = &field.ty;
            if let Some(Route::Serde) = field.route {
                needs.push((ty, quote!(__p::Serde: __p::Persist<#ty>)));
            }
            if field.parent.is_some() {
                needs.push((ty, quote!(#ty: __p::Derived)));
            }
            if field.default.is_none() && model.needs_default(variant, field) {
                needs.push((ty, quote!(#ty: ::core::default::Default)));
            }
        }
        for ty in record.unsaved.iter().filter(|field| field.default.is_none()).map(|f| &f.ty) {
            needs.push((ty, quote!(#ty: ::core::default::Default)));
        }
    }
    needs.retain(|(ty, _)| mentions_any(ty, &model.generics));
    needs.into_iter().map(|(_, predicate)| parse_quote!(#predicate)).collect()
}

/// The conversions of a generic stand-in may have bounds of their own.
pub fn foreign(model: &Model, foreign: &Type) -> Vec<WherePredicate> {
    if !mentions_any(foreign, &model.generics) {
        return Vec::new();
    }
    vec![
        parse_quote!(Self: for<'__a> ::core::convert::From<&'__a #foreign>),
        parse_quote!(#foreign: ::core::convert::TryFrom<Self, Error: ::core::fmt::Display>),
    ]
}
