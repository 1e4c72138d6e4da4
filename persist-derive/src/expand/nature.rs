//! What the runtime may assume of the type, and the method that packs a struct of plain numbers.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Type;

use super::{Output, form};
use crate::attributes::Route;
use crate::model::{Body, Field};

impl Output<'_> {
    /// The inlining of `read`. A small struct of numbers takes longer to return than to read, and
    /// the optimiser stops inlining it as soon as it has a second caller.
    pub fn read_inlining(&self) -> TokenStream {
        const MOST_FIELDS: usize = 12;
        match &self.model.body {
            Body::Struct(record)
                if record.saved.len() <= MOST_FIELDS
                    && record
                        .saved
                        .iter()
                        .all(|field| field.route.is_none() && is_numbers(&field.ty)) =>
            {
                quote!(#[inline(always)])
            }
            _ => quote!(#[inline]),
        }
    }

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
            #[inline(always)]
            fn pack(__value: &Self, __row: &mut __p::PackedRow<'_>) { #(#packs)* }
        }
    }
}

/// Whether it is spelled as a number or an array of them. A wrong answer only changes the speed.
fn is_numbers(ty: &Type) -> bool {
    const NUMBERS: [&str; 11] =
        ["bool", "u8", "u16", "u32", "u64", "i8", "i16", "i32", "i64", "f32", "f64"];
    match ty {
        Type::Array(array) => is_numbers(&array.elem),
        Type::Group(group) => is_numbers(&group.elem),
        Type::Path(path) => NUMBERS.iter().any(|number| path.path.is_ident(number)),
        _ => false,
    }
}
