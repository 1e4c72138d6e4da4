//! Which generic parameters a piece of a type mentions, and what they must be able to do.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::visit::{self, Visit};
use syn::{
    DeriveInput, GenericArgument, GenericParam, Generics, Ident, PathArguments, Type, TypePath,
    WherePredicate, parse_quote,
};

/// Replaces `Self`, which would mean something else inside a snapshot.
pub struct SpellOutSelf(TokenStream);

impl SpellOutSelf {
    pub fn new(input: &DeriveInput) -> Self {
        let (ident, (_, arguments, _)) = (&input.ident, input.generics.split_for_impl());
        let arguments = arguments.as_turbofish();
        Self(quote!(#ident #arguments))
    }

    pub fn in_type(&self, ty: &Type) -> Type {
        let tokens = self.in_tokens(ty.to_token_stream());
        syn::parse2(tokens).unwrap_or_else(|_| ty.clone())
    }

    pub fn in_generics(&self, generics: &Generics) -> Generics {
        let parameters = self.in_tokens(generics.to_token_stream());
        let clause = self.in_tokens(generics.where_clause.to_token_stream());
        Generics { where_clause: parse_quote!(#clause), ..parse_quote!(#parameters) }
    }

    fn in_tokens(&self, tokens: TokenStream) -> TokenStream {
        replace_idents(tokens, &|ident, _| (ident == "Self").then(|| self.0.clone()))
    }
}

fn ident_of(parameter: &GenericParam) -> &Ident {
    match parameter {
        GenericParam::Lifetime(parameter) => &parameter.lifetime.ident,
        GenericParam::Type(parameter) => &parameter.ident,
        GenericParam::Const(parameter) => &parameter.ident,
    }
}

/// Works on tokens, so that it sees into macro calls and array lengths.
pub fn mentions(tokens: impl ToTokens, parameter: &GenericParam) -> bool {
    let is_lifetime = matches!(parameter, GenericParam::Lifetime(_));
    let mut before = String::new();
    tokens.into_token_stream().into_iter().any(|token| {
        let found = match &token {
            TokenTree::Group(group) => mentions(group.stream(), parameter),
            TokenTree::Ident(ident) => {
                ident == ident_of(parameter)
                    && before.ends_with('\'') == is_lifetime
                    && !before.ends_with("::")
            }
            _ => false,
        };
        match token {
            TokenTree::Punct(punct) => before.push(punct.as_char()),
            _ => before.clear(),
        }
        found
    })
}

/// Whether `tokens` mention any parameter, lifetimes included.
pub fn mentions_any(tokens: impl ToTokens, generics: &Generics) -> bool {
    generics.params.iter().any(|parameter| mentions(&tokens, parameter))
}

/// Whether some parameter is mentioned by both.
pub fn share_any(first: impl ToTokens, second: impl ToTokens, generics: &Generics) -> bool {
    generics.params.iter().any(|p| mentions(&first, p) && mentions(&second, p))
}

/// Makes `tokens` usable outside the type, as far as its lifetimes go.
pub fn with_static_lifetimes(tokens: TokenStream, generics: &Generics) -> TokenStream {
    if generics.lifetimes().next().is_none() {
        return tokens;
    }
    replace_idents(tokens, &|ident, is_lifetime| {
        let is_declared = generics.lifetimes().any(|parameter| parameter.lifetime.ident == *ident);
        (is_lifetime && is_declared).then(|| quote!(static))
    })
}

/// `replacement` is given each identifier, and whether it is the name of a lifetime.
fn replace_idents(
    tokens: TokenStream,
    replacement: &dyn Fn(&Ident, bool) -> Option<TokenStream>,
) -> TokenStream {
    let mut after_quote = false;
    let replace = |token: TokenTree| {
        let is_quote = matches!(&token, TokenTree::Punct(punct) if punct.as_char() == '\'');
        let is_lifetime = std::mem::replace(&mut after_quote, is_quote);
        match token {
            TokenTree::Ident(ident) => {
                replacement(&ident, is_lifetime).unwrap_or_else(|| ident.into_token_stream())
            }
            TokenTree::Group(group) => {
                let stream = replace_idents(group.stream(), replacement);
                let mut replaced = Group::new(group.delimiter(), stream);
                replaced.set_span(group.span());
                replaced.into_token_stream()
            }
            other => other.into(),
        }
    };
    tokens.into_iter().map(replace).collect()
}

/// The parameters that `types` use, with the bounds that speak of those alone.
pub fn used_by<'a>(types: impl Iterator<Item = &'a Type>, generics: &Generics) -> Generics {
    if generics.params.is_empty() {
        return Generics::default();
    }
    let types = quote!(#(#types,)*);
    let (used, unused) = generics.params.iter().cloned().partition(|p| mentions(&types, p));
    let unused = Generics { params: unused, ..Generics::default() };
    let mut used = Generics { params: used, ..Generics::default() };

    let defaults_hold = !used.type_params().any(|parameter| {
        parameter.default.as_ref().is_some_and(|(_, default)| mentions_any(default, &unused))
    });
    for parameter in &mut used.params {
        match parameter {
            GenericParam::Type(parameter) => {
                let bounds = std::mem::take(&mut parameter.bounds).into_iter();
                parameter.bounds = bounds.filter(|bound| !mentions_any(bound, &unused)).collect();
                parameter.default.take_if(|_| !defaults_hold);
            }
            GenericParam::Lifetime(parameter) => {
                let bounds = std::mem::take(&mut parameter.bounds).into_iter();
                parameter.bounds = bounds.filter(|bound| !mentions_any(bound, &unused)).collect();
            }
            GenericParam::Const(parameter) => {
                parameter.default.take_if(|_| !defaults_hold);
            }
        }
    }
    let predicates = generics.where_clause.iter().flat_map(|clause| &clause.predicates);
    let predicates = predicates.filter(|predicate| !mentions_any(predicate, &unused));
    used.make_where_clause().predicates.extend(predicates.cloned());
    used
}

/// What saving some types asks of the parameters inside them.
///
/// Bounding the field types themselves would be exact, but the compiler cannot prove such bounds
/// for recursive types.
pub struct Needs<'a> {
    generics: &'a Generics,
    /// The parameters, and their associated types, that must be `Persist`.
    pub saved: Vec<Type>,
    /// What the standard collections ask of their keys and hashers.
    pub others: Vec<WherePredicate>,
}

impl<'a> Needs<'a> {
    pub fn of(types: impl Iterator<Item = &'a Type>, generics: &'a Generics) -> Self {
        let mut needs = Self { generics, saved: Vec::new(), others: Vec::new() };
        if generics.type_params().next().is_some() {
            types.for_each(|ty| needs.visit_type(ty));
        }
        needs
    }

    fn starts_with_parameter(&self, ty: &TypePath) -> bool {
        match &ty.qself {
            Some(qualified) => mentions_any(&qualified.ty, self.generics),
            None => (self.generics.type_params())
                .any(|parameter| parameter.ident == ty.path.segments[0].ident),
        }
    }

    fn require(&mut self, ty: Option<&&Type>, bounds: TokenStream) {
        if let Some(ty) = ty.filter(|ty| mentions_any(ty, self.generics)) {
            self.others.push(parse_quote!(#ty: #bounds));
        }
    }

    fn hashed(&mut self, arguments: &[&Type], elements: usize) {
        self.require(arguments.first(), quote!(::core::cmp::Eq + ::core::hash::Hash));
        let hasher = quote!(::core::hash::BuildHasher + ::core::default::Default);
        self.require(arguments.get(elements), hasher);
        arguments.iter().take(elements).for_each(|ty| self.visit_type(ty));
    }
}

impl Visit<'_> for Needs<'_> {
    fn visit_type_path(&mut self, ty: &TypePath) {
        if self.starts_with_parameter(ty) {
            let text = ty.to_token_stream().to_string();
            if !self.saved.iter().any(|known| known.to_token_stream().to_string() == text) {
                self.saved.push(Type::Path(ty.clone()));
            }
            return;
        }
        let Some(last) = ty.path.segments.last() else { return };
        let mut arguments = Vec::new();
        if let PathArguments::AngleBracketed(bracketed) = &last.arguments {
            arguments.extend(bracketed.args.iter().filter_map(|argument| match argument {
                GenericArgument::Type(ty) => Some(ty),
                _ => None,
            }));
        }
        match last.ident.to_string().as_str() {
            "PhantomData" => {}
            "HashMap" | "IndexMap" => self.hashed(&arguments, 2),
            "HashSet" | "IndexSet" => self.hashed(&arguments, 1),
            "BTreeMap" | "BTreeSet" | "BinaryHeap" => {
                self.require(arguments.first(), quote!(::core::cmp::Ord));
                visit::visit_type_path(self, ty);
            }
            _ => visit::visit_type_path(self, ty),
        }
    }
}
