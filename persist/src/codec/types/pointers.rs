//! A pointer is saved as what it points to, so shared ones load as copies.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use crate::codec::reader::batch::mapped;
use crate::codec::support::{Derived, Origin};
use crate::codec::{Persist, Place, Reader, Refused, Shape, Writer, stack};

macro_rules! pointers {
    ($($pointer:ident { $($own:item)* }),*) => {$(
        impl<Form: Persist<T>, T> Persist<$pointer<T>> for $pointer<Form> {
            const SHAPE: &'static Shape = Form::SHAPE;

            #[inline]
            fn write(value: &$pointer<T>, writer: &mut Writer<'_>, at: Place) {
                if writer.allocate(at, 1, size_of::<T>()) {
                    Form::write(value, writer, at);
                }
            }

            fn write_batch(values: &[&$pointer<T>], writer: &mut Writer<'_>, at: Place) {
                if writer.allocate(at, values.len(), size_of::<T>()) {
                    writer.column::<Form, T, _>(at, values, |value| value);
                }
            }

            #[inline]
            fn read(reader: &mut Reader<'_>, at: Place) -> Result<$pointer<T>, Refused> {
                reader.allocate(1, size_of::<T>())?;
                stack::with_room_for::<T, _>(|| Form::read(reader, at).map($pointer::new))
            }

            read_batch!($pointer<T>, |batch, at, count| mapped(batch.boxes::<Form, T>(at, count), $pointer::new));

            fn read_over(
                reader: &mut Reader<'_>,
                at: Place,
                filler: impl FnOnce() -> Option<$pointer<T>>,
            ) -> Result<$pointer<T>, Refused> {
                reader.allocate(1, size_of::<T>())?;
                let filler = || filler().and_then(Unshare::into_value);
                stack::with_room_for::<T, _>(|| Form::read_over(reader, at, filler).map($pointer::new))
            }

            $($own)*
        }

        impl<Form: Persist<T>, T> Persist<$pointer<[T]>> for $pointer<[Form]> {
            const SHAPE: &'static Shape = &Shape::List(Form::SHAPE);

            fn write(value: &$pointer<[T]>, writer: &mut Writer<'_>, at: Place) {
                writer.slice::<Form, T>(at, value);
            }

            fn write_batch(values: &[&$pointer<[T]>], writer: &mut Writer<'_>, at: Place) {
                writer.slices::<Form, T, _>(at, values, |value| value);
            }

            fn read(reader: &mut Reader<'_>, at: Place) -> Result<$pointer<[T]>, Refused> {
                reader.list::<Form, T>(at).map($pointer::from)
            }

            read_batch!($pointer<[T]>, |batch, at, count| mapped(batch.lists::<Form, T>(at, count), $pointer::from));
        }
    )*};
}

pointers!(
    Box {
        #[inline]
        fn keep(loaded: &mut Box<T>, live: &mut Box<T>) {
            Form::keep(loaded, live);
        }
    },
    Rc {},
    Arc {}
);

/// Lets a parent be boxed. A shared one could not be handed to its hooks.
#[diagnostic::do_not_recommend]
impl<T: Derived> Derived for Box<T> {
    fn build(reader: &mut Reader<'_>, at: Place) -> Result<Self, Refused> {
        reader.allocate(1, size_of::<T>())?;
        stack::with_room_for::<T, _>(|| T::build(reader, at).map(Box::new))
    }

    fn finish(&mut self, origin: Origin<'_>) -> crate::Result<()> {
        T::finish(self, origin)
    }
}

trait Unshare<T> {
    fn into_value(self) -> Option<T>;
}

impl<T> Unshare<T> for Box<T> {
    fn into_value(self) -> Option<T> {
        Some(*self)
    }
}

impl<T> Unshare<T> for Rc<T> {
    fn into_value(self) -> Option<T> {
        Self::into_inner(self)
    }
}

impl<T> Unshare<T> for Arc<T> {
    fn into_value(self) -> Option<T> {
        Self::into_inner(self)
    }
}

impl<'a, Form: Persist<T> + Clone, T: Clone> Persist<Cow<'a, T>> for Cow<'a, Form> {
    const SHAPE: &'static Shape = Form::SHAPE;

    fn write(value: &Cow<'a, T>, writer: &mut Writer<'_>, at: Place) {
        Form::write(value, writer, at);
    }

    fn read(reader: &mut Reader<'_>, at: Place) -> Result<Cow<'a, T>, Refused> {
        Form::read(reader, at).map(Cow::Owned)
    }

    fn read_over(
        reader: &mut Reader<'_>,
        at: Place,
        filler: impl FnOnce() -> Option<Cow<'a, T>>,
    ) -> Result<Cow<'a, T>, Refused> {
        Form::read_over(reader, at, || filler().map(Cow::into_owned)).map(Cow::Owned)
    }
}

impl<'a, Form: Persist<T> + Clone, T: Clone> Persist<Cow<'a, [T]>> for Cow<'a, [Form]> {
    const SHAPE: &'static Shape = &Shape::List(Form::SHAPE);

    fn write(value: &Cow<'a, [T]>, writer: &mut Writer<'_>, at: Place) {
        writer.slice::<Form, T>(at, value);
    }

    fn read(reader: &mut Reader<'_>, at: Place) -> Result<Cow<'a, [T]>, Refused> {
        reader.list::<Form, T>(at).map(Cow::Owned)
    }
}
