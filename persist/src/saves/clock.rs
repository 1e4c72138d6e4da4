//! The default clock.

use std::time::SystemTime;

pub(super) fn now() -> SystemTime {
    cfg_select! {
        all(target_family = "wasm", feature = "web") => {
            SystemTime::UNIX_EPOCH + std::time::Duration::from_millis(js_sys::Date::now() as u64)
        }
        // The standard library panics there when it is asked for the time.
        all(target_family = "wasm", target_os = "unknown") => SystemTime::UNIX_EPOCH,
        _ => SystemTime::now(),
    }
}
