//! Picks an encoding by estimating each one's size on a sample.

use super::entropy::{self, LARGEST_SAMPLE};
use super::planes::{Planes, least_and_range};
use super::word::{Word, hash, scatter};
use crate::codec::segment::Content;

/// The sample is taken in stretches of this many neighbours.
const STRETCH: usize = 4;
/// Weighing a word takes many times as long as encoding it, so a short sequence is sampled too.
const SMALLEST_SAMPLE: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Choice<W> {
    /// Each word for itself.
    Plain,
    Runs,
    /// With the usual word.
    Sparse(W),
    /// With the distance to the word that is subtracted.
    Delta(usize),
    Dictionary,
}

pub(super) struct Estimate<W> {
    pub choice: Choice<W>,
    /// The bits that a word would need with that choice.
    pub bits: f32,
    /// The bits that a word would need if the choice were `Plain`.
    pub plain_bits: f32,
}

/// Chooses for at least two words.
#[inline(never)] // The sample must not stay on the stack while the encodings nest.
pub(super) fn choose<W: Word>(bytes: &[u8], content: Content, may_lag: bool) -> Estimate<W> {
    let mut buffers = [[W::default(); LARGEST_SAMPLE]; 3];
    let [words, before, spare] = &mut buffers;
    let size = take_sample(bytes, 1, words, before);
    let sample = Sample { words: &words[..size], before: &before[..size], content };

    let plain = plain_bits(sample.words, content);
    // Huffman coding spends at least a bit on each word.
    let plain = plain.max(size as f32);
    // Another encoding is another pass over the words, which a slight gain does not pay for.
    let mut best = (Choice::Plain, plain * 0.94);
    let mut consider = |choice, bits: Option<f32>| {
        if let Some(bits) = bits.filter(|&bits| bits < best.1) {
            best = (choice, bits);
        }
    };
    consider(Choice::Runs, sample.runs_bits(spare));
    let usual = majority(sample.words);
    consider(Choice::Sparse(usual), sample.sparse_bits(usual, spare));
    consider(Choice::Delta(1), sample.delta_bits(spare));
    consider(Choice::Dictionary, sample.dictionary_bits());
    let is_costly = best.1 > 2.0 * size as f32;
    if let Some(lag) = (may_lag && is_costly).then(|| find_lag::<W>(bytes)).flatten() {
        let lagged = take_sample(bytes, lag, words, before);
        let sample = Sample { words: &words[..lagged], before: &before[..lagged], content };
        let bits = sample.delta_bits(spare).map(|bits| bits * size as f32 / lagged as f32);
        best = bits.filter(|&bits| bits < best.1).map_or(best, |bits| (Choice::Delta(lag), bits));
    }
    let (choice, bits) = best;
    Estimate { choice, bits: bits / size as f32, plain_bits: plain / size as f32 }
}

/// How many bits it takes to get from one word to the other.
#[inline]
fn distance<W: Word>((one, other): (W, W)) -> u32 {
    one.wrapping_sub(other).min(other.wrapping_sub(one)).bit_length()
}

/// How far back a word has a much closer relative than its neighbour, if it has.
fn find_lag<W: Word>(bytes: &[u8]) -> Option<usize> {
    const LONGEST_LAG: usize = 64;
    const PROBES: usize = 12;
    let cells = W::cells(bytes);
    if cells.len() < 32 * LONGEST_LAG {
        return None;
    }
    let step = (cells.len() - LONGEST_LAG) / PROBES;
    let mut distances = [0; LONGEST_LAG];
    for probe in 0..PROBES {
        let (earlier, rest) = cells[probe * step + scatter(probe, step)..].split_at(LONGEST_LAG);
        for (sum, &earlier) in distances.iter_mut().zip(earlier.iter().rev()) {
            *sum += distance((W::load(rest[0]), W::load(earlier)));
        }
    }
    let least = distances.into_iter().min()?;
    // Multiples of the true lag come close, and one of them may be the least by chance.
    let lag = distances.iter().position(|&sum| sum <= least + PROBES as u32 / 2)? + 1;
    (least + 2 * PROBES as u32 <= distances[0]).then_some(lag)
}

/// Fills `words` with words from all over `bytes`, and `before` with the word `lag` before each.
fn take_sample<W: Word>(bytes: &[u8], lag: usize, words: &mut [W], before: &mut [W]) -> usize {
    let cells = W::cells(bytes);
    let pairs = cells.len() - lag;
    let size = (pairs / 32).clamp(SMALLEST_SAMPLE, LARGEST_SAMPLE).min(pairs);
    let stretches = size.div_ceil(STRETCH);
    let slack = (pairs - size) / stretches;
    let places = words[..size].chunks_mut(STRETCH).zip(before.chunks_mut(STRETCH));
    for (index, (words, before)) in places.enumerate() {
        let start = index * (STRETCH + slack) + scatter(index, slack);
        for ((word, before), pair) in
            words.iter_mut().zip(before).zip(cells[start..].windows(lag + 1))
        {
            (*before, *word) = (W::load(pair[0]), W::load(pair[lag]));
        }
    }
    size
}

/// The word that makes up more than half of `words`, if there is one; else any (Boyer and Moore).
fn majority<W: Word>(words: &[W]) -> W {
    let (mut candidate, mut lead) = (W::default(), 0);
    for &word in words {
        candidate = if lead == 0 { word } else { candidate };
        lead += if word == candidate { 1 } else { -1 };
    }
    candidate
}

/// The bits that `words` need as byte planes.
fn plain_bits<W: Word>(words: &[W], content: Content) -> f32 {
    let planes = Planes::spanning(words.iter().copied(), content);
    let prepared = words.iter().map(|&word| planes.prepare(word));
    let first = words.first().map_or(W::default(), |&word| planes.prepare(word));
    let varying = prepared.clone().fold(W::default(), |varying, word| varying | (word ^ first));
    let shifts = (0..planes.count()).map(|index| 8 * index);
    let plane =
        |shift| entropy::of_symbols(prepared.clone().map(|word| (word >> shift).low_byte()));
    shifts.filter(|&shift| (varying >> shift).low_byte() != 0).map(plane).sum()
}

struct Sample<'a, W> {
    words: &'a [W],
    before: &'a [W],
    content: Content,
}

impl<W: Word> Sample<'_, W> {
    fn pairs(&self) -> impl Iterator<Item = (W, W)> {
        self.words.iter().copied().zip(self.before.iter().copied())
    }

    fn runs_bits(&self, spare: &mut [W]) -> Option<f32> {
        self.kept_bits(|word, before| word != before, spare)
    }

    fn sparse_bits(&self, usual: W, spare: &mut [W]) -> Option<f32> {
        self.kept_bits(|word, _| word != usual, spare)
    }

    /// The cost of storing only some words, and where they stand.
    fn kept_bits(&self, is_kept: impl Fn(W, W) -> bool, spare: &mut [W]) -> Option<f32> {
        let count = self.pairs().filter(|&(word, before)| is_kept(word, before)).count();
        if count > self.words.len() * 4 / 9 {
            return None;
        }
        let kept = self.pairs().filter(|&(word, before)| is_kept(word, before));
        spare.iter_mut().zip(kept).for_each(|(place, (word, _))| *place = word);
        // Each kept word costs time as well, here counted as one bit.
        let places = entropy::of_places(count, self.words.len()) + count as f32;
        Some(places + plain_bits(&spare[..count], self.content))
    }

    fn delta_bits(&self, spare: &mut [W]) -> Option<f32> {
        // A quarter of the sample tells whether neighbours are closer than strangers.
        let (some, others) = self.words.split_at(self.words.len() / 2);
        let strangers = some.iter().copied().zip(others.iter().copied()).step_by(2);
        let count = strangers.len();
        let far: u32 = strangers.map(distance).sum();
        let near: u32 = self.pairs().step_by(4).take(count).map(distance).sum();
        if near + count as u32 > far {
            return None;
        }
        let steps = &mut spare[..self.words.len()];
        for (step, (word, before)) in steps.iter_mut().zip(self.pairs()) {
            *step = word.wrapping_sub(before);
        }
        // The sum that undoes it costs time, here counted as a quarter of a bit.
        Some(plain_bits(steps, Content::Signed) + steps.len() as f32 / 4.0)
    }

    fn dictionary_bits(&self) -> Option<f32> {
        let (_, range) = least_and_range(self.words.iter().copied(), self.content);
        if range.into() <= u64::from(u8::MAX) {
            return None;
        }
        let bits = entropy::of_symbols(self.words.iter().map(|&word| hash(word.into(), 8) as u8));
        // Words that are nearly all different look no better than this when hashed to a byte.
        let size = self.words.len() as f32;
        let most = (self.words.len().ilog2() as f32 - 1.5).min(6.5);
        (bits < most * size).then_some(bits.max(size))
    }
}
