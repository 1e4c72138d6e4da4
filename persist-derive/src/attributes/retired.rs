//! The `retired(..)` placeholder.

use syn::meta::ParseNestedMeta;
use syn::{Member, Type, Variant};

use super::{FieldAttributes, Stated, key, required, set, unknown, value, version};

pub struct Retired {
    pub slot: Stated<u32>,
    pub until: Stated<u32>,
    pub member: RetiredMember,
    pub options: FieldAttributes,
}

pub enum RetiredMember {
    /// A tuple's field may go without a name.
    Field(Option<Member>, Type),
    Variant(Variant),
}

const OPTIONS: &[&str] =
    &["slot", "field", "ty", "variant", "until", "since", "default", "was", "serde", "with", "via"];

impl Retired {
    pub(super) fn parse(meta: &ParseNestedMeta) -> syn::Result<Self> {
        let (mut field, mut ty, mut variant, mut until) = (None, None, None, None);
        let mut options = FieldAttributes::default();
        meta.parse_nested_meta(|inner| match key(&inner).as_str() {
            "field" => set(&mut field, &inner, value(&inner, "name")?.value),
            "ty" => set(&mut ty, &inner, value(&inner, "Type")?.value),
            "variant" => set(&mut variant, &inner, value(&inner, "Name(Type)")?.value),
            "until" => set(&mut until, &inner, version(&inner)?),
            key if options.take_saved(key, &inner)? => Ok(()),
            _ => Err(unknown(&inner, "`retired`", OPTIONS)),
        })?;

        let describes_a_field =
            field.is_some() || ty.is_some() || options.default.is_some() || options.route.is_some();
        let member = match variant {
            Some(_) if describes_a_field => {
                return Err(meta.error(
                    "a retired variant lists its fields inside `variant = Name(..)`; \
                     remove `field`, `ty`, `default`, `serde`, `with` and `via`",
                ));
            }
            Some(variant) => RetiredMember::Variant(variant),
            None => {
                let missing = "`field = name, ty = Type`, or in an enum `variant = Name(..)`";
                RetiredMember::Field(field, required(ty, meta, missing)?)
            }
        };
        let slot = required(options.history.slot.take(), meta, "`slot = N`, counted from 0")?;
        let until = required(until, meta, "`until = V`, the first version without the member")?;
        Ok(Self { slot, until, member, options })
    }
}
