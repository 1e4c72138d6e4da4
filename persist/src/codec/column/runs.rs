//! The two encodings that keep only some words: the first of each run, or those that are unusual.

use super::encoding::Encoding;
use super::input::{Input, push_number};
use super::scratch::Scratch;
use super::word::{Word, mask_of};
use super::words::{self, Context, Part};
use crate::codec::segment::Content;
use crate::{Error, Result};

/// Words are compared this many at a time, one for each bit of a mask.
const GROUP: usize = 64;

/// Runs are written in strokes of this many bytes.
const STROKE: usize = 64;

/// Appends nothing, and returns `false`, if more than half of the words would be kept.
pub(super) fn encode_runs<W: Word>(bytes: &[u8], context: Context, out: &mut Vec<u8>) -> bool {
    let before = |group: usize| &bytes[group * GROUP * W::SIZE..];
    let Some(kept) = Kept::find::<W>(&bytes[W::SIZE..], before) else { return false };
    kept.encode(Encoding::Runs, W::at(bytes, 0), context, out);
    true
}

/// Appends nothing, and returns `false`, if more than half of the words would be kept.
pub(super) fn encode_sparse<W: Word>(
    bytes: &[u8],
    usual: W,
    context: Context,
    out: &mut Vec<u8>,
) -> bool {
    let mut group = [0; GROUP * size_of::<u64>()];
    W::cells_mut(&mut group).fill(usual.cell());
    let Some(kept) = Kept::find::<W>(bytes, |_| &group) else { return false };
    kept.encode(Encoding::Sparse, usual, context, out);
    true
}

/// The words that differ from what was expected of them.
struct Kept {
    count: usize,
    words: Scratch,
    /// For each, as four bytes, how many words were passed over since the last one.
    gaps: Scratch,
}

impl Kept {
    #[inline]
    fn find<'a, W: Word>(bytes: &[u8], expected: impl Fn(usize) -> &'a [u8]) -> Option<Self> {
        let most = bytes.len() / W::SIZE / 2;
        let (mut words, mut gaps) = (Scratch::new(most * W::SIZE), Scratch::new(most * 4));
        let mut places = W::cells_mut(&mut words).iter_mut().zip(u32::cells_mut(&mut gaps));
        let mut next = 0;
        for (index, group) in W::cells(bytes).chunks(GROUP).enumerate() {
            let mut mask = differences::<W>(group, W::cells(expected(index)));
            while mask != 0 {
                let offset = mask.trailing_zeros() as usize;
                let position = index * GROUP + offset;
                let (word, gap) = places.next()?;
                (*word, *gap) = (group[offset], ((position - next) as u32).cell());
                next = position + 1;
                mask &= mask - 1;
            }
        }
        let count = most - places.len();
        Some(Self { count, words, gaps })
    }

    fn encode<W: Word>(&self, encoding: Encoding, first: W, context: Context, out: &mut Vec<u8>) {
        out.push(encoding as u8);
        push_number(out, first.into());
        push_number(out, self.count as u64);
        words::encode::<u32>(
            &self.gaps[..self.count * 4],
            context.inner_of(Content::Unsigned),
            out,
        );
        words::encode::<W>(&self.words[..self.count * W::SIZE], context.inner(), out);
    }
}

/// A bit for each word of `group` that differs from its counterpart.
#[inline]
fn differences<W: Word>(group: &[W::Cell], expected: &[W::Cell]) -> u64 {
    let mut flags = [0; GROUP];
    let mut compare = |group: &[W::Cell], expected: &[W::Cell]| {
        for ((flag, &word), &other) in flags.iter_mut().zip(group).zip(expected) {
            *flag = u8::from(W::load(word) != W::load(other));
        }
    };
    // With a known length the loop becomes a few vector instructions.
    match (group.first_chunk::<GROUP>(), expected.first_chunk::<GROUP>()) {
        (Some(group), Some(expected)) => compare(group, expected),
        _ => compare(group, expected),
    }
    if u64::all(&flags).fold(0, |any, eight| any | eight) == 0 {
        return 0;
    }
    mask_of(&flags)
}

/// Reads the first or usual word, the gaps, and the kept words.
fn decode_kept<'a, W: Word>(input: &mut Input<'a>, out: &[u8]) -> Result<(W, Part<'a>, Part<'a>)> {
    let first = input.word()?;
    let length = out.len() / W::SIZE;
    let count = input.count(length / 2)?;
    let gaps = words::decode_part::<u32>(input, count)?;
    Ok((first, gaps, words::decode_part::<W>(input, count)?))
}

pub(super) fn decode_runs<W: Word>(input: &mut Input<'_>, out: &mut [u8]) -> Result<()> {
    let (mut word, gaps, words) = decode_kept::<W>(input, out)?;
    let stroke = STROKE / W::SIZE;
    let mut rest = W::cells_mut(out);
    for (gap, next) in u32::all(&gaps).zip(W::all(&words)) {
        let length = (gap as usize).saturating_add(1);
        if length >= rest.len() {
            return Err(past_the_end());
        }
        // Whole strokes need no loop for the remainder. The next run overwrites the excess.
        match rest.get_mut(..length.next_multiple_of(stroke)) {
            Some(run) => run.chunks_exact_mut(stroke).for_each(|cells| cells.fill(word.cell())),
            None => rest[..length].fill(word.cell()),
        }
        (rest, word) = (&mut rest[length..], next);
    }
    rest.fill(word.cell());
    Ok(())
}

pub(super) fn decode_sparse<W: Word>(input: &mut Input<'_>, out: &mut [u8]) -> Result<()> {
    let (usual, gaps, words) = decode_kept::<W>(input, out)?;
    let cells = W::cells_mut(out);
    cells.fill(usual.cell());
    let mut cells = cells.iter_mut();
    for (gap, &word) in u32::all(&gaps).zip(W::cells(&words)) {
        *cells.nth(gap as usize).ok_or_else(past_the_end)? = word;
    }
    Ok(())
}

#[cold]
fn past_the_end() -> Error {
    Error::damaged("a value lies past the end of its segment")
}
