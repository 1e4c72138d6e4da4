//! What keeps a released type compatible: the lock's checks, and the type's entry for `check!`.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::{Output, at, form, number};
use crate::attributes::Route;
use crate::generics::{mentions_any, with_static_lifetimes};
use crate::lock::{Lock, TypeCheck, Verdict};
use crate::model::Field;
use crate::package::Package;

/// The builds that `check!` can see: a crate's own tests, and whatever the other tests link.
pub fn tested_builds() -> TokenStream {
    quote!(#[cfg(any(test, debug_assertions))])
}

impl Output<'_> {
    /// Fails the build on a change that would break old saves.
    pub fn enforce(&self, lock: &Lock) -> TokenStream {
        let Verdict { breaches, type_checks } = lock.judge(self.model);
        let breaches = breaches.into_iter().map(syn::Error::into_compile_error);
        let type_checks = type_checks.iter().map(|(field, check)| self.check_type(field, check));
        // Including the file makes cargo build again when it changes.
        let path = lock.path.to_string_lossy();
        // A test build also holds the types of test modules, which the lock does not bind. There,
        // `check!` does this work.
        quote! {
            #[cfg(not(test))]
            const _: () = {
                let _ = ::core::include_bytes!(#path);
                #(#breaches)*
                #(#type_checks)*
            };
        }
    }

    /// A free constant, since those are evaluated by `cargo check`. It cannot name a parameter.
    fn check_type(&self, field: &Field, check: &TypeCheck) -> Option<TokenStream> {
        let generics = &self.model.generics;
        let form = with_static_lifetimes(form(field), generics);
        if mentions_any(&form, generics) {
            return None;
        }
        let TypeCheck { released, if_wider, if_other, .. } = check;
        let span = at(&field.slot.tokens);
        let fail = |message: &String| quote_spanned!(span=> ::core::panic!("{}", #message));
        let (if_wider, if_other) = (if_wider.as_ref().map(fail), fail(if_other));
        Some(quote_spanned! {span=>
            const _: () = match __p::Fit::of(#released, #form::SHAPE) {
                __p::Fit::Same => {}
                __p::Fit::Wider => { #if_wider }
                __p::Fit::Other => #if_other,
            };
        })
    }

    /// Makes the type known to `check!`.
    pub fn declare(&self, package: &Package) -> TokenStream {
        let model = self.model;
        let (id, name, ident) = (&package.id, &model.name, &model.ident);
        let path = format!("::{}", syn::ext::IdentExt::unraw(ident));
        let steps = model.options.steps.iter().map(|step| number(step.to.value));
        let was = model.options.was.iter().map(|was| &was.value);
        let has_after_load = model.options.after_load.is_some();
        let (_, arguments, _) = model.generics.split_for_impl();
        let ty = with_static_lifetimes(quote!(#ident #arguments), &model.generics);
        let subject = match mentions_any(&ty, &model.generics) {
            true => quote!(__p::None),
            false => quote!(__p::Some(__p::Subject::of::<#ty>())),
        };
        let (tested_builds, serde_fields) = (tested_builds(), self.serde_fields());
        quote! {
            #tested_builds
            __p::inventory::submit! {
                __p::Declaration {
                    package: #id,
                    path: ::core::concat!(::core::module_path!(), #path),
                    file: ::core::file!(),
                    name: #name,
                    was: &[#(#was),*],
                    steps: &[#(#steps),*],
                    has_after_load: #has_after_load,
                    subject: #subject,
                    serde_fields: &[#(#serde_fields),*],
                }
            }
        }
    }

    /// A layout says nothing about what a `serde` field holds, so its samples come from its type.
    fn serde_fields(&self) -> Vec<TokenStream> {
        let mut samplers = Vec::new();
        for (variant, record) in self.model.records() {
            let variant = number(variant.map_or(0, |variant| variant.slot.number));
            for Field { slot, ty, route, .. } in &record.saved {
                if matches!(route, Some(Route::Serde)) && !mentions_any(ty, &self.model.generics) {
                    let slot = number(slot.number);
                    samplers.push(quote_spanned! {at(ty)=>
                        __p::SerdeField {
                            slots: (#variant, #slot),
                            sample: || __p::sample_serde::<#ty>(__p::Filler::<#ty>::NEW.pick()),
                        }
                    });
                }
            }
        }
        samplers
    }
}
