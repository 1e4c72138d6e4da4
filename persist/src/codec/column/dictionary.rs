//! Up to 256 different words, and one byte for each use of them.

use super::encoding::Encoding;
use super::input::{Input, push_number};
use super::scratch::Scratch;
use super::word::{Word, hash};
use super::words::{self, Context};
use crate::codec::segment::Content;
use crate::{Error, Result};

const MOST_ENTRIES: usize = 256;
/// The table stays nearly empty, so that nearly every word is found at the first try.
const TABLE_BITS: u32 = 12;

/// Appends nothing, and returns `false`, if there are too many different words.
pub(super) fn encode<W: Word>(bytes: &[u8], context: Context, out: &mut Vec<u8>) -> bool {
    let mut indices = Scratch::new(bytes.len() / W::SIZE);
    let mut entries = Scratch::new(MOST_ENTRIES * W::SIZE);
    let Some(count) = number_words::<W>(bytes, &mut entries, &mut indices) else { return false };
    out.push(Encoding::Dictionary as u8);
    push_number(out, count as u64);
    words::encode::<W>(&entries[..count * W::SIZE], context.inner(), out);
    words::encode::<u8>(&indices, context.inner_of(Content::Unsigned), out);
    true
}

/// Numbers the words in the order of their first use, and returns how many there are.
#[inline(never)] // The table must not stay on the stack while the encodings nest.
fn number_words<W: Word>(bytes: &[u8], entries: &mut [u8], indices: &mut [u8]) -> Option<usize> {
    let entries = &mut W::cells_mut(entries)[..MOST_ENTRIES];
    // A free slot holds 0. The first word needs no slot, since a free one already leads to it.
    let mut table = [0_u8; 1 << TABLE_BITS];
    entries[0] = W::cells(bytes)[0];
    let mut count = 1;
    for (index, word) in indices.iter_mut().zip(W::all(bytes)) {
        let mut slot = hash(word.into(), TABLE_BITS);
        while W::load(entries[usize::from(table[slot])]) != word {
            if table[slot] == 0 {
                table[slot] = u8::try_from(count).ok()?;
                entries[count] = word.cell();
                count += 1;
            } else {
                slot = (slot + 1) % table.len();
            }
        }
        *index = table[slot];
    }
    Some(count)
}

pub(super) fn decode<W: Word>(input: &mut Input<'_>, out: &mut [u8]) -> Result<()> {
    let length = out.len() / W::SIZE;
    let count = input.count(MOST_ENTRIES.min(length))?;
    let mut entries = Scratch::new(MOST_ENTRIES * W::SIZE);
    words::decode::<W>(input, &mut entries[..count * W::SIZE])?;
    let indices = words::decode_part::<u8>(input, length)?;
    if usize::from(indices.iter().copied().fold(0, u8::max)) >= count {
        return Err(Error::damaged("a value is missing from its dictionary"));
    }
    let entries = &W::cells(&entries)[..MOST_ENTRIES];
    for (cell, &index) in W::cells_mut(out).iter_mut().zip(indices.iter()) {
        *cell = entries[usize::from(index)];
    }
    Ok(())
}
