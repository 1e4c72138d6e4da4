//! Tuples and arrays.

use std::marker::PhantomData;

use crate::codec::{Nature, PackedRow, Persist, Place, Reader, Refused, Shape, Writer};

impl<Form: Persist<T>, T, const N: usize> Persist<[T; N]> for [Form; N] {
    const SHAPE: &'static Shape = &Shape::Array(Form::SHAPE, N);
    const NATURE: Nature = Form::NATURE.array(N);

    #[inline]
    fn pack(value: &[T; N], row: &mut PackedRow<'_>) {
        value.iter().for_each(|element| Form::pack(element, row));
    }

    #[inline]
    fn write(value: &[T; N], writer: &mut Writer<'_>, at: Place) {
        Form::write_slice(value, writer, writer.parts(at).slot(0));
    }

    #[inline]
    fn read(reader: &mut Reader<'_>, at: Place) -> Result<[T; N], Refused> {
        reader.array::<Form, T, N>(at, || None)
    }

    #[inline]
    fn read_over(
        reader: &mut Reader<'_>,
        at: Place,
        filler: impl FnOnce() -> Option<[T; N]>,
    ) -> Result<[T; N], Refused> {
        reader.array::<Form, T, N>(at, filler)
    }
}

macro_rules! empty {
    ($([$($generics:tt)*] $type:ty = $value:expr),*) => {$(
        impl<$($generics)*> Persist for $type {
            const SHAPE: &'static Shape = &Shape::Tuple(&[]);
            const NATURE: Nature = Nature::record(&[]);

            #[inline]
            fn write(_: &Self, _: &mut Writer<'_>, _: Place) {}

            #[inline]
            fn read(_: &mut Reader<'_>, _: Place) -> Result<Self, Refused> {
                Ok($value)
            }
        }
    )*};
}

empty!([] () = (), [T: ?Sized] PhantomData<T> = PhantomData);

/// Implements `Persist` for each tuple from the parts in brackets plus one, up to all the parts.
macro_rules! tuples {
    ([$($done:tt)*]) => {};
    ([$($done:tt)*] $next:tt $($rest:tt)*) => {
        tuples!(impl $($done)* $next);
        tuples!([$($done)* $next] $($rest)*);
    };
    (impl $(($slot:tt $form:ident $type:ident))*) => {
        impl<$($form: Persist<$type>, $type),*> Persist<($($type,)*)> for ($($form,)*) {
            const SHAPE: &'static Shape = &Shape::Tuple(&[$($form::SHAPE),*]);
            const NATURE: Nature = Nature::record(&[$($form::NATURE),*]);

            #[inline]
            fn pack(value: &($($type,)*), row: &mut PackedRow<'_>) {
                $($form::pack(&value.$slot, row);)*
            }

            #[inline]
            fn write(value: &($($type,)*), writer: &mut Writer<'_>, at: Place) {
                let parts = writer.parts(at);
                $($form::write(&value.$slot, writer, parts.slot($slot));)*
            }

            #[inline]
            fn read(reader: &mut Reader<'_>, at: Place) -> Result<($($type,)*), Refused> {
                let parts = reader.parts(at);
                Ok(($(reader.field::<$form, $type>(parts.slot($slot))?,)*))
            }
        }
    };
}

tuples!([]
    (0 F0 T0) (1 F1 T1) (2 F2 T2) (3 F3 T3) (4 F4 T4) (5 F5 T5) (6 F6 T6) (7 F7 T7)
    (8 F8 T8) (9 F9 T9) (10 F10 T10) (11 F11 T11) (12 F12 T12) (13 F13 T13) (14 F14 T14) (15 F15 T15)
);
