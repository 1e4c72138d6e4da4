//! Finds out cheaply whether zstd's search for repeated sequences would pay.

use super::word::{Word, hash, scatter};

const TABLE_BITS: u32 = 11;
/// A repeat saves nothing unless its words would cost about this much.
const WORTHWHILE_BITS: f32 = 40.0;
const LONGEST_WINDOW: usize = 64;
/// Marks a window in the table that has been met twice.
const MET_AGAIN: u32 = 1 << 31;

/// Whether stretches of `bytes`, whose words cost `bits` each, come up again and again.
///
/// By the birthday paradox, a few times √n windows are enough to meet repeats at any distance.
#[inline(never)] // The table must not stay on the stack while the encodings nest.
pub(super) fn abound<W: Word>(bytes: &[u8], bits: f32) -> bool {
    let words = (WORTHWHILE_BITS / bits + 0.5) as usize;
    let window = (words * W::SIZE).clamp(8, LONGEST_WINDOW);
    if bytes.len() < 4 * window {
        return false;
    }
    let places = (bytes.len() - window) / W::SIZE;
    let probes = (4 * places.isqrt()).min(places);
    let step = places / probes;

    let mut table = [0_u32; 1 << TABLE_BITS];
    let (mut hits, mut different_hits) = (0, 0);
    for probe in 0..probes {
        let start = (probe * step + scatter(probe, step)) * W::SIZE;
        let here = &bytes[start..start + window];
        let key = u64::at(here, 0) ^ u64::at(&here[window - 8..], 0).rotate_left(29);
        let slot = &mut table[hash(key, TABLE_BITS)];
        let earlier = &bytes[(*slot & !MET_AGAIN) as usize..][..window];
        if probe > 0 && u64::at(earlier, 0) == u64::at(here, 0) && earlier == here {
            hits += 1;
            different_hits += usize::from(*slot & MET_AGAIN == 0);
            *slot |= MET_AGAIN;
            // One window that comes up a few times is only a frequent value.
            if different_hits >= 4 || hits > probes / 4 {
                return true;
            }
        } else {
            *slot = start as u32;
        }
    }
    false
}
