//! The body of `Derived::build`: reads a value of any version and upgrades it.
//!
//! Each era is read straight into its last version, so the code grows with the number of typed
//! steps and not with the number of versions.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};

use super::{Output, at, default_value, local, number};
use crate::attributes::Route;
use crate::model::{Body, Era, Field, Record, Variant};

/// A wider record reads each field through a call. Where speed counts, it is read in batches.
const MOST_INLINED_FIELDS: usize = 6;

/// The expressions through which a value gets its stored parts. Each returns early on a refusal.
pub trait Source {
    /// Statements that set `__slot` to the slot of an enum's variant.
    fn variant(&self) -> TokenStream;

    /// Statements that come before the fields of a variant.
    fn enter(&self, _variant: &Variant) -> TokenStream {
        quote!()
    }

    /// The result for a slot that no variant has.
    fn unknown_variant(&self) -> TokenStream;

    fn field(&self, variant: Option<&Variant>, field: &Field) -> TokenStream;

    /// Statements that pass over a stored field.
    fn discard(&self, field: &Field) -> TokenStream;

    /// Turns the result of an upgrade into that of reading.
    fn accept(&self, result: TokenStream) -> TokenStream;
}

/// Takes each part from `__reader`.
struct Row<'a>(&'a Output<'a>);

impl Source for Row<'_> {
    fn variant(&self) -> TokenStream {
        quote!(let (__slot, __fields) = __reader.variant(__at, __fields)?;)
    }

    fn unknown_variant(&self) -> TokenStream {
        quote!(__p::Err(__reader.unknown_variant()))
    }

    fn field(&self, variant: Option<&Variant>, field: &Field) -> TokenStream {
        let fields =
            variant.map_or_else(|| self.0.model.fields().count(), |it| it.record.saved.len());
        or_return(self.0.read_field(field, fields <= MOST_INLINED_FIELDS))
    }

    fn discard(&self, field: &Field) -> TokenStream {
        let slot = number(field.slot.number);
        quote!(__reader.discard(__fields.slot(#slot))?;)
    }

    fn accept(&self, result: TokenStream) -> TokenStream {
        quote!(__reader.accept(#result))
    }
}

impl Output<'_> {
    pub fn build(&self) -> TokenStream {
        let read = self.read_eras(&Row(self));
        quote! {
            __reader.record::<Self, Self>(
                __at,
                <Self as __p::Derived>::build,
                #[cfg_attr(not(debug_assertions), inline(always))]
                |__reader, __fields| { #read },
            )
        }
    }

    /// Builds a value of the version that `__fields` has.
    pub fn read_eras(&self, source: &dyn Source) -> TokenStream {
        let eras = self.model.eras().into_iter().map(|era| {
            let (read, last) = (self.read_era(&era, source), number(*era.versions.end()));
            match era.exit {
                Some(_) => quote!(if __fields.version() <= #last { #read } else),
                None => quote!({ #read }),
            }
        });
        eras.collect()
    }

    fn read_era(&self, era: &Era, source: &dyn Source) -> TokenStream {
        if let Body::Struct(record) | Body::Converted(record, _) = &self.model.body {
            return self.read_record(era, None, record, source);
        }
        let arms = self.model.records_at(*era.versions.end()).into_iter();
        let arms = arms.map(|(variant, record)| {
            let slot = variant.map(|variant| number(variant.slot.number));
            let read = self.read_record(era, variant, record, source);
            let enter = variant.map(|variant| source.enter(variant));
            quote!(#slot => { #enter #read })
        });
        let (variant, unknown) = (source.variant(), source.unknown_variant());
        quote!(#variant match __slot { #(#arms)* _ => #unknown })
    }

    fn read_record(
        &self,
        era: &Era,
        variant: Option<&Variant>,
        record: &Record,
        source: &dyn Source,
    ) -> TokenStream {
        let first = variant.map_or(1, |variant| variant.slot.since).max(*era.versions.start());
        let last = *era.versions.end();
        let reads = record.saved.iter().map(|field| {
            let (local, slot) = (local(field), &field.slot);
            if !slot.exists_at(last) {
                let is_stored = slot.since <= last && slot.exists_at(first.max(slot.since));
                return is_stored.then(|| source.discard(field));
            }
            let read = source.field(variant, field);
            if slot.since <= first {
                return Some(quote!(let #local = #read;));
            }
            let (since, default) = (number(slot.since), default_value(&field.default, &field.ty));
            Some(quote!(let #local = if __fields.version() >= #since { #read } else { #default };))
        });

        let values = |field: &Field| local(field).into_token_stream();
        let result = if era.exit.is_none() && !matches!(self.model.body, Body::Converted(..)) {
            let value = self.construct_live(variant, record, values);
            quote!(__p::Ok(#value))
        } else {
            let snapshot = self.snapshots.construct(last, variant, record, values);
            source.accept(self.call_upgrade(last, snapshot))
        };
        quote!(#(#reads)* #result)
    }

    fn read_field(&self, field: &Field, is_inlined: bool) -> TokenStream {
        let (ty, slot) = (&field.ty, number(field.slot.number));
        let place = quote!(__fields.slot(#slot));
        let form = match &field.route {
            None if field.is_last_parent() => {
                return quote_spanned!(at(ty)=> __reader.unfinished::<#ty>(#place));
            }
            Some(Route::With(module)) => {
                return quote_spanned! {at(module)=>
                    __reader.converted::<#module::Saved, #ty, _>(#place, #module::load)
                };
            }
            Some(Route::Serde) => quote_spanned!(at(ty)=> __p::Serde),
            Some(Route::Via(via)) => via.to_token_stream(),
            None => ty.to_token_stream(),
        };
        match self.filler(field) {
            Some(filler) => {
                quote_spanned!(at(ty)=> __reader.field_over::<#form, #ty>(#place, #filler))
            }
            None if is_inlined => quote_spanned!(at(ty)=> __reader.field::<#form, #ty>(#place)),
            None => quote_spanned!(at(ty)=> __reader.field_by_call::<#form, #ty>(#place)),
        }
    }

    /// Where the new elements come from, should the field be an array that has grown. An alias
    /// can hide an array, so any field that has outlived a version gets one.
    fn filler(&self, field: &Field) -> Option<TokenStream> {
        let ty = &field.ty;
        match &field.default {
            Some(default) => {
                let default = &default.value;
                Some(quote!(|| __p::Some(#default)))
            }
            None if field.slot.since < self.model.version => {
                Some(quote!(__p::Filler::<#ty>::NEW.pick()))
            }
            None => None,
        }
    }
}

/// Like `?`, which takes the compiler several times as long.
pub fn or_return(result: TokenStream) -> TokenStream {
    quote!(match #result { __p::Ok(__it) => __it, __p::Err(__it) => return __p::Err(__it) })
}
