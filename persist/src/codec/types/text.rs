use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use crate::codec::reader::batch::mapped;
use crate::codec::support::refusal;
use crate::codec::{Nature, Persist, Place, Reader, Refused, Shape, Writer};

macro_rules! strings {
    ($($string:ty = $from_box:expr),*) => {$(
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
                reader.boxed_text(at).map($from_box)
            }

            read_batch!(Self, |batch, at, count| mapped(batch.texts(at, count), $from_box));
        }
    )*};
}

strings!(String = String::from, Box<str> = Box::from, Rc<str> = Rc::from, Arc<str> = Arc::from);
strings!(Cow<'_, str> = |text: Box<str>| Cow::Owned(text.into()));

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
