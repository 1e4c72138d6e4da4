//! `Persist::read_batch`: opens the columns of each field, and builds values from those.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{GenericArgument, PathArguments, Type};

use super::read::{Source, or_return};
use super::{Output, at, form, number};
use crate::attributes::Route;
use crate::model::{Body, Field, Variant};

/// A type with more fields shares its columns, and so is never read in batches.
const MOST_FIELDS: usize = 512;

/// Takes each part from the closure that was opened for it.
struct Opened;

impl Source for Opened {
    fn variant(&self) -> TokenStream {
        // `Variants::values` passes the slot in place of the index.
        quote!(let __slot = __index;)
    }

    fn enter(&self, variant: &Variant) -> TokenStream {
        let counter = counter(variant);
        let count = quote!(let __index = #counter; #counter += 1;);
        if variant.record.saved.is_empty() { quote!() } else { count }
    }

    fn unknown_variant(&self) -> TokenStream {
        quote!(__p::Err(__p::Fault::not_stored()))
    }

    fn field(&self, variant: Option<&Variant>, field: &Field) -> TokenStream {
        let values = values(variant, field);
        or_return(quote!(#values(__index)))
    }

    fn discard(&self, _: &Field) -> TokenStream {
        quote!()
    }

    fn accept(&self, result: TokenStream) -> TokenStream {
        quote!(__p::Fault::unless(__at, #result))
    }
}

impl Output<'_> {
    /// `None` leaves the values to be read one by one.
    pub fn read_batch(&self) -> Option<TokenStream> {
        let model = self.model;
        if model.fields().count() > MOST_FIELDS || model.fields().any(Field::is_last_parent) {
            return None;
        }
        let variants = matches!(model.body, Body::Enum(_)).then(|| {
            let variants = model.records().into_iter().filter_map(|(variant, _)| variant);
            let counters = variants.filter(|it| !it.record.saved.is_empty()).map(counter);
            quote! {
                let __variants = __batch.variants(__at, __count)?;
                #(let mut #counters: __p::usize = 0;)*
            }
        });
        let opens = model.records().into_iter().flat_map(|(variant, record)| {
            record.saved.iter().filter_map(move |field| self.open_field(variant, field))
        });
        let read = self.read_eras(&Opened);
        let mut values = quote! {
            #[cfg_attr(not(debug_assertions), inline(always))]
            move |__index: __p::usize| -> __p::Result<Self, __p::Fault> { #read }
        };
        if variants.is_some() {
            values = quote!(__variants.values(#values));
        }
        if self.finish().is_some() {
            values = quote!(__batch.finished(__at, #values));
        }
        let signature = quote! {
            <'__a>(__batch: &'__a __p::Batch<'__a>, __at: __p::Place, __count: __p::usize)
                -> __p::Option<impl __p::Values<Self>> where Self: '__a
        };
        let is_flat = model.fields().all(|field| field.route.is_none() && is_leaf(&field.ty));
        let part = (!is_flat).then(|| {
            quote!(#[inline] fn read_part #signature { __batch.erased::<Self, Self>(__at, __count) })
        });
        Some(quote! {
            #[inline]
            fn read_batch #signature {
                let __fields = __batch.parts(__at);
                #variants
                #(#opens)*
                __p::Some(__p::Batch::record(#values))
            }
            #part
        })
    }

    /// `None` if no version reads the field.
    fn open_field(&self, variant: Option<&Variant>, field: &Field) -> Option<TokenStream> {
        let is_read_at = |&version: &u32| {
            field.slot.exists_at(version) && variant.is_none_or(|it| it.slot.exists_at(version))
        };
        let ends = self.model.eras().into_iter().map(|era| *era.versions.end());
        let last = ends.filter(is_read_at).max()?;
        let (ty, form, slot) = (&field.ty, form(field), number(field.slot.number));
        let module = match &field.route {
            Some(Route::With(module)) => Some(module),
            _ => None,
        };
        let record = match variant.map(|variant| number(variant.slot.number)) {
            Some(slot) => quote!(__variants.record(#slot)),
            None => quote!(__p::Some((__fields, __count))),
        };
        let is_always_read =
            variant.is_none() && field.slot.since == 1 && last == self.model.version;
        let opened = if is_always_read {
            quote_spanned!(at(ty)=> #form::read_part(__batch, __fields.slot(#slot), __count))
        } else {
            quote_spanned!(at(ty)=> __batch.optional(#record, #slot, #last, #form::read_part))
        };
        let mut open = quote!(match #opened { __p::Some(__it) => __it, _ => return __p::None });
        if let Some(module) = module {
            open = quote_spanned! {at(module)=>
                __p::Batch::converted::<_, #ty, _>(#record, #slot, #open, |__it| #module::load(__it))
            };
        }
        let values = values(variant, field);
        Some(quote!(let mut #values = #open;))
    }
}

/// The variable that holds a field's closure.
fn values(variant: Option<&Variant>, field: &Field) -> Ident {
    let variant = variant.map_or(0, |variant| variant.slot.number);
    format_ident!("__values_{variant}_{}", field.slot.number)
}

/// The variable that counts the values of a variant.
fn counter(variant: &Variant) -> Ident {
    format_ident!("__count_{}", variant.slot.number)
}

/// Whether it is spelled like a type whose batch holds that of no other record. A wrong answer
/// changes only how long loading or building takes.
fn is_leaf(ty: &Type) -> bool {
    const LEAVES: [&str; 24] = [
        "bool", "char", "u8", "u16", "u32", "u64", "usize", "i8", "i16", "i32", "i64", "isize",
        "f32", "f64", "String", "Vec", "Box", "HashMap", "BTreeMap", "Vec2", "Vec3", "IVec2",
        "IVec3", "Quat",
    ];
    match ty {
        Type::Array(array) => is_leaf(&array.elem),
        Type::Group(group) => is_leaf(&group.elem),
        Type::Tuple(tuple) => tuple.elems.iter().all(is_leaf),
        Type::Path(path) => path.path.segments.last().is_some_and(|last| match &last.arguments {
            PathArguments::AngleBracketed(of) if last.ident == "Option" => {
                matches!(of.args.first(), Some(GenericArgument::Type(ty)) if is_leaf(ty))
            }
            _ => LEAVES.iter().any(|leaf| last.ident == leaf),
        }),
        _ => false,
    }
}
