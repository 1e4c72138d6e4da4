//! The body of `Persist::write`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};

use super::{Output, at, form, local, number};
use crate::attributes::Route;
use crate::model::{Body, Field, Record};

impl Output<'_> {
    pub fn write(&self) -> TokenStream {
        let version = self.model.version;
        let fields = match &self.model.body {
            Body::Struct(record) => {
                record.fields_at(version).map(|field| write(field, self.borrow(field))).collect()
            }
            Body::Converted(record, module) => (record.fields_at(version))
                .map(|field| write_converted(field, module, quote!(__value)))
                .collect(),
            Body::Enum(variants) => {
                let arms = variants.iter().filter(|v| v.slot.exists_at(version)).map(|variant| {
                    let (ident, slot) = (&variant.ident, number(variant.slot.number));
                    let pattern = self.bind_live_fields(&variant.record);
                    let fields = (variant.record.fields_at(version))
                        .map(|field| write(field, local(field).into_token_stream()));
                    quote! {
                        Self::#ident #pattern => {
                            let __fields = __writer.variant(__at, __fields, #slot);
                            #(#fields)*
                        }
                    }
                });
                let unsaved =
                    self.unsaved_arms(|it| quote!(__writer.converted::<Self, Self>(__at, || #it)));
                quote!(match *__value { #(#arms)* #unsaved };)
            }
        };
        let check = self.check();
        let has_values = !self.model.records_at(version).is_empty();
        let leave = has_values.then(|| quote!(__writer.leave(__entered);));
        quote! {
            if let __p::Some((__entered, __fields)) = __writer.enter::<Self, Self>(__at, __value) {
                #check
                #fields
                #leave
            }
        }
    }

    /// Runs `validate` on `__value`, if the writer has been asked to.
    pub fn check(&self) -> Option<TokenStream> {
        self.model.options.validate.as_ref().map(|validate| {
            quote_spanned! {at(validate)=>
                __writer.check(|| __p::attempt::<(), _>(|| #validate(__value)));
            }
        })
    }

    /// A reference to a live field of the struct `__value`.
    pub fn borrow(&self, field: &Field) -> TokenStream {
        let member = &field.live;
        // A packed field may be unaligned, so only a copy of it can be borrowed.
        if self.model.packed { quote!(&{ __value.#member }) } else { quote!(&__value.#member) }
    }

    /// A pattern that borrows each saved field of a live variant as its local.
    pub fn bind_live_fields(&self, record: &Record) -> TokenStream {
        let fields = record.fields_at(self.model.version).map(|field| {
            let (member, local) = (&field.live, local(field));
            quote!(#member: ref #local)
        });
        quote!({ #(#fields,)* .. })
    }
}

fn write(field: &Field, value: TokenStream) -> TokenStream {
    if let Some(Route::With(module)) = &field.route {
        return write_converted(field, module, value);
    }
    let (form, slot) = (form(field), number(field.slot.number));
    quote_spanned!(at(&field.ty)=> #form::write(#value, __writer, __fields.slot(#slot));)
}

pub fn write_converted(field: &Field, module: &syn::Path, value: TokenStream) -> TokenStream {
    let slot = number(field.slot.number);
    quote_spanned! {at(module)=>
        __writer.converted::<#module::Saved, _>(__fields.slot(#slot), || #module::save(#value));
    }
}
