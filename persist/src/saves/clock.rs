//! The default clock.

use std::time::SystemTime;

pub(super) fn now() -> SystemTime {
    cfg_select! {
        // The standard library panics there when it is asked for the time.
        all(target_family = "wasm", target_os = "unknown") => SystemTime::UNIX_EPOCH,
        _ => SystemTime::now(),
    }
}
