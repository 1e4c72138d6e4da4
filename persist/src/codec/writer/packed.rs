//! Writing many rows of plain numbers a column at a time, which is several times as fast.
//!
//! Only rows that fit into the open segments go this way. The next one is written as usual, and
//! cuts the segments, so the bytes are the same as if every row had been.

use super::Writer;
use crate::codec::nature::{PackedRow, WIDEST_PACKED_ROW};
use crate::codec::plan::Role;
use crate::codec::{Persist, Place};

/// Fewer rows are not worth looking up their columns.
const FEWEST_ROWS: usize = 32;
/// Rows are packed into this many bytes at a time, which stay in the nearest cache.
const BLOCK_BYTES: usize = 32 * WIDEST_PACKED_ROW;

impl Writer<'_> {
    /// Writes each of `values`, whose form must be packed.
    #[inline]
    pub(crate) fn packed<Form: Persist<T> + ?Sized, T>(&mut self, at: Place, mut values: &[T]) {
        let row_bytes = || const { Form::NATURE.packed_bytes() };
        loop {
            if values.len() >= FEWEST_ROWS {
                self.put_rows(at, row_bytes(), values.len(), &mut |block| {
                    let (now, later) = values.split_at(block.len() / row_bytes());
                    for (row, value) in block.chunks_exact_mut(row_bytes()).zip(now) {
                        Form::pack(value, &mut PackedRow(row));
                    }
                    values = later;
                });
            }
            let Some(value) = values.split_off_first() else { return };
            Form::write(value, self, at);
        }
    }

    /// Writes as many of `count` rows as fit. `pack` fills a block with the next ones.
    #[inline(never)]
    fn put_rows(
        &mut self,
        at: Place,
        row_bytes: usize,
        count: usize,
        pack: &mut dyn FnMut(&mut [u8]),
    ) {
        if self.cells[at.index()].entangled {
            return;
        }
        let mut columns = Vec::new();
        self.find_columns(at, 1, &mut columns);
        let room = |&(place, bytes): &(Place, usize)| {
            let segment = self.segments.get(place.index());
            segment.map_or(0, |segment| (segment.words.capacity() - segment.words.len()) / bytes)
        };
        let mut rows_left = columns.iter().map(room).fold(count, usize::min);
        if rows_left == 0 {
            return;
        }
        let mut block = [0; BLOCK_BYTES];
        while rows_left > 0 {
            let rows = rows_left.min(BLOCK_BYTES / row_bytes);
            let block = &mut block[..rows * row_bytes];
            pack(block);
            let mut offset = 0;
            for &(place, bytes) in &columns {
                append_column(
                    block,
                    row_bytes,
                    offset,
                    bytes,
                    &mut self.segments[place.index()].words,
                );
                offset += bytes;
            }
            rows_left -= rows;
        }
    }

    /// Lists the places of the numbers under `at`, each with its bytes in a row.
    pub(super) fn find_columns(
        &self,
        at: Place,
        repeats: usize,
        columns: &mut Vec<(Place, usize)>,
    ) {
        let cell = &self.cells[at.index()];
        match cell.role {
            Role::Array(0) => {}
            Role::Scalar(scalar) => columns.push((at, scalar.size() * repeats)),
            Role::Reference => columns.push((at, size_of::<u64>() * repeats)),
            Role::Array(length) => {
                self.find_columns(cell.parts, repeats.saturating_mul(length as usize), columns)
            }
            _ => cell.parts().for_each(|part| self.find_columns(part, repeats, columns)),
        }
    }
}

/// Appends `bytes` from `offset` on of each row of `block`.
fn append_column(block: &[u8], row_bytes: usize, offset: usize, bytes: usize, words: &mut Vec<u8>) {
    if bytes == row_bytes {
        return words.extend_from_slice(block);
    }
    let start = words.len();
    words.resize(start + block.len() / row_bytes * bytes, 0);
    let to = &mut words[start..];
    match bytes {
        1 => copy_column(block, row_bytes, offset, 1, to),
        2 => copy_column(block, row_bytes, offset, 2, to),
        4 => copy_column(block, row_bytes, offset, 4, to),
        8 => copy_column(block, row_bytes, offset, 8, to),
        12 => copy_column(block, row_bytes, offset, 12, to),
        16 => copy_column(block, row_bytes, offset, 16, to),
        _ => copy_column(block, row_bytes, offset, bytes, to),
    }
}

/// With constant `bytes`, each copy is one or two instructions.
#[inline(always)]
fn copy_column(block: &[u8], row_bytes: usize, offset: usize, bytes: usize, to: &mut [u8]) {
    for (place, row) in to.chunks_exact_mut(bytes).zip(block.chunks_exact(row_bytes)) {
        place.copy_from_slice(&row[offset..][..bytes]);
    }
}
