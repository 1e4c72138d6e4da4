//! Saving and restoring whole worlds.

mod conformance;
mod subjects;

conformance::run_on!(on_hecs, hecs::World);
conformance::run_on!(on_a_plain_struct, crate::subjects::Town);
