//! Taking words and strings from the front of a column.

use bytemuck::Pod;

use super::{Reader, Refused};
use crate::codec::Place;
use crate::codec::plan::{Cell, Role};
use crate::codec::segment::{Segment, Source};
use crate::layout::{Family, Scalar};
use crate::{Error, Result};

#[derive(Clone, Default)]
pub(super) struct Cursor {
    segment: Segment,
    /// Narrow, so that adding a word's size needs no check for overflow.
    offset: u32,
    text_offset: usize,
}

impl Cursor {
    #[inline]
    pub fn rest(&self) -> &[u8] {
        &self.segment.words[self.offset as usize..]
    }

    pub fn rest_of_text(&self) -> &str {
        &self.segment.text[self.text_offset..]
    }

    pub fn is_spent(&self) -> bool {
        self.rest().is_empty()
    }

    /// Moves past what a batch has used.
    pub fn pass(&mut self, word_bytes: usize, text_bytes: usize) {
        self.offset += word_bytes as u32;
        self.text_offset += text_bytes;
    }

    #[inline]
    fn has(&self, size: usize) -> bool {
        (self.offset as usize).checked_add(size).is_some_and(|end| end <= self.segment.words.len())
    }

    #[inline]
    fn take(&mut self, size: usize) -> Option<&[u8]> {
        let start = self.offset as usize;
        let bytes = self.segment.words.get(start..start.checked_add(size)?)?;
        self.offset += size as u32;
        Some(bytes)
    }

    #[inline]
    fn take_text(&mut self, length: u32) -> Option<&str> {
        let text = self.segment.text.get(self.text_offset..)?.get(..length as usize)?;
        self.text_offset += text.len();
        Some(text)
    }

    /// Moves on to the column's next segment; `false` if there is none.
    fn advance(&mut self, source: &mut dyn Source, column: u32) -> Result<bool> {
        let found = source.next(column, &mut self.segment)?;
        if !found {
            self.segment = Segment::default();
        }
        (self.offset, self.text_offset) = (0, 0);
        Ok(found)
    }

    /// Takes one value, as a segment of its own.
    fn split_off(&mut self, size: usize, is_text: bool) -> Option<Segment> {
        let words = self.take(size)?.to_vec();
        let text =
            if is_text { self.take_text(u32::from_le_bytes(*words.first_chunk()?))? } else { "" };
        Some(Segment { words, text: text.to_owned() })
    }
}

impl Reader<'_> {
    #[inline]
    pub(crate) fn take<const N: usize>(&mut self, at: Place) -> Result<[u8; N], Refused> {
        let bytes = self.take_bytes(at, N)?;
        Ok(*bytes.first_chunk().expect("that many bytes were taken"))
    }

    /// The next `size` bytes. They should be few, or lie in one segment.
    // Both ways yield only an address, so that the value goes straight into registers.
    #[inline]
    pub(crate) fn take_bytes(&mut self, at: Place, size: usize) -> Result<&[u8], Refused> {
        if self.cursors.get(at.index()).is_some_and(|cursor| cursor.has(size)) {
            Ok(self.cursors[at.index()].take(size).expect("it has that many bytes"))
        } else {
            self.take_slowly(at, size)?.get(..size).ok_or(Refused(()))
        }
    }

    #[cold]
    #[inline(never)]
    fn take_slowly(&mut self, at: Place, size: usize) -> Result<&[u8], Refused> {
        while !self.cursors[at.index()].has(size) {
            self.top_up(at)?;
        }
        Ok(self.cursors[at.index()].take(size).expect("it has that many bytes"))
    }

    /// Adds the column's next segment to what is left of the last one.
    #[cold]
    #[inline(never)]
    pub(super) fn top_up(&mut self, at: Place) -> Result<(), Refused> {
        let left = self.cursors[at.index()].rest().to_vec();
        self.refill(at).map_err(|error| self.abort(error))?;
        self.cursors[at.index()].segment.words.splice(..0, left);
        Ok(())
    }

    /// Takes `count` numbers, with one copy for each segment.
    #[inline]
    pub(crate) fn numbers<T: Pod>(&mut self, at: Place, count: usize) -> Result<Vec<T>, Refused> {
        let mut numbers = Vec::new();
        self.make_room(&mut numbers, count)?;
        while numbers.len() < count {
            let cursor = &mut self.cursors[at.index()];
            let ready = (cursor.rest().len() / size_of::<T>()).min(count - numbers.len());
            match cursor.take(ready * size_of::<T>()).filter(|_| ready > 0) {
                Some(bytes) => numbers.extend(
                    bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned::<T>),
                ),
                None => self.top_up(at)?,
            }
        }
        Ok(numbers)
    }

    #[inline]
    pub(crate) fn text<R>(
        &mut self,
        at: Place,
        keep: impl FnOnce(&str) -> R,
    ) -> Result<R, Refused> {
        let length = u32::from_le_bytes(self.take(at)?);
        match self.cursors[at.index()].take_text(length) {
            Some(text) => Ok(keep(text)),
            None => Err(self.damaged("a string runs past its column or ends inside a character")),
        }
    }

    /// A string behind a pointer, which is returned in registers as a `String` is not.
    #[inline(never)]
    pub(crate) fn owned_text<Pointer: for<'t> From<&'t str>>(
        &mut self,
        at: Place,
    ) -> Result<Pointer, Refused> {
        self.text(at, |text| text.into())
    }

    fn refill(&mut self, at: Place) -> Result<()> {
        let ends_early = || Error::damaged("a column ends before its last value");
        let cell = &self.cells[at.index()];
        let column = cell.column.ok_or_else(ends_early)?;
        if let Some(feeder) = cell.feeder {
            let feeder = &mut self.cursors[self.cells.len() + feeder as usize];
            if feeder.is_spent() {
                feeder.advance(self.source, column)?;
            }
            let size = stored_scalar(cell)
                .map_or(self.plan.columns[column as usize].width as usize, Scalar::size);
            let segment = feeder.split_off(size, cell.role == Role::Text).ok_or_else(ends_early)?;
            self.cursors[at.index()] = Cursor { segment, offset: 0, text_offset: 0 };
        } else if !self.cursors[at.index()].advance(self.source, column)? {
            return Err(ends_early());
        }
        let words = &mut self.cursors[at.index()].segment.words;
        let growth = match (cell.widened_from, cell.role) {
            (Some(from), Role::Scalar(to)) => Some((from, to)),
            _ => None,
        };
        let size =
            words.len() as u64 * growth.map_or(1, |(from, to)| to.size() / from.size()) as u64;
        if size > i32::MAX as u64 || (growth.is_some() && size > self.budget.size_limit()) {
            return Err(self.budget.too_large());
        }
        if let Some((from, to)) = growth {
            *words = widen(words, from, to);
        }
        Ok(())
    }

    /// Checks that every column has been read to its end.
    #[cfg(feature = "cli")]
    pub(crate) fn expect_end(&mut self) -> Result<()> {
        for (cursor, cell) in self.cursors.iter_mut().zip(self.cells) {
            if let Some(column) = cell.column
                && (!cursor.is_spent() || cursor.advance(self.source, column)?)
            {
                return Err(Error::damaged("a column has more values than its rows use"));
            }
        }
        Ok(())
    }
}

fn stored_scalar(cell: &Cell) -> Option<Scalar> {
    match cell.role {
        Role::Scalar(scalar) => Some(cell.widened_from.unwrap_or(scalar)),
        _ => None,
    }
}

fn widen(words: &[u8], from: Scalar, to: Scalar) -> Vec<u8> {
    if from.family() == Family::Float {
        return words
            .as_chunks()
            .0
            .iter()
            .flat_map(|&word| f64::from(f32::from_le_bytes(word)).to_le_bytes())
            .collect();
    }
    let signed = from.family() == Family::Signed;
    let (mut words, mut size) = (std::borrow::Cow::Borrowed(words), from.size());
    while size < to.size() {
        words = match size {
            1 => double::<1>(&words, signed),
            2 => double::<2>(&words, signed),
            4 => double::<4>(&words, signed),
            _ => double::<8>(&words, signed),
        }
        .into();
        size *= 2;
    }
    words.into_owned()
}

/// Gives each integer a high half of zeros, or of its sign.
fn double<const N: usize>(words: &[u8], signed: bool) -> Vec<u8> {
    let high_half = |word: [u8; N]| [if signed && word[N - 1] >= 0x80 { 0xff } else { 0 }; N];
    let doubled: Vec<[[u8; N]; 2]> =
        words.as_chunks().0.iter().map(|&word| [word, high_half(word)]).collect();
    doubled.into_flattened().into_flattened()
}
