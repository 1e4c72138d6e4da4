//! Each word as its difference from the one before.

use super::encoding::Encoding;
use super::input::{Input, push_number};
use super::scratch::Scratch;
use super::word::Word;
use super::words::{self, Context};
use crate::codec::segment::Content;
use crate::{Error, Result};

pub(super) fn encode<W: Word>(bytes: &[u8], context: Context, out: &mut Vec<u8>) {
    out.push(Encoding::Delta as u8);
    push_number(out, W::at(bytes, 0).into());
    let mut steps = Scratch::new(bytes.len() - W::SIZE);
    let pairs = W::all(&bytes[W::SIZE..]).zip(W::all(bytes));
    W::store_all(&mut steps, pairs.map(|(word, before)| word.wrapping_sub(before)));
    words::encode::<W>(&steps, context.inner_of(Content::Signed), out);
}

pub(super) fn decode<W: Word>(input: &mut Input<'_>, out: &mut [u8]) -> Result<()> {
    let Some((first, steps)) = out.split_at_mut_checked(W::SIZE) else {
        return Err(Error::damaged("differences have no first value"));
    };
    let mut word: W = input.word()?;
    W::cells_mut(first).fill(word.cell());
    words::decode::<W>(input, steps)?;
    for cell in W::cells_mut(steps) {
        word = word.wrapping_add(W::load(*cell));
        *cell = word.cell();
    }
    Ok(())
}
