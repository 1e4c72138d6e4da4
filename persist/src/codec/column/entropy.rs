//! Estimates of how many bits a sample needs. They use no `log2` of the platform's, whose rounding
//! could make the same value encode differently from one machine to the next.

use std::f64::consts::LN_2;

/// The most symbols that can be weighed at once.
pub(super) const LARGEST_SAMPLE: usize = 256;

/// The tables count in parts of a bit.
const BIT: u32 = 1 << 12;

/// `n × log2(n)` for each `n`.
static WEIGHTS: [u32; LARGEST_SAMPLE + 1] = {
    let mut weights = [0; LARGEST_SAMPLE + 1];
    let mut count = 1;
    while count <= LARGEST_SAMPLE {
        weights[count] = (count as f32 * log2(count as f32) * BIT as f32) as u32;
        count += 1;
    }
    weights
};

/// What one more occurrence adds to a symbol's weight, by Grassberger's estimator. Unlike the
/// plain one, it does not take a small sample of noise for something that can be compressed.
static STEPS: [i32; LARGEST_SAMPLE] = {
    const EULER_GAMMA: f64 = 0.577_215_664_9;
    let mut steps = [0; LARGEST_SAMPLE];
    let (mut count, mut weight, mut logarithm) = (1, 0.0, -EULER_GAMMA - LN_2);
    while count <= LARGEST_SAMPLE {
        if count % 2 == 0 {
            logarithm += 2.0 / (count - 1) as f64;
        }
        let next_weight = count as f64 * logarithm / LN_2 * BIT as f64;
        steps[count - 1] = (next_weight - weight).round() as i32;
        (count, weight) = (count + 1, next_weight);
    }
    steps
};

/// The logarithm of a `number` of at least 1.
const fn log2(mut number: f32) -> f32 {
    let (mut logarithm, mut digit) = (0.0, 1.0);
    while digit > 1e-5 {
        while number >= 2.0 {
            number /= 2.0;
            logarithm += digit;
        }
        number *= number;
        digit /= 2.0;
    }
    logarithm
}

/// The bits that all of `symbols` need, if each is coded by its frequency.
#[inline]
pub(super) fn of_symbols(symbols: impl ExactSizeIterator<Item = u8>) -> f32 {
    let mut counts = [0_u16; 256];
    let mut bits = WEIGHTS[symbols.len()] as i32;
    for symbol in symbols {
        let count = &mut counts[usize::from(symbol)];
        bits -= STEPS[usize::from(*count) % LARGEST_SAMPLE];
        *count += 1;
    }
    bits.max(0) as f32 / BIT as f32
}

/// The bits needed to say which `chosen` of `total` places are meant.
pub(super) fn of_places(chosen: usize, total: usize) -> f32 {
    (WEIGHTS[total] - WEIGHTS[chosen] - WEIGHTS[total - chosen]) as f32 / BIT as f32
}
