//! Streamed worlds. What concerns entities is in the conformance suite of the `worlds` tests.

mod base;
mod cache;
mod land;
mod loading;
mod model;
mod spreading;
mod upgrading;
