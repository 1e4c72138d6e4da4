//! The types and values that the golden files were written from. They never change.

pub mod values;
pub mod world;

#[cfg(test)]
mod tests;
