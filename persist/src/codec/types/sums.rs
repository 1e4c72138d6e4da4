//! The enums of std.

use std::ops::Bound;

use crate::codec::reader::batch::{always_inline, word};
use crate::codec::{Nature, Persist, Place, Reader, Refused, Shape, Writer};
use crate::layout::{Body, Field, Slot, Variant};

impl<Form: Persist<T>, T> Persist<Option<T>> for Option<Form> {
    const SHAPE: &'static Shape = &Shape::Option(Form::SHAPE);
    const NATURE: Nature = Nature::holding(&[Form::NATURE]);

    #[inline]
    fn write(value: &Option<T>, writer: &mut Writer<'_>, at: Place) {
        writer.option::<Form, T>(at, value.as_ref());
    }

    #[inline(never)]
    fn write_batch(values: &[&Option<T>], writer: &mut Writer<'_>, at: Place) {
        writer.options::<Form, T>(at, values);
    }

    #[inline]
    fn read(reader: &mut Reader<'_>, at: Place) -> Result<Option<T>, Refused> {
        reader.option::<Form, T>(at)
    }

    read_batch!(Option<T>, |batch, at, count| {
        let (flags, filled) = batch.flags(at, count)?;
        let mut content = Form::read_part(batch, batch.parts(at).slot(0), filled)?;
        let mut taken = 0;
        Some(always_inline!(move |index| {
            if word(flags, index) == 0 {
                return Ok(None);
            }
            taken += 1;
            content(taken - 1).map(Some)
        }))
    });
}

macro_rules! library_enum {
    (
        $name:literal, $enum:ident<$($form:ident for $type:ident),*>
        { $($slot:literal $variant:ident $(($field:ident: $field_form:ident for $field_type:ident))?),* }
    ) => {
        impl<$($form: Persist<$type>, $type),*> Persist<$enum<$($type),*>> for $enum<$($form),*> {
            const SHAPE: &'static Shape = library_shape!($name, [$($form::SHAPE),*], Body::Enum(&[$(
                Variant { slot: Slot::new(stringify!($variant)), fields: &[$(Field::new("0", $field_form::SHAPE))?] }
            ),*]));

            fn write(value: &$enum<$($type),*>, writer: &mut Writer<'_>, at: Place) {
                let Some((entered, variants)) = writer.enter::<Self, _>(at, value) else { return };
                match value {$(
                    $enum::$variant $(($field))? => {
                        let _fields = writer.variant(at, variants, $slot);
                        $($field_form::write($field, writer, _fields.slot(0));)?
                    }
                )*}
                writer.leave(entered);
            }

            fn read(reader: &mut Reader<'_>, at: Place) -> Result<$enum<$($type),*>, Refused> {
                reader.record::<Self, _>(at, Self::read, |reader, variants| {
                    let (slot, fields) = reader.variant(at, variants)?;
                    match slot {
                        $($slot => Ok($enum::$variant $((reader.field::<$field_form, $field_type>(fields.slot(0))?))?),)*
                        _ => Err(reader.unknown_variant()),
                    }
                })
            }
        }
    };
}

library_enum!("std.Result", Result<Form for T, ErrorForm for E> {
    0 Ok(value: Form for T), 1 Err(error: ErrorForm for E)
});

library_enum!("std.Bound", Bound<Form for T> {
    0 Included(value: Form for T), 1 Excluded(value: Form for T), 2 Unbounded
});
