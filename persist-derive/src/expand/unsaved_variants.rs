//! Variants that are `skip` or `keep`: saves and snapshots hold their `default` instead.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse_quote_spanned;

use super::{Output, at, default_value};
use crate::model::UnsavedVariant;

impl Output<'_> {
    /// A match arm for each such variant. `handle` is given the value that stands in for it.
    pub fn unsaved_arms(&self, handle: impl Fn(TokenStream) -> TokenStream) -> TokenStream {
        let variants = &self.model.unsaved_variants;
        let idents: Vec<_> = variants.iter().map(|variant| &variant.ident).collect();
        let arms = variants.iter().map(|UnsavedVariant { ident, default, .. }| {
            let default = default_value(default, &parse_quote_spanned!(at(ident)=> Self));
            let message = format!("the `default` of `{ident}` must be a variant that is saved");
            let handled = handle(quote!({
                let __default: Self = #default;
                ::core::assert!(!::core::matches!(__default, #(Self::#idents { .. })|*), #message);
                __default
            }));
            quote!(Self::#ident { .. } => #handled,)
        });
        quote!(#(#arms)*)
    }

    /// The part of `Persist::keep` that leaves a `keep` variant in place.
    pub fn keep_variants(&self) -> impl Iterator<Item = TokenStream> {
        let kept = self.model.unsaved_variants.iter().filter(|variant| variant.keep);
        kept.map(|UnsavedVariant { ident, .. }| {
            quote! {
                if let Self::#ident { .. } = *__live {
                    return ::core::mem::swap(__loaded, __live);
                }
            }
        })
    }
}
