//! Puts the members of a parsed type into their slots.

use quote::ToTokens;
use syn::ext::IdentExt;
use syn::{Attribute, Data, DeriveInput, Fields, Ident, Member, Path, Visibility, parse_quote};

use super::{Body, Field, Model, Record, Slot, Style, UnsavedField, UnsavedVariant, Variant};
use crate::attributes::{
    FieldAttributes, History, Retired, RetiredMember, Stated, TypeAttributes, Unsaved,
    VariantAttributes,
};
use crate::errors::Errors;
use crate::generics::SpellOutSelf;

impl Model {
    pub fn new(input: &DeriveInput, errors: &mut Errors) -> Self {
        let mut options = TypeAttributes::parse(&input.attrs, errors);
        let retired = std::mem::take(&mut options.retired);
        let mut builder = Builder {
            errors,
            spell_out_self: SpellOutSelf::new(input),
            unsaved_variants: Vec::new(),
        };
        let body = match (&options.with, &input.data) {
            (Some(module), _) => builder.converted(input, &module.value, retired),
            (None, Data::Struct(data)) => Body::Struct(builder.record(&data.fields, retired, 1)),
            (None, Data::Enum(data)) => Body::Enum(builder.variants(&data.variants, retired)),
            (None, Data::Union(data)) => {
                let message = "a union does not know which field it holds; \
                               save it through `#[persist(with = module)]`";
                builder.errors.at(data.union_token, message);
                Body::Enum(Vec::new())
            }
        };
        Self {
            ident: input.ident.clone(),
            visibility: input.vis.clone(),
            generics: builder.spell_out_self.in_generics(&input.generics),
            name: options.name_of(&input.ident),
            version: options.version.as_ref().map_or(1, |version| version.value),
            runtime: options.runtime.clone().unwrap_or_else(|| parse_quote!(::persist)),
            packed: input.attrs.iter().any(is_packed),
            attributes: input.attrs.clone(),
            options,
            body,
            unsaved_variants: builder.unsaved_variants,
        }
    }
}

impl TypeAttributes {
    /// The name in files of the type that has these attributes.
    pub fn name_of(&self, ident: &Ident) -> String {
        match (&self.name, std::env::var("CARGO_PKG_NAME")) {
            (Some(name), _) => name.value.clone(),
            (None, Ok(package)) => format!("{package}.{}", ident.unraw()),
            (None, Err(_)) => ident.unraw().to_string(),
        }
    }
}

fn is_packed(attribute: &Attribute) -> bool {
    attribute.path().is_ident("repr")
        && attribute.meta.to_token_stream().to_string().contains("packed")
}

struct Builder<'a> {
    errors: &'a mut Errors,
    spell_out_self: SpellOutSelf,
    unsaved_variants: Vec<UnsavedVariant>,
}

impl Builder<'_> {
    fn converted(&mut self, input: &DeriveInput, module: &Path, retired: Vec<Retired>) -> Body {
        let members: Vec<&Vec<Attribute>> = match &input.data {
            Data::Struct(data) => data.fields.iter().map(|field| &field.attrs).collect(),
            Data::Union(data) => data.fields.named.iter().map(|field| &field.attrs).collect(),
            Data::Enum(data) => (data.variants.iter())
                .flat_map(|v| v.fields.iter().map(|field| &field.attrs).chain([&v.attrs]))
                .collect(),
        };
        for attribute in members.into_iter().flatten().filter(|a| a.path().is_ident("persist")) {
            let message = "the type's `with` module saves the whole value; remove this attribute";
            self.errors.at(attribute, message);
        }

        // The one live field follows the retired ones, and begins where the last of them ends.
        let since = retired.iter().map(|retired| retired.until.value).max().unwrap_or(1);
        let fields = Fields::Unnamed(parse_quote!((#[persist(since = #since)] #module::Saved)));
        let mut record = self.record(&fields, retired, 1);
        for field in record.saved.iter_mut().filter(|field| field.live.is_some()) {
            field.slot.tokens = module.to_token_stream();
        }
        Body::Converted(record, module.clone())
    }

    fn variants<'v>(
        &mut self,
        live: impl IntoIterator<Item = &'v syn::Variant>,
        retired: Vec<Retired>,
    ) -> Vec<Variant> {
        let live = live.into_iter().filter_map(|variant| self.variant(variant, None)).collect();
        let mut placeholders = Vec::new();
        for Retired { slot, until, member, options } in retired {
            if let RetiredMember::Variant(variant) = member {
                let history = History { slot: Some(slot), ..options.history };
                placeholders.extend(self.variant(&variant, Some((history, until))));
            } else {
                let message = "an enum's slots hold variants: write `variant = Name(..)`, \
                               or move this to the variant that had the field";
                self.errors.at(slot, message);
            }
        }
        self.interleave(live, placeholders, |variant| &mut variant.slot)
    }

    /// `None` for one that is not saved.
    fn variant(
        &mut self,
        input: &syn::Variant,
        end: Option<(History, Stated<u32>)>,
    ) -> Option<Variant> {
        let VariantAttributes { options: own, retired } =
            VariantAttributes::parse(&input.attrs, self.errors);
        if let (Some(kind), None) = (&own.unsaved, &end) {
            self.refuse_options_of_saved_fields(&own);
            let (ident, keep) = (input.ident.clone(), kind.value == Unsaved::Keep);
            self.unsaved_variants.push(UnsavedVariant { ident, default: own.default, keep });
            return None;
        }
        if let Some(default) = &own.default {
            let message = "no old save holds a new variant, so it needs no `default`; remove this";
            self.errors.at(default, message);
        }
        let (history, until) = match end {
            Some((mut history, until)) => {
                history.since = history.since.or(own.history.since);
                history.was.extend(own.history.was);
                (history, Some(until))
            }
            None => (own.history, None),
        };
        let slot = new_slot(&input.ident, history, 1, until);
        let mut record = self.record(&input.fields, retired, slot.since);
        if let Some(route) = own.route
            && let Some(field) = self.only_field(&mut record, &route)
        {
            field.route = Some(route.value);
        }
        if let Some(parent) = own.parent
            && let Some(field) = self.only_field(&mut record, &parent)
        {
            field.parent = Some(parent);
        }
        Some(Variant {
            record,
            slot: Slot { name: input.ident.unraw().to_string(), ..slot },
            ident: input.ident.clone(),
            attributes: input.attrs.clone(),
        })
    }

    /// The field that `option`, which stands on a variant, applies to.
    fn only_field<'r>(
        &mut self,
        record: &'r mut Record,
        option: impl ToTokens,
    ) -> Option<&'r mut Field> {
        let mut live = record.saved.iter_mut().filter(|field| field.live.is_some());
        match (live.next(), live.next()) {
            (Some(only), None) if only.route.is_none() && only.parent.is_none() => Some(only),
            _ => {
                let message = "this needs a variant with one plain field; put it on a field";
                self.errors.at(option, message);
                None
            }
        }
    }

    /// `first` is the version in which the struct or variant appeared.
    fn record(&mut self, fields: &Fields, retired: Vec<Retired>, first: u32) -> Record {
        let style = style(fields, &retired);
        let (mut live, mut unsaved) = (Vec::new(), Vec::new());
        for (input, member) in fields.iter().zip(fields.members()) {
            let options = FieldAttributes::parse(&input.attrs, self.errors);
            if let Some(kind) = &options.unsaved {
                self.refuse_options_of_saved_fields(&options);
                let ty = self.spell_out_self.in_type(&input.ty);
                let keep = kind.value == Unsaved::Keep;
                unsaved.push(UnsavedField { live: member, ty, keep, default: options.default });
            } else {
                live.push(Field {
                    live: Some(member),
                    visibility: input.vis.clone(),
                    attributes: input.attrs.clone(),
                    ..self.field(input.ident.clone(), &input.ty, options, first)
                });
            }
        }
        let placeholders =
            retired.into_iter().filter_map(|r| self.retired_field(r, style, first)).collect();
        let mut saved = self.interleave(live, placeholders, |field| &mut field.slot);
        for Field { slot, ident, .. } in &mut saved {
            slot.name = ident.as_ref().map_or(slot.number.to_string(), |i| i.unraw().to_string());
        }
        Record { style, declared_as_unit: matches!(fields, Fields::Unit), saved, unsaved }
    }

    fn refuse_options_of_saved_fields(&mut self, options: &FieldAttributes) {
        let History { slot, since, was } = &options.history;
        let numbers = slot.iter().chain(since).map(ToTokens::to_token_stream);
        let others = (was.iter().map(ToTokens::to_token_stream))
            .chain(options.route.iter().map(ToTokens::to_token_stream))
            .chain(options.parent.iter().map(ToTokens::to_token_stream));
        for option in numbers.chain(others) {
            let message = "a `skip` or `keep` field is not saved and has no slot; remove this";
            self.errors.at(option, message);
        }
    }

    fn retired_field(&mut self, retired: Retired, style: Style, first: u32) -> Option<Field> {
        let Retired { slot, until, member, mut options } = retired;
        let (ident, ty) = match (member, style) {
            (RetiredMember::Field(Some(Member::Named(ident)), ty), Style::Named) => {
                (Some(ident), ty)
            }
            (RetiredMember::Field(_, ty), Style::Tuple) => (None, ty),
            (RetiredMember::Field(..), _) => {
                self.errors.at(slot, "a retired field needs its name: add `field = name`");
                return None;
            }
            (RetiredMember::Variant(variant), _) => {
                let message = "only an enum retires variants; write `field = name, ty = Type`";
                self.errors.at(variant, message);
                return None;
            }
        };
        options.history.slot = Some(slot);
        let mut field = self.field(ident, &ty, options, first);
        field.slot.until = Some(until);
        Some(field)
    }

    /// The parts that live and retired fields have in common.
    fn field(
        &self,
        ident: Option<Ident>,
        ty: &syn::Type,
        options: FieldAttributes,
        first: u32,
    ) -> Field {
        let tokens = ident.as_ref().map_or(ty.to_token_stream(), ToTokens::to_token_stream);
        Field {
            slot: new_slot(tokens, options.history, first, None),
            ident,
            live: None,
            visibility: Visibility::Inherited,
            attributes: Vec::new(),
            ty: self.spell_out_self.in_type(ty),
            route: options.route.map(|route| route.value),
            default: options.default,
            parent: options.parent,
        }
    }

    /// Placeholders take the slots that they state, and live members fill the others in order.
    fn interleave<T>(
        &mut self,
        live: Vec<T>,
        placeholders: Vec<T>,
        slot_of: fn(&mut T) -> &mut Slot,
    ) -> Vec<T> {
        let mut placeholders: Vec<(Stated<u32>, T)> = (placeholders.into_iter())
            .filter_map(|mut member| Some((slot_of(&mut member).history.slot.clone()?, member)))
            .collect();
        placeholders.sort_by_key(|(stated, _)| stated.value);

        let mut live = live.into_iter();
        let mut members = Vec::new();
        for (stated, placeholder) in placeholders {
            let wanted = stated.value as usize;
            members.extend(live.by_ref().take(wanted.saturating_sub(members.len())));
            if members.len() > wanted {
                let message = format!("two placeholders claim slot {wanted}; each needs its own");
                self.errors.at(stated, message);
                continue;
            }
            if members.len() < wanted {
                let free = members.len();
                let message = format!(
                    "nothing holds slot {free}; slots count from 0 and leave no gap, \
                     so write `slot = {free}` or add the missing placeholder"
                );
                self.errors.at(stated, message);
            }
            members.push(placeholder);
        }
        members.extend(live);
        for (member, number) in members.iter_mut().zip(0..) {
            slot_of(member).number = number;
        }
        members
    }
}

/// A slot that is yet to get its number and name.
fn new_slot(
    tokens: impl ToTokens,
    history: History,
    first: u32,
    until: Option<Stated<u32>>,
) -> Slot {
    let since = history.since.as_ref().map_or(first, |since| since.value);
    Slot { number: 0, name: String::new(), since, until, history, tokens: tokens.to_token_stream() }
}

/// A unit struct or variant whose fields were all retired takes the style that they had.
fn style(fields: &Fields, retired: &[Retired]) -> Style {
    match (fields, retired.first().map(|retired| &retired.member)) {
        (Fields::Named(_), _) => Style::Named,
        (Fields::Unit, Some(RetiredMember::Field(Some(Member::Named(_)), _))) => Style::Named,
        (Fields::Unnamed(_), _) | (Fields::Unit, Some(_)) => Style::Tuple,
        (Fields::Unit, None) => Style::Unit,
    }
}
