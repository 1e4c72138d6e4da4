//! The last stage: the generated code.
//!
//! The code reaches the runtime as `__p` and starts its own names with `__`. It names nothing from
//! the prelude, which the user may have shadowed or switched off.

mod bounds;
mod enrol;
mod guard;
mod hooks;
mod nature;
mod read;
mod read_batch;
mod shape;
mod snapshots;
mod unsaved_variants;
mod upgrade;
mod write;
mod write_batch;

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Expr, Generics, Meta, Type};

use crate::attributes::{Route, Stated};
use crate::lock::Lock;
use crate::model::{Field, Model, Variant};
use crate::package::Package;
use snapshots::Snapshots;

/// `package` is given for the types of a library or program, and not for those of its tests.
pub fn expand(model: &Model, package: Option<&Package>, lock: Option<&Lock>) -> TokenStream {
    let output = Output::new(model);
    let declarations = output.snapshots.declare();
    let impls = output.scoped([
        output.persist(),
        output.foreign(),
        output.upgrades(),
        output.take_snapshot(),
        output.enrol(),
        package.map(|package| output.declare(package)).unwrap_or_default(),
        lock.map(|lock| output.enforce(lock)).unwrap_or_default(),
    ]);
    quote!(#declarations #impls)
}

/// The errors, with enough beside them that the type's users report no further ones.
pub fn fallback(model: &Model, errors: syn::Error, lock: Option<&Lock>) -> TokenStream {
    let output = Output::new(model);
    let declarations = output.snapshots.declare();
    let shape = output.shape();
    let persist = quote! {
        const SHAPE: &'static __p::Shape = #shape;
        fn write(_: &Self, _: &mut __p::Writer<'_>, _: __p::Place) {}
        fn read(_: &mut __p::Reader<'_>, _: __p::Place) -> __p::Result<Self, __p::Refused> {
            ::core::unreachable!()
        }
    };
    let impls = output.scoped([
        output.implement(quote!(__p::Persist), persist),
        output.implement(quote!(__p::Derived), quote!()),
        lock.map(|lock| output.enforce(lock)).unwrap_or_default(),
    ]);
    let errors = errors.into_compile_error();
    quote!(#errors #declarations #impls)
}

struct Output<'a> {
    model: &'a Model,
    snapshots: Snapshots<'a>,
    /// The type's generics, with the bounds that saving and loading it need.
    generics: Generics,
    /// The types among its arguments that are saved.
    arguments: Vec<Type>,
}

impl<'a> Output<'a> {
    fn new(model: &'a Model) -> Self {
        let (generics, arguments) = bounds::infer(model);
        Self { model, snapshots: Snapshots::new(model), generics, arguments }
    }

    fn scoped(&self, items: impl IntoIterator<Item = TokenStream>) -> TokenStream {
        let (runtime, items) = (&self.model.runtime, items.into_iter());
        let variants = self.model.records().into_iter().filter_map(|(variant, _)| variant);
        let members = (variants.map(|variant| &variant.attributes))
            .chain(self.model.fields().map(|field| &field.attributes));
        let allowed = allowances(members.flatten().chain(&self.model.attributes));
        quote!(#allowed const _: () = { use #runtime::__private as __p; #(#items)* };)
    }

    fn implement(&self, name: TokenStream, items: TokenStream) -> TokenStream {
        self.implement_with(&self.generics, name, items)
    }

    fn implement_with(
        &self,
        generics: &Generics,
        name: TokenStream,
        items: TokenStream,
    ) -> TokenStream {
        let (ident, (parameters, arguments, clause)) =
            (&self.model.ident, generics.split_for_impl());
        quote!(#[automatically_derived] impl #parameters #name for #ident #arguments #clause { #items })
    }

    fn persist(&self) -> TokenStream {
        let (shape, write, build, keep) = (self.shape(), self.write(), self.build(), self.keep());
        let (nature, batch) = (self.nature(), self.write_batch());
        let read_batch = self.read_batch();
        let signature = quote! {
            (__reader: &mut __p::Reader<'_>, __at: __p::Place) -> __p::Result<Self, __p::Refused>
        };
        // Each value of a recursive type is read by itself, and takes long to return from a call.
        let inline = match self.model.names_itself() {
            true => quote!(#[cfg_attr(not(debug_assertions), inline(always))]),
            false => quote!(#[inline]),
        };
        let (read, derived) = match self.finish() {
            Some(finish) => (
                quote!(__reader.finished(__at)),
                quote!(#inline fn build #signature { #build } #finish),
            ),
            None => (build, quote!()),
        };
        let persist = quote! {
            const SHAPE: &'static __p::Shape = #shape;
            const NATURE: __p::Nature = #nature;
            #[inline]
            fn write(__value: &Self, __writer: &mut __p::Writer<'_>, __at: __p::Place) { #write }
            #batch
            #inline
            fn read #signature { #read }
            #read_batch
            #keep
        };
        let persist = self.implement(quote!(__p::Persist), persist);
        let derived = self.implement(quote!(__p::Derived), derived);
        quote!(#persist #derived)
    }

    /// Lets the type stand in for another crate's.
    fn foreign(&self) -> TokenStream {
        let Some(foreign) = &self.model.options.foreign else { return quote!() };
        let items = quote_spanned! {at(foreign)=>
            const SHAPE: &'static __p::Shape = <Self as __p::Persist>::SHAPE;
            #[inline]
            fn write(__value: &#foreign, __writer: &mut __p::Writer<'_>, __at: __p::Place) {
                let __saved = <Self as ::core::convert::From<&#foreign>>::from(__value);
                <Self as __p::Persist>::write(&__saved, __writer, __at)
            }
            #[inline]
            fn read(
                __reader: &mut __p::Reader<'_>,
                __at: __p::Place,
            ) -> __p::Result<#foreign, __p::Refused> {
                let __saved = <Self as __p::Persist>::read(__reader, __at)?;
                let __convert = <#foreign as ::core::convert::TryFrom<Self>>::try_from;
                __reader.accept(__p::attempt::<#foreign, _>(|| __convert(__saved)))
            }
        };
        let mut generics = self.generics.clone();
        generics.make_where_clause().predicates.extend(bounds::foreign(self.model, foreign));
        self.implement_with(&generics, quote!(__p::Persist<#foreign>), items)
    }
}

/// A span for generated code, whose errors underline `tokens` and whose lints stay silent.
fn at(tokens: &impl Spanned) -> Span {
    Span::call_site().located_at(tokens.span())
}

/// What `attributes` allow must stay allowed where the generated code repeats the user's tokens.
fn allowances<'a>(attributes: impl IntoIterator<Item = &'a Attribute>) -> TokenStream {
    let allowances = attributes.into_iter().filter_map(|attribute| match &attribute.meta {
        Meta::List(list) if list.path.is_ident("allow") || list.path.is_ident("expect") => {
            Some(list.tokens.clone())
        }
        meta => meta.path().is_ident("deprecated").then(|| quote!(deprecated)),
    });
    quote!(#(#[allow(#allowances)])*)
}

fn number(value: u32) -> Literal {
    Literal::u32_unsuffixed(value)
}

/// The variable that holds a field's value.
fn local(field: &Field) -> Ident {
    format_ident!("__{}", field.slot.number)
}

/// The path of a struct, or of one of an enum's variants. Braces construct and match any of them.
fn constructor(ty: impl ToTokens, variant: Option<&Variant>) -> TokenStream {
    match variant.map(|variant| &variant.ident) {
        Some(variant) => quote!(#ty::#variant),
        None => ty.into_token_stream(),
    }
}

/// The implementation of `Persist` that saves a field.
fn form(field: &Field) -> TokenStream {
    let ty = &field.ty;
    match &field.route {
        None => quote_spanned!(at(ty)=> <#ty as __p::Persist>),
        Some(Route::Serde) => quote_spanned!(at(ty)=> <__p::Serde as __p::Persist<#ty>>),
        Some(Route::Via(via)) => quote_spanned!(at(via)=> <#via as __p::Persist<#ty>>),
        Some(Route::With(module)) => quote_spanned!(at(module)=> <#module::Saved as __p::Persist>),
    }
}

/// The value of a field that the data does not hold.
fn default_value(default: &Option<Stated<Expr>>, ty: &Type) -> TokenStream {
    match default {
        Some(default) => default.value.to_token_stream(),
        None => quote_spanned!(at(ty)=> <#ty as __p::HasDefault>::default()),
    }
}
