//! Writing a batch of small hash maps or hash sets, whose keys are all put in order at once.

use std::hint::black_box;

use super::Writer;
use super::batch::BATCH;
use crate::codec::{Persist, Place};

/// A batch with more entries has collections that are large enough to be sorted by themselves.
const MOST_ENTRIES: usize = 64 * BATCH;

/// The entries of a batch of collections, end to end.
struct Joined<Entry> {
    lengths: Vec<u32>,
    entries: Vec<Entry>,
    /// For each entry, the position of its collection in the batch.
    owners: Vec<u8>,
}

impl<Entry> Joined<Entry> {
    #[inline]
    fn of<'v, C>(collections: &[&'v C], len: impl Fn(&C) -> usize) -> Option<Self>
    where
        &'v C: IntoIterator<Item = Entry>,
    {
        let lengths =
            collections.iter().map(|collection| len(collection).min(MOST_ENTRIES + 1) as u32);
        let lengths = Vec::from_iter(lengths);
        let total = lengths.iter().sum::<u32>() as usize;
        if total > MOST_ENTRIES {
            return None;
        }
        // An iterator reads the start of its table. Here they all wait for memory at the same time.
        collections.iter().for_each(|&collection| _ = black_box(collection.into_iter()));
        let (mut entries, mut owners) = (Vec::with_capacity(total), Vec::with_capacity(total));
        for (owner, &collection) in (0..=u8::MAX).zip(collections) {
            for entry in collection {
                entries.push(entry);
                owners.push(owner);
            }
        }
        Some(Self { lengths, entries, owners })
    }
}

impl Writer<'_> {
    /// Writes a batch of what [`unordered_set`](Self::unordered_set) writes.
    pub(crate) fn unordered_sets<'v, Form: Persist<T>, T: 'v, Set>(
        &mut self,
        at: Place,
        sets: &[&'v Set],
        len: impl Fn(&Set) -> usize,
    ) where
        &'v Set: IntoIterator<Item = &'v T>,
    {
        let joined = self.batches(at, sets.len()).then(|| Joined::of::<Set>(sets, len)).flatten();
        let Some(Joined { lengths, entries, owners }) = joined else {
            return sets.iter().for_each(|&set| self.unordered_set::<Form, T>(at, set));
        };
        let (order, _) = self.key_order::<Form, T>(at, &entries, &owners);
        if let Some(element) = self.lengths(at, &lengths, size_of::<T>()) {
            self.all::<Form, T>(element, order.iter().map(|&index| entries[index]));
        }
    }

    /// Writes a batch of what [`unordered_map`](Self::unordered_map) writes.
    pub(crate) fn unordered_maps<
        'v,
        KeyForm: Persist<K>,
        K: 'v,
        ValueForm: Persist<V>,
        V: 'v,
        Map,
    >(
        &mut self,
        at: Place,
        maps: &[&'v Map],
        len: impl Fn(&Map) -> usize,
    ) where
        &'v Map: IntoIterator<Item = (&'v K, &'v V)>,
    {
        let joined = self.batches(at, maps.len()).then(|| Joined::of::<Map>(maps, len)).flatten();
        let Some(Joined { lengths, entries, owners }) = joined else {
            return maps
                .iter()
                .for_each(|&map| self.unordered_map::<KeyForm, K, ValueForm, V>(at, map));
        };
        let keys = Vec::from_iter(entries.iter().map(|entry| entry.0));
        let (order, _) = self.key_order::<KeyForm, K>(at, &keys, &owners);
        if let Some(keys) = self.lengths(at, &lengths, size_of::<(K, V)>()) {
            let entries = order.iter().map(|&index| entries[index]);
            self.entries::<KeyForm, K, ValueForm, V>(keys, order.len(), entries);
        }
    }
}
