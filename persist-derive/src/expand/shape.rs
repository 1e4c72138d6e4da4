//! The constant that describes the type.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Output, form, number};
use crate::generics::share_any;
use crate::model::{Body, Record, Slot};

impl Output<'_> {
    pub fn shape(&self) -> TokenStream {
        let model = self.model;
        let (name, version) = (&model.name, number(model.version));
        let was = model.options.was.iter().map(|was| &was.value);
        let arguments = self.argument_shapes();
        let body = match &model.body {
            Body::Struct(record) | Body::Converted(record, _) => {
                let fields = fields(record);
                quote!(__p::Body::Struct(#fields))
            }
            Body::Enum(variants) => {
                let variants = variants.iter().map(|variant| {
                    let (slot, fields) = (slot(&variant.slot), fields(&variant.record));
                    quote!(__p::Variant { slot: #slot, fields: #fields })
                });
                quote!(__p::Body::Enum(&[#(#variants),*]))
            }
        };
        quote! {
            &__p::Shape::Named(__p::Named {
                name: #name,
                was: &[#(#was),*],
                version: #version,
                arguments: &[#(#arguments),*],
                id: __p::type_id::<Self>,
                body: || const { #body },
            })
        }
    }

    /// The arguments that saved fields use, oldest first, so that a new one never displaces the
    /// others in the lock. A constant is described as an array of that many `()`.
    fn argument_shapes(&self) -> Vec<TokenStream> {
        let generics = &self.model.generics;
        let types = self.arguments.iter().map(|ty| quote!(<#ty as __p::Persist>::SHAPE));
        let constants = generics.const_params().map(|parameter| {
            let constant = &parameter.ident;
            quote!(&__p::Shape::Array(&__p::Shape::Tuple(&[]), #constant as _))
        });
        let first_use = |shape: &TokenStream| {
            let users = self.model.fields().filter(|field| share_any(&field.ty, shape, generics));
            users.map(|field| field.slot.since).min()
        };
        let mut shapes: Vec<_> =
            types.chain(constants).filter(|s| first_use(s).is_some()).collect();
        shapes.sort_by_cached_key(first_use);
        shapes
    }
}

fn fields(record: &Record) -> TokenStream {
    let fields = record.saved.iter().map(|field| {
        let (name, form, parent) = (&field.slot.name, form(field), field.parent.is_some());
        if is_plain(&field.slot) && !parent {
            return quote!(__p::Field::new(#name, #form::SHAPE));
        }
        let slot = slot(&field.slot);
        quote!(__p::Field { slot: #slot, shape: #form::SHAPE, parent: #parent })
    });
    quote!(&[#(#fields),*])
}

fn is_plain(slot: &Slot) -> bool {
    slot.since == 1 && slot.until.is_none() && slot.history.was.is_empty()
}

fn slot(slot: &Slot) -> TokenStream {
    let (name, since) = (&slot.name, number(slot.since));
    if is_plain(slot) {
        return quote!(__p::Slot::new(#name));
    }
    let was = slot.history.was.iter().map(|was| &was.value);
    let until = match slot.until.as_ref().map(|until| number(until.value)) {
        Some(until) => quote!(__p::Some(#until)),
        None => quote!(__p::None),
    };
    quote!(__p::Slot { name: #name, was: &[#(#was),*], since: #since, until: #until })
}
