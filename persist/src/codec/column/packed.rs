//! Bytes of a narrow range in fewer than eight bits each.
//!
//! The bytes are cut into eight stripes, and those at the same place in each stripe are packed
//! together. So every loop runs along whole stripes with one shift, and vectorises.

use super::encoding::Encoding;
use super::input::Input;
use super::planes::least_and_range;
use super::word::Word;
use crate::codec::segment::Content;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(super) struct Packing {
    base: u8,
    bits: usize,
}

impl Packing {
    /// For `bytes` that are not all the same.
    pub fn of(bytes: &[u8], content: Content) -> Self {
        let (base, range) = least_and_range(bytes.iter().copied(), content);
        Self { base, bits: range.bit_length() as usize }
    }

    /// How many bytes `count` values take.
    pub fn size(self, count: usize) -> usize {
        count.div_ceil(8) * self.bits
    }

    pub fn encode(self, bytes: &[u8], out: &mut Vec<u8>) {
        let Self { base, bits } = self;
        out.extend_from_slice(&[Encoding::Packed as u8, bits as u8, base]);
        let (start, length) = (out.len(), bytes.len().div_ceil(8));
        out.resize(start + self.size(bytes.len()), 0);
        for (index, stripe) in bytes.chunks(length).enumerate() {
            let (row, shift) = (index * bits / 8, index * bits % 8);
            let (low, high) = out[start + row * length..].split_at_mut(length);
            for (packed, byte) in low.iter_mut().zip(stripe) {
                *packed |= byte.wrapping_sub(base) << shift;
            }
            if shift + bits > 8 {
                for (packed, byte) in high.iter_mut().zip(stripe) {
                    *packed = byte.wrapping_sub(base) >> (8 - shift);
                }
            }
        }
    }
}

pub(super) fn decode(input: &mut Input<'_>, out: &mut [u8]) -> Result<()> {
    let (bits, base) = (usize::from(input.byte()?), input.byte()?);
    if !(1..8).contains(&bits) || out.is_empty() {
        return Err(Error::damaged("packed values have an impossible size"));
    }
    let packed = input.bytes(Packing { base, bits }.size(out.len()))?;
    let (length, mask) = (out.len().div_ceil(8), (1 << bits) - 1);
    for (index, stripe) in out.chunks_mut(length).enumerate() {
        let (row, shift) = (index * bits / 8, index * bits % 8);
        let (low, high) = packed[row * length..].split_at(length);
        if shift + bits > 8 {
            for ((byte, low), high) in stripe.iter_mut().zip(low).zip(high) {
                *byte = ((low >> shift | high << (8 - shift)) & mask).wrapping_add(base);
            }
        } else {
            for (byte, low) in stripe.iter_mut().zip(low) {
                *byte = (low >> shift & mask).wrapping_add(base);
            }
        }
    }
    Ok(())
}
