//! Words as planes: all their lowest bytes, then all their second bytes, and so on.

use super::encoding::Encoding;
use super::input::{Input, push_number};
use super::scratch::Scratch;
use super::word::Word;
use super::words::{self, Context, Part};
use crate::codec::segment::Content;
use crate::{Error, Result};

/// Calls a function with the count of planes as a constant, so that its loop vectorises.
macro_rules! with_count {
    ($count:expr, $function:ident $arguments:tt, $otherwise:expr) => {
        match $count {
            1 => $function::<W, 1> $arguments,
            2 => $function::<W, 2> $arguments,
            3 if W::SIZE >= 4 => $function::<W, 3> $arguments,
            4 if W::SIZE >= 4 => $function::<W, 4> $arguments,
            5 if W::SIZE == 8 => $function::<W, 5> $arguments,
            6 if W::SIZE == 8 => $function::<W, 6> $arguments,
            7 if W::SIZE == 8 => $function::<W, 7> $arguments,
            8 if W::SIZE == 8 => $function::<W, 8> $arguments,
            _ => $otherwise,
        }
    };
}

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

    /// The number whose bytes `word` puts into the planes.
    #[inline]
    pub fn prepare(self, word: W) -> W {
        match self {
            Self::Integers { base, .. } => word.wrapping_sub(base),
            Self::Floats => word.rotate_left(1),
        }
    }

    pub fn encode(self, bytes: &[u8], context: Context, out: &mut Vec<u8>) {
        let length = bytes.len() / W::SIZE;
        let mut planes = Scratch::new(self.count() * length);
        if let Self::Integers { base, count } = self {
            out.extend_from_slice(&[Encoding::Planes as u8, count as u8]);
            push_number(out, base.into());
            let prepare = |word| self.prepare(word);
            with_count!(
                count,
                split(bytes, &mut planes, prepare),
                unreachable!("a word has no more bytes")
            );
        } else {
            out.push(Encoding::FloatPlanes as u8);
            let prepare = |word| Self::Floats.prepare(word);
            with_count!(
                W::SIZE,
                split(bytes, &mut planes, prepare),
                unreachable!("a word has no more bytes")
            );
        }
        for plane in planes.chunks(length) {
            words::encode::<u8>(plane, context.inner_of(Content::Unsigned), out);
        }
    }
}

fn split<W: Word, const COUNT: usize>(bytes: &[u8], planes: &mut [u8], prepare: impl Fn(W) -> W) {
    let cells = W::cells(bytes);
    let mut planes = divide::<_, COUNT>(planes, cells.len());
    for position in 0..cells.len() {
        let word = prepare(W::load(cells[position]));
        for (index, plane) in planes.iter_mut().enumerate() {
            plane[position] = (word >> (8 * index)).low_byte();
        }
    }
}

/// Cuts `whole` into slices that the compiler knows to have this `length`.
#[inline(always)]
fn divide<T, const COUNT: usize>(mut whole: &mut [T], length: usize) -> [&mut [T]; COUNT] {
    std::array::from_fn(|_| {
        let (part, rest) = std::mem::take(&mut whole).split_at_mut(length);
        whole = rest;
        part
    })
}

pub(super) fn decode<W: Word>(input: &mut Input<'_>, out: &mut [u8]) -> Result<()> {
    let count = usize::from(input.byte()?);
    let base: W = input.word()?;
    with_count!(count, join(input, out, |word: W| word.wrapping_add(base)), Err(impossible_count()))
}

pub(super) fn decode_floats<W: Word>(input: &mut Input<'_>, out: &mut [u8]) -> Result<()> {
    with_count!(W::SIZE, join(input, out, |word: W| word.rotate_right(1)), Err(impossible_count()))
}

#[cold]
fn impossible_count() -> Error {
    Error::damaged("a column has an impossible number of byte planes")
}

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
