//! Enrolment as a participant. The runtime's macro knows which ECS features are on.

use proc_macro2::TokenStream;
use quote::quote;

use super::Output;
use crate::attributes::Role;

impl Output<'_> {
    pub fn enrol(&self) -> TokenStream {
        let model = self.model;
        let role = match model.options.role.as_ref().map(|role| role.value) {
            Some(Role::Component) => quote!(component),
            Some(Role::Resource) => quote!(resource),
            None => return quote!(),
        };
        let ident = &model.ident;
        let portable = model.options.portable.as_ref().map(|_| quote!(portable));
        if model.generics.params.is_empty() {
            return quote!(__p::enrol!(#portable #role #ident););
        }
        // Only instances of a generic type can be enrolled, and the game lists those.
        let instances = quote!(__p::enrol!(instances of #ident););
        if portable.is_none() {
            return instances;
        }
        let (parameters, arguments, clause) = model.generics.split_for_impl();
        let parameters: syn::Generics = syn::parse_quote!(#parameters);
        let (parameters, predicates) =
            (parameters.params, clause.iter().flat_map(|c| &c.predicates));
        quote!(#instances __p::enrol!(generic portable #role [#parameters] [#ident #arguments] [#(#predicates,)*]);)
    }
}
