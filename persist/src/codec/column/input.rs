//! Stored bytes, read from the front with every length checked.

use super::encoding::{Encoding, Encodings};
use super::word::Word;
use crate::{Error, Result};

/// Appends `number` as unsigned LEB128.
#[inline]
pub(in crate::codec) fn push_number(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

pub(in crate::codec) struct Input<'a> {
    rest: &'a [u8],
    /// The encodings met so far.
    pub(super) encodings: Encodings,
    /// How many encodings enclose the one being read.
    pub(super) depth: u8,
}

impl<'a> Input<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, encodings: Encodings::default(), depth: 0 }
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    #[inline]
    pub fn bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..count).ok_or_else(cut_short)
    }

    #[inline]
    pub fn byte(&mut self) -> Result<u8> {
        self.rest.split_off_first().copied().ok_or_else(cut_short)
    }

    #[inline]
    pub fn number(&mut self) -> Result<u64> {
        match self.byte()? {
            first @ ..0x80 => Ok(first.into()),
            first => self.long_number(first),
        }
    }

    fn long_number(&mut self, first: u8) -> Result<u64> {
        let mut number = u64::from(first & 0x7f);
        for shift in (7..u64::BITS).step_by(7) {
            let byte = self.byte()?;
            let bits = u64::from(byte & 0x7f);
            if bits.leading_zeros() < shift {
                break;
            }
            number |= bits << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(Error::damaged("a number has more than 64 bits"))
    }

    /// Reads a number that may not exceed `most`.
    #[inline]
    pub fn count(&mut self, most: usize) -> Result<usize> {
        let count = usize::try_from(self.number()?).ok().filter(|&count| count <= most);
        count.ok_or_else(|| Error::damaged("a count is larger than its place allows"))
    }

    /// Reads a length, and that many bytes.
    #[inline]
    pub fn counted_bytes(&mut self) -> Result<&'a [u8]> {
        let count = self.count(usize::MAX)?;
        self.bytes(count)
    }

    #[inline]
    pub(super) fn word<W: Word>(&mut self) -> Result<W> {
        let number = self.number()?;
        let word = W::truncate(number);
        if word.into() == number {
            Ok(word)
        } else {
            Err(Error::damaged("a value is wider than its column"))
        }
    }

    #[inline]
    pub(super) fn encoding(&mut self) -> Result<Encoding> {
        let encoding = Encoding::from_tag(self.byte()?)?;
        self.encodings.insert(encoding);
        Ok(encoding)
    }
}

#[cold]
fn cut_short() -> Error {
    Error::damaged("a column ends too soon")
}
