//! The snapshot types: plain data, one for each version.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, Generics, Index, Meta, Token, Visibility};

use super::{allowances, at, constructor};
use crate::generics::used_by;
use crate::model::{Body, Field, Model, Record, Style, Variant};

/// The options of serde that say how a whole type is spelt. Its others name impls of the live type.
const SERDE_SPELLING: &[&str] =
    &["rename", "rename_all", "rename_all_fields", "tag", "content", "untagged", "crate"];

pub struct Snapshots<'a> {
    model: &'a Model,
    prefix: &'a Ident,
}

impl<'a> Snapshots<'a> {
    pub fn new(model: &'a Model) -> Self {
        Self { model, prefix: model.options.snapshot_prefix.as_ref().unwrap_or(&model.ident) }
    }

    pub fn ident(&self, version: u32) -> Ident {
        format_ident!("{}V{version}", self.prefix, span = at(self.prefix))
    }

    fn generics(&self, version: u32) -> Generics {
        let records = self.model.records_at(version).into_iter();
        let fields = records.flat_map(|(_, record)| record.fields_at(version));
        used_by(fields.map(|field| &field.ty), &self.model.generics)
    }

    /// The snapshot as a type, with its arguments.
    pub fn ty(&self, version: u32) -> TokenStream {
        let (ident, generics) = (self.ident(version), self.generics(version));
        let (_, arguments, _) = generics.split_for_impl();
        quote!(#ident #arguments)
    }

    /// Each field of `record` in `version`, with the name or position that it has there.
    pub fn members(record: &Record, version: u32) -> impl Iterator<Item = (TokenStream, &Field)> {
        record.fields_at(version).enumerate().map(|(position, field)| match &field.ident {
            Some(ident) => (ident.to_token_stream(), field),
            None => (Index::from(position).into_token_stream(), field),
        })
    }

    /// An expression or a pattern for a snapshot, or for one of its variants.
    pub fn construct(
        &self,
        version: u32,
        variant: Option<&Variant>,
        record: &Record,
        value: impl Fn(&Field) -> TokenStream,
    ) -> TokenStream {
        let path = constructor(self.ident(version), variant);
        let (members, values): (Vec<_>, Vec<_>) =
            Self::members(record, version).map(|(member, field)| (member, value(field))).unzip();
        quote!(#path { #(#members: #values),* })
    }

    pub fn declare(&self) -> TokenStream {
        let Model { ident, visibility, version, .. } = self.model;
        let attributes = self.type_attributes();
        // Spelt once, since a long-lived type repeats each field in hundreds of snapshots.
        let fields: Vec<Vec<TokenStream>> = (self.model.records().into_iter())
            .map(|(variant, record)| {
                record.saved.iter().map(|field| self.field(field, variant.is_some())).collect()
            })
            .collect();
        let snapshots = (1..=*version).map(|version| {
            let summary = format!("The saved data of [`{ident}`] at version {version}.");
            let item = self.item(version, &fields);
            quote!(#[doc = #summary] #attributes #visibility #item)
        });

        let alias = format_ident!("{}Snapshot", self.prefix, span = at(self.prefix));
        let summary = format!("The saved data of [`{ident}`] at its newest version.");
        let mut generics = self.generics(*version);
        generics.type_params_mut().for_each(|parameter| parameter.bounds.clear());
        generics.lifetimes_mut().for_each(|parameter| parameter.bounds.clear());
        let newest = self.ty(*version);
        quote!(#(#snapshots)* #[doc = #summary] #visibility type #alias #generics = #newest;)
    }

    fn item(&self, version: u32, fields: &[Vec<TokenStream>]) -> TokenStream {
        let (ident, generics) = (self.ident(version), self.generics(version));
        let clause = &generics.where_clause;
        let list = |record: &Record, declarations: &[TokenStream]| {
            let fields = record.fields_at(version).map(|f| &declarations[f.slot.number as usize]);
            match record.style {
                Style::Named => quote!({ #(#fields)* }),
                Style::Tuple => quote!((#(#fields)*)),
                Style::Unit => quote!(),
            }
        };
        let was_unit =
            |record: &Record| record.declared_as_unit && record.fields_at(version).next().is_none();
        match &self.model.body {
            Body::Struct(record) | Body::Converted(record, _) => {
                let fields = (!was_unit(record)).then(|| list(record, &fields[0]));
                match (record.style, &fields) {
                    (Style::Named, Some(_)) => quote!(struct #ident #generics #clause #fields),
                    _ => quote!(struct #ident #generics #fields #clause;),
                }
            }
            Body::Enum(variants) => {
                let variants = variants.iter().zip(fields);
                let variants = variants.filter(|(variant, _)| variant.slot.exists_at(version));
                let variants = variants.map(|(variant, fields)| {
                    let summary = format!("The variant in slot {}.", variant.slot.number);
                    let (attributes, ident) =
                        (self.copied(&variant.attributes), quiet(&variant.ident));
                    let fields =
                        (!was_unit(&variant.record)).then(|| list(&variant.record, fields));
                    quote!(#[doc = #summary] #attributes #ident #fields)
                });
                quote!(enum #ident #generics #clause { #(#variants),* })
            }
        }
    }

    fn field(&self, field: &Field, in_variant: bool) -> TokenStream {
        let Field { visibility, ty, .. } = field;
        let is_public = in_variant || matches!(visibility, Visibility::Public(_));
        let summary = (is_public && field.ident.is_some()).then(|| {
            let summary = format!("The field in slot {}.", field.slot.number);
            quote!(#[doc = #summary])
        });
        let attributes = self.copied(&field.attributes);
        match field.ident.as_ref().map(quiet) {
            Some(ident) => quote!(#summary #attributes #visibility #ident: #ty,),
            // Lints point at the type of a field with no name. In our brackets they stay silent.
            None => quote!(#attributes #visibility (#ty),),
        }
    }

    fn type_attributes(&self) -> TokenStream {
        let derives = &self.model.options.snapshot_derives;
        let mut attributes = allowances(&self.model.attributes);
        if !derives.is_empty() {
            attributes.extend(quote!(#[derive(#(#derives),*)]));
        }
        if self.derives_serde() {
            attributes.extend(self.serde_spelling());
        }
        attributes
    }

    /// Makes a snapshot read what serde wrote for the live type.
    fn serde_spelling(&self) -> TokenStream {
        let parser = Punctuated::<Meta, Token![,]>::parse_terminated;
        let mut options: Vec<Meta> = (self.model.attributes.iter())
            .filter(|attribute| attribute.path().is_ident("serde"))
            .flat_map(|attribute| attribute.parse_args_with(parser).unwrap_or_default())
            .filter(|option| SERDE_SPELLING.iter().any(|key| option.path().is_ident(key)))
            .collect();
        if !options.iter().any(|option| option.path().is_ident("rename")) {
            let name = self.model.ident.to_string();
            options.push(syn::parse_quote!(rename = #name));
        }
        quote!(#[serde(#(#options),*)])
    }

    /// The attributes of a live member that lints and the snapshots' derives read.
    fn copied(&self, attributes: &[Attribute]) -> TokenStream {
        let wanted = attributes.iter().filter(|attribute| {
            (attribute.path().is_ident("serde") && self.derives_serde())
                || (attribute.path().is_ident("default") && self.derives("Default"))
        });
        let allowed = allowances(attributes);
        quote!(#allowed #(#wanted)*)
    }

    fn derives_serde(&self) -> bool {
        self.derives("Serialize") || self.derives("Deserialize")
    }

    fn derives(&self, name: &str) -> bool {
        let derives = self.model.options.snapshot_derives.iter();
        derives.filter_map(|path| path.segments.last()).any(|last| last.ident == name)
    }
}

/// A copy of the user's name on which lints stay silent.
fn quiet(ident: &Ident) -> Ident {
    let mut copy = ident.clone();
    copy.set_span(at(ident));
    copy
}
