use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks data that is consistent between any two statements, so that a panic cannot spoil it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
