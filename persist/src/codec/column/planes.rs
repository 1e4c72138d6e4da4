//! Words as planes: all their lowest bytes, then all their second bytes, and so on.

use super::encoding::Encoding;
use super::input::{Input, push_number};
use super::scratch::Scratch;
use super::word::Word;
use super::words::{self, Context, Part};
use crate::codec::segment::Content;
use crate::{Error, Result};

/// The smallest of `words`, and how far above it the largest lies.
#[inline]
pub(super) fn least_and_range<W: Word>(words: impl Iterator<Item = W>, content: Content) -> (W, W) {
    let flip = if content == Content::Signed { W::SIGN } else { W::default() };
    let (least, most) = words.fold((W::truncate(u64::MAX), W::default()), |(least, most), word| {
        (least.min(word ^ flip), most.max(word ^ flip))
    });
    (least ^ flip, most.wrapping_sub(least))
}

/// How words are to be cut into planes.
#[derive(Clone, Copy)]
pub(super) enum Planes<W> {
    /// The `count` low bytes of each word's distance from `base`.
    Integers { base: W, count: usize },
    /// All bytes, with the sign moved to the lowest bit so that the exponent starts a byte.
    Floats,
}

impl<W: Word> Planes<W> {
    pub fn of(bytes: &[u8], content: Content) -> Self {
        Self::spanning(W::all(bytes), content)
    }

    #[inline]
    pub fn spanning(words: impl Iterator<Item = W>, content: Content) -> Self {
        if content == Content::Float {
            return Self::Floats;
        }
        let (base, range) = least_and_range(words, content);
        Self::Integers { base, count: range.bit_length().div_ceil(8).max(1) as usize }
    }

    pub fn count(self) -> usize {
        match self {
            Self::Integers { count, .. } => count,
            Self::Floats => W::SIZE,
        }
    }

    /// What `word` puts into the plane `index`.
    #[inline]
    pub fn byte(self, word: W, index: usize) -> u8 {
        let word = match self {
            Self::Integers { base, .. } => word.wrapping_sub(base),
            Self::Floats => word.rotate_left(1),
        };
        (word >> (8 * index)).low_byte()
    }

    pub fn encode(self, bytes: &[u8], context: Context, out: &mut Vec<u8>) {
        if let Self::Integers { base, count } = self {
            out.extend_from_slice(&[Encoding::Planes as u8, count as u8]);
            push_number(out, base.into());
        } else {
            out.push(Encoding::FloatPlanes as u8);
        }
        let mut plane = Scratch::new(bytes.len() / W::SIZE);
        for index in 0..self.count() {
            for (byte, word) in plane.iter_mut().zip(W::all(bytes)) {
                *byte = self.byte(word, index);
            }
            words::encode::<u8>(&plane, context.inner_of(Content::Unsigned), out);
        }
    }
}

pub(super) fn decode<W: Word>(input: &mut Input<'_>, out: &mut [u8]) -> Result<()> {
    let count = usize::from(input.byte()?);
    let base: W = input.word()?;
    decode_planes(input, count, out, |word: W| word.wrapping_add(base))
}

pub(super) fn decode_floats<W: Word>(input: &mut Input<'_>, out: &mut [u8]) -> Result<()> {
    decode_planes(input, W::SIZE, out, |word: W| word.rotate_right(1))
}

#[inline]
fn decode_planes<W: Word>(
    input: &mut Input<'_>,
    count: usize,
    out: &mut [u8],
    finish: impl Fn(W) -> W,
) -> Result<()> {
    match count {
        1 => join::<W, 1>(input, out, finish),
        2 => join::<W, 2>(input, out, finish),
        3 if W::SIZE >= 4 => join::<W, 3>(input, out, finish),
        4 if W::SIZE >= 4 => join::<W, 4>(input, out, finish),
        5 if W::SIZE == 8 => join::<W, 5>(input, out, finish),
        6 if W::SIZE == 8 => join::<W, 6>(input, out, finish),
        7 if W::SIZE == 8 => join::<W, 7>(input, out, finish),
        8 if W::SIZE == 8 => join::<W, 8>(input, out, finish),
        _ => Err(Error::damaged("a column has an impossible number of byte planes")),
    }
}

/// The count is a constant so that the loop vectorises.
fn join<W: Word, const COUNT: usize>(
    input: &mut Input<'_>,
    out: &mut [u8],
    finish: impl Fn(W) -> W,
) -> Result<()> {
    let cells = W::cells_mut(out);
    let mut parts = [const { Part::Stored(&[]) }; COUNT];
    for part in &mut parts {
        *part = words::decode_part::<u8>(input, cells.len())?;
    }
    let planes: [&[u8]; COUNT] = std::array::from_fn(|index| &parts[index][..cells.len()]);
    for (position, cell) in cells.iter_mut().enumerate() {
        let mut word = W::default();
        for (index, plane) in planes.iter().enumerate() {
            word = word | W::from(plane[position]) << (8 * index);
        }
        *cell = finish(word).cell();
    }
    Ok(())
}
