//! Encodes and decodes a sequence of words, through as many encodings as pay.

use std::ops::Deref;

use super::choice::{self, Choice, Estimate};
use super::encoding::Encoding;
use super::input::{Input, push_number};
use super::scratch::Scratch;
use super::word::Word;
use super::zstandard::{self, Effort};
use super::{delta, dictionary, lanes, packed, planes, repeats, runs};
use crate::codec::segment::{ColumnType, Content};
use crate::{Error, Result};

/// Longer sequences are cut into blocks, which bounds the working memory of every encoding.
pub(super) const BLOCK_BYTES: usize = 256 << 10;

/// How many encodings may enclose another.
const DEEPEST: u8 = 8;

/// From this depth on, only planes and the encodings that enclose no other are chosen.
const DEEPEST_CHOICE: u8 = DEEPEST - 2;

/// Things take turns in a column or its lanes, but hardly in what other encodings make of them.
const DEEPEST_LAG: u8 = 1;

/// No encoding but `Constant` saves enough on fewer words to be worth a look.
const FEWEST_WORDS: usize = 12;

/// A call to zstd costs microseconds, and its header and tables some tens of bytes.
const LEAST_ZSTD_GAIN: usize = 160;

/// Where a segment meets zstd.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::codec) enum Compression {
    /// Inside its own encodings.
    Own,
    /// Afterwards, together with other small segments.
    Shared,
}

/// What an encoder knows of a sequence besides its words.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub content: Content,
    lanes: u8,
    depth: u8,
    compression: Compression,
    may_repeat: bool,
}

impl Context {
    pub fn new(column: ColumnType, compression: Compression) -> Self {
        let ColumnType { content, lanes, .. } = column;
        Self { content, lanes, depth: 0, compression, may_repeat: true }
    }

    /// For a sequence of the same kind of values inside this one.
    pub fn inner(self) -> Self {
        Self { lanes: 1, depth: self.depth + 1, ..self }
    }

    /// For a sequence of another kind of values inside this one.
    pub fn inner_of(self, content: Content) -> Self {
        Self { content, ..self.inner() }
    }

    /// For parts of a sequence that was already searched for repeats.
    pub fn without_repeats(self) -> Self {
        Self { may_repeat: false, ..self }
    }

    fn allows_zstd(self) -> bool {
        self.compression == Compression::Own
    }
}

pub(super) fn encode_blocks<W: Word>(bytes: &[u8], context: Context, out: &mut Vec<u8>) {
    bytes.chunks(BLOCK_BYTES).for_each(|block| encode::<W>(block, context, out));
}

pub(super) fn decode_blocks<W: Word>(input: &mut Input<'_>, out: &mut [u8]) -> Result<()> {
    out.chunks_mut(BLOCK_BYTES).try_for_each(|block| decode::<W>(input, block))
}

#[inline]
pub(super) fn encode<W: Word>(bytes: &[u8], context: Context, out: &mut Vec<u8>) {
    let is_constant =
        bytes.len() == W::SIZE || bytes.get(W::SIZE..).is_some_and(|rest| bytes.starts_with(rest));
    if is_constant {
        out.push(Encoding::Constant as u8);
        return push_number(out, W::at(bytes, 0).into());
    }
    let start = out.len();
    if bytes.len() >= FEWEST_WORDS * W::SIZE {
        encode_varied::<W>(bytes, context, out);
    }
    // A sample can mislead, and what it chose must never be worse than nothing.
    if !(1..=bytes.len() + 1).contains(&(out.len() - start)) {
        out.truncate(start);
        encode_raw(bytes, out);
    }
}

fn encode_varied<W: Word>(bytes: &[u8], context: Context, out: &mut Vec<u8>) {
    if context.lanes > 1 && bytes.len() >= FEWEST_WORDS * W::SIZE * usize::from(context.lanes) {
        return lanes::encode::<W>(bytes, context.lanes, context, out);
    }
    let Estimate { choice, bits, plain_bits } =
        choice::choose::<W>(bytes, context.content, context.depth <= DEEPEST_LAG);
    let is_weak = match choice {
        // Many short runs take longer than zstd does, which finds the patterns among them too.
        Choice::Runs | Choice::Sparse(_) => bits > W::SIZE as f32 / 2.0,
        // Differences break up repeats that do not start at a whole word.
        Choice::Delta(_) => bits > W::SIZE as f32,
        Choice::Plain | Choice::Dictionary => false,
    };
    if is_weak && context.allows_zstd() && encode_repeats::<W>(bytes, bits, context, out) {
        return;
    }
    let is_done = context.depth < DEEPEST_CHOICE
        && match choice {
            Choice::Plain => false,
            Choice::Runs => runs::encode_runs::<W>(bytes, context, out),
            Choice::Sparse(usual) => runs::encode_sparse(bytes, usual, context, out),
            Choice::Dictionary => dictionary::encode::<W>(bytes, context, out),
            Choice::Delta(lag) => {
                delta::encode::<W>(bytes, lag, context, out);
                true
            }
        };
    if !is_done {
        encode_plain::<W>(bytes, plain_bits, context, out);
    }
}

/// Encodes words that do not follow from their neighbours, at an estimated `bits` each.
fn encode_plain<W: Word>(bytes: &[u8], bits: f32, context: Context, out: &mut Vec<u8>) {
    if W::SIZE > 1 {
        let planes = planes::Planes::<W>::of(bytes, context.content);
        if planes.count() == 1 {
            planes.encode(bytes, context, out);
        } else if !encode_repeats::<W>(bytes, bits, context, out) {
            planes.encode(bytes, context.without_repeats(), out);
        }
    } else if !encode_repeats::<W>(bytes, bits, context, out) {
        encode_bytes(bytes, size_at::<W>(bits, bytes), context, out);
    }
}

fn size_at<W: Word>(bits: f32, bytes: &[u8]) -> usize {
    (bits * (bytes.len() / W::SIZE) as f32 / 8.0) as usize
}

/// Leaves the words to zstd if they repeat enough for it to beat `bits` a word.
fn encode_repeats<W: Word>(bytes: &[u8], bits: f32, context: Context, out: &mut Vec<u8>) -> bool {
    let estimate = size_at::<W>(bits, bytes);
    if !context.may_repeat || estimate < LEAST_ZSTD_GAIN || !repeats::abound::<W>(bytes, bits) {
        false
    } else if context.allows_zstd() {
        encode_zstd(bytes, Effort::Repeats, estimate, out)
    } else {
        // Left whole, the repeats can still be found when the small segments are compressed.
        encode_raw(bytes, out);
        true
    }
}

fn encode_bytes(bytes: &[u8], estimate: usize, context: Context, out: &mut Vec<u8>) {
    let packing = packed::Packing::of(bytes, context.content);
    let packed_size = packing.size(bytes.len());
    // Huffman coding takes several times as long as packing, so it has to save a fair share.
    let huffman_pays = estimate + LEAST_ZSTD_GAIN < packed_size - packed_size / 8;
    if huffman_pays
        && context.allows_zstd()
        && encode_zstd(bytes, Effort::Frequencies, packed_size, out)
    {
        return;
    }
    if packed_size < bytes.len() { packing.encode(bytes, out) } else { encode_raw(bytes, out) }
}

fn encode_raw(bytes: &[u8], out: &mut Vec<u8>) {
    out.push(Encoding::Raw as u8);
    out.extend_from_slice(bytes);
}

/// Appends nothing, and returns `false`, unless the result is smaller than `to_beat`.
fn encode_zstd(bytes: &[u8], effort: Effort, to_beat: usize, out: &mut Vec<u8>) -> bool {
    let start = out.len();
    out.extend_from_slice(&[Encoding::Zstd as u8, 0, 0, 0]);
    zstandard::compress(bytes, effort, out);
    let length = out.len() - start - 4;
    out[start + 1..start + 4].copy_from_slice(&length.to_le_bytes()[..3]);
    let pays = out.len() - start < to_beat;
    if !pays {
        out.truncate(start);
    }
    pays
}

/// Fills `out`, whose length says how many words to expect.
#[inline]
pub(super) fn decode<W: Word>(input: &mut Input<'_>, out: &mut [u8]) -> Result<()> {
    match input.encoding()? {
        Encoding::Raw => out.copy_from_slice(input.bytes(out.len())?),
        Encoding::Constant => W::cells_mut(out).fill(input.word::<W>()?.cell()),
        encoding => decode_varied::<W>(encoding, input, out)?,
    }
    Ok(())
}

fn decode_varied<W: Word>(encoding: Encoding, input: &mut Input<'_>, out: &mut [u8]) -> Result<()> {
    if input.depth > DEEPEST {
        return Err(Error::damaged("column encodings are nested too deeply"));
    }
    input.depth += 1;
    match encoding {
        Encoding::Packed if W::SIZE == 1 => packed::decode(input, out),
        Encoding::Planes if W::SIZE > 1 => planes::decode::<W>(input, out),
        Encoding::FloatPlanes if W::SIZE > 1 => planes::decode_floats::<W>(input, out),
        Encoding::Delta => delta::decode::<W>(input, out),
        Encoding::Lag => delta::decode_lag::<W>(input, out),
        Encoding::Runs => runs::decode_runs::<W>(input, out),
        Encoding::Sparse => runs::decode_sparse::<W>(input, out),
        Encoding::Dictionary => dictionary::decode::<W>(input, out),
        Encoding::Lanes => lanes::decode::<W>(input, out),
        Encoding::Zstd => {
            let length = input.bytes(3)?.iter().rfold(0, |sum, &byte| sum << 8 | usize::from(byte));
            zstandard::decompress(input.bytes(length)?, out)
        }
        _ => Err(encoding.misplaced()),
    }?;
    input.depth -= 1;
    Ok(())
}

/// Decodes a sequence of `count` words that another encoding is made of.
pub(super) fn decode_part<'a, W: Word>(input: &mut Input<'a>, count: usize) -> Result<Part<'a>> {
    if input.rest().first() == Some(&(Encoding::Raw as u8)) {
        input.encoding()?;
        return input.bytes(count * W::SIZE).map(Part::Stored);
    }
    let mut scratch = Scratch::new(count * W::SIZE);
    decode::<W>(input, &mut scratch)?;
    Ok(Part::Decoded(scratch))
}

/// Decoded words, which need no copy if they were stored raw.
pub(super) enum Part<'a> {
    Stored(&'a [u8]),
    Decoded(Scratch),
}

impl Deref for Part<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Stored(bytes) => bytes,
            Self::Decoded(scratch) => scratch,
        }
    }
}
