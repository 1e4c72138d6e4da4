//! Compiles and runs every Rust block of the manual.

#[doc = include_str!("../../docs/types.md")]
struct Types;
