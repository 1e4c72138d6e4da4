//! Reads bincode into columns, guided by a type's layout at version 1.
//!
//! The columns then load as any save of that version does, with each step and hook at any depth.

use std::cell::Cell;
use std::fmt;

use serde::de::{
    self, Deserialize, DeserializeSeed, Deserializer, EnumAccess, MapAccess, SeqAccess,
    VariantAccess, Visitor,
};

use super::{Bincode, unreadable};
use crate::codec::{self, Filler, Place, Role, Scalar};
use crate::layout::{Layout, Node};
use crate::{Error, ErrorKind, Options, Persist, Result, Value};

/// Library types that serde lays out in another way than persist does.
const UNLIKE_SERDE: [&str; 4] =
    ["std.Bound", "std.RangeInclusive", "slotmap.Key", "slotmap.SlotMap"];

pub(super) fn read<T: Persist>(format: Bincode, bytes: &[u8], options: Options) -> Result<T> {
    let layout = Layout::at_versions(T::SHAPE, &|_| 1)?;
    let body = Filler::body(&layout, options, |filler| {
        check_is_known(filler)?;
        let failure = &Cell::new(None);
        let decoded = format.decode_with(Seed { filler, at: Place::ROOT, failure }, bytes, options);
        decoded.map(|()| 1).map_err(|reason| failure.take().unwrap_or_else(|| unreadable(reason)))
    })?;
    codec::decode(&layout, &body, options)
}

fn check_is_known(filler: &Filler<'_>) -> Result<()> {
    let is_unknown = |node: &Node| {
        matches!(node, Node::Serde | Node::Reference)
            || node.identity().is_some_and(|(name, _)| UNLIKE_SERDE.contains(&name))
    };
    let mut cells = filler.plan.cells.iter().enumerate();
    let Some((index, cell)) = cells.find(|(_, cell)| is_unknown(filler.layout.node(cell.node)))
    else {
        return Ok(());
    };
    let cause = format!(
        "only serde knows how bincode wrote this ({}): use `Adoption::with` and `Bincode::decode`",
        filler.layout.spell(cell.node)
    );
    let path = filler.plan.path(Place::ROOT.sibling(index as u32));
    Err(Error::new(ErrorKind::Misuse, cause).at(path.steps().cloned()))
}

/// Reads one value, and writes it at `at`.
struct Seed<'s, 'a> {
    filler: &'s mut Filler<'a>,
    at: Place,
    /// The filler's error, since serde's can carry only text.
    failure: &'s Cell<Option<Error>>,
}

impl<'a> Seed<'_, 'a> {
    fn part(&mut self, at: Place) -> Seed<'_, 'a> {
        Seed { filler: self.filler, at, failure: self.failure }
    }

    fn write<E: de::Error>(
        &mut self,
        write: impl FnOnce(&mut Filler<'a>) -> Result<()>,
    ) -> Result<(), E> {
        write(self.filler).map_err(|error| {
            self.failure.set(Some(error));
            E::custom("it was refused")
        })
    }

    /// Lets the filler enclose `read`, whose own error is passed on as it is.
    fn within<T: Default, E: de::Error>(
        mut self,
        enclose: impl FnOnce(
            &mut Filler<'a>,
            &mut dyn FnMut(&mut Filler<'a>) -> Result<T>,
        ) -> Result<()>,
        read: impl FnOnce(Seed<'_, 'a>) -> Result<T, E>,
    ) -> Result<(), E> {
        let (at, failure) = (self.at, self.failure);
        let (mut read, mut refusal) = (Some(read), None);
        let enclosed = enclose(self.filler, &mut |filler| {
            let read = read.take().map(|read| read(Seed { filler, at, failure })).transpose();
            Ok(read.map_err(|error| refusal = Some(error)).ok().flatten().unwrap_or_default())
        });
        refusal.map_or_else(|| self.write(|_| enclosed), Err)
    }

    fn whole<'de, D: Deserializer<'de>>(
        &self,
        bincode: D,
        scalar: Scalar,
    ) -> Result<Value, D::Error> {
        fn read<'de, T: Deserialize<'de> + Into<Wide>, Wide, D: Deserializer<'de>>(
            bincode: D,
        ) -> Result<Wide, D::Error> {
            T::deserialize(bincode).map(Into::into)
        }
        let plan = self.filler.plan;
        let owner = plan.type_name(&plan[plan[self.at].parent]).map(|name| &**name);
        match (scalar, owner) {
            (Scalar::I64, Some("std.SystemTime")) => {
                read::<u64, _, _>(bincode).map(Value::Unsigned)
            }
            (Scalar::U128, Some("uuid.Uuid")) => {
                let bytes = <&[u8]>::deserialize(bincode)?.try_into().map_err(de::Error::custom)?;
                Ok(Value::Unsigned(u128::from_be_bytes(bytes)))
            }
            (Scalar::Bool, _) => bool::deserialize(bincode).map(Value::Bool),
            (Scalar::Char, _) => char::deserialize(bincode).map(Value::Char),
            (Scalar::U8, _) => read::<u8, _, _>(bincode).map(Value::Unsigned),
            (Scalar::U16, _) => read::<u16, _, _>(bincode).map(Value::Unsigned),
            (Scalar::U32, _) => read::<u32, _, _>(bincode).map(Value::Unsigned),
            (Scalar::U64, _) => read::<u64, _, _>(bincode).map(Value::Unsigned),
            (Scalar::U128, _) => u128::deserialize(bincode).map(Value::Unsigned),
            (Scalar::I8, _) => read::<i8, _, _>(bincode).map(Value::Signed),
            (Scalar::I16, _) => read::<i16, _, _>(bincode).map(Value::Signed),
            (Scalar::I32, _) => read::<i32, _, _>(bincode).map(Value::Signed),
            (Scalar::I64, _) => read::<i64, _, _>(bincode).map(Value::Signed),
            (Scalar::I128, _) => i128::deserialize(bincode).map(Value::Signed),
            (Scalar::F32, _) => f32::deserialize(bincode).map(Value::F32),
            (Scalar::F64, _) => f64::deserialize(bincode).map(Value::F64),
        }
    }

    /// Bincode writes no names, so a struct is the tuple of its fields.
    fn container<'de, D: Deserializer<'de>>(self, bincode: D) -> Result<(), D::Error> {
        let cell = &self.filler.plan[self.at];
        match cell.role {
            Role::Option => bincode.deserialize_option(self),
            Role::List => bincode.deserialize_seq(self),
            Role::Map => bincode.deserialize_map(self),
            Role::Array(length) => bincode.deserialize_tuple(length as usize, self),
            Role::Enum => bincode.deserialize_enum("", &[], self),
            _ => bincode.deserialize_tuple(cell.part_count as usize, self),
        }
    }
}

impl<'de> DeserializeSeed<'de> for Seed<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(mut self, bincode: D) -> Result<(), D::Error> {
        let at = self.at;
        let value = match self.filler.plan[at].role {
            Role::Absent => return Ok(()),
            Role::Scalar(scalar) => self.whole(bincode, scalar)?,
            Role::Text => Value::Text(String::deserialize(bincode)?),
            _ => {
                return self.within(
                    |filler, fill| filler.inside(at, fill),
                    |seed| seed.container(bincode),
                );
            }
        };
        self.write(|filler| filler.whole(at, value))
    }
}

impl<'de> Visitor<'de> for Seed<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.filler.layout.spell(self.filler.plan[self.at].node))
    }

    fn visit_none<E: de::Error>(mut self) -> Result<(), E> {
        let at = self.at;
        self.write(|filler| filler.option(at, false))
    }

    fn visit_some<D: Deserializer<'de>>(mut self, content: D) -> Result<(), D::Error> {
        let at = self.at;
        self.write(|filler| filler.option(at, true))?;
        self.part(self.filler.plan[at].parts).deserialize(content)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        let (at, cell) = (self.at, &self.filler.plan[self.at]);
        if cell.role != Role::List {
            let repeats = if let Role::Array(length) = cell.role { length } else { 1 };
            let mut parts = (0..repeats).flat_map(|_| cell.parts());
            return parts.try_for_each(|part| items.next_element_seed(self.part(part)).map(drop));
        }
        self.within(
            |filler, fill| filler.repeated(at, fill),
            |mut seed| {
                let mut count = 0;
                while items.next_element_seed(seed.part(cell.parts))?.is_some() {
                    count += 1;
                }
                Ok(count)
            },
        )
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let (at, key) = (self.at, self.filler.plan[self.at].parts);
        self.within(
            |filler, fill| filler.repeated(at, fill),
            |mut seed| {
                let mut count = 0;
                while entries.next_key_seed(seed.part(key))?.is_some() {
                    entries.next_value_seed(seed.part(key.sibling(1)))?;
                    count += 1;
                }
                Ok(count)
            },
        )
    }

    fn visit_enum<A: EnumAccess<'de>>(mut self, variant: A) -> Result<(), A::Error> {
        let (at, plan) = (self.at, self.filler.plan);
        let (index, fields) = variant.variant::<u32>()?;
        let variant =
            plan[at].parts().filter(|&part| plan[part].role == Role::Variant).nth(index as usize);
        let unknown = de::Unexpected::Other("a variant that version 1 lacks");
        let variant = variant.ok_or_else(|| de::Error::invalid_value(unknown, &self))?;
        self.write(|filler| filler.variant(at, variant))?;
        fields.tuple_variant(plan[variant].part_count as usize, self.part(variant))
    }
}
