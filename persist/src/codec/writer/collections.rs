//! Writing options, lists, sets and maps.

use super::batch::BATCH;
use super::{Writer, prefetch};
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
        let values = values.into_iter();
        let length = values.len();
        if let Some(element) = self.length(at, length, size_of::<T>()) {
            let written = self.all::<Form, T>(element, values);
            self.check_length(at, length, written);
        }
    }

    /// Writes a [`Shape::Map`](crate::codec::Shape::Map) in the order given.
    #[inline]
    pub fn map<'v, KeyForm: Persist<K>, K: 'v, ValueForm: Persist<V>, V: 'v>(
        &mut self,
        at: Place,
        entries: impl IntoIterator<Item = (&'v K, &'v V), IntoIter: ExactSizeIterator>,
    ) {
        let entries = entries.into_iter();
        let length = entries.len();
        if let Some(keys) = self.length(at, length, size_of::<(K, V)>()) {
            let written = self.entries::<KeyForm, K, ValueForm, V>(keys, length, entries);
            self.check_length(at, length, written);
        }
    }

    /// Writes about `count` entries of maps whose keys are at `keys`, and counts them.
    #[inline]
    pub(super) fn entries<'v, KeyForm: Persist<K>, K: 'v, ValueForm: Persist<V>, V: 'v>(
        &mut self,
        keys: Place,
        count: usize,
        mut entries: impl Iterator<Item = (&'v K, &'v V)>,
    ) -> usize {
        let (values, mut written) = (keys.sibling(1), 0);
        if !(self.batches(keys, count) && self.batches(values, count)) {
            for (key, value) in entries {
                KeyForm::write(key, self, keys);
                ValueForm::write(value, self, values);
                written += 1;
            }
        } else if let Some((key, value)) = entries.next() {
            let (mut some_keys, mut some_values) = ([key; BATCH], [value; BATCH]);
            written = 1;
            for (key, value) in entries {
                if written % BATCH == 0 {
                    KeyForm::write_batch(&some_keys, self, keys);
                    ValueForm::write_batch(&some_values, self, values);
                }
                (some_keys[written % BATCH], some_values[written % BATCH]) = (key, value);
                written += 1;
            }
            let last = (written - 1) % BATCH;
            KeyForm::write_batch(&some_keys[..=last], self, keys);
            ValueForm::write_batch(&some_values[..=last], self, values);
        }
        written
    }

    /// Writes a list whose elements lie side by side.
    #[inline]
    pub(crate) fn slice<Form: Persist<T>, T>(&mut self, at: Place, values: &[T]) {
        if values.is_empty() {
            self.put(at, &0_u32.to_le_bytes());
        } else {
            self.filled_slice::<Form, T>(at, values);
        }
    }

    #[inline(never)] // One copy for each type of element keeps builds short.
    fn filled_slice<Form: Persist<T>, T>(&mut self, at: Place, values: &[T]) {
        let element = match const { Form::NATURE.is_open() || Form::NATURE.is_plain() } {
            true => self.length(at, values.len(), size_of::<T>()),
            false => self.length_by_call(at, values.len(), size_of::<T>()),
        };
        if let Some(element) = element {
            self.elements::<Form, T>(element, values);
        }
    }

    /// Next to starting a batch the call costs little, and one copy keeps builds short.
    #[inline(never)]
    fn length_by_call(&mut self, at: Place, length: usize, element_size: usize) -> Option<Place> {
        self.length(at, length, element_size)
    }

    /// Writes each of `values` at `at`, with one copy if they are numbers.
    #[inline]
    pub(crate) fn elements<Form: Persist<T> + ?Sized, T>(&mut self, at: Place, values: &[T]) {
        if const { Form::NATURE.is_plain() } {
            self.put(self.numbers_in::<Form, T>(at), Form::bytes(values));
        } else if const { Form::NATURE.is_open() } && !self.batches(at, values.len()) {
            prefetch::beyond(values);
            let mut index = 0;
            while index < values.len() {
                Form::write(&values[index], self, at);
                index += 1;
            }
        } else {
            // Short lists of closed types go this way too, which spares builds their other code.
            self.in_batches(at, values, Form::write_batch);
        }
    }

    /// Writes each of `values` at `at`, and counts them.
    #[inline]
    pub(super) fn all<'v, Form: Persist<T>, T: 'v>(
        &mut self,
        at: Place,
        mut values: impl ExactSizeIterator<Item = &'v T>,
    ) -> usize {
        if !self.batches(at, values.len()) {
            return values.map(|value| Form::write(value, self, at)).count();
        }
        let (mut batch, mut count) = (Vec::with_capacity(BATCH), 0);
        loop {
            batch.clear();
            batch.extend(values.by_ref().take(BATCH));
            count += batch.len();
            if batch.is_empty() || self.failure.is_some() {
                return count;
            }
            Form::write_batch(&batch, self, at);
        }
    }

    #[inline]
    fn check_length(&mut self, at: Place, promised: usize, given: usize) {
        if promised != given {
            self.fail(at, wrong_length(promised, given));
        }
    }

    /// Like [`length`](Self::length), for a batch of lists.
    pub(super) fn lengths(
        &mut self,
        at: Place,
        lengths: &[u32],
        element_size: usize,
    ) -> Option<Place> {
        self.put_column(at, bytemuck::must_cast_slice(lengths));
        let total = lengths.iter().map(|&length| u64::from(length)).sum();
        let counted = self.budget.allocate(total, element_size);
        (self.succeeded(at, counted) && self.failure.is_none()).then(|| self.parts(at).slot(0))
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
