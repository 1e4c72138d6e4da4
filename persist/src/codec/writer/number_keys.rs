//! The quick way to order keys of plain numbers. It gives the same order as the general one.

use std::mem;

use super::Writer;
use super::batch::BATCH;
use super::ranks::Ranks;
use crate::codec::plan::Role;
use crate::codec::{Persist, Place, Scalar};
use crate::layout::Family;

/// Fewer keys are not worth looking up their columns.
const FEWEST_KEYS: usize = 16;
/// A batch of keys with no more numbers than this in any column cannot fill a segment.
const MOST_LANES: usize = 32;

/// One column of the keys.
struct KeyColumn {
    place: Place,
    scalar: Scalar,
    /// How many numbers each key has in it.
    lanes: usize,
    words: Vec<u8>,
}

impl Writer<'_> {
    /// The indices of `keys` in their order, unless that takes the general way.
    #[inline]
    pub(super) fn number_key_order<Form: Persist<K>, K>(
        &mut self,
        at: Place,
        keys: &[&K],
        owners: &[u8],
    ) -> Option<Vec<usize>> {
        if keys.len() < FEWEST_KEYS || !self.batches(at, keys.len()) {
            return None;
        }
        let mut batches = keys.chunks(BATCH);
        let columns = self.key_columns(at, keys.len(), &mut |writer| {
            batches.next().map(|batch| Form::write_batch(batch, writer, at)).is_some()
        })?;
        order(&columns, Ranks::new(keys.len(), owners))
    }

    /// Collects what `write_next` writes until it returns `false`, if that is only numbers.
    fn key_columns(
        &mut self,
        at: Place,
        count: usize,
        write_next: &mut dyn FnMut(&mut Self) -> bool,
    ) -> Option<Vec<KeyColumn>> {
        let mut columns = Vec::new();
        self.find_columns(at, 1, &mut columns)?;
        let set_aside = |column: &KeyColumn| mem::take(&mut self.segments[column.place.index()]);
        let (unfinished, bytes_left) =
            (Vec::from_iter(columns.iter().map(set_aside)), self.budget.bytes_left);
        columns.iter_mut().for_each(|column| column.words.reserve(count * column.row_bytes()));
        while write_next(self) {
            for column in &mut columns {
                column.words.append(&mut self.segments[column.place.index()].words);
            }
        }
        self.budget.bytes_left = bytes_left;
        for (column, segment) in columns.iter().zip(unfinished) {
            self.segments[column.place.index()] = segment;
        }
        let is_whole = |column: &KeyColumn| column.words.len() == count * column.row_bytes();
        (self.failure.is_none() && columns.iter().all(is_whole)).then_some(columns)
    }

    fn find_columns(&self, at: Place, lanes: usize, columns: &mut Vec<KeyColumn>) -> Option<()> {
        let cell = &self.cells[at.index()];
        match cell.role {
            Role::Absent | Role::Array(0) => Some(()),
            Role::Scalar(scalar) if lanes <= MOST_LANES && scalar.size() <= size_of::<u64>() => {
                columns.push(KeyColumn { place: at, scalar, lanes, words: Vec::new() });
                Some(())
            }
            Role::Array(length) if self.cells[cell.parts.index()].column.is_some() => {
                self.find_columns(cell.parts, length as usize, columns)
            }
            Role::Struct | Role::Tuple => {
                cell.parts().try_for_each(|part| self.find_columns(part, 1, columns))
            }
            _ => None,
        }
    }
}

impl KeyColumn {
    fn row_bytes(&self) -> usize {
        self.lanes * self.scalar.size()
    }

    fn is_signed(&self) -> bool {
        self.scalar.family() == Family::Signed
    }

    fn numbers_of(&self, key: usize) -> impl Iterator<Item = u64> {
        let row = &self.words[key * self.row_bytes()..][..self.row_bytes()];
        row.chunks_exact(self.scalar.size()).map(|number| ascending(number, self.is_signed()))
    }
}

/// `None` if two keys are equal. It squeezes each key's numbers, as far as they fit, and its
/// index into one integer to sort.
fn order(columns: &[KeyColumn], mut ranks: Ranks) -> Option<Vec<usize>> {
    for column in columns {
        let (size, is_signed) = (column.scalar.size(), column.is_signed());
        for lane in 0..column.lanes {
            if ranks.is_full() {
                break;
            }
            let rows = column.words.chunks_exact(column.row_bytes()).map(|row| &row[lane * size..]);
            match size {
                1 => ranks.refine(rows.map(|row| ascending(&row[..1], is_signed))),
                2 => ranks.refine(rows.map(|row| ascending(&row[..2], is_signed))),
                4 => ranks.refine(rows.map(|row| ascending(&row[..4], is_signed))),
                _ => ranks.refine(rows.map(|row| ascending(&row[..8], is_signed))),
            }
        }
    }
    let key = |index| columns.iter().flat_map(move |column| column.numbers_of(index));
    ranks.order(|one, other| key(one).cmp(key(other)))
}

/// The number in `bytes`, moved so that it is not negative. With a constant length it is one load.
#[inline(always)]
fn ascending(bytes: &[u8], is_signed: bool) -> u64 {
    let mut wide = [0; 8];
    wide[..bytes.len()].copy_from_slice(bytes);
    u64::from_le_bytes(wide) ^ (u64::from(is_signed) << (8 * bytes.len() - 1))
}
