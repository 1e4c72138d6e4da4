//! Strings: their lengths and their bytes, or a dictionary of them.

use super::encoding::Encoding;
use super::input::{Input, push_number};
use super::known_strings::Known;
use super::scratch::Scratch;
use super::word::Word;
use super::words::{self, Context};
use crate::codec::segment::{Content, Segment};
use crate::{Error, Result};

const FEWEST_FOR_DICTIONARY: usize = 8;
/// A dictionary is given up when this many strings have brought fewer than [`TRIAL_REPEATS`].
const TRIAL_STRINGS: usize = 256;
const TRIAL_REPEATS: usize = 8;
const MOST_ENTRIES: usize = 1 << 16;
/// Strings up to this long are copied in one fixed stroke.
const STROKE: usize = 32;

pub(super) fn encode(segment: &Segment, context: Context, out: &mut Vec<u8>) {
    let context = context.inner_of(Content::Unsigned);
    let Some(Dictionary { lengths, text, indices }) = Dictionary::of(segment) else {
        out.push(Encoding::Strings as u8);
        return encode_strings(&segment.words, segment.text.as_bytes(), context, out);
    };
    out.push(Encoding::StringDictionary as u8);
    push_number(out, lengths.len() as u64 / 4);
    encode_strings(&lengths, &text, context, out);
    words::encode_blocks::<u16>(&indices, context, out);
}

fn encode_strings(lengths: &[u8], text: &[u8], context: Context, out: &mut Vec<u8>) {
    words::encode_blocks::<u32>(lengths, context, out);
    words::encode_blocks::<u8>(text, context, out);
}

/// The different strings in the order of their first use, and two bytes for each use.
struct Dictionary {
    lengths: Vec<u8>,
    text: Vec<u8>,
    indices: Scratch,
}

impl Dictionary {
    /// `None` unless enough of the strings are repeats.
    fn of(segment: &Segment) -> Option<Self> {
        let count = segment.words.len() / 4;
        if count < FEWEST_FOR_DICTIONARY {
            return None;
        }
        let (mut lengths, mut text) = (Vec::new(), Vec::new());
        let mut indices = Scratch::new(count * 2);
        let mut known = Known::new(count.min(TRIAL_STRINGS));
        let mut rest = segment.text.as_bytes();
        let uses = u16::cells_mut(&mut indices).iter_mut().zip(u32::all(&segment.words));
        for (position, (index, length)) in uses.enumerate() {
            let (entries, from_start) = (lengths.len() / 4, rest);
            let string = rest.split_off(..length as usize)?;
            let new = u16::try_from(entries).ok()?;
            let number = known.number(from_start, string, new);
            *index = number.cell();
            if number == new {
                if position >= TRIAL_STRINGS && position - entries < TRIAL_REPEATS {
                    return None;
                }
                lengths.extend_from_slice(&length.cell());
                text.extend_from_slice(string);
            }
        }
        (lengths.len() / 4 <= count * 3 / 4).then_some(Self { lengths, text, indices })
    }
}

/// Fills `segment`, whose words already have their length.
pub(super) fn decode(
    input: &mut Input<'_>,
    text_bytes: usize,
    segment: &mut Segment,
) -> Result<()> {
    let encoding = input.encoding()?;
    input.depth += 1;
    let text = match encoding {
        Encoding::Strings => {
            words::decode_blocks::<u32>(input, &mut segment.words)?;
            if total(&segment.words) != text_bytes as u64 {
                return Err(wrong_lengths());
            }
            let mut text = Scratch::new(text_bytes);
            words::decode_blocks::<u8>(input, &mut text).map(|()| text)?
        }
        Encoding::StringDictionary => decode_dictionary(input, &mut segment.words, text_bytes)?,
        _ => return Err(encoding.misplaced()),
    };
    segment.push_text(simdutf8::basic::from_utf8(&text).map_err(|_| not_utf8())?);
    if !segment.text.is_ascii() {
        let mut rest = segment.text.as_str();
        for length in u32::all(&segment.words) {
            rest = rest.get(length as usize..).ok_or_else(not_utf8)?;
        }
    }
    Ok(())
}

fn decode_dictionary(
    input: &mut Input<'_>,
    lengths: &mut [u8],
    text_bytes: usize,
) -> Result<Scratch> {
    let count = input.count(MOST_ENTRIES.min(lengths.len() / 4))?;
    let mut entry_lengths = Scratch::new(count * 4);
    words::decode_blocks::<u32>(input, &mut entry_lengths)?;
    if total(&entry_lengths) > text_bytes as u64 {
        return Err(wrong_lengths());
    }
    let entry_bytes = total(&entry_lengths) as usize;
    let mut entry_text = Scratch::new(entry_bytes + STROKE);
    words::decode_blocks::<u8>(input, &mut entry_text[..entry_bytes])?;
    let mut indices = Scratch::new(lengths.len() / 2);
    words::decode_blocks::<u16>(input, &mut indices)?;

    let mut rest = &*entry_text;
    let entry = |length| {
        let from_start = rest;
        rest = &rest[length as usize..];
        (from_start, length)
    };
    let entries: Vec<_> = u32::all(&entry_lengths).map(entry).collect();
    let mut text = Scratch::new(text_bytes);
    let mut room = &mut *text;
    for (cell, index) in u32::cells_mut(lengths).iter_mut().zip(u16::all(&indices)) {
        let Some(&(from_start, length)) = entries.get(usize::from(index)) else {
            return Err(Error::damaged("a string is missing from its dictionary"));
        };
        *cell = length.cell();
        let length = length as usize;
        // The next string overwrites the excess of a stroke.
        match room.first_chunk_mut::<STROKE>() {
            Some(stroke) if length <= STROKE => stroke.copy_from_slice(&from_start[..STROKE]),
            _ => {
                let place = room.get_mut(..length).ok_or_else(wrong_lengths)?;
                place.copy_from_slice(&from_start[..length]);
            }
        }
        room = &mut room[length..];
    }
    if room.is_empty() { Ok(text) } else { Err(wrong_lengths()) }
}

fn total(lengths: &[u8]) -> u64 {
    u32::all(lengths).map(u64::from).fold(0, u64::wrapping_add)
}

#[cold]
fn wrong_lengths() -> Error {
    Error::damaged("the lengths of strings do not add up to their text")
}

#[cold]
fn not_utf8() -> Error {
    Error::damaged("a string is not UTF-8")
}
