//! Gives hash maps and hash sets an order, so that equal values make equal bytes.
//!
//! Keys need not be `Ord`, so they are compared by what they write: numbers with the high byte
//! first, which also leaves integer keys ascending and cheap to encode.

use std::mem;

use super::Writer;
use super::ranks::Ranks;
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
        let (order, keys) = self.key_order::<Form, T>(at, &values, &[]);
        if !self.reuse_sort_keys(at, &order, &keys, size_of::<T>(), |_, _, _| {}) {
            self.list::<Form, T>(at, order.iter().map(|&index| values[index]));
        }
    }

    /// Writes a [`Shape::Map`] whose order means nothing.
    pub fn unordered_map<'v, KeyForm: Persist<K>, K: 'v, ValueForm: Persist<V>, V: 'v>(
        &mut self,
        at: Place,
        entries: impl IntoIterator<Item = (&'v K, &'v V)>,
    ) {
        let entries = entries.into_iter();
        let count = entries.size_hint().0;
        let (mut keys, mut values) = (Vec::with_capacity(count), Vec::with_capacity(count));
        entries.for_each(|(key, value)| {
            keys.push(key);
            values.push(value);
        });
        let (order, sort_keys) = self.key_order::<KeyForm, K>(at, &keys, &[]);
        let write_value = |writer: &mut Self, key: Place, index: usize| {
            ValueForm::write(values[index], writer, key.sibling(1))
        };
        if !self.reuse_sort_keys(at, &order, &sort_keys, size_of::<(K, V)>(), write_value) {
            let entries = order.iter().map(|&index| (keys[index], values[index]));
            self.map::<KeyForm, K, ValueForm, V>(at, entries);
        }
    }

    /// Inside another key, writes the collection from its sort keys and returns `true`. Else each
    /// level of nesting would double the work.
    #[inline]
    fn reuse_sort_keys(
        &mut self,
        at: Place,
        order: &[usize],
        keys: &SortKeys,
        entry_size: usize,
        write_value: impl Fn(&mut Self, Place, usize),
    ) -> bool {
        if self.sort_keys.is_none() || keys.bounds.is_empty() {
            return false;
        }
        if let Some(place) = self.length(at, order.len(), entry_size) {
            for &index in order {
                self.sort_keys.get_or_insert_default().extend_from_slice(keys.get(index));
                write_value(self, place, index);
            }
        }
        true
    }

    /// For an ordered set or map, refuses keys that differ only in what is not saved.
    pub(crate) fn check_keys<'v, Form: Persist<K>, K: 'v>(
        &mut self,
        at: Place,
        keys: impl ExactSizeIterator<Item = &'v K>,
    ) {
        let is_saved_whole = matches!(Form::SHAPE, Shape::Scalar(_) | Shape::Text)
            && typeid::of::<Form>() == typeid::of::<K>();
        // Keys inside another key are checked when that one is really written.
        if !is_saved_whole && self.sort_keys.is_none() && keys.len() > 1 {
            self.key_order::<Form, K>(at, &Vec::from_iter(keys), &[]);
        }
    }

    /// The indices of `keys` in their order. `owners` is as for [`Ranks::new`].
    pub(super) fn key_order<Form: Persist<K>, K>(
        &mut self,
        at: Place,
        keys: &[&K],
        owners: &[u8],
    ) -> (Vec<usize>, SortKeys) {
        if keys.len() < 2 {
            return (vec![0; keys.len()], SortKeys::default());
        }
        let place = self.parts(at).slot(0);
        if let Some(order) = self.number_key_order::<Form, K>(place, keys, owners) {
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

        let mut bytes = mem::replace(&mut self.sort_keys, outer_keys).unwrap_or_default();
        bytes.extend([0; size_of::<u64>()]);
        (self.segments, self.budget.bytes_left) = (segments, bytes_left);
        self.references.dangling.truncate(dangling);
        let keys = SortKeys { bytes, bounds };
        let order = rank(&keys, owners).unwrap_or_else(|| {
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
pub(super) struct SortKeys {
    /// It goes on after the last key, so that eight bytes can be read anywhere.
    bytes: Vec<u8>,
    /// Where each starts, and where the last ends. Empty if sorting did not need them.
    bounds: Vec<usize>,
}

impl SortKeys {
    fn get(&self, index: usize) -> &[u8] {
        &self.bytes[self.bounds[index]..self.bounds[index + 1]]
    }

    /// Eight bytes of a key after its first `skipped`, filled up with zeros.
    fn prefix(&self, index: usize, skipped: usize) -> u64 {
        let (start, end) = (self.bounds[index] + skipped, self.bounds[index + 1]);
        let eight = self.bytes[start..].first_chunk().expect("eight bytes follow the last key");
        let foreign_bits = u64::MAX.unbounded_shr(8 * (end - start).min(8) as u32);
        u64::from_be_bytes(*eight) & !foreign_bits
    }
}

/// Sorts the keys. `None` if two are equal.
fn rank(keys: &SortKeys, owners: &[u8]) -> Option<Vec<usize>> {
    let key = |index: usize| keys.get(index);
    let (first, indices) = (key(0), 0..keys.bounds.len() - 1);
    let common = indices.clone().fold(first.len(), |common, index| {
        first[..common].iter().zip(key(index)).take_while(|(ours, theirs)| ours == theirs).count()
    });
    // Eight bytes of each key, after those that all keys share, settle most comparisons.
    let prefixes = Vec::from_iter(indices.map(|index| keys.prefix(index, common)));
    let mut ranks = Ranks::new(prefixes.len(), owners);
    ranks.refine(prefixes.iter().copied());
    ranks.order(|one, other| key(one).cmp(key(other)))
}
