//! Cells, locks and other wrappers, which are saved as what they hold.

use std::cell::{Cell, OnceCell, RefCell};
use std::cmp::Reverse;
use std::num::{Saturating, Wrapping};
use std::sync::{Mutex, OnceLock, RwLock, TryLockError, TryLockResult};

use crate::codec::reader::batch::mapped;
use crate::codec::{Persist, Place, Reader, Refused, Shape, Writer};
use crate::{Error, ErrorKind};

macro_rules! wrapper {
    ($wrapper:ident $(where T: $bound:ident)?, $wrap:expr, $unwrap:expr, |$value:ident, $writer:ident, $at:ident| $write:expr) => {
        impl<Form: Persist<T>, T $(: $bound)?> Persist<$wrapper<T>> for $wrapper<Form> {
            const SHAPE: &'static Shape = Form::SHAPE;

            #[inline]
            fn write($value: &$wrapper<T>, $writer: &mut Writer<'_>, $at: Place) {
                $write
            }

            #[inline]
            fn read(reader: &mut Reader<'_>, at: Place) -> Result<$wrapper<T>, Refused> {
                Form::read(reader, at).map($wrap)
            }

            read_batch!($wrapper<T>, |batch, at, count| mapped(Form::read_part(batch, at, count), $wrap));

            #[inline]
            fn read_over(
                reader: &mut Reader<'_>,
                at: Place,
                filler: impl FnOnce() -> Option<$wrapper<T>>,
            ) -> Result<$wrapper<T>, Refused> {
                Form::read_over(reader, at, || filler().and_then($unwrap)).map($wrap)
            }
        }
    };
}

wrapper!(Wrapping, Wrapping, |it| Some(it.0), |value, writer, at| Form::write(
    &value.0, writer, at
));
wrapper!(Saturating, Saturating, |it| Some(it.0), |value, writer, at| Form::write(
    &value.0, writer, at
));
wrapper!(Reverse, Reverse, |it| Some(it.0), |value, writer, at| Form::write(&value.0, writer, at));
wrapper!(Cell where T: Copy, Cell::new, |it| Some(it.get()), |value, writer, at| Form::write(&value.get(), writer, at));

wrapper!(RefCell, RefCell::new, |it| Some(it.into_inner()), |value, writer, at| match value
    .try_borrow()
{
    Ok(value) => Form::write(&value, writer, at),
    Err(_) =>
        writer.fail(at, Error::new(ErrorKind::Busy, "a `RefCell` in the value is mutably borrowed")),
});

wrapper!(Mutex, Mutex::new, |it| it.into_inner().ok(), |value, writer, at| {
    writer.locked(
        at,
        value,
        || guard(value.try_lock()),
        |value, writer| Form::write(&value, writer, at),
    )
});

wrapper!(RwLock, RwLock::new, |it| it.into_inner().ok(), |value, writer, at| {
    writer.locked(
        at,
        value,
        || guard(value.try_read()),
        |value, writer| Form::write(&value, writer, at),
    )
});

/// A poisoned lock is saved too: after a panic, a player's progress matters most.
fn guard<G>(attempt: TryLockResult<G>) -> Option<G> {
    match attempt {
        Ok(guard) => Some(guard),
        Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
        Err(TryLockError::WouldBlock) => None,
    }
}

macro_rules! once {
    ($($once:ident),*) => {$(
        impl<Form: Persist<T>, T> Persist<$once<T>> for $once<Form> {
            const SHAPE: &'static Shape = &Shape::Option(Form::SHAPE);

            fn write(value: &$once<T>, writer: &mut Writer<'_>, at: Place) {
                writer.option::<Form, T>(at, value.get());
            }

            fn read(reader: &mut Reader<'_>, at: Place) -> Result<$once<T>, Refused> {
                Ok(reader.option::<Form, T>(at)?.map($once::from).unwrap_or_default())
            }
        }
    )*};
}

once!(OnceCell, OnceLock);
