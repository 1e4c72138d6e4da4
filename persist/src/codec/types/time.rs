use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::Persist;

const NANOS_A_SECOND: u32 = 1_000_000_000;

impl Persist for Duration {
    library_struct!(
        "std.Duration" [] for Self,
        |span| { 0 seconds: u64 as u64 = span.as_secs(), 1 nanos: u32 as u32 = span.subsec_nanos() },
        fraction(nanos).map(|fraction| Self::from_secs(seconds) + fraction)
    );
}

/// Saved as whole seconds from 1970, rounded down, and the nanoseconds after that.
impl Persist for SystemTime {
    library_struct!(
        "std.SystemTime" [] for Self,
        |time| {
            0 seconds: i64 as i64 = nanos_from_1970(*time).div_euclid(NANOS_A_SECOND.into()) as i64,
            1 nanos: u32 as u32 = nanos_from_1970(*time).rem_euclid(NANOS_A_SECOND.into()) as u32,
        },
        fraction(nanos).and_then(|fraction| {
            let whole = Duration::from_secs(seconds.unsigned_abs());
            let second = if seconds < 0 { UNIX_EPOCH.checked_sub(whole) } else { UNIX_EPOCH.checked_add(whole) };
            second.and_then(|second| second.checked_add(fraction)).ok_or("the time is outside this platform's range")
        })
    );
}

fn fraction(nanos: u32) -> Result<Duration, &'static str> {
    (nanos < NANOS_A_SECOND)
        .then(|| Duration::new(0, nanos))
        .ok_or("the nanoseconds make up a whole second or more")
}

fn nanos_from_1970(time: SystemTime) -> i128 {
    match time.duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_nanos() as i128,
        Err(before) => -(before.duration().as_nanos() as i128),
    }
}
