//! What the runtime may assume of the type, and the method that packs a struct of plain numbers.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Output, form};
use crate::attributes::Route;
use crate::model::{Body, Field};

impl Output<'_> {
    pub fn nature(&self) -> TokenStream {
        let version = self.model.version;
        let fields: Vec<&Field> = match &self.model.body {
            Body::Struct(record) => record.saved.iter().collect(),
            Body::Enum(variants) => {
                variants.iter().flat_map(|variant| &variant.record.saved).collect()
            }
            Body::Converted(..) => return quote!(),
        };
        // A conversion may lead back to this type, whose nature would then depend on itself.
        if fields.iter().any(|field| matches!(field.route, Some(Route::With(_)))) {
            return quote!();
        }
        let natures = fields.iter().map(|field| {
            let retired = (!field.slot.exists_at(version)).then(|| quote!(.retired()));
            let form = form(field);
            quote!(#form::NATURE #retired)
        });
        let nature = quote!(const NATURE: __p::Nature = __p::Nature::record(&[#(#natures),*]));
        let (Body::Struct(record), None) = (&self.model.body, &self.model.options.validate) else {
            return quote!(#nature.unpacked(););
        };
        let packs = record.fields_at(version).map(|field| {
            let (form, value) = (form(field), self.borrow(field));
            quote!(#form::pack(#value, __row);)
        });
        quote! {
            #nature;
            #[inline]
            fn pack(__value: &Self, __row: &mut __p::PackedRow<'_>) { #(#packs)* }
        }
    }
}
