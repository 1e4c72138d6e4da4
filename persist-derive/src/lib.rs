//! The macros of `persist`. Use them through that crate, which documents them.
//!
//! The derive is a pipeline: `attributes` parses, `model` arranges members in slots, `check`
//! looks for mistakes and `expand` writes the output.

mod attributes;
mod check;
mod errors;
mod expand;
mod generics;
mod model;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

/// Makes a type saveable, and generates a snapshot type for each of its versions.
#[proc_macro_derive(Persist, attributes(persist))]
pub fn derive_persist(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let mut errors = errors::Errors::default();
    let model = model::Model::new(&input, &mut errors);
    check::check(&model, &mut errors);
    match errors.finish() {
        Ok(()) => expand::expand(&model).into(),
        Err(errors) => expand::fallback(&model, errors).into(),
    }
}
