//! Helpers that the behaviour tests share.

pub mod disk;
#[cfg(doctest)]
mod docs;
