//! Joining the strings, or the lists of numbers, of one batch.

use super::{Writer, prefetch};
use crate::codec::Place;
use crate::codec::segment::SEGMENT_BYTES;

/// Pieces of more bytes in all are long enough to be copied straight to their segment.
const MOST_JOINED_BYTES: usize = 8 << 10;

impl Writer<'_> {
    #[inline]
    pub(super) fn put_pieces<'v>(
        &mut self,
        at: Place,
        pieces: impl ExactSizeIterator<Item = &'v [u8]> + Clone,
    ) {
        match total(pieces.clone()) {
            bytes @ ..=MOST_JOINED_BYTES => {
                join(pieces, self.block(bytes));
                self.put_block(at, bytes);
            }
            _ => pieces.for_each(|piece| self.put(at, piece)),
        }
    }

    /// Writes a batch of strings.
    #[inline]
    pub(crate) fn texts<T: AsRef<str>>(&mut self, at: Place, texts: &[&T]) {
        let texts = texts.iter().map(|text| text.as_ref());
        texts.clone().for_each(prefetch::start_of);
        let bytes = total(texts.clone().map(str::as_bytes));
        let fits = self.segments.get(at.index()).is_some_and(|segment| {
            segment.words.len() + size_of::<u32>() * texts.len() <= SEGMENT_BYTES
                && segment.text.len().saturating_add(bytes) <= SEGMENT_BYTES
        });
        if !fits || bytes > MOST_JOINED_BYTES {
            return texts.for_each(|text| self.text(at, text));
        }
        join(texts.clone().map(str::as_bytes), self.block(bytes));
        let joined = simdutf8::basic::from_utf8(&self.block[..bytes]).expect("strings were joined");
        let segment = &mut self.segments[at.index()];
        segment.push_text(joined);
        prefetch::room_after(segment.text.as_bytes(), bytes);
        self.put_each(at, texts.map(|text| (text.len() as u32).to_le_bytes()));
    }
}

#[inline]
fn total<'v>(pieces: impl Iterator<Item = &'v [u8]>) -> usize {
    pieces.map(|piece| piece.len() as u128).sum::<u128>().try_into().unwrap_or(usize::MAX)
}

/// Fills `to` with `pieces`.
#[inline]
fn join<'v>(pieces: impl ExactSizeIterator<Item = &'v [u8]>, to: &mut [u8]) {
    match to.len() / pieces.len().max(1) {
        ..3 => join_in_strokes::<1>(pieces, to),
        3..6 => join_in_strokes::<2>(pieces, to),
        6..12 => join_in_strokes::<4>(pieces, to),
        12..24 => join_in_strokes::<8>(pieces, to),
        _ => join_in_strokes::<16>(pieces, to),
    }
}

/// Copies most pieces in four strokes that may overlap. A general copy branches on the length,
/// and mostly guesses wrong.
#[inline]
fn join_in_strokes<'v, const STROKE: usize>(
    pieces: impl Iterator<Item = &'v [u8]>,
    mut to: &mut [u8],
) {
    for piece in pieces {
        let place;
        (place, to) = to.split_at_mut(piece.len());
        match piece.len().checked_sub(STROKE).filter(|&last| last <= 3 * STROKE) {
            Some(last) => {
                for start in [0, last.min(STROKE), last.min(2 * STROKE), last] {
                    place[start..][..STROKE].copy_from_slice(&piece[start..][..STROKE]);
                }
            }
            None => place.copy_from_slice(piece),
        }
    }
}
