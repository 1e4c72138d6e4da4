//! Interleaved words, such as x, y and z, as one sequence each.

use super::encoding::Encoding;
use super::input::Input;
use super::scratch::Scratch;
use super::word::Word;
use super::words::{self, Context};
use crate::{Error, Result};

const MOST_LANES: usize = 16;

/// How many of `total` words fall to `lane`.
fn length(total: usize, lanes: usize, lane: usize) -> usize {
    total / lanes + usize::from(lane < total % lanes)
}

pub(super) fn encode<W: Word>(bytes: &[u8], lanes: u8, context: Context, out: &mut Vec<u8>) {
    out.extend_from_slice(&[Encoding::Lanes as u8, lanes]);
    let (cells, lanes) = (W::cells(bytes), usize::from(lanes));
    for lane in 0..lanes {
        let mut gathered = Scratch::new(length(cells.len(), lanes, lane) * W::SIZE);
        for (place, row) in W::cells_mut(&mut gathered).iter_mut().zip(cells[lane..].chunks(lanes))
        {
            *place = row[0];
        }
        words::encode::<W>(&gathered, context.inner(), out);
    }
}

pub(super) fn decode<W: Word>(input: &mut Input<'_>, out: &mut [u8]) -> Result<()> {
    let (cells, lanes) = (W::cells_mut(out), usize::from(input.byte()?));
    if !(2..=MOST_LANES.min(cells.len())).contains(&lanes) {
        return Err(Error::damaged("a column has an impossible number of lanes"));
    }
    for lane in 0..lanes {
        let part = words::decode_part::<W>(input, length(cells.len(), lanes, lane))?;
        for (row, &cell) in cells[lane..].chunks_mut(lanes).zip(W::cells(&part)) {
            row[0] = cell;
        }
    }
    Ok(())
}
