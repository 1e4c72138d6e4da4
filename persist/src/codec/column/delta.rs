//! Each word as its difference from an earlier one: the one before, or that of the same thing where
//! several things take turns.

use super::encoding::Encoding;
use super::input::{Input, push_number};
use super::scratch::Scratch;
use super::word::Word;
use super::words::{self, Context};
use crate::codec::segment::Content;
use crate::{Error, Result};

pub(super) fn encode<W: Word>(bytes: &[u8], lag: usize, context: Context, out: &mut Vec<u8>) {
    let (first, rest) = bytes.split_at(lag * W::SIZE);
    if lag == 1 {
        out.push(Encoding::Delta as u8);
        push_number(out, W::at(first, 0).into());
    } else {
        out.push(Encoding::Lag as u8);
        push_number(out, lag as u64);
        out.extend_from_slice(first);
    }
    let mut steps = Scratch::new(rest.len());
    let pairs = W::all(rest).zip(W::all(bytes));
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

pub(super) fn decode_lag<W: Word>(input: &mut Input<'_>, out: &mut [u8]) -> Result<()> {
    let lag = input.count(out.len() / W::SIZE)?;
    if lag < 2 {
        return Err(Error::damaged("differences have an impossible lag"));
    }
    let (first, steps) = out.split_at_mut(lag * W::SIZE);
    first.copy_from_slice(input.bytes(first.len())?);
    words::decode::<W>(input, steps)?;
    let mut before = W::cells(first);
    for turn in W::cells_mut(steps).chunks_mut(lag) {
        for (cell, &before) in turn.iter_mut().zip(before) {
            *cell = W::load(*cell).wrapping_add(W::load(before)).cell();
        }
        before = turn;
    }
    Ok(())
}
