//! Writing options, lists, sets and maps.

use super::Writer;
use crate::codec::{Persist, Place};
use crate::{Error, ErrorKind};

impl Writer<'_> {
    /// Writes a [`Shape::Option`](crate::codec::Shape::Option).
    #[inline]
    pub fn option<Form: Persist<T>, T>(&mut self, at: Place, value: Option<&T>) {
        self.put(at, &[u8::from(value.is_some())]);
        if let Some(value) = value {
            Form::write(value, self, self.parts(at).slot(0));
        }
    }

    /// Writes a [`Shape::List`](crate::codec::Shape::List), or a set that has an order of its own.
    #[inline]
    pub fn list<'v, Form: Persist<T>, T: 'v>(
        &mut self,
        at: Place,
        values: impl IntoIterator<Item = &'v T, IntoIter: ExactSizeIterator>,
    ) {
        self.each(at, values.into_iter(), size_of::<T>(), |value, writer, element| {
            Form::write(value, writer, element)
        });
    }

    /// Writes a [`Shape::Map`](crate::codec::Shape::Map) in the order given.
    #[inline]
    pub fn map<'v, KeyForm: Persist<K>, K: 'v, ValueForm: Persist<V>, V: 'v>(
        &mut self,
        at: Place,
        entries: impl IntoIterator<Item = (&'v K, &'v V), IntoIter: ExactSizeIterator>,
    ) {
        self.each(at, entries.into_iter(), size_of::<(K, V)>(), |(key, value), writer, keys| {
            KeyForm::write(key, writer, keys);
            ValueForm::write(value, writer, keys.sibling(1));
        });
    }

    /// Writes a list whose elements lie side by side, with one copy if they are numbers.
    #[inline(never)] // One copy for each type of element keeps builds short.
    pub(crate) fn slice<Form: Persist<T>, T>(&mut self, at: Place, values: &[T]) {
        if let Some(element) = self.length(at, values.len(), size_of::<T>()) {
            Form::write_slice(values, self, element);
        }
    }

    /// Writes the length of `items`, and then each of them through `write`.
    #[inline]
    pub(crate) fn each<I: ExactSizeIterator>(
        &mut self,
        at: Place,
        items: I,
        item_size: usize,
        mut write: impl FnMut(I::Item, &mut Self, Place),
    ) {
        let length = items.len();
        let Some(element) = self.length(at, length, item_size) else { return };
        let written = items.map(|item| write(item, self, element)).count();
        if written != length {
            self.fail(at, wrong_length(length, written));
        }
    }

    /// Starts a list or map, and returns the place of its elements or keys unless it is refused.
    #[inline(always)]
    pub(crate) fn length(
        &mut self,
        at: Place,
        length: usize,
        element_size: usize,
    ) -> Option<Place> {
        if !self.allocate(at, length, element_size) {
            return None;
        }
        match u32::try_from(length) {
            Ok(length) => self.put(at, &length.to_le_bytes()),
            Err(_) => self.fail(at, too_long(length)),
        }
        Some(self.parts(at).slot(0))
    }
}

#[cold]
fn too_long(length: usize) -> Error {
    Error::new(
        ErrorKind::Limit,
        format!("a list of {length} elements is over the limit of {}", u32::MAX),
    )
}

#[cold]
fn wrong_length(promised: usize, given: usize) -> Error {
    Error::new(
        ErrorKind::Misuse,
        format!("a container's iterator promised {promised} elements and gave {given}"),
    )
}
