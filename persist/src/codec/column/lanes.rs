//! Interleaved words, such as x, y and z, as one sequence each.
//!
//! A lane that equals the one before, as those of a uniform scale do, is not stored again.

use super::encoding::Encoding;
use super::input::Input;
use super::scratch::Scratch;
use super::word::Word;
use super::words::{self, Context, Part};
use crate::{Error, Result};

const MOST_LANES: usize = 16;

/// How many of `total` words fall to `lane`.
fn length(total: usize, lanes: usize, lane: usize) -> usize {
    total / lanes + usize::from(lane < total % lanes)
}

pub(super) fn encode<W: Word>(bytes: &[u8], lanes: u8, context: Context, out: &mut Vec<u8>) {
    out.extend_from_slice(&[Encoding::Lanes as u8, lanes]);
    let (cells, lanes) = (W::cells(bytes), usize::from(lanes));
    let mut before: Option<Scratch> = None;
    for lane in 0..lanes {
        let mut gathered = Scratch::new(length(cells.len(), lanes, lane) * W::SIZE);
        let (from, to) = (&cells[lane..], W::cells_mut(&mut gathered));
        match lanes {
            2 => gather(from, 2, to),
            3 => gather(from, 3, to),
            4 => gather(from, 4, to),
            _ => gather(from, lanes, to),
        }
        let is_copy = before.is_some_and(|before| before.starts_with(&gathered));
        out.push(is_copy.into());
        if !is_copy {
            words::encode::<W>(&gathered, context.inner(), out);
        }
        before = Some(gathered);
    }
}

/// With a constant `step`, this loop vectorises.
#[inline(always)]
fn gather<T: Copy>(from: &[T], step: usize, to: &mut [T]) {
    let rows = from.chunks_exact(step);
    if let Some(&last) = rows.remainder().first() {
        to[to.len() - 1] = last;
    }
    to.iter_mut().zip(rows).for_each(|(place, row)| *place = row[0]);
}

pub(super) fn decode<W: Word>(input: &mut Input<'_>, out: &mut [u8]) -> Result<()> {
    let (cells, lanes) = (W::cells_mut(out), usize::from(input.byte()?));
    if !(2..=MOST_LANES.min(cells.len())).contains(&lanes) {
        return Err(Error::damaged("a column has an impossible number of lanes"));
    }
    let mut parts = [const { Part::Stored(&[]) }; MOST_LANES];
    let mut originals = [0; MOST_LANES];
    for lane in 0..lanes {
        originals[lane] = match input.byte()? {
            0 => {
                parts[lane] = words::decode_part::<W>(input, length(cells.len(), lanes, lane))?;
                lane
            }
            1 if lane > 0 => originals[lane - 1],
            _ => return Err(Error::damaged("a lane is neither stored nor a copy")),
        };
    }
    let from = originals.map(|original| W::cells(&parts[original]));
    match lanes {
        2 => interleave(&from[..2], cells),
        3 => interleave(&from[..3], cells),
        4 => interleave(&from[..4], cells),
        _ => interleave(&from[..lanes], cells),
    }
    Ok(())
}

/// With a constant number of `lanes`, this loop is unrolled.
#[inline(always)]
fn interleave<T: Copy>(lanes: &[&[T]], to: &mut [T]) {
    let whole_rows = to.len() / lanes.len();
    assert!(
        lanes.iter().all(|lane| lane.len() >= whole_rows),
        "this spares the checks in the loop"
    );
    let mut rows = to.chunks_exact_mut(lanes.len());
    for (index, row) in (0..whole_rows).zip(&mut rows) {
        row.iter_mut().zip(lanes).for_each(|(place, lane)| *place = lane[index]);
    }
    let last_row = rows.into_remainder();
    last_row.iter_mut().zip(lanes).for_each(|(place, lane)| *place = lane[whole_rows]);
}
