//! The derived types in a package's source, whether or not this build compiles them.
//!
//! A derive never sees `cfg`: a type behind a feature that is off looks deleted, and one in a test
//! module looks like any other. Only the source tells them apart.

use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, Ident, Item, ItemMacro, ItemMod, Lit, Meta, MetaList, Token};

use crate::attributes::TypeAttributes;
use crate::errors::Errors;

#[derive(Default)]
pub struct Sources {
    pub files: Vec<PathBuf>,
    pub declared: Vec<Declared>,
    /// Types that exist only in tests, by their path below the crate's root. A module's path
    /// stands for all that is in it.
    pub test_paths: Vec<String>,
}

pub struct Declared {
    pub name: String,
    /// Whether some builds may lack it.
    pub conditional: bool,
}

impl Sources {
    pub fn scan(roots: &[PathBuf]) -> Self {
        let mut sources = Self::default();
        for root in roots {
            let folder = root.parent().unwrap_or(root).to_owned();
            let (module, presence) = (String::new(), Presence::Always);
            let base = folder.clone();
            Scan { sources: &mut sources, module, folder, base, presence }.file(root);
        }
        sources
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Presence {
    Always,
    Conditional,
    TestsOnly,
}

struct Scan<'a> {
    sources: &'a mut Sources,
    /// The path of the module below the root, with a closing `::`.
    module: String,
    /// Where its child modules lie, and what a `#[path]` on one of them is relative to.
    folder: PathBuf,
    base: PathBuf,
    presence: Presence,
}

impl Scan<'_> {
    fn file(&mut self, path: &Path) {
        // A file that is missing or does not parse is either switched off or fails the build.
        let Ok(path) = fs::canonicalize(path) else { return };
        if self.sources.files.contains(&path) {
            return;
        }
        let text = fs::read_to_string(&path).unwrap_or_default();
        if let Ok(file) = syn::parse_file(&text) {
            self.sources.files.push(path);
            self.under(presence(&file.attrs), |scan| scan.visit_file(&file));
        }
    }

    fn under(&mut self, presence: Presence, visit: impl FnOnce(&mut Self)) {
        let outer = self.presence;
        self.presence = outer.max(presence);
        visit(self);
        self.presence = outer;
    }

    fn declaration(&mut self, ident: &Ident, attributes: &[Attribute]) {
        let attributes = unconditional(attributes);
        let derive = attributes.iter().find(|(attribute, _)| derives_persist(attribute));
        let presence = derive.map_or(self.presence, |(_, presence)| self.presence.max(*presence));
        if presence == Presence::TestsOnly {
            return self.sources.test_paths.push(format!("{}{}", self.module, ident.unraw()));
        }
        if derive.is_none() {
            return;
        }
        let conditional = presence == Presence::Conditional
            || attributes
                .iter()
                .any(|(a, when)| a.path().is_ident("persist") && *when != Presence::Always);
        let attributes: Vec<_> = attributes.into_iter().map(|(attribute, _)| attribute).collect();
        let options = TypeAttributes::parse(&attributes, &mut Errors::default());
        self.sources.declared.push(Declared { name: options.name_of(ident), conditional });
        for was in options.was {
            self.sources.declared.push(Declared { name: was.value, conditional: true });
        }
    }

    /// What a macro declares cannot be known, so every name in its input may be a type's.
    fn macro_input(&mut self, tokens: TokenStream) {
        for token in tokens {
            let name = match token {
                TokenTree::Group(group) => {
                    self.macro_input(group.stream());
                    continue;
                }
                TokenTree::Ident(ident) => TypeAttributes::default().name_of(&ident),
                TokenTree::Literal(literal) => literal.to_string().replace('"', ""),
                TokenTree::Punct(_) => continue,
            };
            self.sources.declared.push(Declared { name, conditional: true });
        }
    }
}

impl Visit<'_> for Scan<'_> {
    fn visit_item(&mut self, item: &Item) {
        let attributes = match item {
            Item::Struct(item) => &item.attrs,
            Item::Enum(item) => &item.attrs,
            Item::Union(item) => &item.attrs,
            Item::Mod(item) => &item.attrs,
            Item::Fn(item) => &item.attrs,
            Item::Impl(item) => &item.attrs,
            Item::Const(item) => &item.attrs,
            Item::Macro(item) => &item.attrs,
            _ => return,
        };
        self.under(presence(attributes), |scan| match item {
            Item::Struct(item) => scan.declaration(&item.ident, attributes),
            Item::Enum(item) => scan.declaration(&item.ident, attributes),
            Item::Union(item) => scan.declaration(&item.ident, attributes),
            _ => visit::visit_item(scan, item),
        });
    }

    fn visit_item_mod(&mut self, item: &ItemMod) {
        let name = item.ident.unraw().to_string();
        let (module, presence) = (format!("{}{name}::", self.module), self.presence);
        if presence == Presence::TestsOnly {
            return self.sources.test_paths.push(format!("{}{name}", self.module));
        }
        let mut scan = |folder: PathBuf, base: PathBuf, file: Option<&Path>| {
            let module = module.clone();
            let mut scan = Scan { sources: self.sources, module, folder, base, presence };
            match file {
                Some(file) => scan.file(file),
                None => visit::visit_item_mod(&mut scan, item),
            }
        };
        let own = self.folder.join(&name);
        if item.content.is_some() {
            return scan(own.clone(), own, None);
        }
        scan(own.clone(), self.folder.clone(), Some(&own.with_extension("rs")));
        scan(own.clone(), own.clone(), Some(&own.join("mod.rs")));
        for file in stated_paths(&item.attrs).map(|path| self.base.join(path)) {
            let folder = file.parent().unwrap_or(&file);
            scan(folder.to_owned(), folder.to_owned(), Some(&file));
        }
    }

    fn visit_item_macro(&mut self, item: &ItemMacro) {
        if self.presence == Presence::TestsOnly {
            return;
        }
        let tokens = &item.mac.tokens;
        if self.presence == Presence::Conditional || tokens.to_string().contains("cfg") {
            self.macro_input(tokens.clone());
        }
        // The branches of `cfg_if!` and `cfg_select!` are plain items.
        for token in tokens.clone() {
            if let TokenTree::Group(group) = token
                && group.delimiter() == Delimiter::Brace
                && let Ok(branch) = syn::parse2(group.stream())
            {
                self.under(Presence::Conditional, |scan| scan.visit_file(&branch));
            }
        }
    }
}

fn arguments(list: &MetaList) -> impl Iterator<Item = Meta> + use<> {
    let parser = Punctuated::<Meta, Token![,]>::parse_terminated;
    list.parse_args_with(parser).unwrap_or_default().into_iter()
}

fn presence(attributes: &[Attribute]) -> Presence {
    let of = |attribute: &Attribute| match &attribute.meta {
        Meta::List(list) if list.path.is_ident("cfg") => {
            arguments(list).next().map_or(Presence::Conditional, |condition| given(&condition))
        }
        meta if meta.path().segments.last().is_some_and(|last| last.ident == "test") => {
            Presence::TestsOnly
        }
        _ => Presence::Always,
    };
    attributes.iter().map(of).max().unwrap_or(Presence::Always)
}

fn given(condition: &Meta) -> Presence {
    let presence = match condition {
        Meta::Path(path) if path.is_ident("test") => Some(Presence::TestsOnly),
        Meta::List(list) if list.path.is_ident("all") => arguments(list).map(|c| given(&c)).max(),
        _ => None,
    };
    presence.unwrap_or(Presence::Conditional)
}

/// The attributes with every `cfg_attr` applied, and when each is really there.
fn unconditional(attributes: &[Attribute]) -> Vec<(Attribute, Presence)> {
    let mut applied = Vec::new();
    for attribute in attributes {
        match &attribute.meta {
            Meta::List(list) if list.path.is_ident("cfg_attr") => {
                let mut arguments = arguments(list);
                let when = arguments.next().map_or(Presence::Conditional, |c| given(&c));
                let inner: Vec<_> = arguments.map(|meta| syn::parse_quote!(#[#meta])).collect();
                applied.extend(unconditional(&inner).into_iter().map(|(a, p)| (a, p.max(when))));
            }
            _ => applied.push((attribute.clone(), Presence::Always)),
        }
    }
    applied
}

fn derives_persist(attribute: &Attribute) -> bool {
    let Meta::List(list) = &attribute.meta else { return false };
    let is_persist = |meta: Meta| meta.path().segments.last().is_some_and(|s| s.ident == "Persist");
    list.path.is_ident("derive") && arguments(list).any(is_persist)
}

fn stated_paths(attributes: &[Attribute]) -> impl Iterator<Item = String> {
    unconditional(attributes).into_iter().filter_map(|(attribute, _)| match attribute.meta {
        Meta::NameValue(pair) if pair.path.is_ident("path") => match pair.value {
            Expr::Lit(syn::ExprLit { lit: Lit::Str(path), .. }) => Some(path.value()),
            _ => None,
        },
        _ => None,
    })
}
