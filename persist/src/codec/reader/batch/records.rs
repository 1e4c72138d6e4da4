//! Records in a batch. The derive's output calls these.

use super::{Batch, Fault, Values, always_inline};
use crate::codec::plan::{Fields, Role};
use crate::codec::support::{Derived, Origin, Outcome, attempt};
use crate::codec::{Persist, Place};

/// The size of a closure tells how much code it has: this one holds about thirty columns.
const LARGEST_INLINED: usize = 512;

impl<'a> Batch<'a> {
    /// Opens a field, unless the stored version lacks it or is later than `last_version`.
    #[inline]
    pub fn optional<T, V: Values<T>>(
        &'a self,
        record: Option<(Fields, usize)>,
        slot: u32,
        last_version: u32,
        open: impl FnOnce(&'a Self, Place, usize) -> Option<V>,
    ) -> Option<impl Values<T>> {
        let stored = record.filter(|(fields, _)| {
            fields.version() <= last_version && self.plan[fields.slot(slot)].role != Role::Absent
        });
        let mut values = match stored {
            Some((fields, count)) => Some(open(self, fields.slot(slot), count)?),
            None => None,
        };
        Some(always_inline!(move |index| match &mut values {
            Some(values) => values(index),
            None => Err(Fault::not_stored()),
        }))
    }

    /// Passes on the values of a struct or enum. A small one takes longer to return than to build,
    /// so its code is copied to whoever asks.
    #[inline]
    pub fn record<T, V: Values<T>>(mut values: V) -> impl Values<T> {
        #[inline(never)]
        fn by_call<T>(values: &mut impl Values<T>, index: usize) -> Result<T, Fault> {
            values(index)
        }

        always_inline!(move |index| match const { size_of::<V>() <= LARGEST_INLINED } {
            true => values(index),
            false => by_call(&mut values, index),
        })
    }

    /// Opens values behind `dyn`. Else the type of a batch would contain those of all its parts,
    /// which is too much for the compiler if they nest deeply, and endless if they recur.
    pub fn erased<Form: Persist<T> + 'a, T: 'a>(
        &'a self,
        at: Place,
        count: usize,
    ) -> Option<Box<dyn Values<T> + 'a>> {
        Some(Box::new(Form::read_batch(self, at, count)?))
    }

    /// Turns each value that was saved for a field into a `T`.
    #[inline]
    pub fn converted<Saved, T, O: Outcome<T>>(
        record: Option<(Fields, usize)>,
        slot: u32,
        mut saved: impl Values<Saved>,
        convert: impl Fn(Saved) -> O,
    ) -> impl Values<T> {
        let at = record.map_or(Place::ROOT, |(fields, _)| fields.slot(slot));
        move |index| saved(index).and_then(|saved| Fault::unless(at, attempt(|| convert(saved))))
    }

    /// Runs the hooks of each value that `build` gives.
    #[inline]
    pub fn finished<T: Derived>(&'a self, at: Place, mut build: impl Values<T>) -> impl Values<T> {
        let origin = Origin::stored(self.plan, at);
        always_inline!(move |index| {
            let mut value = build(index)?;
            Fault::unless(at, value.finish(origin)).map(|()| value)
        })
    }
}
