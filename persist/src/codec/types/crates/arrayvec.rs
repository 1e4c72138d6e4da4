use arrayvec::{ArrayString, ArrayVec};

use crate::codec::{Persist, Place, Reader, Refused, Shape, Writer};

impl<Form: Persist<T>, T, const N: usize> Persist<ArrayVec<T, N>> for ArrayVec<Form, N> {
    const SHAPE: &'static Shape = &Shape::BoundedList(Form::SHAPE, N);

    fn write(value: &ArrayVec<T, N>, writer: &mut Writer<'_>, at: Place) {
        writer.slice::<Form, T>(at, value);
    }

    fn read(reader: &mut Reader<'_>, at: Place) -> Result<ArrayVec<T, N>, Refused> {
        match reader.list::<Form, T>(at)? {
            elements if elements.len() <= N => Ok(elements.into_iter().collect()),
            elements => Err(reader.refuse(format_args!(
                "{} elements do not fit an `ArrayVec` of {N}",
                elements.len()
            ))),
        }
    }
}

impl<const N: usize> Persist for ArrayString<N> {
    const SHAPE: &'static Shape = &Shape::BoundedText(N);

    fn write(value: &Self, writer: &mut Writer<'_>, at: Place) {
        writer.text(at, value);
    }

    fn read(reader: &mut Reader<'_>, at: Place) -> Result<Self, Refused> {
        let text = reader.text(at, |text| Self::from(text).map_err(|_| text.len()))?;
        text.map_err(|length| {
            reader.refuse(format_args!("{length} bytes do not fit an `ArrayString` of {N}"))
        })
    }
}
