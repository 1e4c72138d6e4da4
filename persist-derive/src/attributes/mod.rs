//! The first stage: `#[persist(..)]` as the user wrote it.

mod member;
mod of_type;
mod retired;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::meta::ParseNestedMeta;
use syn::parse::Parse;
use syn::{Attribute, LitInt, LitStr, Path, Token};

pub use member::{FieldAttributes, History, Parent, Route, Unsaved, VariantAttributes};
pub use of_type::{Role, Step, TypeAttributes};
pub use retired::{Retired, RetiredMember};

use crate::errors::Errors;

/// Every version gets a snapshot type, so a date used as a version would never finish building.
const LAST_VERSION: u32 = 4096;

/// The value of an option, with the tokens that an error about it underlines.
#[derive(Clone)]
pub struct Stated<T> {
    pub value: T,
    tokens: TokenStream,
}

impl<T> ToTokens for Stated<T> {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.tokens.to_tokens(tokens);
    }
}

impl<T> Stated<T> {
    /// An option that is a single word.
    fn word(meta: &ParseNestedMeta, value: T) -> Self {
        Self { value, tokens: meta.path.to_token_stream() }
    }

    fn map<U>(self, convert: impl FnOnce(T) -> U) -> Stated<U> {
        Stated { value: convert(self.value), tokens: self.tokens }
    }
}

/// Calls `option` with the key of each option in the `persist` attributes among `attributes`.
fn for_each_option(
    attributes: &[Attribute],
    errors: &mut Errors,
    mut option: impl FnMut(&str, &ParseNestedMeta) -> syn::Result<()>,
) {
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("persist")) {
        if let Err(error) = attribute.parse_nested_meta(|meta| option(&key(&meta), &meta)) {
            errors.push(error);
        }
    }
}

fn key(meta: &ParseNestedMeta) -> String {
    meta.path.to_token_stream().to_string()
}

fn unknown(meta: &ParseNestedMeta, place: &str, known: &[&str]) -> syn::Error {
    let known = known.join("`, `");
    meta.error(format!("`{}` is not an option of {place}; these are: `{known}`", key(meta)))
}

/// Fills an option that may be given once.
fn set<T>(option: &mut Option<T>, meta: &ParseNestedMeta, value: T) -> syn::Result<()> {
    if option.replace(value).is_some() {
        let message = format!("`{}` is given twice; remove one", key(meta));
        return Err(syn::Error::new_spanned(&meta.path, message));
    }
    Ok(())
}

/// Parses `= value`. If that fails, the error shows `example` in the value's place.
fn value<T: Parse + ToTokens>(meta: &ParseNestedMeta, example: &str) -> syn::Result<Stated<T>> {
    let expected = |span: Span| syn::Error::new(span, format!("write `{} = {example}`", key(meta)));
    let key = &meta.path;
    let input = meta.value().map_err(|_| expected(key.segments[0].ident.span()))?;
    let value: T = input.parse().map_err(|error| expected(error.span()))?;
    Ok(Stated { tokens: quote!(#key #value), value })
}

fn number(meta: &ParseNestedMeta) -> syn::Result<Stated<u32>> {
    let literal = value::<LitInt>(meta, "N")?;
    let number = literal.value.base10_parse()?;
    Ok(literal.map(|_| number))
}

fn version(meta: &ParseNestedMeta) -> syn::Result<Stated<u32>> {
    let version = number(meta)?;
    if !(1..=LAST_VERSION).contains(&version.value) {
        let message = format!("versions count up from 1, one a change, to {LAST_VERSION} at most");
        return Err(syn::Error::new_spanned(version, message));
    }
    Ok(version)
}

fn name(meta: &ParseNestedMeta) -> syn::Result<Stated<String>> {
    let name = value::<LitStr>(meta, "\"name\"")?.map(|literal| literal.value());
    if name.value.is_empty() {
        return Err(syn::Error::new_spanned(name, "a name cannot be empty"));
    }
    Ok(name)
}

/// Parses a hook: a word that names a method, or `word = path`.
fn hook(meta: &ParseNestedMeta) -> syn::Result<Path> {
    if meta.input.peek(Token![=]) {
        return Ok(value(meta, "path::to::function")?.value);
    }
    let method = &meta.path.segments[0].ident;
    Ok(syn::parse_quote_spanned!(method.span()=> Self::#method))
}

fn required<T>(option: Option<T>, meta: &ParseNestedMeta, missing: &str) -> syn::Result<T> {
    option.ok_or_else(|| meta.error(format!("`{}` needs {missing}", key(meta))))
}
