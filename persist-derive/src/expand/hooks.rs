//! What happens to a value once it is built: its hooks, and its `keep` fields.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};

use super::{Output, at, constructor, number};

impl Output<'_> {
    /// `Derived::finish`, if it has anything to do.
    pub fn finish(&self) -> Option<TokenStream> {
        let (options, version) = (&self.model.options, number(self.model.version));
        let after_load = options.after_load.iter().map(|hook| {
            quote_spanned! {at(hook)=>
                __p::attempt::<(), _>(|| #hook(self, __origin.version(), #version))?;
            }
        });
        let validate = (options.validate.iter())
            .map(|hook| quote_spanned!(at(hook)=> __p::attempt::<(), _>(|| #hook(&*self))?;));
        let hooks: Vec<_> = after_load.chain(self.finish_parents()).chain(validate).collect();
        (!hooks.is_empty()).then(|| {
            quote! {
                #[inline]
                fn finish(&mut self, __origin: __p::Origin<'_>) -> __p::Result<(), __p::Error> {
                    #(#hooks)*
                    __p::Ok(())
                }
            }
        })
    }

    fn finish_parents(&self) -> Vec<TokenStream> {
        let mut calls = Vec::new();
        for (variant, record) in self.model.records_at(self.model.version) {
            let path = constructor(quote!(Self), variant);
            let origin = variant.map(|variant| number(variant.slot.number));
            let origin = origin.map(|slot| quote!(.variant(#slot)));
            for field in record.saved.iter().filter(|field| field.is_last_parent()) {
                let (member, slot) = (&field.live, number(field.slot.number));
                calls.push(quote_spanned! {at(&field.ty)=>
                    if let #path { #member: __parent, .. } = self {
                        __origin #origin.finish_parent(#slot, __parent)?;
                    }
                });
            }
        }
        calls
    }

    /// `Persist::keep`, if the type has a `keep` member or a parent.
    pub fn keep(&self) -> Option<TokenStream> {
        let (new, old) = (format_ident!("__new"), format_ident!("__old"));
        let mut moves: Vec<_> = self.keep_variants().collect();
        for (variant, record) in self.model.records_at(self.model.version) {
            let kept = (record.unsaved.iter().filter(|field| field.keep))
                .map(|field| (&field.live, quote!(::core::mem::swap(#new, #old))));
            let parents = record.saved.iter().filter(|field| field.parent.is_some());
            let parents = parents.filter_map(|field| {
                let ty = &field.ty;
                let call = quote_spanned!(at(ty)=> __p::keep_parent::<#ty>(#new, #old));
                Some((field.live.as_ref()?, call))
            });
            let path = constructor(quote!(Self), variant);
            moves.extend(kept.chain(parents).map(|(member, call)| {
                quote! {
                    if let (#path { #member: #new, .. }, #path { #member: #old, .. }) =
                        (&mut *__loaded, &mut *__live)
                    {
                        #call;
                    }
                }
            }));
        }
        (!moves.is_empty()).then(
            || quote!(#[inline] fn keep(__loaded: &mut Self, __live: &mut Self) { #(#moves)* }),
        )
    }
}
