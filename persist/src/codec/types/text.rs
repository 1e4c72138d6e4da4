use std::borrow::Cow;
use std::convert::identity;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use crate::codec::reader::batch::mapped;
use crate::codec::support::refusal;
use crate::codec::{Nature, Persist, Place, Reader, Refused, Shape, Writer};

macro_rules! strings {
    ($($string:ty: $pointer:ty = $convert:expr),*) => {$(
        impl Persist for $string {
            const SHAPE: &'static Shape = &Shape::Text;
            const NATURE: Nature = Nature::Closed;

            fn write(value: &Self, writer: &mut Writer<'_>, at: Place) {
                writer.text(at, value);
            }

            fn write_batch(values: &[&Self], writer: &mut Writer<'_>, at: Place) {
                writer.texts(at, values);
            }

            #[inline]
            fn read(reader: &mut Reader<'_>, at: Place) -> Result<Self, Refused> {
                reader.owned_text::<$pointer>(at).map($convert)
            }

            read_batch!(Self, |batch, at, count| mapped(batch.texts::<$pointer>(at, count), $convert));
        }
    )*};
}

strings!(Box<str>: Self = identity, Rc<str>: Self = identity, Arc<str>: Self = identity);
strings!(String: Box<str> = String::from);
strings!(Cow<'_, str>: Box<str> = |text| Cow::Owned(text.into()));

macro_rules! paths {
    ($($path:ty),*) => {$(
        /// Saved as text, which every platform can read. A path that is not Unicode is refused.
        impl Persist for $path {
            const SHAPE: &'static Shape = &Shape::Text;
            const NATURE: Nature = Nature::Closed;

            fn write(value: &Self, writer: &mut Writer<'_>, at: Place) {
                match value.to_str() {
                    Some(text) => writer.text(at, text),
                    None => writer.fail(at, refusal(&format_args!("the path {} is not Unicode", value.display()))),
                }
            }

            fn read(reader: &mut Reader<'_>, at: Place) -> Result<Self, Refused> {
                reader.text(at, |text| PathBuf::from(text).into())
            }
        }
    )*};
}

paths!(PathBuf, Box<Path>, Rc<Path>, Arc<Path>, Cow<'_, Path>);
