//! The package's lock, as the derive sees it.

mod find;
mod shared {
    pub mod entry;
    pub mod parse;
    mod placeholder;
    pub mod rules;
}

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

pub use find::Lock;
use shared::entry::{Content, Entry, Member};
pub use shared::rules::TypeCheck;
use shared::rules::{Breach, compare};

use crate::model::{Body, Field, Model, Record, Slot};

/// The source of `shared`, as modules.
///
/// The derive and `check!` must read the lock alike and object in the same words, and a macro
/// crate can export nothing but macros. So the runtime compiles its own copy from this.
pub fn shared_source() -> TokenStream {
    let modules = [
        quote!(pub mod entry),
        quote!(pub mod parse),
        quote!(mod placeholder),
        quote!(pub mod rules),
    ];
    let sources = [
        include_str!("shared/entry.rs"),
        include_str!("shared/parse.rs"),
        include_str!("shared/placeholder.rs"),
        include_str!("shared/rules.rs"),
    ];
    let sources =
        sources.map(|source| source.parse::<TokenStream>().expect("this crate compiled it"));
    quote!(#(#modules { #sources })*)
}

/// What the lock has to say about one type.
#[derive(Default)]
pub struct Verdict<'a> {
    pub breaches: Vec<syn::Error>,
    /// The fields whose types only the compiler can compare.
    pub type_checks: Vec<(&'a Field, TypeCheck)>,
}

impl Lock {
    pub fn judge<'a>(&self, model: &'a Model) -> Verdict<'a> {
        let mut verdict = Verdict::default();
        let entries = match &*self.entries {
            Ok(entries) => entries,
            Err(message) => {
                verdict.breaches.push(syn::Error::new_spanned(&model.ident, message));
                return verdict;
            }
        };
        let current = describe(model);
        // Each instance of a generic type has an entry, and one of them is enough to be told of.
        for released in entries.iter().filter(|released| current.answers_to(&released.name)) {
            let findings = compare(released, &current);
            if verdict.breaches.is_empty() {
                let error = |Breach { place, message }| {
                    syn::Error::new_spanned(tokens_at(model, &place), message)
                };
                verdict.breaches.extend(findings.breaches.into_iter().map(error));
            }
            for check in findings.type_checks {
                let is_repeated = (verdict.type_checks.iter()).any(|(_, known)| {
                    known.place == check.place && known.released == check.released
                });
                if !is_repeated {
                    verdict.type_checks.extend(field_at(model, &check.place).map(|f| (f, check)));
                }
            }
        }
        verdict
    }
}

fn field_at<'a>(model: &'a Model, place: &[usize]) -> Option<&'a Field> {
    match (&model.body, place) {
        (Body::Struct(record) | Body::Converted(record, _), [slot]) => record.saved.get(*slot),
        (Body::Enum(variants), [variant, slot]) => variants[*variant].record.saved.get(*slot),
        _ => None,
    }
}

fn tokens_at(model: &Model, place: &[usize]) -> TokenStream {
    match (field_at(model, place), &model.body, place) {
        (Some(field), ..) => field.slot.tokens.clone(),
        (None, Body::Enum(variants), [variant]) => variants[*variant].slot.tokens.clone(),
        _ => model.ident.to_token_stream(),
    }
}

/// The type as a lock entry, without the types of its fields.
fn describe(model: &Model) -> Entry {
    let members = match &model.body {
        Body::Struct(record) | Body::Converted(record, _) => fields(record),
        Body::Enum(variants) => (variants.iter())
            .map(|variant| member(&variant.slot, Content::Variant(fields(&variant.record))))
            .collect(),
    };
    Entry {
        name: model.name.clone(),
        arguments: String::new(),
        was: model.options.was.iter().map(|was| was.value.clone()).collect(),
        version: model.version,
        is_enum: matches!(model.body, Body::Enum(_)),
        members,
    }
}

fn fields(record: &Record) -> Vec<Member> {
    let content =
        |field: &Field| Content::Field { ty: String::new(), parent: field.parent.is_some() };
    record.saved.iter().map(|field| member(&field.slot, content(field))).collect()
}

fn member(slot: &Slot, content: Content) -> Member {
    Member {
        name: slot.name.clone(),
        was: slot.history.was.iter().map(|was| was.value.clone()).collect(),
        since: slot.since,
        until: slot.until.as_ref().map(|until| until.value),
        content,
    }
}
