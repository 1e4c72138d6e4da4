//! Makes every checksum of a changed file right, following `docs/format.md`.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

const PREAMBLE: usize = 16;
const SLOT: usize = 32;
const FRAME: usize = 12;
const COMMIT: u8 = 4;

/// The hash that each record had, and the one that it has now.
type Renamed = Vec<([u8; 8], [u8; 8])>;

pub fn mend(input: &[u8]) -> Vec<u8> {
    let mut file = input.to_vec();
    let Some(preamble) = file.get_mut(..PREAMBLE) else { return file };
    let check = xxh3_64(&preamble[..12]) as u32;
    preamble[12..].copy_from_slice(&check.to_le_bytes());
    let head = if preamble[9] == 0 { PREAMBLE } else { PREAMBLE + 2 * SLOT };

    let (mut renamed, mut offset, mut unsealed) = (Renamed::new(), head, head);
    while let Some(end) = mend_record(&mut file, offset, unsealed, &mut renamed) {
        unsealed = if file[offset] == COMMIT { end } else { unsealed };
        offset = end;
    }
    for slot in file.get_mut(PREAMBLE..head).unwrap_or_default().chunks_mut(SLOT) {
        rename(&mut slot[..24], &renamed);
        let check = xxh3_64(&slot[..24]);
        slot[24..].copy_from_slice(&check.to_le_bytes());
    }
    file
}

/// Returns where the record ends, if it lies within the file.
fn mend_record(
    file: &mut [u8],
    offset: usize,
    unsealed: usize,
    renamed: &mut Renamed,
) -> Option<usize> {
    let (before, record) = file.split_at_mut_checked(offset)?;
    let word = *record.first_chunk::<8>()?;
    let (kind, length) = (word[0], usize::try_from(u64::from_le_bytes(word) >> 8).ok()?);
    let (frame, rest) = record.split_at_mut_checked(FRAME)?;
    frame[8..].copy_from_slice(&(xxh3_64_with_seed(&word, offset as u64) as u32).to_le_bytes());
    let (payload, rest) = rest.split_at_mut_checked(length)?;
    let stored = rest.first_chunk_mut::<8>()?;

    rename(payload, renamed);
    if let Some(seal) = payload.last_chunk_mut::<8>().filter(|_| kind == COMMIT) {
        *seal = xxh3_64(&before[unsealed..]).to_le_bytes();
    }
    let hash = xxh3_64_with_seed(payload, kind.into()).to_le_bytes();
    if *stored != hash {
        renamed.push((std::mem::replace(stored, hash), hash));
    }
    Some(offset + FRAME + length + 8)
}

/// Records name each other by hash, so whatever named a changed record has to follow it.
fn rename(bytes: &mut [u8], renamed: &Renamed) {
    for (old, new) in renamed {
        for start in 0..bytes.len().saturating_sub(7) {
            if bytes[start] == old[0] && bytes[start..start + 8] == *old {
                bytes[start..start + 8].copy_from_slice(new);
            }
        }
    }
}
