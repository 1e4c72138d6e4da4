//! The expansion of `persist::testing::check!`: what only a macro can know about the package.

use proc_macro2::{TokenStream, TokenTree};
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{Expr, Ident, LitStr, Token, Type, parenthesized, token};

use crate::package::{Declared, Package, Sources, Targets, is_separate_test};

pub struct Arguments {
    /// The `$crate` of the runtime's macro.
    runtime: TokenTree,
    instances: Vec<Type>,
    retired: Vec<LitStr>,
    samples: Vec<(LitStr, Expr)>,
}

impl Parse for Arguments {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let (instances, retired, samples) = Default::default();
        let mut arguments = Self { runtime: input.parse()?, instances, retired, samples };
        while !input.is_empty() {
            if input.peek(Ident) && (input.peek2(token::Paren) || input.peek2(Token![=])) {
                arguments.option(input)?;
            } else {
                arguments.instances.push(input.parse()?);
            }
            if !input.is_empty() {
                input.parse::<Token![,]>()?;
            }
        }
        Ok(arguments)
    }
}

impl Arguments {
    fn option(&mut self, input: ParseStream) -> syn::Result<()> {
        let key: Ident = input.parse()?;
        if (key != "retired" && key != "sample") || !input.peek(token::Paren) {
            let message = "`check!` takes types, `retired(\"name\")` and `sample(\"name\", value)`";
            return Err(syn::Error::new_spanned(key, message));
        }
        let content;
        parenthesized!(content in input);
        if key == "retired" {
            self.retired.extend(content.parse_terminated(<LitStr as Parse>::parse, Token![,])?);
        } else {
            let (name, _, value) =
                (content.parse()?, content.parse::<Token![,]>()?, content.parse()?);
            content.parse::<Option<Token![,]>>()?;
            self.samples.push((name, value));
        }
        Ok(())
    }
}

pub fn expand(Arguments { runtime, instances, retired, samples }: Arguments) -> TokenStream {
    let Some(Package { folder, id }) = Package::current() else {
        return quote!(::core::compile_error!("`check!` works only in a build by cargo"));
    };
    let targets = Targets::of(&folder);
    let Sources { files, declared, test_paths } = Sources::scan(&targets.roots);
    let files = files.iter().map(|file| file.to_string_lossy());
    let declared =
        declared.iter().map(|Declared { name, conditional }| quote!((#name, #conditional)));
    // The linker drops a library that the test never names, and its types with it.
    let library = targets.library.filter(|_| is_separate_test());
    let library = library.iter().map(|name| Ident::new_raw(name, proc_macro2::Span::call_site()));
    let needs_debug_build = is_separate_test().then(|| {
        let message = "a release build of the library hides its types from this test; \
                       run it without `--release`, or move it among the library's unit tests";
        quote!(if !::core::cfg!(debug_assertions) {
            ::core::panic!(#message)
        })
    });
    let (sample_names, sample_values): (Vec<_>, Vec<_>) = samples.into_iter().unzip();
    quote! {{
        use #runtime::__private as __p;
        #(extern crate #library as _;)*
        // A file that no build compiles can still change what is declared.
        #(const _: &[u8] = ::core::include_bytes!(#files);)*
        #needs_debug_build
        __p::Package {
            id: #id,
            folder: ::core::env!("CARGO_MANIFEST_DIR"),
            in_source: &[#(#declared),*],
            test_paths: &[#(#test_paths),*],
            instances: &[#(__p::Subject::of::<#instances>()),*],
            retired: &[#(#retired),*],
            samples: &[#(__p::Sample::new(#sample_names, &#sample_values)),*],
        }
        .check()
    }}
}
