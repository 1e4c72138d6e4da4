//! Saving and restoring whole worlds.

mod conformance;
mod subjects;

conformance::run_on!(on_hecs, hecs::World);
#[cfg(feature = "bevy")]
conformance::run_on!(on_bevy, bevy_ecs::world::World);
conformance::run_on!(on_shipyard, crate::subjects::Shipyard);
conformance::run_on!(on_a_plain_struct, crate::subjects::Town);
