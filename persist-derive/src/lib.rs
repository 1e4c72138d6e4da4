//! The derive macro of `persist`. Depend on `persist`, which re-exports it.
