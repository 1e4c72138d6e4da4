//! What the runtime may assume of the type.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Output, form};
use crate::attributes::Route;

impl Output<'_> {
    pub fn nature(&self) -> TokenStream {
        let natures = self.model.fields().map(|field| match field.route {
            // A conversion may lead back to this type, whose nature would then depend on itself.
            Some(Route::With(_)) => quote!(__p::Nature::Open),
            _ => {
                let form = form(field);
                quote!(#form::NATURE)
            }
        });
        quote!(__p::Nature::holding(&[#(#natures),*]))
    }
}
