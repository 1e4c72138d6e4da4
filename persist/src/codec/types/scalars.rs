use std::num::NonZero;
use std::ops::RangeInclusive;
use std::sync::atomic::{self, Ordering};

use crate::codec::{Nature, PackedRow, Persist, Place, Reader, Refused, Scalar, Shape, Writer};
use crate::{Error, ErrorKind};

#[cfg(target_endian = "big")]
compile_error!("persist copies numbers as they lie in memory, and needs a little-endian target");

macro_rules! exhaust {
    (steps) => {
        fn exhaust(range: &mut RangeInclusive<Self>) {
            range.next();
        }
    };
    (has_no_steps) => {};
}

macro_rules! numbers {
    ($steps:ident: $($number:ty: $scalar:ident),*) => {$(
        impl Persist for $number {
            const SHAPE: &'static Shape = &Shape::Scalar(Scalar::$scalar);
            const NATURE: Nature = Nature::number(size_of::<Self>());

            #[inline]
            fn pack(value: &Self, row: &mut PackedRow<'_>) {
                row.push(&value.to_le_bytes());
            }

            exhaust!($steps);

            #[inline]
            fn write(value: &Self, writer: &mut Writer<'_>, at: Place) {
                writer.put(at, &value.to_le_bytes());
            }

            #[inline]
            fn read(reader: &mut Reader<'_>, at: Place) -> Result<Self, Refused> {
                reader.take(at).map(Self::from_le_bytes)
            }

            #[inline]
            fn write_slice(values: &[Self], writer: &mut Writer<'_>, at: Place) {
                writer.put(at, bytemuck::must_cast_slice(values));
            }

            #[inline]
            fn read_vec(reader: &mut Reader<'_>, at: Place, length: usize) -> Result<Vec<Self>, Refused> {
                reader.numbers(at, length)
            }

            #[inline]
            fn read_array<const N: usize>(reader: &mut Reader<'_>, at: Place) -> Result<[Self; N], Refused> {
                reader.array_of_numbers(at)
            }
        }
    )*};
}

numbers!(steps: u8: U8, u16: U16, u32: U32, u64: U64, u128: U128);
numbers!(steps: i8: I8, i16: I16, i32: I32, i64: I64, i128: I128);
numbers!(has_no_steps: f32: F32, f64: F64);

macro_rules! pointer_sized {
    ($($number:ty as $saved:ty),*) => {$(
        impl Persist for $number {
            const SHAPE: &'static Shape = <$saved>::SHAPE;
            const NATURE: Nature = Nature::number(size_of::<$saved>());

            #[inline]
            fn pack(value: &Self, row: &mut PackedRow<'_>) {
                row.push(&(*value as $saved).to_le_bytes());
            }

            exhaust!(steps);

            #[inline]
            fn write(value: &Self, writer: &mut Writer<'_>, at: Place) {
                <$saved>::write(&(*value as $saved), writer, at);
            }

            #[inline]
            fn read(reader: &mut Reader<'_>, at: Place) -> Result<Self, Refused> {
                let saved = <$saved>::read(reader, at)?;
                reader.accept(Self::try_from(saved).map_err(|_| {
                    let cause = format!("{saved} does not fit this platform's {}-bit `{}`", Self::BITS, stringify!($number));
                    Error::new(ErrorKind::Limit, cause)
                }))
            }
        }
    )*};
}

pointer_sized!(usize as u64, isize as i64);

impl Persist for bool {
    const SHAPE: &'static Shape = &Shape::Scalar(Scalar::Bool);
    const NATURE: Nature = Nature::number(1);

    #[inline]
    fn pack(value: &Self, row: &mut PackedRow<'_>) {
        row.push(&[u8::from(*value)]);
    }

    #[inline]
    fn write(value: &Self, writer: &mut Writer<'_>, at: Place) {
        writer.put(at, &[u8::from(*value)]);
    }

    #[inline]
    fn read(reader: &mut Reader<'_>, at: Place) -> Result<Self, Refused> {
        reader.flag(at)
    }

    #[inline]
    fn write_slice(values: &[Self], writer: &mut Writer<'_>, at: Place) {
        writer.put(at, bytemuck::must_cast_slice(values));
    }
}

impl Persist for char {
    const SHAPE: &'static Shape = &Shape::Scalar(Scalar::Char);
    const NATURE: Nature = Nature::number(size_of::<Self>());

    #[inline]
    fn pack(value: &Self, row: &mut PackedRow<'_>) {
        row.push(&u32::from(*value).to_le_bytes());
    }

    exhaust!(steps);

    #[inline]
    fn write(value: &Self, writer: &mut Writer<'_>, at: Place) {
        u32::write(&u32::from(*value), writer, at);
    }

    #[inline]
    fn read(reader: &mut Reader<'_>, at: Place) -> Result<Self, Refused> {
        Self::from_u32(u32::read(reader, at)?)
            .ok_or_else(|| reader.damaged("a `char` is not a Unicode scalar value"))
    }
}

macro_rules! non_zero {
    ($($number:ty),*) => {$(
        impl Persist for NonZero<$number> {
            library_struct!(
                "std.NonZero" [$number] for Self,
                |number| { 0 value: $number as $number = &number.get() },
                Self::new(value).ok_or("a `NonZero` is 0")
            );
        }
    )*};
}

non_zero!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize);

macro_rules! atomics {
    ($($atomic:ident: $plain:ty),*) => {$(
        impl Persist for atomic::$atomic {
            const SHAPE: &'static Shape = <$plain>::SHAPE;

            fn write(value: &Self, writer: &mut Writer<'_>, at: Place) {
                <$plain>::write(&value.load(Ordering::SeqCst), writer, at);
            }

            fn read(reader: &mut Reader<'_>, at: Place) -> Result<Self, Refused> {
                <$plain>::read(reader, at).map(Self::new)
            }
        }
    )*};
}

atomics!(AtomicBool: bool, AtomicU8: u8, AtomicU16: u16, AtomicU32: u32, AtomicU64: u64, AtomicUsize: usize);
atomics!(AtomicI8: i8, AtomicI16: i16, AtomicI32: i32, AtomicI64: i64, AtomicIsize: isize);
