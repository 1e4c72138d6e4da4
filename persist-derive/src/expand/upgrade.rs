//! Conversions between snapshots and the live type.

use std::collections::HashMap;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::parse_quote;

use super::guard::tested_builds;
use super::snapshots::Snapshots;
use super::{Output, at, constructor, default_value, local, number};
use crate::model::{Body, Era, Field, Record, Variant};

impl Output<'_> {
    /// `TryFrom` for every snapshot, and `Upgrade` for those that other code arrives at.
    pub fn upgrades(&self) -> TokenStream {
        let has_hooks = self.finish().is_some();
        let mut impls = TokenStream::new();
        for era in self.model.eras() {
            for version in era.versions.clone() {
                let snapshot = self.snapshots.ty(version);
                let mut upgraded = self.upgrade(version, &era);
                if self.is_waypoint(version, &era) {
                    let method = quote! {
                        #[inline]
                        fn upgrade(__old: #snapshot) -> __p::Result<Self, __p::Error> { #upgraded }
                    };
                    impls.extend(self.implement(quote!(__p::Upgrade<#snapshot>), method));
                    upgraded = self.call_upgrade(version, quote!(__old));
                }
                if has_hooks {
                    let version = number(version);
                    upgraded = quote!(__p::finish_snapshot({ #upgraded }, #version));
                }
                let items = quote! {
                    type Error = __p::Error;
                    #[inline]
                    fn try_from(__old: #snapshot) -> __p::Result<Self, __p::Error> { #upgraded }
                };
                impls.extend(self.implement(quote!(::core::convert::TryFrom<#snapshot>), items));
            }
        }
        impls
    }

    fn is_waypoint(&self, version: u32, era: &Era) -> bool {
        let is_plain = self.model.version == 1 && !matches!(self.model.body, Body::Converted(..));
        (version == *era.versions.end() && !is_plain) || self.model.has_step_to(version)
    }

    /// Takes a waypoint to the live type, without hooks.
    pub fn call_upgrade(&self, version: u32, snapshot: TokenStream) -> TokenStream {
        let ty = self.snapshots.ty(version);
        quote!(<Self as __p::Upgrade<#ty>>::upgrade(#snapshot))
    }

    /// Takes `__old`, a snapshot of `version`, to the live type.
    fn upgrade(&self, version: u32, era: &Era) -> TokenStream {
        let last = *era.versions.end();
        if self.model.records_at(version).is_empty() {
            return quote!(__p::Ok(__old).map(|__old| match __old {}));
        }
        if version < last {
            let converted = self.convert(version, |variant, record, old| {
                self.snapshots.construct(last, variant, record, |field| {
                    old(field).unwrap_or_else(|| default_value(&field.default, &field.ty))
                })
            });
            return self.call_upgrade(last, converted);
        }
        if let Some(step) = era.exit {
            let (function, next) = (&step.function, self.snapshots.ty(step.to.value));
            let (name, to, tested_builds) =
                (&self.model.name, number(step.to.value), tested_builds());
            let stepped = quote_spanned! {at(function)=>
                __p::attempt::<#next, _>(|| {
                    let __new = #function(__old);
                    #tested_builds
                    __p::note_step(#name, #to);
                    __new
                })?
            };
            return self.call_upgrade(step.to.value, stepped);
        }
        if let Body::Converted(_, module) = &self.model.body {
            return quote_spanned!(at(module)=> __p::attempt::<Self, _>(|| #module::load(__old.0)));
        }
        let live = self.convert(version, |variant, record, old| {
            self.construct_live(variant, record, |field| old(field).unwrap_or_default())
        });
        quote!(__p::Ok(#live))
    }

    /// Takes `__old` apart. `build` gets, for each field, its value if `version` has it.
    fn convert(
        &self,
        version: u32,
        build: impl Fn(Option<&Variant>, &Record, &dyn Fn(&Field) -> Option<TokenStream>) -> TokenStream,
    ) -> TokenStream {
        if let Body::Struct(record) | Body::Converted(record, _) = &self.model.body {
            let members: HashMap<u32, TokenStream> = Snapshots::members(record, version)
                .map(|(member, field)| (field.slot.number, member))
                .collect();
            let old = |field: &Field| members.get(&field.slot.number).map(|m| quote!(__old.#m));
            return build(None, record, &old);
        }
        let bound = |field: &Field| local(field).into_token_stream();
        let arms = self.model.records_at(version).into_iter().map(|(variant, record)| {
            let pattern = self.snapshots.construct(version, variant, record, bound);
            let old = |field: &Field| field.slot.exists_at(version).then(|| bound(field));
            let value = build(variant, record, &old);
            quote!(#pattern => #value,)
        });
        quote!(match __old { #(#arms)* })
    }

    pub fn construct_live(
        &self,
        variant: Option<&Variant>,
        record: &Record,
        value: impl Fn(&Field) -> TokenStream,
    ) -> TokenStream {
        let path = constructor(quote!(Self), variant);
        let saved = record.fields_at(self.model.version).map(|field| {
            let (member, value) = (&field.live, value(field));
            quote!(#member: #value)
        });
        let unsaved = record.unsaved.iter().map(|field| {
            let (member, value) = (&field.live, default_value(&field.default, &field.ty));
            quote!(#member: #value)
        });
        quote!(#path { #(#saved,)* #(#unsaved,)* })
    }

    /// What `value.snapshot()` calls.
    pub fn take_snapshot(&self) -> TokenStream {
        let version = self.model.version;
        let (ident, mut ty) = (self.snapshots.ident(version), self.snapshots.ty(version));
        let mut generics = self.generics.clone();
        let body = if let Body::Converted(_, module) = &self.model.body {
            ty = quote!(__p::Result<#ty, __p::Error>);
            quote_spanned! {at(module)=>
                __p::attempt::<#module::Saved, _>(|| #module::save(__value)).map(#ident)
            }
        } else {
            self.clone_fields(&mut generics)
        };
        let items = quote! {
            type Value = Self;
            type Snapshot = #ty;
            #[inline]
            fn take(__value: &Self) -> #ty { #body }
        };
        self.implement_with(&generics, quote!(__p::TakeSnapshot), items)
    }

    /// Adds to `generics` the bounds under which the fields can be cloned. The `for` keeps a bound
    /// that fails from being an error until someone asks for a snapshot.
    fn clone_fields(&self, generics: &mut syn::Generics) -> TokenStream {
        let version = self.model.version;
        let records = self.model.records_at(version);
        let mut cloners = HashMap::new();
        for Field { ty, .. } in records.iter().flat_map(|(_, record)| record.fields_at(version)) {
            let index = number(cloners.len() as u32);
            cloners.entry(ty.to_token_stream().to_string()).or_insert_with(|| {
                let bound = parse_quote!(for<'__a> #ty: __p::CloneField<#index>);
                generics.make_where_clause().predicates.push(bound);
                quote!(__p::CloneField::<#index>::clone)
            });
        }
        let clone = |field: &Field, value: TokenStream| {
            let cloner = &cloners[&field.ty.to_token_stream().to_string()];
            quote!(#cloner(#value))
        };

        if let Body::Struct(record) = &self.model.body {
            let value = |field: &Field| clone(field, self.borrow(field));
            return self.snapshots.construct(version, None, record, value);
        }
        let arms = records.iter().map(|&(variant, record)| {
            let (path, pattern) =
                (constructor(quote!(Self), variant), self.bind_live_fields(record));
            let value = |field: &Field| clone(field, local(field).into_token_stream());
            let snapshot = self.snapshots.construct(version, variant, record, value);
            quote!(#path #pattern => #snapshot,)
        });
        let unsaved = self.unsaved_arms(|it| quote!(<Self as __p::TakeSnapshot>::take(&#it)));
        quote!(match *__value { #(#arms)* #unsaved })
    }
}
