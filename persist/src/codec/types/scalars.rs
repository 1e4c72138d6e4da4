use std::num::NonZero;
use std::ops::RangeInclusive;
use std::sync::atomic::{self, Ordering};

use crate::codec::reader::batch::{Batch, Runs, Values, word};
use crate::codec::{Nature, Persist, Place, Reader, Refused, Scalar, Shape, Writer};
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
            const NATURE: Nature = Nature::NUMBER;

            #[inline]
            fn bytes(values: &[Self]) -> &[u8] {
                bytemuck::must_cast_slice(values)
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

            read_batch!(Self, |batch, at, count| batch.numbers(at, count));

            #[inline]
            fn read_runs<'a>(batch: &'a Batch<'a>, at: Place, count: usize) -> Option<impl Runs<Self>>
            where
                Self: 'a,
            {
                batch.runs_of_numbers(at, count)
            }

            #[inline]
            fn read_arrays<'a, const N: usize>(batch: &'a Batch<'a>, at: Place, count: usize) -> Option<impl Values<[Self; N]>>
            where
                Self: 'a,
            {
                batch.arrays(at, count)
            }

            fn read_vec(reader: &mut Reader<'_>, at: Place, length: usize) -> Result<Vec<Self>, Refused> {
                let at = reader.start_list(at, length, size_of::<Self>())?;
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
            const NATURE: Nature = Nature::Closed;

            #[inline]
            fn write_batch(values: &[&Self], writer: &mut Writer<'_>, at: Place) {
                writer.computed_column::<$saved, $saved, _, _>(at, values, |value| *value as $saved);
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

            read_batch!(Self, |batch, at, count| {
                let words = batch.words::<8>(at, count)?;
                let narrow = |word| Self::try_from(<$saved>::from_le_bytes(word));
                let all_fit = words.iter().all(|&word| narrow(word).is_ok());
                all_fit.then_some(move |index| Ok(narrow(word(words, index)).unwrap_or_default()))
            });
        }
    )*};
}

pointer_sized!(usize as u64, isize as i64);

impl Persist for bool {
    const SHAPE: &'static Shape = &Shape::Scalar(Scalar::Bool);
    const NATURE: Nature = Nature::NUMBER;

    #[inline]
    fn bytes(values: &[Self]) -> &[u8] {
        bytemuck::must_cast_slice(values)
    }

    #[inline]
    fn write(value: &Self, writer: &mut Writer<'_>, at: Place) {
        writer.put(at, &[u8::from(*value)]);
    }

    #[inline]
    fn read(reader: &mut Reader<'_>, at: Place) -> Result<Self, Refused> {
        reader.flag(at)
    }

    read_batch!(Self, |batch, at, count| {
        let (flags, _) = batch.flags(at, count)?;
        Some(move |index| Ok(word(flags, index) == 1))
    });
}

impl Persist for char {
    const SHAPE: &'static Shape = &Shape::Scalar(Scalar::Char);
    const NATURE: Nature = Nature::NUMBER;

    #[inline]
    fn bytes(values: &[Self]) -> &[u8] {
        bytemuck::must_cast_slice(values)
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

    read_batch!(Self, |batch, at, count| {
        let words = batch.words(at, count)?;
        let decode = |word| Self::from_u32(u32::from_le_bytes(word));
        let are_sound = words.iter().all(|&word| decode(word).is_some());
        are_sound.then_some(move |index| Ok(decode(word(words, index)).unwrap_or_default()))
    });
}

macro_rules! non_zero {
    ($($number:ty),*) => {$(
        impl Persist for NonZero<$number> {
            library_struct!(
                "std.NonZero" [$number] for Self,
                |number| { 0 value: $number as $number = number.get() },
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
