//! `Persist::write_batch`, which writes many values a field at a time.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::write::write_converted;
use super::{Output, at, form, number};
use crate::attributes::Route;
use crate::model::{Body, Field, Variant};

impl Output<'_> {
    /// `None` leaves the values to be written one by one.
    pub fn write_batch(&self) -> Option<TokenStream> {
        let model = self.model;
        // Neither a packed field nor the stand-in for an unsaved variant can be borrowed.
        if model.packed || !model.unsaved_variants.is_empty() {
            return None;
        }
        let columns = match &model.body {
            Body::Struct(record) => {
                let columns = record.fields_at(model.version).map(|field| {
                    let member = &field.live;
                    column(field, quote!(&__value.#member))
                });
                quote!(let __fields = __writer.parts(__at); #(#columns)*)
            }
            Body::Enum(variants) => self.variant_columns(variants),
            Body::Converted(..) => return None,
        };
        let check = self.check().map(|check| quote!(for &__value in __values { #check }));
        let has_payloads = matches!(model.body, Body::Enum(_)) && model.fields().next().is_some();
        let few = has_payloads.then(|| {
            quote!(if __writer.few_variants(__at, __values) {
                return;
            })
        });
        Some(quote! {
            #[inline]
            fn write_batch(__values: &[&Self], __writer: &mut __p::Writer<'_>, __at: __p::Place) {
                #few
                #check
                #columns
            }
        })
    }

    fn variant_columns(&self, variants: &[Variant]) -> TokenStream {
        let version = self.model.version;
        let (mut slots, mut arms) = (Vec::new(), Vec::new());
        let has_others = self.model.records_at(version).len() > 1;
        let others = has_others.then(|| quote!(_ => __p::other_variant()));
        for variant in variants.iter().filter(|variant| variant.slot.exists_at(version)) {
            let (ident, slot) = (&variant.ident, number(variant.slot.number));
            slots.push(quote!(Self::#ident { .. } => #slot));
            let columns = variant.record.fields_at(version).map(|field| {
                let member = &field.live;
                let value = quote! {
                    match __value { Self::#ident { #member: __field, .. } => __field, #others }
                };
                column(field, value)
            });
            arms.push(quote!(#slot => { #(#columns)* }));
        }
        let slot_of = quote!(|__value| match *__value { #(#slots),* });
        if self.model.fields().next().is_none() {
            return quote!(__writer.bare_variants(__at, __values, #slot_of););
        }
        quote! {
            __writer.variants(
                __at,
                __values,
                #slot_of,
                |__values, __writer, __slot, __fields| match __slot { #(#arms)* _ => {} },
            );
        }
    }
}

/// Writes one field of each of `__values`. `value` borrows it from `__value`.
fn column(field: &Field, value: TokenStream) -> TokenStream {
    if let Some(Route::With(module)) = &field.route {
        let write = write_converted(field, module, value);
        return quote!(for &__value in __values { #write });
    }
    let (form, slot) = (form(field), number(field.slot.number));
    quote_spanned! {at(&field.ty)=>
        #form::write_column(__values, __writer, __fields.slot(#slot), |__value| #value);
    }
}
