//! The macros of `persist`. Use them through that crate, which documents them.
//!
//! The derive is a pipeline: `attributes` parses, `model` arranges members in slots, `check` and
//! `lock` look for mistakes, and `expand` writes the output.

mod attributes;
mod check;
mod check_macro;
mod errors;
mod expand;
mod generics;
mod lock;
mod model;
mod package;

use proc_macro::TokenStream;
use syn::{DeriveInput, parse_macro_input};

use errors::Errors;
use lock::Lock;
use model::Model;
use package::Package;

/// Makes a type saveable, and generates a snapshot type for each of its versions.
#[proc_macro_derive(Persist, attributes(persist))]
pub fn derive_persist(input: TokenStream) -> TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    let file = input.ident.span().unwrap().local_file();
    let file = file.and_then(|file| std::path::absolute(file).ok());
    let package = Package::current().filter(|it| it.is_building_its_product(file.as_deref()));

    let mut errors = Errors::default();
    let model = Model::new(&input, &mut errors);
    // Attributes that were not understood would look like changes to the released type.
    let lock = errors.is_empty().then(|| Lock::find(package.as_ref(), file.as_deref())).flatten();
    check::check(&model, &mut errors);
    match errors.finish() {
        Ok(()) => expand::expand(&model, package.as_ref(), lock.as_ref()).into(),
        Err(errors) => expand::fallback(&model, errors, lock.as_ref()).into(),
    }
}

#[doc(hidden)]
#[proc_macro]
pub fn check_package(input: TokenStream) -> TokenStream {
    check_macro::expand(parse_macro_input!(input)).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn shared_lock_modules(_: TokenStream) -> TokenStream {
    lock::shared_source().into()
}
