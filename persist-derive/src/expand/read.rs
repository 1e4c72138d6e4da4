//! The body of `Derived::build`: reads a value of any version and upgrades it.
//!
//! Each era is read straight into its last version, so the code grows with the number of typed
//! steps and not with the number of versions.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};

use super::{Output, at, default_value, local, number};
use crate::attributes::Route;
use crate::model::{Body, Era, Field, Record, Variant};

impl Output<'_> {
    pub fn build(&self) -> TokenStream {
        let eras = self.model.eras().into_iter().map(|era| {
            let (read, last) = (self.read_era(&era), number(*era.versions.end()));
            match era.exit {
                Some(_) => quote!(if __fields.version() <= #last { #read } else),
                None => quote!({ #read }),
            }
        });
        quote! {
            if const { <Self as __p::Persist>::NATURE.is_open() } && __reader.must_descend(__at) {
                return __reader.deeper(__at, <Self as __p::Derived>::build);
            }
            let __fields = __reader.parts(__at);
            #(#eras)*
        }
    }

    fn read_era(&self, era: &Era) -> TokenStream {
        if let Body::Struct(record) | Body::Converted(record, _) = &self.model.body {
            return self.read_record(era, None, record);
        }
        let arms = self.model.records_at(*era.versions.end()).into_iter();
        let arms = arms.map(|(variant, record)| {
            let slot = variant.map(|variant| number(variant.slot.number));
            let read = self.read_record(era, variant, record);
            quote!(#slot => { #read })
        });
        quote! {
            let (__slot, __fields) = __reader.variant(__at, __fields)?;
            match __slot { #(#arms)* _ => __p::Err(__reader.unknown_variant()) }
        }
    }

    fn read_record(&self, era: &Era, variant: Option<&Variant>, record: &Record) -> TokenStream {
        let first = variant.map_or(1, |variant| variant.slot.since).max(*era.versions.start());
        let last = *era.versions.end();
        let reads = record.saved.iter().map(|field| {
            let (local, slot) = (local(field), &field.slot);
            if !slot.exists_at(last) {
                let number = number(slot.number);
                let is_stored = slot.since <= last && slot.exists_at(first.max(slot.since));
                return is_stored.then(|| quote!(__reader.discard(__fields.slot(#number))?;));
            }
            let read = self.read_field(field);
            if slot.since <= first {
                return Some(quote!(let #local = #read?;));
            }
            let (since, default) = (number(slot.since), default_value(&field.default, &field.ty));
            Some(quote!(let #local = if __fields.version() >= #since { #read? } else { #default };))
        });

        let values = |field: &Field| local(field).into_token_stream();
        let result = if era.exit.is_none() && !matches!(self.model.body, Body::Converted(..)) {
            let value = self.construct_live(variant, record, values);
            quote!(__p::Ok(#value))
        } else {
            let snapshot = self.snapshots.construct(last, variant, record, values);
            let upgraded = self.call_upgrade(last, snapshot);
            quote!(__reader.accept(#upgraded))
        };
        quote!(#(#reads)* #result)
    }

    fn read_field(&self, field: &Field) -> TokenStream {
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
            None => quote_spanned!(at(ty)=> __reader.field::<#form, #ty>(#place)),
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
