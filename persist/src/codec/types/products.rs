//! Tuples and arrays.

use std::marker::PhantomData;

use crate::codec::reader::STACK_ARRAY_BYTES;
use crate::codec::{Nature, Persist, Place, Reader, Refused, Shape, Writer};

/// So few elements are written sooner one by one than as a batch.
const FEW_ELEMENTS: usize = 8;

impl<Form: Persist<T>, T, const N: usize> Persist<[T; N]> for [Form; N] {
    const SHAPE: &'static Shape = &Shape::Array(Form::SHAPE, N);
    const NATURE: Nature = Form::NATURE.array();

    #[inline]
    fn bytes(values: &[[T; N]]) -> &[u8] {
        Form::bytes(values.as_flattened())
    }

    #[inline]
    fn write(value: &[T; N], writer: &mut Writer<'_>, at: Place) {
        let element = writer.parts(at).slot(0);
        if const { N <= FEW_ELEMENTS && !Form::NATURE.is_plain() } {
            value.iter().for_each(|value| Form::write(value, writer, element));
        } else {
            writer.elements::<Form, T>(element, value);
        }
    }

    fn write_batch(values: &[&[T; N]], writer: &mut Writer<'_>, at: Place) {
        if const { Form::NATURE.is_plain() } {
            return writer.one_by_one::<Self, _>(at, values);
        }
        let slices = values.iter().map(|array| array.as_slice());
        writer.concatenation::<Form, T>(writer.parts(at).slot(0), slices);
    }

    #[inline]
    fn read(reader: &mut Reader<'_>, at: Place) -> Result<[T; N], Refused> {
        reader.array::<Form, T, N>(at, || None)
    }

    read_batch!([T; N], |batch, at, count| {
        let is_small = size_of::<[T; N]>() <= STACK_ARRAY_BYTES;
        Form::read_arrays::<N>(batch, batch.whole_array(at, N).filter(|_| is_small)?, count)
    });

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
            const NATURE: Nature = Nature::Closed;

            #[inline]
            fn write(_: &Self, _: &mut Writer<'_>, _: Place) {}

            #[inline]
            fn read(_: &mut Reader<'_>, _: Place) -> Result<Self, Refused> {
                Ok($value)
            }

            read_batch!(Self, |_, _, _| Some(|_| Ok($value)));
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
            const NATURE: Nature = Nature::holding(&[$($form::NATURE),*]);

            #[inline]
            fn write(value: &($($type,)*), writer: &mut Writer<'_>, at: Place) {
                let parts = writer.parts(at);
                $($form::write(&value.$slot, writer, parts.slot($slot));)*
            }

            fn write_batch(values: &[&($($type,)*)], writer: &mut Writer<'_>, at: Place) {
                let parts = writer.parts(at);
                $(writer.column::<$form, $type, _>(parts.slot($slot), values, |value| &value.$slot);)*
            }

            #[inline]
            fn read(reader: &mut Reader<'_>, at: Place) -> Result<($($type,)*), Refused> {
                let parts = reader.parts(at);
                Ok(($(reader.field::<$form, $type>(parts.slot($slot))?,)*))
            }

            read_batch!(($($type,)*), |batch, at, count| {
                let parts = batch.parts(at);
                let mut parts = ($($form::read_part(batch, parts.slot($slot), count)?,)*);
                Some(move |index| Ok(($(parts.$slot(index)?,)*)))
            });
        }
    };
}

tuples!([]
    (0 F0 T0) (1 F1 T1) (2 F2 T2) (3 F3 T3) (4 F4 T4) (5 F5 T5) (6 F6 T6) (7 F7 T7)
    (8 F8 T8) (9 F9 T9) (10 F10 T10) (11 F11 T11) (12 F12 T12) (13 F13 T13) (14 F14 T14) (15 F15 T15)
);
