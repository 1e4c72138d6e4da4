//! Gives hash maps and hash sets an order, so that equal values make equal bytes.
//!
//! Keys need not be `Ord`, so they are compared by what they write: numbers with the high byte
//! first, which also leaves integer keys ascending and cheap to encode.

use std::mem;

use super::Writer;
use crate::codec::plan::Role;
use crate::codec::{Persist, Place, Shape};
use crate::layout::Family;
use crate::{Error, ErrorKind};

impl Writer<'_> {
    /// Writes a [`Shape::Set`] whose order means nothing.
    pub fn unordered_set<'v, Form: Persist<T>, T: 'v>(
        &mut self,
        at: Place,
        values: impl IntoIterator<Item = &'v T>,
    ) {
        let values: Vec<&T> = values.into_iter().collect();
        let (order, keys) = self.key_order::<Form, T>(at, values.iter().copied());
        self.each(at, order.iter(), size_of::<T>(), |&index, writer, place| {
            writer.key::<Form, T>(place, values[index], &keys, index);
        });
    }

    /// Writes a [`Shape::Map`] whose order means nothing.
    pub fn unordered_map<'v, KeyForm: Persist<K>, K: 'v, ValueForm: Persist<V>, V: 'v>(
        &mut self,
        at: Place,
        entries: impl IntoIterator<Item = (&'v K, &'v V)>,
    ) {
        let entries: Vec<(&K, &V)> = entries.into_iter().collect();
        let (order, keys) = self.key_order::<KeyForm, K>(at, entries.iter().map(|entry| entry.0));
        self.each(at, order.iter(), size_of::<(K, V)>(), |&index, writer, place| {
            let (key, value) = entries[index];
            writer.key::<KeyForm, K>(place, key, &keys, index);
            ValueForm::write(value, writer, place.sibling(1));
        });
    }

    /// Inside another key it reuses the sort key, or each level of nesting would double the work.
    #[inline]
    fn key<Form: Persist<K>, K>(&mut self, at: Place, key: &K, keys: &SortKeys, index: usize) {
        match &mut self.sort_keys {
            Some(outer) if !keys.bounds.is_empty() => outer.extend_from_slice(keys.get(index)),
            _ => Form::write(key, self, at),
        }
    }

    /// For an ordered set or map, refuses keys that differ only in what is not saved.
    pub(crate) fn check_keys<'v, Form: Persist<K>, K: 'v>(
        &mut self,
        at: Place,
        keys: impl ExactSizeIterator<Item = &'v K> + Clone,
    ) {
        let is_saved_whole = matches!(Form::SHAPE, Shape::Scalar(_) | Shape::Text)
            && typeid::of::<Form>() == typeid::of::<K>();
        // Keys inside another key are checked when that one is really written.
        if !is_saved_whole && self.sort_keys.is_none() {
            self.key_order::<Form, K>(at, keys);
        }
    }

    fn key_order<'v, Form: Persist<K>, K: 'v>(
        &mut self,
        at: Place,
        keys: impl ExactSizeIterator<Item = &'v K> + Clone,
    ) -> (Vec<usize>, SortKeys) {
        if keys.len() < 2 {
            return (vec![0; keys.len()], SortKeys::default());
        }
        let place = self.parts(at).slot(0);
        if let Some(order) = self.packed_key_order::<Form, K>(place, keys.clone()) {
            return (order, SortKeys::default());
        }
        // Without segments every write takes the slow path, which looks at `sort_keys`.
        let segments = mem::take(&mut self.segments);
        let outer_keys = self.sort_keys.replace(Vec::with_capacity(8 * keys.len()));
        let (bytes_left, dangling) = (self.budget.bytes_left, self.references.dangling.len());

        let mut bounds = Vec::with_capacity(keys.len() + 1);
        bounds.push(0);
        for key in keys {
            Form::write(key, self, place);
            bounds.push(self.sort_keys.as_ref().map_or(0, Vec::len));
        }

        let bytes = mem::replace(&mut self.sort_keys, outer_keys).unwrap_or_default();
        (self.segments, self.budget.bytes_left) = (segments, bytes_left);
        self.references.dangling.truncate(dangling);
        let keys = SortKeys { bytes, bounds };
        let order = rank(&keys).unwrap_or_else(|| {
            let cause = "two keys are equal once saved, so one of them would be lost on loading";
            self.fail(at, Error::new(ErrorKind::Invalid, cause));
            Vec::new()
        });
        (order, keys)
    }

    pub(super) fn put_in_sort_key(&mut self, at: Place, bytes: &[u8]) {
        let (size, signed) = match self.cells[at.index()].role {
            Role::Scalar(scalar) => (scalar.size(), scalar.family() == Family::Signed),
            _ => (bytes.len(), false),
        };
        let Some(keys) = &mut self.sort_keys else { return };
        for word in bytes.chunks_exact(size) {
            let start = keys.len();
            keys.extend(word.iter().rev());
            keys[start] ^= u8::from(signed) << 7;
        }
    }
}

/// What the keys of one collection write, end to end.
#[derive(Default)]
struct SortKeys {
    bytes: Vec<u8>,
    /// Where each starts, and where the last ends. Empty if sorting did not need them.
    bounds: Vec<usize>,
}

impl SortKeys {
    fn get(&self, index: usize) -> &[u8] {
        &self.bytes[self.bounds[index]..self.bounds[index + 1]]
    }
}

#[derive(Clone, Copy)]
struct Ranked {
    /// Eight bytes of the key, after those that all keys share. They settle most comparisons.
    prefix: u64,
    index: usize,
}

/// Sorts the keys. `None` if two are equal.
fn rank(keys: &SortKeys) -> Option<Vec<usize>> {
    let key = |index: usize| keys.get(index);
    let (first, indices) = (key(0), 0..keys.bounds.len() - 1);
    let common = indices.clone().fold(first.len(), |common, index| {
        first[..common].iter().zip(key(index)).take_while(|(ours, theirs)| ours == theirs).count()
    });
    let prefix = |rest: &[u8]| match rest.first_chunk() {
        Some(eight) => u64::from_be_bytes(*eight),
        None => rest
            .iter()
            .zip((0..8).rev())
            .map(|(&byte, position)| u64::from(byte) << (8 * position))
            .sum(),
    };
    let mut ranked: Vec<_> =
        indices.map(|index| Ranked { prefix: prefix(&key(index)[common..]), index }).collect();
    ranked.sort_unstable_by_key(|ranked| ranked.prefix);
    for tied in ranked.chunk_by_mut(|a, b| a.prefix == b.prefix).filter(|tied| tied.len() > 1) {
        tied.sort_unstable_by_key(|ranked| key(ranked.index));
        if tied.windows(2).any(|pair| key(pair[0].index) == key(pair[1].index)) {
            return None;
        }
    }
    Some(ranked.iter().map(|ranked| ranked.index).collect())
}
