//! One value to the body of an entry, and back.

use std::sync::Arc;

use super::plan::{Known, Plan};
use super::writer::Validation;
use super::{Options, Persist, Place, Reader, Refused, Writer, body, stack};
use crate::layout::Layout;
use crate::{Error, ErrorKind, Result};

/// The layout that this build writes for `T`.
pub(crate) fn layout_of<T: Persist>() -> Result<Arc<Layout>> {
    Ok(Arc::clone(&Known::of::<T, T>()?.layout))
}

/// Like [`Layout::from_bytes`], but free when the layout is this build's own for `T`.
pub(crate) fn parse_layout<T: Persist>(bytes: &[u8]) -> Result<Arc<Layout>> {
    let own = layout_of::<T>()?;
    if own.bytes() == bytes { Ok(own) } else { Layout::from_bytes(bytes).map(Arc::new) }
}

/// `TooNew` or `Mismatch`, unless data with the layout `stored` can load as `T`.
pub(crate) fn check<T: Persist>(stored: &Layout) -> Result<()> {
    check_via::<T, T>(stored)
}

/// The same for a type that is saved as `Form` describes it.
pub(crate) fn check_via<Form: Persist<T>, T>(stored: &Layout) -> Result<()> {
    Known::of::<Form, T>()?.plan_for(stored).map(drop)
}

/// Appends the body of an entry that has `value` as its one row.
pub(crate) fn encode<T: Persist>(
    value: &T,
    options: Options,
    out: &mut Vec<u8>,
) -> Result<Arc<Layout>> {
    write(value, options, out, Validation::Off).map(|(layout, _)| layout)
}

/// Like [`encode`], but refuses a value that its own `validate` would refuse on loading.
pub(crate) fn encode_loadable<T: Persist>(
    value: &T,
    options: Options,
    out: &mut Vec<u8>,
) -> Result<Arc<Layout>> {
    let start = out.len();
    let (layout, validation) = write(value, options, out, Validation::Passing)?;
    if validation == Validation::Failed {
        // `after_load` may repair it, and only a trial can tell.
        decode::<T>(&layout, &out[start..], options)?;
    }
    Ok(layout)
}

fn write<T: Persist>(
    value: &T,
    options: Options,
    out: &mut Vec<u8>,
    mut validation: Validation,
) -> Result<(Arc<Layout>, Validation)> {
    let known = Known::of::<T, T>()?;
    body::compress(&known.plan.columns, options, out, |sink| {
        let mut writer = Writer::new(&known.plan, sink, options, None, validation);
        T::write(value, &mut writer, Place::ROOT);
        validation = writer.finish()?;
        Ok(1)
    })?;
    Ok((Arc::clone(&known.layout), validation))
}

/// Reads the one row of an entry.
pub(crate) fn decode<T: Persist>(layout: &Layout, body: &[u8], options: Options) -> Result<T> {
    decode_with(layout, body, options, |reader, _| T::read(reader, Place::ROOT))
}

pub(super) fn decode_with<T: Persist>(
    layout: &Layout,
    body: &[u8],
    options: Options,
    read: impl FnOnce(&mut Reader<'_>, &Plan) -> Result<T, Refused>,
) -> Result<T> {
    let plan = Known::of::<T, T>()?.plan_for(layout)?;
    stack::with_room_for::<T, _>(|| {
        body::decompress(&plan.columns, body, options, |rows, source| {
            if rows != 1 {
                return Err(Error::new(
                    ErrorKind::Mismatch,
                    format!("the save has {rows} values where one was expected"),
                ));
            }
            let mut reader = Reader::new(&plan, source, options, None, false);
            read(&mut reader, &plan).map_err(|refused| reader.explain(refused))
        })
    })
}
